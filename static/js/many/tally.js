/** Where the balls of a /swarm reply ended: a look for each, and a table of counts. */

import { scroller } from "../controls.js";
import { el, fill } from "../dom.js";
import { formatCount, formatPoint, percent, plural } from "../format.js";
import { KINDS, standingOf } from "../landmark-kinds.js";
import { figure } from "../picture/picture.js";
import { render } from "../scene.js";
import { theme } from "../theme.js";
import { LOST, swatch } from "./looks.js";

/** @typedef {import("./looks.js").Look} Look */

const [WARM_COLOURS, COOL_COLOURS] = [4, 5];
const MOST_ROWS = 7;
/** @type {Look} */
const ELSEWHERE = { fill: "elsewhere" };

/** Wells that nothing is known to undercut. @param {any} well */
const isLowest = (well) => ["global", "lowest"].includes(standingOf(well));

/** The lowest wells are warm and striped, the others cool and plain. @param {any} reply @returns {Look[]} */
export function wellLooks({ minima }) {
  let [warm, cool] = [0, 0];
  return minima.map((/** @type {any} */ well) =>
    isLowest(well)
      ? { fill: `warm-${warm++ % WARM_COLOURS}`, stripes: true }
      : { fill: `cool-${cool++ % COOL_COLOURS}` },
  );
}

/** A look for each ball. Balls that ended alike share one object. @param {any} reply @returns {Look[]} */
export function ballLooks(reply) {
  const settled = [ELSEWHERE, ...wellLooks(reply)];
  const moving = settled.map((look) => ({ ...look, dots: true }));
  return reply.statuses.map((/** @type {string} */ status, /** @type {number} */ ball) =>
    status === "lost" ? LOST : (status === "converged" ? settled : moving)[reply.basins[ball] + 1],
  );
}

/** @param {{count: number}[]} wells */
const total = (wells) => wells.reduce((sum, well) => sum + well.count, 0);

/** @param {any} reply */
function counts({ minima, statuses, shares }) {
  const balls = statuses.length;
  const [lost, unsettled] = [shares.lost, shares.unsettled].map((x) => Math.round(x * balls));
  const [global, lowest] = ["global", "lowest"].map((standing) =>
    total(minima.filter((/** @type {any} */ well) => standingOf(well) === standing)),
  );
  return { balls, lost, unsettled, global, lowest, elsewhere: balls - lost - total(minima) };
}

/** One sentence on the whole swarm. @param {any} reply @param {string} noun */
export function tallySentence(reply, noun) {
  const { balls, lost, unsettled, global, lowest, elsewhere } = counts(reply);
  /** @type {[number, string][]} */
  const parts = [
    [global, "end in a global well"],
    [lowest, "end in a well that is the lowest in this window"],
    [total(reply.minima) - global - lowest, `end in ${global + lowest ? "another" : "a"} well`],
    [elsewhere, "reach no known minimum"],
    [lost, "are lost"],
  ];
  const told = parts.flatMap(([count, words]) =>
    count ? `${percent(count / balls)} ${words}` : [],
  );
  const steps = plural(reply.settings.steps, "step");
  const moving = unsettled
    ? ` After ${steps}, ${percent(unsettled / balls)} have not settled.`
    : "";
  return `Of ${plural(balls, noun)}, ${new Intl.ListFormat("en").format(told)}.${moving}`;
}

/** @param {any} reply @param {boolean} patterned */
function rows(reply, patterned) {
  const { balls, lost, unsettled, elsewhere } = counts(reply);
  /** @type {(look: Look | null, name: string, count: number, place?: string) => HTMLElement | false} */
  const row = (look, name, count, place) =>
    count > 0 &&
    el(
      "tr",
      {},
      el("td", {}, look && swatch(patterned ? look : { fill: `${look.fill}-bright` })),
      el("th", { scope: "row" }, name, place && el("small", {}, place)),
      el("td", {}, formatCount(count)),
      el("td", {}, el("b", {}, percent(count / balls))),
    );
  const wells = wellLooks(reply)
    .map((look, index) => ({ ...reply.minima[index], look }))
    .filter((well) => well.count)
    .sort((a, b) => Number(isLowest(b)) - Number(isLowest(a)) || b.count - a.count);
  const rest = wells.length > MOST_ROWS ? wells.splice(MOST_ROWS - 1) : [];
  return [
    ...wells.map((well) => {
      const name = KINDS[standingOf(well)].title.replace(/^./, (letter) => letter.toUpperCase());
      return row(well.look, name, well.count, formatPoint(well.at, 3));
    }),
    row(null, `${rest.length} more minima`, total(rest)),
    row(ELSEWHERE, "No known minimum", elsewhere),
    row(LOST, "Lost", lost, "diverged or undefined"),
    patterned && row({ fill: "paper", dots: true }, "Not settled", unsettled, "among those above"),
  ];
}

/** @param {string} caption @param {{value: any} & import("../signal.js").Source} result @param {boolean} patterned */
export function tallyFigure(caption, result, patterned) {
  const body = el("tbody");
  render([result, theme], () =>
    fill(body, ...(result.value ? rows(result.value.reply, patterned) : [])),
  );
  const table = el("table", { class: "tally", "data-answer": true }, body);
  return figure(caption, scroller("Where the balls end", table));
}
