// The row of controls and the legend. They outlast the documents, and so does the reader's focus.

import { button, h, setText, slider } from "./dom.js";
import { gridStep, gridValue } from "./model.js";

export const LAYOUTS = {
  lanes: ["Lanes", "The text once, with a lane under it for each run"],
  text: ["Columns", "The text once for each run, side by side"],
  scores: ["Scores", "Each run's words, shaded by their scores"],
  table: ["Table", "A word in each row, as in the thesis' figure"],
};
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
const HELP = [
  ["Point", "at a word for its scores, or at a run's name for its lane"],
  ["Drag", "over words to select or mark them; by touch, tap or drag sideways"],
  ["← →", "previous and next document, or step of a presentation"],
  ["Tab", "go to a text; ↑ ↓ then scroll it"],
  [", . [ ]", "move a cursor by a word or a sentence; ← → then move it too"],
  ["Enter", "select or mark the word at the cursor"],
  ["< >", "select or mark words from the cursor; so do Shift and ← →"],
  ["Ctrl+Z", "take back the latest correction"],
  ["Esc", "drop the cursor and the selection, or leave a presentation"],
];

export class Controls {
  constructor(view) {
    this.view = view;
    const commit = () => view.commit();
    // After a drag, the arrow keys are for the documents again.
    const sliding = { onchange: commit, onpointerup: ({ target }) => target.blur() };
    const group = (name, label, ...parts) => h("div", { class: name, role: "group", "aria-label": label }, ...parts);
    this.steps = [["←", "Previous"], ["→", "Next"]].map(([arrow, name], n) =>
      button(arrow, () => view.press(2 * n - 1), { "aria-label": name, title: `${name} (${arrow})` }),
    );
    this.documents = h("select", { "aria-label": "Document", onchange: ({ target }) => view.open(target.value) });
    this.way = group("way", "Documents", this.steps[0], this.documents, this.steps[1]);
    const layouts = Object.entries(LAYOUTS).map(([name, [text, title]]) => button(text, () => view.choose(name), { value: name, title }));
    this.layouts = group("segments", "Layout", ...layouts);
    this.sliders = {};
    for (const [kind, { name, first, title }] of Object.entries(RULES)) {
      const oninput = ({ target }) => view.setRule({ kind, value: gridValue(+target.value, this.spans[kind]) });
      this.sliders[kind] = slider(name, { min: first, max: 100, oninput, ...sliding }, title);
    }
    const own = "Give each run its own cut-off again";
    this.own = button("↺", () => (view.setRule(null), commit()), { "aria-label": own, title: own });
    this.rules = group("rules", "Decision rule", ...Object.values(this.sliders).map(({ element }) => element), this.own);
    this.frames = slider("Epoch", { oninput: ({ target }) => view.setFrame(+target.value), ...sliding });
    this.reveal = button("", () => view.toggleRuns(), { class: "primary" });
    this.undo = button("Undo", () => view.mark({ action: "undo" }), { title: "Take back the latest change that you see in this document (Ctrl+Z)" });
    this.reset = button("Original", () => view.mark({ action: "reset" }), { title: "Bring back the evidence as it came. That can be undone too." });
    this.present = button("", () => view.present(!view.presenting), { class: "present" });
    const parts = [this.way, this.layouts, this.frames.element, this.reveal, this.rules, this.undo, this.reset, this.present];
    this.element = h("div", { class: "toolbar" }, ...parts);
    this.legend = h("div", { class: "legend" });
    this.advice = h("p");
    this.status = h("p", { class: "status", role: "status" });
    this.warning = h("p", { class: "warning", role: "status" });
    const help = h("dl", {}, ...HELP.flatMap(([key, does]) => [h("dt", {}, key), h("dd", {}, does)]));
    this.footer = h("div", { class: "footer" }, this.legend, this.advice, this.status, this.warning, h("details", { class: "help" }, h("summary", {}, "Help"), help));
  }

  /** Offer the controls that suit the scene and the host's options. */
  arrange() {
    const { options, text, mode, presenting } = this.view;
    const documents = options.documents ?? [];
    const ranges = text.columns.map((column) => column.score_range);
    const widest = [Math.min(0, ...ranges.map(([low]) => low)), Math.max(0, ...ranges.map(([, high]) => high)) || 1];
    this.spans = { threshold: widest, "top-k": [0, 1] };
    if (String(documents) !== this.listed) this.documents.replaceChildren(...documents.map(([value, title]) => h("option", { value }, title)));
    this.listed = String(documents);
    this.documents.value = this.view.wanted ?? options.at;
    this.steps.forEach((each, n) => (each.disabled = !presenting && this.view.neighbour(2 * n - 1) === undefined));
    this.frames.input.max = (options.frames?.length ?? 1) - 1;
    this.way.hidden = !documents.length && !presenting;
    this.documents.hidden = presenting;
    this.layouts.hidden = presenting || (!text.columns.length && mode === "text");
    this.frames.element.hidden = !options.frames;
    this.reveal.hidden = !options.hidesRuns;
    this.rules.hidden = !text.columns.length || Boolean(options.fixed);
    this.undo.hidden = !("undoable" in options);
    this.reset.hidden = !("resettable" in options);
    this.present.hidden = !options.presentable;
    setText(this.present, presenting ? "Leave" : "Present");
    setText(this.advice, presenting ? "" : (options.advice ?? ""));
  }

  update() {
    const { rule, scene, text, layout, frame, options, showsRuns, unsaved } = this.view;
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
    for (const each of this.layouts.children) each.setAttribute("aria-pressed", each.value === layout);
    if (options.frames) this.frames.input.value = frame;
    setText(this.frames.output, String(frame || "start"));
    this.own.disabled = rule === null;
    this.undo.disabled = !options.undoable && !unsaved.length;
    this.reset.disabled = !options.resettable && !unsaved.length;
    if (options.marking) setText(this.status, options.hidesRuns ? "" : unsaved.length ? "Saving…" : "All changes are saved.");
    setText(this.reveal, showsRuns ? "Hide the model's" : "Reveal the model's");
    setText(this.warning, rule !== null && scene.split === "test" ? "You are tuning the rule on the test split. Choose it on dev." : "");
  }

  showSelection() {
    const { selection, options } = this.view;
    const words = selection && (selection[1] - selection[0] > 1 ? `words ${selection[0] + 1}–${selection[1]}` : `word ${selection[1]}`);
    if (!options.marking) setText(this.status, selection ? `Selected: ${words}` : "");
  }

  showLegend() {
    const { evidence, options, layout, found } = this.view;
    const { columns, target } = this.view.text;
    const entry = (name, text, properties = {}) => h("p", {}, h("span", { class: name, ...properties }, text));
    const ofRuns = (...parts) => h("p", { class: "of-runs" }, ...parts);
    const state = (name) => {
      const [text, meaning = ""] = LEGEND[name];
      const key = layout === "lanes" ? [h("i", { class: `${name}-bar` }), h("span", {}, text)] : [h("span", { class: name }, text)];
      return ofRuns(...key, h("small", {}, ` ${meaning}`));
    };
    const entries = [];
    if (evidence.some(Boolean)) entries.push(entry("evidence", "evidence"));
    if (target) entries.push(entry("target", "supervision target"));
    if (layout === "scores") {
      const signed = this.spans.threshold[0] < 0;
      const unit = !signed && columns.every(({ shading }) => shading.darkest === 1);
      const [low, high] = unit ? ["score 0", "1"] : signed ? ["against", "for"] : ["score 0", "darkest shade"];
      entries.push(ofRuns(low, h("i", { class: signed ? "ramp signed" : "ramp" }), high));
      if (signed) entries.push(ofRuns(h("span", { "data-negative": "" }, "negative"), " has a line above"));
      if (options.frames) entries.push(entry("", "the word loss pulls it up", { "data-pull": 1 }), entry("", "pulls it down", { "data-pull": -1 }));
    } else if (columns.length) {
      if (evidence.some(Boolean)) entries.push(...["hit", "false", "miss"].map(state));
      if (!evidence.every(Boolean)) entries.push(state("marked"));
    }
    if (columns.some((column) => column.unread.length)) entries.push(state("unread"));
    const classes = columns.map((column) => column.scores_for);
    for (const name of new Set(classes.filter(Boolean))) {
      const runs = classes.flatMap((each, n) => (each === name ? n + 1 : []));
      entries.push(ofRuns(`Scores for ${name}${runs.length < columns.length ? ` (run ${runs.join(", ")})` : ""}`));
    }
    if (found.flat().length) entries.push(entry("", "found by the search", { "data-found": "" }));
    this.legend.replaceChildren(...entries);
  }
}
