/** Which of the supported browsers lack a feature, by MDN's browser-compat-data. */

import { createRequire } from "node:module";

export const data = createRequire(import.meta.url)("@mdn/browser-compat-data");

/** The oldest of each. static/too-old.js and the docs name the same. */
export const OLDEST = { safari: "16.4", safari_ios: "16.4", firefox: "128", chrome: "111" };

/** A browser that lacks one of these passes over it, and its user loses nothing. */
const HARMLESS = [
  // Looks, and fallbacks.
  /^css\.properties\.(accent-color|cursor|resize|scrollbar-width|font-family\.math)\b/,
  // A browser that does not know it does not anchor the scroll either.
  /^css\.properties\.overflow-anchor\b/,
  // Each engine gets a rule of its own.
  /^css\.selectors\.-(webkit|moz)-/,
  // A Mac has no touch screen, and an iPhone no wheel.
  /^api\.Element\.(touch\w+|wheel)_event$/,
  /^html\.global_attributes\.autocapitalize$/,
  // Only an iPhone lacks full screen, and there `requestFullscreen` is asked for first.
  /^api\.Document\.(exitFullscreen|fullscreenElement|fullscreenchange_event)$/,
  // Partial, in ways that the page does not meet.
  /^api\.(CanvasRenderingContext2D\.font|KeyboardEvent\.repeat|Window\.devicePixelRatio)$/,
];

/** @param {string} version As the data writes it: "17.5", "≤79" or "preview". @param {string} ours */
const reached = (version, ours) =>
  version !== "preview" &&
  version.replace("≤", "").localeCompare(ours, "en", { numeric: true }) <= 0;

/** The entry at a dotted path, such as "api.Element.checkVisibility". @param {string} path */
export const entryAt = (path) =>
  path.split(".").reduce((node, key) => (node && Object.hasOwn(node, key) ? node[key] : null), data)
    ?.__compat;

/**
 * The names of the browsers that lack a feature. A feature that the data does not list gives none.
 * @param {string} path @param {string[]} [prefixes] Those that it is also written with.
 */
function lacking(path, prefixes = []) {
  const support = entryAt(path)?.support;
  if (!support || HARMLESS.some((pattern) => pattern.test(path))) return [];
  const has = (statement, version) =>
    statement.version_added &&
    reached(statement.version_added, version) &&
    !(statement.version_removed && reached(statement.version_removed, version)) &&
    !statement.flags &&
    !statement.partial_implementation &&
    !statement.alternative_name &&
    (!statement.prefix || prefixes.includes(statement.prefix));
  return Object.entries(OLDEST)
    .filter(([browser, version]) => ![support[browser]].flat().some((one) => has(one, version)))
    .map(([browser, version]) => `${data.browsers[browser].name} ${version}`);
}

/** @param {number} line @param {string} path @param {string[]} [prefixes] */
export function faultsOf(line, path, prefixes) {
  const browsers = lacking(path, prefixes);
  return browsers.length ? [{ line, message: `${path} is not in ${browsers.join(", ")}` }] : [];
}
