// Target, attention and effect side by side, under the prediction that they explain.

import { button, h, setText, slider, writing } from "../evidence/dom.js";
import { asComponent } from "../evidence/outbox.js";
import { cutOff, markedWords, targetAfter, without } from "./model.js";

const STEP_KEYS = { ",": -1, ".": 1, ArrowLeft: -1, ArrowRight: 1 };
const SHADE_STEP = 4; // percent; a word whose shade stays needs no redrawing

class CounterfactualView {
  /** `onChange` is given the controls' values whenever the reader has set one. */
  constructor(parent, trace, onChange) {
    Object.assign(this, { trace, onChange, removed: new Set(), marked: markedWords(trace.target), cursor: -1 });
    this.root = parent.appendChild(h("div", { class: "view counterfactuals" }));
    this.root.view = this;
    this.wordEvents = { onclick: ({ target }) => this.toggle(target.word), onpointerover: ({ target }) => this.point(target.word) };
    this.round = this.slider(trace.decays ? "Round" : "Round, simulated", trace.rounds, 1);
    this.epsilon = this.slider(trace.as_quantile ? "ε, as a quantile" : "ε", 1, 0.01);
    this.reset = button("Put all back", () => (this.removed.clear(), this.commit()));
    this.verdict = h("p", { class: "verdict", role: "status" });
    this.meter = h("div", { class: "meter" }, h("i"), h("b"));
    this.meter.lastChild.style.left = `${100 * trace.probability}%`;
    this.panels = {
      target: this.panel("target", "Target α", trace.target_note),
      attention: this.panel("attention", "Attention", "Where the model looks."),
      effects: this.panel("effects", "Effect", `How far the prediction moves without it${trace.vote ? "" : " alone"}.`),
    };
    this.detail = h("p", { class: "detail", dir: "auto", role: "status" });
    this.decayed = h("span", { "data-doomed": "" });
    const idle = trace.target ? "The target marks no word of this text, so a round changes nothing." : "Without a target there are no rounds.";
    const hasRounds = this.marked.includes(true);
    const rounds = hasRounds ? [this.round.element, this.epsilon.element] : [idle];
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
      h("div", { class: "panels" }, ...Object.values(this.panels).map(({ element }) => element)),
      this.detail,
    );
  }

  close() {
    this.root.remove();
  }

  /** Set the controls, unless the reader is in the middle of moving one. */
  show({ removed, round, epsilon }) {
    if (this.sliding) return;
    this.removed = new Set(removed);
    [this.round.input.value, this.epsilon.input.value] = [round, epsilon];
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
    this.onChange({ removed: [...this.removed], round: +this.round.input.value, epsilon: this.exactEpsilon });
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
    state.cut = cutOff(state.effects, marked, epsilon, trace.as_quantile);
    state.doomed = state.effects.map((effect, word) => Boolean(marked[word]) && effect < state.cut);
    state.target = trace.target && targetAfter(trace, rounds, state.doomed);
    setText(this.round.output, `${rounds} of ${trace.rounds}`);
    setText(this.epsilon.output, String(epsilon));
    const [doomed, ofAll] = [state.doomed, marked].map((flags) => flags.filter(Boolean).length);
    const limit = trace.as_quantile ? `${+state.cut.toPrecision(2)}, the ε = ${epsilon} quantile` : `ε = ${epsilon}`;
    setText(this.decayed, `A round decays ${doomed} of ${ofAll} marked words: their effect is below ${limit}`);
    this.reset.disabled = !removed.size;
    this.drawPrediction();
    // The target keeps the scale of its first round, so that a decay shows as fading.
    const first = trace.target ? Math.max(...trace.target) : 0;
    this.paint(this.panels.target, state.target, first);
    for (const name of ["attention", "effects"]) this.paint(this.panels[name], state[name], Math.max(...state[name]));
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
}

export default asComponent((last, { trace, state }, parent, outbox) => {
  const { subject } = trace;
  const view = last?.trace.subject === subject ? last : new CounterfactualView(parent, trace, (state) => outbox.send({ subject, state }));
  if (view !== last) last?.close();
  // What the reader did while this reply was on its way is newer than the reply.
  view.show(outbox.pending.findLast((change) => change.subject === subject)?.state ?? state);
  return view;
});
