/** The Many balls panel: a switch for each experiment, of which one runs at a time. */

import { follow } from "../api.js";
import { addCompanion } from "../companions.js";
import { showWhen, toggle } from "../controls.js";
import { announce, el } from "../dom.js";
import { view } from "../landscape.js";
import { addPanel, addSection, addStory, insertInOrder } from "../panels.js";
import { requestFor, settingsChanged } from "../runs.js";
import { omit } from "../scene/schema.js";
import { dispatch, render, SUBJECT, scene, watch } from "../scene.js";
import { ACTIVE, activeExperiment, EXPERIMENT_TITLES } from "../shown.js";
import { signal } from "../signal.js";

// Lets a slider's next move overtake the costly rounds before they begin.
const BETWEEN_ROUNDS_MS = 120;
// A further round is left out if it would take longer than this.
const PATIENCE_MS = 6000;

function demonstrate() {
  if (!scene.experiment) dispatch("choose", { experiment: "rain" });
}

addPanel({ name: "many", title: "Many balls", order: 30, demonstrate });
const switches = el("div", { class: "pills" });
addSection("many", 10, switches);

/**
 * @typedef {import("../scene.js").Dependency} Dependency
 * @typedef {Record<string, any>} Question
 */

/** The picture on the stage, unless it still shows another function. */
export const currentView = () =>
  view.value?.subject.function === scene.function ? view.value : null;

/** The selected ball's request, without some fields. @param {string[]} omitted @returns {Question | null} */
export function selectedRequest(...omitted) {
  if (!scene.balls[scene.selected] || !scene.domain) return null;
  return omit({ ...requestFor(scene.selected), domain: scene.domain }, omitted);
}

/** A data set is too large to compare as text, and is never changed in place.
 * @param {Question | null} a @param {Question | null} b */
const sameQuestion = (a, b) =>
  a?.function === b?.function &&
  JSON.stringify({ ...a, function: null }) === JSON.stringify({ ...b, function: null });

export class Experiment {
  /** The latest answer, which may for a moment belong to earlier settings. */
  result = signal(/** @type {any} */ (null));
  #progress = el("progress", { "aria-label": "Progress", hidden: true });
  #refusal = el("p", { class: "bad", hidden: true });

  /** @param {{name: string, hint: string, order: number}} about @param {HTMLElement[]} controls */
  constructor({ name, hint, order }, ...controls) {
    this.name = name;
    const binding = {
      get: () => scene.experiment === name,
      set: (/** @type {boolean} */ on) => dispatch("choose", { experiment: on ? name : null }),
      on: ["experiment"],
    };
    insertInOrder(switches, toggle(EXPERIMENT_TITLES[name], binding), order);
    const parts = [el("p", { class: "hint" }, hint), this.#refusal, ...controls];
    showWhen(ACTIVE, binding.get, addSection("many", 20, ...parts));
  }

  active = () => activeExperiment() === this.name;

  /**
   * Answers each new question. `question` gives null while there is nothing to ask.
   * @param {Dependency[]} on Beyond the function, its picture and the run's settings.
   * @param {() => Question | null} question
   * @param {(ask: import("../api.js").Ask, question: Question) => Promise<void>} task
   */
  study(on, question, task) {
    const asked = signal(/** @type {Question | null} */ (null));
    watch([...ACTIVE, ...SUBJECT, settingsChanged, view, "domain", ...on], () => {
      const next = this.active() && currentView() ? question() : null;
      if (sameQuestion(next, asked.value)) return;
      if (!next || next.function !== asked.value?.function) this.result.set(null);
      asked.set(next);
    });
    follow(
      [asked],
      async (ask) => {
        const current = asked.value;
        this.#refusal.hidden = true;
        if (!current) return;
        this.#progress.removeAttribute("value");
        this.#progress.hidden = false;
        try {
          await task(ask, current);
        } finally {
          this.#progress.hidden = true;
          if (asked.value?.function !== current.function) this.result.set(null);
        }
      },
      ({ message }) => {
        this.result.set(null);
        this.#refusal.textContent = message;
        this.#refusal.hidden = false;
      },
    );
  }

  /**
   * Shows a rough answer at once, then better ones.
   * @param {import("../api.js").Ask} ask
   * @param {number[]} sizes Each round's work is in proportion to its size.
   * @param {(size: number) => Promise<any>} round
   * @param {number} [patience] In milliseconds.
   */
  async refine(ask, sizes, round, patience = PATIENCE_MS) {
    for (const [index, size] of sizes.entries()) {
      const began = performance.now();
      this.result.set(await round(size));
      const expected = ((performance.now() - began) * sizes[index + 1]) / size;
      // The first round also pays for compiling and for proofs, so it is forgiven more.
      if (!(expected < patience * (index ? 1 : 4))) return;
      this.#progress.value = (index + 1) / sizes.length;
      await ask.pause(BETWEEN_ROUNDS_MS);
    }
  }

  /** Puts a figure beside the stage. @param {HTMLElement} element */
  accompany(element) {
    element.id = `${this.name}-figure`;
    element.append(this.#progress);
    addCompanion({
      title: EXPERIMENT_TITLES[this.name],
      element,
      order: 10,
      on: ACTIVE,
      when: this.active,
    });
  }

  /** Puts a sentence under the stage, where there is one. @param {Dependency[]} on @param {(result: any) => string} sentence */
  narrate(on, sentence) {
    const element = el("p", { id: `${this.name}-story` });
    const text = () => (this.active() && this.result.value ? sentence(this.result.value) : "");
    const all = [...ACTIVE, this.result, "answers", ...on];
    addStory({ element, order: 30, on: all, when: text });
    render(all, () => {
      if (element.textContent === text()) return;
      element.textContent = text();
      announce(this.name, text());
    });
  }
}
