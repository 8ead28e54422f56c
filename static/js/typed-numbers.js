/** Numbers and points as people type them. */

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const POWER_OF_TEN = /^(?:([-+]?[\d.]+)[*×x·]|([-+]?))10(?:\^|\*\*)[({]?([-+]?\d+)[)}]?$/;
const THOUSANDS = /^[-+]?[1-9]\d{0,2}([,\s']\d{3})+$/;

/** @param {string} text */
function parseFactor(text) {
  const [, mantissa, sign, exponent] = POWER_OF_TEN.exec(text) ?? [];
  // As a decimal, 3×10⁻¹ is 0.3 exactly.
  const decimal = exponent ? `${mantissa ?? `${sign}1`}e${exponent}` : text;
  return DECIMAL.test(decimal) ? Number(decimal) : NaN;
}

/**
 * NaN unless `text` is one finite number. Takes "−2", "0,5", "1e-3", "1/10" and "2×10^-3".
 * @param {string} text
 * @param {boolean} [whole] "1,000" is a thousand to some and one to others, so only a count may be written so.
 */
export function parseNumber(text, whole = false) {
  const plain = text
    .trim()
    .replace(
      /[⁰¹²³⁴-⁹⁻]+/g,
      (raised) =>
        `^${[...raised].map((sign) => "0123456789-"[SUPERSCRIPTS.indexOf(sign)]).join("")}`,
    )
    .replace(/[−–]/g, "-")
    .replace(/\s*([-+*×x·/^])\s*/g, "$1");
  if (whole && THOUSANDS.test(plain)) return Number(plain.replace(/[,\s']/g, ""));
  const parts = plain.split("/");
  if (parts.length > 2 || parts.some((part) => THOUSANDS.test(part))) return NaN;
  const [top, bottom = 1] = parts.map((part) => parseFactor(part.replace(",", ".")));
  return Number.isFinite(top / bottom) ? top / bottom : NaN;
}

/** "3, -1", "(3, −1)" and "3 -1" are one point; so is "0,5; 1,5".
 * @param {string} text @param {number} dimension @returns {number[] | null} */
export function parsePoint(text, dimension) {
  const bare = text
    .trim()
    .replace(/^[([](.*?)[)\]]?$/, "$1")
    .trim();
  const decimalComma = bare.includes(";") || dimension === 1;
  const point = bare
    .split(decimalComma ? ";" : bare.includes(",") ? "," : /\s+/)
    .map((part) => parseNumber(part));
  return point.length === dimension && !point.some(Number.isNaN) ? point : null;
}
