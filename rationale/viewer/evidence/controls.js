// The toolbar and the legend.

import { button, h, setText, slider } from "./dom.js";
import { gridStep, gridValue } from "./model.js";

const VIEW_NAMES = { text: "Text", scores: "Scores", table: "Table" };
export const LEGEND = {
  hit: ["hit", "evidence that the run marked"],
  false: ["false alarm", "marked, but not evidence"],
  miss: ["miss", "evidence not marked"],
  marked: ["marked by the run"],
  unread: ["unread", "past what the run reads"],
};
const RULES = {
  threshold: { name: "Threshold", first: 0, resting: 50, title: "Mark the words that score at least this" },
  "top-k": { name: "Top k", first: 1, resting: 10, title: "Mark this share of each text, from the highest score down" },
};
const KEYS = [
  ["← →", "previous and next document, or step of a presentation"],
  ["Tab", "go to a text; ↑ ↓ then scroll it"],
  [", . [ ]", "move a cursor by a word or a sentence; ← → then move it too"],
  ["Enter", "select or mark the word at the cursor"],
  ["< >", "select or mark words from the cursor; so do Shift and ← →"],
  ["Ctrl+Z", "take back the latest correction"],
  ["Esc", "drop the cursor and the selection, or leave a presentation"],
];

/** Return the runs' notices as one line. One that is not about them all begins with the run's name. */
function noticesOf(columns) {
  const named = ({ title, notices }) =>
    notices.map((notice) => (columns.every((each) => each.notices.includes(notice)) ? notice : `${title}: ${notice}`));
  return [...new Set(columns.flatMap(named))].join(" ");
}

export class Controls {
  constructor(view) {
    this.view = view;
    const { options } = view;
    const { columns } = view.text;
    const commit = () => view.commit();
    const ranges = columns.map((column) => column.score_range);
    const widest = [Math.min(0, ...ranges.map(([low]) => low)), Math.max(0, ...ranges.map(([, high]) => high)) || 1];
    this.spans = { threshold: widest, "top-k": [0, 1] };
    this.sliders = {};
    for (const [kind, { name, first, title }] of Object.entries(RULES)) {
      const oninput = ({ target }) => view.setRule({ kind, value: gridValue(+target.value, this.spans[kind]) });
      this.sliders[kind] = slider(name, { min: first, max: 100, oninput, onchange: commit }, title);
    }
    this.own = button("Each run's default cut-off", () => (view.setRule(null), commit()), {
      title: "Give each run the threshold or k that it came with",
    });
    this.views = Object.entries(VIEW_NAMES).map(([name, text]) =>
      button(text, () => (view.setView(name), commit()), { "data-view": name }),
    );
    this.frames = options.frames && slider("Epoch", { max: options.frames.length - 1, oninput: ({ target }) => view.setFrame(+target.value), onchange: commit });
    this.reveal = button("", () => view.toggleRuns(), { class: "primary" });
    this.undo = button("Undo", () => view.mark({ action: "undo" }), { title: "Take back the latest change that you see in this document (Ctrl+Z)" });
    this.reset = button("Original", () => view.mark({ action: "reset" }), { title: "Bring back the evidence as it came. That can be undone too." });
    this.saving = h("span", { class: "saving", role: "status" });
    this.present = button("", () => view.present(!view.presenting), { class: "present" });
    this.warning = h("p", { class: "warning", role: "status" });
    this.legend = h("div", { class: "legend" });
    this.selected = h("p", { class: "chosen" });
    this.notices = h("p", { class: "warning" });
    const keys = h("dl", {}, ...KEYS.flatMap(([key, does]) => [h("dt", {}, key), h("dd", {}, does)]));
    const rules = [this.sliders.threshold.element, this.sliders["top-k"].element, this.own];
    const parts = [
      (columns.length || view.mode !== "text") && h("div", { class: "segments", role: "group", "aria-label": "View" }, ...this.views),
      this.frames?.element,
      options.hidesRuns && this.reveal,
      columns.length && !options.fixed && h("div", { class: "rules", role: "group", "aria-label": "Decision rule" }, ...rules),
      "undoable" in options && this.undo,
      "resettable" in options && this.reset,
      options.presentable && this.present,
    ];
    this.footer = h(
      "div",
      { class: "footer" },
      options.marking && !options.hidesRuns ? this.saving : null,
      this.selected,
      this.notices,
      h("details", { class: "keys" }, h("summary", {}, "Keys"), keys),
    );
    this.element = h("div", { class: "controls" }, h("div", { class: "toolbar" }, ...parts.filter(Boolean)), this.warning, this.legend);
  }

  update() {
    const { rule, scene, text, mode, frame, options, presenting, showsRuns, unsaved } = this.view;
    for (const [kind, { input, output, element }] of Object.entries(this.sliders)) {
      const active = rule?.kind === kind;
      const value = active ? rule.value : text.columns.find((column) => column.rule.kind === kind)?.rule.value;
      const step = value === undefined ? RULES[kind].resting : gridStep(value, this.spans[kind]);
      if (+input.value !== step) input.value = step;
      const exact = kind === "top-k" ? `${+(100 * value).toFixed(2)}%` : String(value);
      const shown = active ? exact : rule === null && value !== undefined ? "each run's own" : "not in use";
      setText(output, shown);
      input.setAttribute("aria-valuetext", shown);
      element.classList.toggle("active", active);
    }
    this.own.setAttribute("aria-pressed", rule === null);
    for (const each of this.views) each.setAttribute("aria-pressed", each.dataset.view === mode);
    if (this.frames) {
      this.frames.input.value = frame;
      setText(this.frames.output, String(frame || "start"));
    }
    this.undo.disabled = !options.undoable && !unsaved.length;
    this.reset.disabled = !options.resettable && !unsaved.length;
    setText(this.saving, unsaved.length ? "Saving…" : "All changes are saved.");
    setText(this.reveal, showsRuns ? "Hide the model's" : "Reveal the model's");
    setText(this.present, presenting ? "Leave (Esc)" : "Present");
    setText(this.notices, options.marking ? noticesOf(text.columns) : "");
    const tuning = rule !== null && scene.split === "test";
    setText(this.warning, tuning ? "You are tuning the rule on the test split. Choose it on dev." : "");
  }

  showSelection() {
    const { selection, options, presenting } = this.view;
    const words = selection && (selection[1] - selection[0] > 1 ? `words ${selection[0] + 1}–${selection[1]}` : `word ${selection[1]}`);
    const chosen = [h("span", { "data-selected": "" }, `Selected: ${words}`), " A click on one word selects it, and a second click clears it."];
    this.selected.replaceChildren(...(presenting ? ["← → or Space to step"] : selection ? chosen : [options.advice ?? ""]));
  }

  showLegend() {
    const { evidence, options, mode, panels, found } = this.view;
    const { columns, target } = this.view.text;
    const entry = (name, [text, meaning], ofRuns = true, properties = {}) =>
      h("p", ofRuns ? { class: "of-runs" } : {}, h("span", { class: name, ...properties }, text), meaning ? ` ${meaning}` : null);
    const entries = [];
    if (evidence.some(Boolean)) entries.push(entry("evidence", ["evidence"], false));
    if (target) entries.push(entry("target", ["supervision target"], false));
    if (mode === "scores") {
      const signed = this.spans.threshold[0] < 0;
      const unit = !signed && panels.slice(1).every(({ passage }) => passage.scored.column.shading.darkest === 1);
      const [low, high] = unit ? ["score 0", "1"] : signed ? ["against", "for"] : ["score 0", "darkest shade"];
      entries.push(h("p", { class: `of-runs ramp ${signed ? "signed" : ""}` }, low, h("i"), high));
      if (signed) entries.push(entry("plain", ["negative", "has a line above"], true, { "data-negative": "" }));
      if (options.frames) {
        entries.push(entry("plain", ["the word loss pulls it up"], true, { "data-pull": 1 }));
        entries.push(entry("plain", ["pulls it down"], true, { "data-pull": -1 }));
      }
    } else if (columns.length) {
      const judged = evidence.some(Boolean) ? ["hit", "false", "miss"] : [];
      const unjudged = evidence.every(Boolean) ? [] : ["marked"];
      entries.push(...[...judged, ...unjudged].map((name) => entry(name, LEGEND[name])));
    }
    if (columns.some((column) => column.unread.length)) entries.push(entry("unread", LEGEND.unread));
    if (found.flat().length) entries.push(entry("plain", ["found by the search"], false, { "data-found": "" }));
    this.legend.replaceChildren(...entries);
  }
}
