// Target, attention and effect side by side, and attention plotted against effect.

import { button, h, setText, slider, svg, writing } from "../evidence/dom.js";
import { asComponent } from "../evidence/outbox.js";
import { cutOff, markedWords, targetAfter, without } from "./model.js";

const STEP_KEYS = { ",": -1, ".": 1, ArrowLeft: -1, ArrowRight: 1 };
const PLOT = { width: 240, height: 215, left: 52, bottom: 38, top: 16, right: 16 };
const NAMED_POINTS = 5;
const SHADE_STEP = 4; // percent; a word whose shade stays needs no redrawing

class CounterfactualView {
  /** `onChange` is given the controls' values whenever the reader has set one. */
  constructor(parent, trace, onChange) {
    Object.assign(this, { trace, onChange, removed: new Set(), marked: markedWords(trace.target), cursor: -1 });
    this.root = parent.appendChild(h("div", { class: "view counterfactuals" }));
    this.root.view = this;
    this.wordEvents = { onclick: ({ target }) => this.toggle(target.word), onpointerover: ({ target }) => this.point(target.word) };
    this.round = this.slider(trace.decays ? "Round" : "Round, simulated", trace.rounds, 1);
    this.epsilon = this.slider("ε", 1, 0.01);
    this.quantile = h("input", { type: "checkbox", oninput: () => this.commit() });
    this.reset = button("Put all back", () => (this.removed.clear(), this.commit()));
    this.verdict = h("p", { class: "verdict", role: "status" });
    this.meter = h("div", { class: "meter" }, h("i"), h("b"));
    this.meter.lastChild.style.left = `${100 * trace.probability}%`;
    this.panels = {
      target: this.panel("target", "Target α", trace.target_note),
      attention: this.panel("attention", "Attention", "Where the model looks."),
      effects: this.panel("effects", "Effect", `How far the prediction moves without it${trace.vote ? "" : " alone"}.`),
    };
    this.plot = svg("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": "Attention against effect", ...this.wordEvents });
    this.detail = h("p", { class: "detail", dir: "auto", role: "status" });
    this.decayed = h("span", { "data-doomed": "" });
    const asShare = h("label", { title: "ε is then the share of the marked words that a round decays" }, this.quantile, " as a quantile");
    const idle = trace.target ? "The target marks no word of this text, so a round changes nothing." : "Without a target there are no rounds.";
    const hasRounds = this.marked.includes(true);
    const rounds = hasRounds ? [this.round.element, this.epsilon.element, asShare] : [idle];
    const ends = trace.classes.length === 2 ? trace.classes : ["0", "1"];
    const how = trace.vote ? "Click words to remove their attention." : "Click a word to remove its attention.";
    const unread = trace.words.length > trace.attention.length;
    this.root.append(
      h("div", { class: "toolbar" }, ...rounds, this.reset),
      h("div", { class: "prediction" }, this.verdict, h("span", {}, ends[0]), this.meter, h("span", {}, ends[1])),
      h("p", { class: "question", dir: "auto" }, trace.query),
      h(
        "div",
        { class: "legend" },
        hasRounds ? this.decayed : null,
        h("span", { "data-removed": "" }, "attention removed"),
        unread ? h("span", { class: "unread" }, "unread") : null,
        h("small", { title: "Keys: Tab to a text, ← →, Enter." }, how),
      ),
      h(
        "div",
        { class: "panels" },
        ...Object.values(this.panels).map(({ element }) => element),
        h("section", { class: "panel plot" }, h("header", {}, h("h2", {}, "Attention against effect"), h("small", {}, "Low and right: attended, without effect.")), this.plot, this.detail),
      ),
    );
  }

  close() {
    this.root.remove();
  }

  /** Set the controls, unless the reader is in the middle of moving one. */
  show({ removed, round, epsilon, quantile }) {
    if (this.sliding) return;
    this.removed = new Set(removed);
    [this.round.input.value, this.epsilon.input.value, this.quantile.checked] = [round, epsilon, quantile];
    this.exactEpsilon = epsilon; // a run's own ε may lie between the slider's steps
    this.update();
    if (this.cursor < 0) this.startAt(removed[0] ?? this.mostEffective());
  }

  /** Return the word that matters most to the prediction, of the marked ones if there are any. */
  mostEffective() {
    const { shift } = this.trace;
    const merit = (word) => Boolean(this.marked[word]) + Math.abs(shift[word]);
    return [...shift.keys()].reduce((best, word) => (merit(word) > merit(best) ? word : best));
  }

  startAt(word) {
    this.point(word);
    const { text, cells } = this.panels.target;
    requestAnimationFrame(() => {
      text.scrollTop += cells[word].getBoundingClientRect().top - text.getBoundingClientRect().top - text.clientHeight / 2;
    });
  }

  commit() {
    this.sliding = false;
    this.update();
    this.onChange({ removed: [...this.removed], round: +this.round.input.value, epsilon: this.exactEpsilon, quantile: this.quantile.checked });
  }

  slider(name, max, step) {
    const oninput = ({ target }) => {
      this.sliding = true;
      if (target === this.epsilon.input) this.exactEpsilon = +target.value;
      this.update();
    };
    return slider(name, { max, step, oninput, onchange: () => this.commit(), onpointerup: () => (this.sliding = false) });
  }

  panel(name, title, note) {
    const { words, gaps, attention } = this.trace;
    const text = h("div", { class: "text", ...writing(words), tabindex: 0, role: "region", "aria-label": title, ...this.wordEvents });
    const cells = words.map((word, position) => {
      const cell = h("span", position < attention.length ? {} : { class: "unread" }, word);
      if (position < attention.length) cell.word = position;
      text.append(cell, gaps[position] ? " " : "");
      return cell;
    });
    text.addEventListener("keydown", (event) => this.key(event));
    text.addEventListener("scroll", () => {
      for (const other of Object.values(this.panels)) {
        if (Math.abs(other.text.scrollTop - text.scrollTop) > 1) other.text.scrollTop = text.scrollTop;
      }
    });
    const scale = h("small", { class: "scale" });
    const header = h("header", {}, h("h2", {}, title, scale), h("small", {}, note));
    return { text, cells, scale, shades: [], element: h("section", { class: `panel ${name}` }, header, text) };
  }

  toggle(word) {
    if (word === undefined) return;
    if (!this.removed.delete(word)) {
      if (!this.trace.vote) this.removed.clear();
      this.removed.add(word);
    }
    this.commit();
    this.point(word);
  }

  key(event) {
    if (event.key === "Enter" && this.cursor >= 0) return this.toggle(this.cursor);
    const step = STEP_KEYS[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    this.point(Math.min(this.trace.attention.length - 1, Math.max(0, this.cursor + step)));
    this.panels.target.cells[this.cursor].scrollIntoView({ block: "nearest" });
  }

  point(word) {
    if (word === undefined) return;
    for (const { cells } of Object.values(this.panels)) {
      cells[this.cursor]?.removeAttribute("data-hover");
      cells[word].setAttribute("data-hover", "");
    }
    this.cursor = word;
    this.drawDetail();
  }

  drawDetail() {
    const { cursor, state, trace } = this;
    if (cursor < 0) return;
    const lists = { target: state.target, attention: state.attention, effect: state.effects };
    const values = Object.entries(lists).flatMap(([name, list]) => (list ? [`${name} ${list[cursor].toFixed(3)}`] : []));
    const remark = this.removed.has(cursor) ? " (removed)" : state.doomed[cursor] ? " (would be decayed)" : "";
    setText(this.detail, `“${trace.words[cursor].slice(0, 30)}”${remark}: ${values.join(", ")}`);
  }

  update() {
    const { trace, removed } = this;
    // A removed word has no effect left to measure, so it takes no part in a round.
    const marked = this.marked.map((mark, word) => mark && !removed.has(word));
    const state = (this.state = without(trace, removed));
    const [rounds, epsilon] = [+this.round.input.value, this.exactEpsilon];
    state.cut = cutOff(state.effects, marked, epsilon, this.quantile.checked);
    state.doomed = state.effects.map((effect, word) => Boolean(marked[word]) && effect < state.cut);
    state.target = trace.target && targetAfter(trace, rounds, state.doomed);
    setText(this.round.output, `${rounds} of ${trace.rounds}`);
    setText(this.epsilon.output, String(epsilon));
    const [doomed, ofAll] = [state.doomed, marked].map((flags) => flags.filter(Boolean).length);
    const limit = this.quantile.checked ? `${+state.cut.toPrecision(2)}, the ε = ${epsilon} quantile` : `ε = ${epsilon}`;
    setText(this.decayed, `A round decays ${doomed} of ${ofAll} marked words: their effect is below ${limit}`);
    this.reset.disabled = !removed.size;
    this.drawPrediction();
    // The target keeps the scale of its first round, so that a decay shows as fading.
    const first = trace.target ? Math.max(...trace.target) : 0;
    this.paint(this.panels.target, state.target, first);
    for (const name of ["attention", "effects"]) this.paint(this.panels[name], state[name], Math.max(...state[name]));
    this.drawPlot();
    this.drawDetail();
  }

  drawPrediction() {
    const { trace, removed, state } = this;
    const before = `P(${trace.classes[trace.watched]}) ${trace.probability.toFixed(3)}`;
    const hasTwoClasses = trace.classes.length === 2;
    let after = state.probability === null ? " → no attention is left" : ` → ${state.probability.toFixed(3)}`;
    // With more classes, a run stores how far the probabilities move in all, but not each one.
    if (!hasTwoClasses) after = ` → the classes move by ${Math.abs(trace.shift[[...removed][0]]).toFixed(3)} in all`;
    const truth = trace.label === null ? "" : ` · true label: ${trace.classes[trace.label]}`;
    setText(this.verdict, before + (removed.size ? after : "") + truth);
    this.meter.firstChild.style.width = `${100 * ((hasTwoClasses ? state.probability : null) ?? trace.probability)}%`;
  }

  paint({ cells, shades, scale }, values, deepest) {
    setText(scale, values && deepest ? ` darkest: ${deepest.toPrecision(2)}` : "");
    this.trace.attention.forEach((_, word) => {
      const shade = values && deepest ? SHADE_STEP * Math.round((100 / SHADE_STEP) * Math.min(1, values[word] / deepest)) : 0;
      if (shade !== shades[word]) cells[word].style.setProperty("--shade", `${(shades[word] = shade)}%`);
      cells[word].toggleAttribute("data-removed", this.removed.has(word));
      cells[word].toggleAttribute("data-doomed", this.state.doomed[word]);
    });
  }

  drawPlot() {
    const { attention, effects, doomed, cut } = this.state;
    const { width, height, left, bottom, top, right } = PLOT;
    const [widest, tallest] = [attention, effects].map((values) => 1.1 * Math.max(...values) || 1);
    const x = (value) => left + (value / widest) * (width - left - right);
    const y = (value) => height - bottom - (value / tallest) * (height - bottom - top);
    const label = (text, attributes) => svg("text", { "text-anchor": "middle", ...attributes }, text);
    const parts = [svg("path", { class: "axis", d: `M${left} ${top}V${y(0)}H${width - right}` })];
    for (const share of [0, 0.45, 0.9]) {
      const figure = (value) => String(+value.toPrecision(2));
      parts.push(label(figure(share * widest), { x: x(share * widest), y: y(0) + 15 }));
      parts.push(label(figure(share * tallest), { x: left - 4, y: y(share * tallest) + 4, "text-anchor": "end", class: "small" }));
    }
    parts.push(label("Attention (share)", { x: (left + width) / 2, y: height - 4 }));
    parts.push(label("Effect", { transform: `translate(11 ${y(tallest / 2)}) rotate(-90)` }));
    if (this.marked.includes(true) && cut < tallest) {
      parts.push(svg("path", { class: "cut", d: `M${left} ${y(cut)}H${width - right}` }), label("limit", { x: width - 14, y: y(cut) - 4, class: "small" }));
    }
    const taken = [];
    const covered = new Set(); // most words lie near the origin, under the dots of others
    const order = [...attention.keys()].filter((word) => attention[word]).sort((a, b) => attention[b] - attention[a]);
    order.forEach((word, rank) => {
      const [cx, cy] = [x(attention[word]), y(effects[word])];
      const kind = doomed[word] ? "doomed" : this.marked[word] ? "marked" : "";
      const spot = `${Math.round(cx / 2)} ${Math.round(cy / 2)} ${kind}`;
      if (covered.has(spot)) return;
      covered.add(spot);
      const dot = svg("circle", { cx, cy, r: this.marked[word] ? 5 : 3.5, class: kind });
      dot.word = word;
      parts.push(dot);
      if (rank < NAMED_POINTS && taken.every(([a, b]) => Math.abs(a - cx) > 70 || Math.abs(b - cy) > 20)) {
        taken.push([cx, cy]);
        const anchor = cx > width - 70 ? "end" : cx < left + 40 ? "start" : "middle";
        parts.push(label(this.trace.words[word].slice(0, 14), { x: cx, y: cy - 8, "text-anchor": anchor, class: "name" }));
      }
    });
    this.plot.replaceChildren(...parts);
  }
}

export default asComponent((last, { trace, state }, parent, outbox) => {
  const { subject } = trace;
  const view = last?.trace.subject === subject ? last : new CounterfactualView(parent, trace, (state) => outbox.send({ subject, state }));
  if (view !== last) last?.close();
  // What the reader did while this reply was on its way is newer than the reply.
  view.show(outbox.pending.findLast((change) => change.subject === subject)?.state ?? state);
  return view;
});
