// One column of the view: its heading, its figures, its strip and its flowing text.

const WORDS_PER_BLOCK = 90;
const STRIP_BINS = 160;
const STRIP_COLOURS = [
  [HIT, "#009e73"],
  [FALSE_ALARM, "#d7263d"],
  [MISS, "#e69f00"],
  [EVIDENCE, "#e69f00"],
  [MARKED, "#3d85d8"],
  [TARGET, "#8e6bd6"],
  [UNREAD, "#88888866"],
];

/** Paragraphs, with long ones cut after a sentence, so that each can be repainted alone. */
function blocksOf(scene) {
  const sentenceStarts = new Set(scene.sentence_starts);
  const blocks = [];
  let start = 0;
  scene.gaps.forEach((gap, word) => {
    const length = word + 1 - start;
    const paragraph = gap.includes("\n");
    const long = length >= WORDS_PER_BLOCK * (sentenceStarts.has(word + 1) ? 1 : 3);
    if (!paragraph && !long && word + 1 < scene.words.length) return;
    blocks.push({ start, stop: word + 1, paragraph });
    start = word + 1;
  });
  return blocks;
}

class Panel {
  /** `scored` is null for the panel of the evidence itself. */
  constructor(view, scored) {
    const { scene } = view;
    this.view = view;
    this.scored = scored;
    this.states = scored?.states ?? new Uint8Array(scene.words.length);
    this.cells = new Cells(scene.words.length);
    this.verdict = h("p", { class: "verdict" });
    this.rule = h("span", { class: "rule" });
    this.rows = { document: this.figureRow(scene.excerpt_of ? "excerpt" : "document"), split: this.figureRow(scene.split ?? "") };
    this.canvas = h("canvas", { width: STRIP_BINS, height: 24 });
    this.window = h("i");
    this.text = h("div", { class: "text", tabindex: 0, role: "region" });
    const title = scored?.column.title ?? (view.evidence || scene.target ? scene.evidence_name : "Text");
    const subtitle = scored?.column.subtitle ?? `${scene.source}: ${scene.id}`;
    this.text.setAttribute("aria-label", title);
    this.element = h(
      "section",
      { class: scored ? "panel run" : "panel human" },
      h("header", {}, h("h3", { title }, title), h("small", { title: subtitle }, subtitle)),
      h("div", { class: "facts" }, this.verdict, scored ? this.figureTable() : null),
      h("div", { class: "strip", title: "The whole document. Click to go there." }, this.canvas, this.window),
      this.text,
    );
    this.element.style.setProperty("--run", scored?.column.colour ?? (scene.target && !view.evidence ? "#8e6bd6" : "#e69f00"));
    this.canvas.addEventListener("pointerdown", (event) => {
      view.scrollTo(Math.floor((event.offsetX / this.canvas.clientWidth) * scene.words.length));
    });
  }

  figureRow(name) {
    const cells = ["precision", "recall", "f1"].map((metric) => h("td", { "data-metric": metric }));
    return { cells, element: h("tr", {}, h("th", { scope: "row" }, name), ...cells) };
  }

  figureTable() {
    const { scene } = this.view;
    if (!this.scored.scores) return h("small", {}, "It has no word scores here.");
    if (!this.view.evidence) return h("small", {}, this.rule);
    const head = (short, title) => h("th", { scope: "col", title }, short);
    const heads = [head("P", "Precision"), head("R", "Recall"), head("F1", "Token F1")];
    this.rows.document.element.dataset.of = "document";
    this.rows.split.element.dataset.of = "split";
    const table = h(
      "table",
      { class: "figures" },
      h("tr", {}, h("th", {}, this.rule), ...heads),
      this.rows.document.element,
      scene.split ? this.rows.split.element : null,
    );
    // In a box of fixed size, a new figure does not make the browser lay out the page again.
    return h("div", { class: "figure-room" }, h("div", { style: `--lines: ${table.rows.length}` }, table));
  }

  buildText(painter, shaded) {
    const { scene } = this.view;
    this.cells = new Cells(scene.words.length);
    const blocks = blocksOf(scene).map(({ start, stop, paragraph }) => {
      const block = h("p", { dir: "auto", class: paragraph ? "ends" : "" });
      for (let word = start; word < stop; word++) {
        const cell = this.cells.add(word, document.createElement("span"));
        cell.textContent = scene.words[word];
        block.append(cell, scene.gaps[word] ? " " : "");
      }
      painter.add(block, () => {
        this.cells.paint(start, stop, this.states);
        if (shaded && this.scored?.scores) this.cells.shade(start, stop, this.scored, this.pulls);
      });
      return block;
    });
    this.text.replaceChildren(...blocks);
  }

  /** Work out each word's state. */
  decide() {
    const { scene, evidence, rule } = this.view;
    if (this.scored) this.found = this.scored.decide(rule ?? this.scored.column.rule, evidence);
    else this.states.set(evidence ?? flags(scene.target, this.states.length).map((mark) => mark * TARGET));
  }

  drawHeading() {
    const { scene, evidence, rule } = this.view;
    if (this.scored) {
      const { column } = this.scored;
      const used = rule ?? column.rule;
      const probability = this.probability ?? column.probability;
      setText(this.verdict, verdictOf(probability, column.classes, scene.label) + (this.note ?? ""));
      setText(this.rule, describeRule(used));
      this.showFigures(this.rows.document, this.found);
      const split = this.scored.splitFigures(used);
      this.rows.split.element.hidden = !column.curves || used.kind === "given";
      this.showFigures(this.rows.split, split);
    } else {
      const count = evidence?.reduce((sum, mark) => sum + mark, 0);
      const words = scene.words.length.toLocaleString("en");
      const marked = count ?? scene.target?.length;
      const amount = marked === undefined ? `${words} words, not annotated` : `${marked} of ${words} words`;
      setText(this.verdict, (scene.label_name ? `True label: ${scene.label_name}\n` : "") + amount);
    }
    this.drawStrip();
  }

  showFigures(row, found) {
    for (const cell of row.cells) {
      const { metric } = cell.dataset;
      // A ratio of nothing says nothing, so it shows as a dash.
      const empty = metric === "precision" ? found?.marked === 0 : found?.relevant === 0;
      setText(cell, found && !empty ? (found[metric] * 100).toFixed(1) : "–");
      cell.exact = found?.[metric] ?? null;
    }
  }

  drawStrip() {
    const { states, canvas } = this;
    const bins = Math.min(STRIP_BINS, states.length);
    if (canvas.width !== bins) canvas.width = bins;
    const counts = new Uint32Array(bins * STATES.length);
    const sizes = new Uint32Array(bins);
    for (let word = 0; word < states.length; word++) {
      const bin = Math.floor((word * bins) / states.length);
      counts[bin * STATES.length + states[word]]++;
      sizes[bin]++;
    }
    const context = canvas.getContext("2d");
    const levels = new Float32Array(bins).fill(canvas.height);
    context.clearRect(0, 0, bins, canvas.height);
    for (const [state, colour] of STRIP_COLOURS) {
      context.beginPath();
      for (let bin = 0; bin < bins; bin++) {
        const height = (counts[bin * STATES.length + state] / sizes[bin]) * canvas.height;
        if (height) context.rect(bin, (levels[bin] -= height), 1, height);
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
