// The evidence, or one run: a header of one line, which opens on the rest, and its passages.

import { h, setText } from "./dom.js";
import { EVIDENCE, FALSE_ALARM, HIT, MARKED, MISS, STATES, Scored, TARGET, UNREAD, describeRule, scoreText } from "./model.js";
import { Passage } from "./passage.js";

const STRIP_BINS = 160;
// A state's colour, and whether its bars hang from the top. A run's errors do, and the rest stand.
const STRIP_BARS = [
  [HIT, "#009e73", false],
  [EVIDENCE, "#e69f00", false],
  [MARKED, "#3d85d8", false],
  [TARGET, "#8e6bd6", false],
  [UNREAD, "#88888866", false],
  [FALSE_ALARM, "#d7263d", true],
  [MISS, "#e69f00", true],
];
const METRICS = {
  precision: ["Precision", "Of the words that the run marked, the share that is evidence"],
  recall: ["Recall", "Of the evidence, the share that the run marked"],
  f1: ["F1", "The harmonic mean of precision and recall, over words"],
};

export class Panel {
  /** `index` is the run's among the scene's columns, or -1 for the evidence itself. */
  constructor(view, index) {
    const { scene, options, opened } = view;
    const { columns, words, target } = view.text;
    const column = columns[index];
    Object.assign(this, { view, index, values: [], waiting: options.waiting?.includes(index) });
    const [kind, owner] = column ? ["run", `Run ${index + 1}, ${column.title}`] : ["human", "Evidence"];
    this.passages = scene.segments.map((_, segment) => new Passage(view, segment, index, owner));
    const [passage, ...queries] = this.passages;
    const named = queries.flatMap(({ part, box }) => [h("small", {}, part.name), box]);
    this.passage = passage;
    this.element = h("section", { class: `panel ${kind}` }, h("div", { class: "query-room" }, ...named), passage.box);

    this.title = h("h2", { dir: "auto", title: column?.title ?? "", onpointerenter: () => this.isolate(true), onpointerleave: () => this.isolate(false) });
    [this.verdict, this.note, this.aside, this.rule] = ["verdict", "note", "aside", "rule"].map((name) => h("span", { class: name }));
    this.remarks = h("ul", { class: "remarks" });
    const jump = (event) => (event.preventDefault(), view.scrollTo(Math.floor((event.offsetX / this.canvas.clientWidth) * words.length)));
    this.canvas = h("canvas", { width: Math.min(STRIP_BINS, words.length), height: 24, "aria-hidden": true, onclick: jump });
    const line = h(
      "summary",
      {},
      h("b", { class: "number" }, column ? String(index + 1) : ""),
      this.title,
      column?.remarks.length ? h("b", { class: "flag", title: "It has remarks on this text" }, "!") : null,
      this.verdict,
      h("span", { class: "figures" }, ...this.metricsOf(passage, "line"), this.aside),
      h("span", { class: "strip", title: "The whole text, with errors at the top. Click to go there." }, this.canvas, h("i")),
      this.note,
    );
    const about = h("p", {}, ...(column ? this.describe(column) : [`${scene.source}: ${scene.id}`]));
    const rest = h("div", { class: "rest" }, about, ...this.passages.flatMap((each) => this.metricsOf(each, "rest")), this.remarks);
    const ontoggle = () => opened[this.head.open ? "add" : "delete"](index);
    this.head = h("details", { class: `head ${kind}`, ontoggle, ...(opened.has(index) && { open: "" }) }, line, rest);
    this.head.style.setProperty("--run", column?.colour ?? (target ? "#8e6bd6" : "#e69f00"));
  }

  /** Dim the lanes of the other runs, or bring them back. */
  isolate(on) {
    const others = this.view.scroller.querySelectorAll(`.lanes g:not(:nth-child(${this.index + 1}))`);
    for (const lane of others) lane.classList.toggle("dimmed", on && this.index >= 0);
  }

  describe({ about, subtitle, probabilities, classes, scores }) {
    const chances = probabilities?.map((each, n) => `${classes[n]} ${each.toFixed(2)}`).join(", ");
    return [`${about} `, h("small", {}, [subtitle, chances].filter(Boolean).join(" · "), ...(scores ? [" · marks: ", this.rule] : []))];
  }

  /** Return a passage's metrics on the document and on the split, for the header's "line" or its "rest". */
  metricsOf(passage, place) {
    const { scene, evidence } = this.view;
    if (!passage.scored?.scores || !evidence[passage.segment]) return [];
    const { name, excerpt_of: isExcerpt } = passage.part;
    const row = (of, title, measure) => {
      const values = Object.entries(METRICS).map(([metric, [label, meaning]]) => {
        const output = h("b", { "data-metric": metric });
        this.values.push({ output, metric, measure });
        return h("span", { title: meaning }, `${label} `, output);
      });
      return h("span", { class: "metrics", [`data-${place}`]: (passage.segment ? "query-" : "") + of }, h("span", {}, title), ...values);
    };
    const own = row("document", name || (isExcerpt ? "This excerpt" : "This text"), () => passage.metrics);
    const whole = name ? `${name}, ${scene.split}` : `All of ${scene.split}`;
    return passage.scored.column.curves ? [own, row("split", whole, (rule) => passage.scored.splitMetrics(rule))] : [own];
  }

  /** Take what may change while the words stay: curves, notices, names and an epoch's scores. */
  refresh() {
    const { scene, evidence, options, frame, text } = this.view;
    for (const passage of this.passages.filter(({ scored }) => scored)) {
      const columns = options.frames?.[frame][passage.segment] ?? scene.segments[passage.segment].columns;
      passage.scored = new Scored(columns[this.index], passage.part);
    }
    const { title, remarks = [], notices = [] } = this.passage.scored?.column ?? {};
    setText(this.title, title ?? (evidence[0] || text.target ? scene.evidence_name : "Text"));
    this.remarks.replaceChildren(...[...remarks, ...notices].map((line) => h("li", { dir: "auto" }, line)));
    this.head.classList.toggle("noticed", notices.length > 0);
  }

  drawHead() {
    const { scene, evidence, rule, mode, text } = this.view;
    if (this.passage.scored) {
      const { column, scores } = this.passage.scored;
      const { darkest } = column.shading;
      setText(this.verdict, this.waiting ? "Scoring…" : verdictOf(column, scene.label));
      this.verdict.classList.toggle("predicts", column.predicted !== null);
      setText(this.note, column.note.trim());
      const shade = mode === "scores" && darkest !== 1 && `darkest ${scoreText(darkest, true)}`;
      const speaksFor = column.scores_for && !this.values.length && `marks for ${column.scores_for}`;
      setText(this.aside, (scores ? shade || speaksFor : !this.waiting && "no word scores") || "");
      setText(this.rule, describeRule(rule ?? column.rule));
      for (const { output, metric, measure } of this.values) showMetric(output, metric, measure(rule));
    } else {
      const marked = evidence[0]?.reduce((sum, mark) => sum + mark, 0) ?? text.target?.length;
      const words = `${text.words.length.toLocaleString("en")} words`;
      setText(this.verdict, scene.label_name ? `True label: ${scene.label_name}` : "");
      setText(this.aside, marked === undefined ? `${words}, not annotated` : `${marked} of ${words} marked`);
    }
    this.drawStrip();
  }

  drawStrip() {
    const [{ states }, { canvas }] = [this.passage, this];
    const bins = canvas.width;
    const counts = new Uint32Array(bins * STATES.length);
    const sizes = new Uint32Array(bins);
    for (let word = 0; word < states.length; word++) {
      const bin = Math.floor((word * bins) / states.length);
      counts[bin * STATES.length + states[word]]++;
      sizes[bin]++;
    }
    const context = canvas.getContext("2d");
    const room = canvas.height / (this.passage.scored && this.view.evidence[0] ? 2 : 1);
    const [tops, bottoms] = [new Float32Array(bins), new Float32Array(bins).fill(canvas.height)];
    context.clearRect(0, 0, bins, canvas.height);
    for (const [state, colour, hangs] of STRIP_BARS) {
      context.beginPath();
      for (let bin = 0; bin < bins; bin++) {
        const height = (counts[bin * STATES.length + state] / sizes[bin]) * room;
        if (height) context.rect(bin, hangs ? (tops[bin] += height) - height : (bottoms[bin] -= height), 1, height);
      }
      context.fillStyle = colour;
      context.fill();
    }
  }
}

/** Without a prediction, any note stands in the verdict's place. */
function verdictOf({ probabilities, predicted, classes, note }, label) {
  if (predicted === null) return note ? "" : "No prediction";
  const mark = label === null ? "" : predicted === label ? " ✓" : " ✗";
  return `${classes[predicted]} ${probabilities[predicted].toFixed(2)}${mark}`;
}

function showMetric(output, metric, metrics) {
  // A ratio of nothing says nothing, so it shows as a dash.
  const empty = metric === "precision" ? metrics?.marked === 0 : metrics?.relevant === 0;
  output.exact = metrics?.[metric] ?? null;
  setText(output, metrics && !empty ? (100 * output.exact).toFixed(1) : "–");
}
