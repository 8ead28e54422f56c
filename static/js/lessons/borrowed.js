/** Lends the other panels' controls to the lesson card, so that there is one of each on the page. */

/** @param {string} selector */
const element = (selector) => () => document.querySelector(selector);

/** The row or slider that holds a control. @param {string} label @param {string} [panel] */
const labelled =
  (label, panel = "descend") =>
  () => {
    const control = document.querySelector(`#panel-${panel} [aria-label="${label}"]`);
    return control?.closest(".slider") ?? control?.closest(".row");
  };

/** @param {string} panel @param {string} selector @param {string} text */
const reading = (panel, selector, text) => () =>
  [...document.querySelectorAll(`#panel-${panel} ${selector}`)].find(
    (one) => one.textContent === text,
  );

/** By the names that lesson files use. @type {Record<string, () => Element | null | undefined>} */
const FINDERS = {
  optimizer: labelled("Optimizer"),
  learning_rate: labelled("Learning rate η"),
  momentum: labelled("Momentum β"),
  steps: labelled("Steps"),
  schedule: labelled("Schedule"),
  start: labelled("Start"),
  noise: labelled("Gradient noise σ"),
  coordinates: labelled("Random coordinates"),
  seed: labelled("Seed"),
  bounds: () => reading("descend", "summary", "Bounds")()?.nextElementSibling,
  inequality: element("#inequality"),
  lambda: labelled("Mix λ", "convexity"),
  tangent: reading("convexity", ".toggle", "Test the tangent instead"),
  verdict: element("#convexity-verdict"),
  tune: reading("many", "button", "Tune fairly"),
  batch_size: labelled("Batch size", "data"),
  threshold: labelled("Threshold on p", "data"),
  confusion: element("#data-confusion"),
  weights: () => document.querySelector("#data-weights")?.closest("details"),
  degree: labelled("Degree", "data"),
  hidden: labelled("Hidden units", "data"),
  l2: labelled("L2 penalty", "data"),
  sample_size: labelled("Sample size n", "data"),
  resample: reading("data", "button", "Resample"),
  risks: element("#data-risks"),
};

/** Each borrowed element, with the marker that keeps its place. @type {[Element, Comment][]} */
let loans = [];

/** Returns what was borrowed before, and moves these into `holder`.
 * @param {HTMLElement} holder @param {string[]} names */
export function borrow(holder, names) {
  if (holder.dataset.controls === names.join()) return;
  holder.dataset.controls = names.join();
  for (const [lent, marker] of loans) marker.replaceWith(lent);
  loans = [...new Set(names)].map((name) => {
    const [lent, marker] = [FINDERS[name](), document.createComment(name)];
    if (!lent) throw new Error(`No panel has the control "${name}".`);
    lent.replaceWith(marker);
    holder.append(lent);
    return [lent, marker];
  });
}
