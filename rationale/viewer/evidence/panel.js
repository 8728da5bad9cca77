// One column of the view: its heading, its metrics, its overview strip, its query and its text.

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
  /** `index` is the run's among the scene's columns, or -1 for the panel of the evidence itself. */
  constructor(view, index) {
    const { scene, options } = view;
    const { columns, words, target } = view.text;
    const column = columns[index];
    Object.assign(this, { view, index, rows: [], waiting: options.waiting?.includes(index) });
    const owner = column ? `Run ${index + 1}, ${column.title}` : "Evidence";
    this.passages = scene.segments.map((_, segment) => new Passage(view, segment, index, owner));
    const [passage, ...queries] = this.passages;
    this.passage = passage;
    this.title = h("h2", { dir: "auto", title: column?.about ?? "" });
    this.verdict = h("p", { class: "verdict" });
    this.rule = h("span", { class: "rule" });
    this.remarks = h("ul", { class: "remarks", tabindex: 0, "aria-label": "Remarks" });
    const jump = ({ offsetX }) => view.scrollTo(Math.floor((offsetX / this.canvas.clientWidth) * words.length));
    this.canvas = h("canvas", { width: Math.min(STRIP_BINS, words.length), height: 24, "aria-hidden": true, onpointerdown: jump });
    this.window = h("i");
    const subtitle = column?.subtitle ?? `${scene.source}: ${scene.id}`;
    const about = column?.about ? h("small", { class: "about", title: column.about }, column.about) : null;
    const strip = h("div", {}, this.canvas, this.window);
    this.element = h(
      "section",
      { class: column ? "panel run" : "panel human" },
      h("header", {}, this.title, about, h("small", { title: subtitle }, subtitle)),
      h("div", { class: "facts" }, this.verdict, column && !this.waiting ? this.metricsTable() : null),
      h("div", { class: "said" }, this.remarks),
      h("div", { class: "query-room" }, ...queries.flatMap(({ part, box }) => [h("small", {}, part.name), box])),
      h("div", { class: "strip", title: "The whole text, with errors at the top. Click to go there." }, h("small", {}, "Overview"), strip),
      passage.box,
    );
    this.element.style.setProperty("--run", column?.colour ?? (target ? "#8e6bd6" : "#e69f00"));
  }

  metricsTable() {
    const { scene, evidence } = this.view;
    if (!this.passage.scored.scores) return h("small", {}, "It has no word scores here.");
    for (const passage of this.passages.filter(({ segment, scored }) => evidence[segment] && scored.scores)) {
      const { name, excerpt_of: isExcerpt } = passage.part;
      const prefix = passage.segment ? "query-" : "";
      this.addRow(`${prefix}document`, name || (isExcerpt ? "This excerpt" : "This text"), () => passage.metrics);
      const whole = name ? `${name}, ${scene.split}` : `All of ${scene.split}`;
      if (passage.scored.column.curves) this.addRow(`${prefix}split`, whole, (rule) => passage.scored.splitMetrics(rule));
    }
    if (!this.rows.length) return h("small", {}, "Marks: ", this.rule);
    const heads = Object.values(METRICS).map(([name, title]) => h("th", { scope: "col", title }, name));
    const head = h("tr", {}, h("th", { scope: "col", title: "Which words the run marks" }, this.rule), ...heads);
    const table = h("table", { class: "metrics" }, head, ...this.rows.map((row) => row.element));
    // In a box of fixed size, a new value does not make the browser lay out the page again.
    return h("div", { class: "metrics-room", style: `--lines: ${table.rows.length}` }, table);
  }

  addRow(of, name, measure) {
    const cells = Object.keys(METRICS).map((metric) => h("td", { "data-metric": metric }));
    const element = h("tr", { "data-of": of }, h("th", { scope: "row", title: name }, name), ...cells);
    this.rows.push({ cells, measure, element });
  }

  /** Take what may change while the words stay: curves, notices, names and an epoch's scores. */
  refresh() {
    const { scene, evidence, options, frame, text } = this.view;
    for (const passage of this.passages.filter(({ scored }) => scored)) {
      const columns = options.frames?.[frame][passage.segment] ?? scene.segments[passage.segment].columns;
      passage.scored = new Scored(columns[this.index], passage.part);
    }
    const column = this.passage.scored?.column;
    setText(this.title, column?.title ?? (evidence[0] || text.target ? scene.evidence_name : "Text"));
    // A mark can bring a notice, which must not move the words from under the pointer.
    const lines = [...(column?.remarks ?? []), ...((!options.marking && column?.notices) || [])];
    this.remarks.replaceChildren(...lines.map((line) => h("li", { dir: "auto" }, line)));
  }

  drawHeading() {
    const { scene, evidence, rule, mode, text } = this.view;
    if (this.passage.scored) {
      const { column, scores } = this.passage.scored;
      const { shading, probabilities, classes } = column;
      const lines = [this.waiting ? "Scoring…" : verdictOf(column, scene.label) + column.note];
      if (column.scores_for) lines.push(`Scores for ${column.scores_for}`);
      if (mode === "scores" && scores && shading.darkest !== 1) lines.push(`Darkest shade: ${scoreText(shading.darkest, true)}`);
      setText(this.verdict, lines.join("\n"));
      this.verdict.title = probabilities?.map((each, n) => `${classes[n]} ${each.toFixed(2)}`).join(", ") ?? "";
      setText(this.rule, describeRule(rule ?? column.rule));
      for (const row of this.rows) showMetrics(row.cells, row.measure(rule ?? column.rule));
    } else {
      const marked = evidence[0]?.reduce((sum, mark) => sum + mark, 0) ?? text.target?.length;
      const words = text.words.length.toLocaleString("en");
      const amount = marked === undefined ? `${words} words, not annotated` : `${marked} of ${words} words marked`;
      setText(this.verdict, (scene.label_name ? `True label: ${scene.label_name}\n` : "") + amount);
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

  showWindow({ scrollTop, scrollHeight, clientHeight }) {
    this.window.style.left = `${(100 * scrollTop) / scrollHeight}%`;
    this.window.style.width = `${(100 * clientHeight) / scrollHeight}%`;
    this.window.hidden = clientHeight >= scrollHeight - 1;
  }
}

function verdictOf({ probabilities, predicted, classes }, label) {
  if (predicted === null) return "No prediction";
  const mark = label === null ? "" : predicted === label ? " ✓" : " ✗";
  return `Predicts ${classes[predicted]} ${probabilities[predicted].toFixed(2)}${mark}`;
}

function showMetrics(cells, metrics) {
  for (const cell of cells) {
    const { metric } = cell.dataset;
    // A ratio of nothing says nothing, so it shows as a dash.
    const empty = metric === "precision" ? metrics?.marked === 0 : metrics?.relevant === 0;
    setText(cell, metrics && !empty ? (metrics[metric] * 100).toFixed(1) : "–");
    cell.exact = metrics?.[metric] ?? null;
  }
}
