// Target, attention and effect side by side, and attention plotted against effect.

const PLOT = { width: 300, height: 300, left: 52, bottom: 46, top: 14, right: 16 };
const NAMED_POINTS = 5;
const SHADE_STEP = 4; // percent; a word whose shade stays needs no redrawing

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

class CounterfactualView {
  constructor(parent, trace) {
    Object.assign(this, { trace, removed: new Set(), marked: markedWords(trace.target), cursor: -1 });
    this.root = parent.appendChild(h("div", { class: "counterfactuals" }));
    this.root.view = this;
    this.round = this.slider(trace.decays ? "Round" : "Round, simulated", trace.rounds, 1, 0);
    this.epsilon = this.slider("ε", 1, 0.01, trace.epsilon);
    this.quantile = h("input", { type: "checkbox", oninput: () => this.update() });
    this.quantile.checked = trace.as_quantile;
    this.reset = h("button", { type: "button", onclick: () => (this.removed.clear(), this.update()) }, "Put all back");
    this.verdict = h("p", { class: "verdict", role: "status" });
    this.meter = h("div", { class: "meter" }, h("i"), h("b"));
    this.meter.lastChild.style.left = `${100 * trace.probability}%`;
    this.panels = {
      target: this.panel("target", "Target α", trace.target_note),
      attention: this.panel("attention", "Attention", "Where the model looks."),
      effects: this.panel("effects", "Effect", "The change in the prediction without it."),
    };
    this.plot = svg("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": "Attention against effect" });
    this.plot.addEventListener("click", (event) => this.toggle(event.target.word));
    this.detail = h("p", { class: "detail", dir: "auto" });
    const rounds = [this.round.element, this.epsilon.element, h("label", {}, this.quantile, " as a quantile")];
    const how = trace.vote ? "Click words to remove their attention." : "Click a word to remove its attention.";
    const unread = trace.words.length > trace.attention.length;
    this.root.append(
      h("div", { class: "toolbar" }, ...(trace.target ? rounds : []), this.reset),
      h("div", { class: "prediction" }, this.verdict, h("span", {}, trace.classes[0]), this.meter, h("span", {}, trace.classes[1])),
      h(
        "div",
        { class: "legend" },
        trace.target ? h("span", { "data-doomed": "" }, "would be decayed at this ε") : null,
        h("span", { "data-removed": "" }, "attention removed"),
        unread ? h("span", { class: "unread" }, "unread") : null,
        h("small", {}, `${how} Keys: , and . then Enter.`),
      ),
      h(
        "div",
        { class: "panels" },
        ...Object.values(this.panels).map(({ element }) => element),
        h("section", { class: "plot" }, h("header", {}, h("h3", {}, "Attention against effect"), h("small", {}, "Low and right: attended, without effect.")), this.plot, this.detail),
      ),
    );
    this.update();
  }

  slider(name, max, step, value) {
    const input = h("input", { type: "range", min: 0, max, step, value, "aria-label": name, oninput: () => this.update() });
    const output = h("output");
    return { input, output, element: h("label", { class: "slider" }, name, input, output) };
  }

  panel(name, title, note) {
    const { words, gaps, attention } = this.trace;
    const text = h("div", { class: "text", dir: "auto", tabindex: 0, role: "region", "aria-label": title });
    const cells = words.map((word, position) => {
      const cell = h("span", position < attention.length ? {} : { class: "unread" }, word);
      if (position < attention.length) cell.word = position;
      text.append(cell, gaps[position] ? " " : "");
      return cell;
    });
    text.addEventListener("click", (event) => this.toggle(event.target.word));
    text.addEventListener("pointerover", (event) => this.point(event.target.word));
    text.addEventListener("keydown", (event) => this.key(event));
    text.addEventListener("scroll", () => {
      for (const other of Object.values(this.panels)) {
        if (Math.abs(other.text.scrollTop - text.scrollTop) > 1) other.text.scrollTop = text.scrollTop;
      }
    });
    const scale = h("small", { class: "scale" });
    const header = h("header", {}, h("h3", {}, title, scale), h("small", {}, note));
    return { text, cells, scale, shades: [], element: h("section", { class: name }, header, text) };
  }

  toggle(word) {
    if (word === undefined) return;
    if (!this.removed.delete(word)) {
      if (!this.trace.vote) this.removed.clear();
      this.removed.add(word);
    }
    this.update();
    this.point(word);
  }

  key(event) {
    if (event.key === "Enter" && this.cursor >= 0) return this.toggle(this.cursor);
    const step = { ",": -1, ".": 1 }[event.key];
    if (!step) return;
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
    const { target, attention, effects } = this.state;
    const figures = [["target", target], ["attention", attention], ["effect", effects]].filter(([, values]) => values);
    setText(this.detail, `“${this.trace.words[word].slice(0, 30)}”: ${figures.map(([name, values]) => `${name} ${values[word].toFixed(3)}`).join(", ")}`);
  }

  update() {
    const { trace, removed, marked } = this;
    const state = (this.state = without(trace, removed));
    const [rounds, epsilon] = [+this.round.input.value, +this.epsilon.input.value];
    state.cut = cutOff(state.effects, marked, epsilon, this.quantile.checked);
    state.doomed = state.effects.map((effect, word) => Boolean(marked[word]) && effect < state.cut);
    state.target = trace.target && targetAfter(trace, rounds, state.doomed);
    setText(this.round.output, `${rounds} of ${trace.rounds}`);
    setText(this.epsilon.output, epsilon.toFixed(2));
    this.reset.disabled = !removed.size;
    this.drawPrediction();
    // The target keeps the scale of its first round, so that a decay shows as fading.
    const first = trace.target ? Math.max(...trace.target) : 0;
    this.paint(this.panels.target, state.target, first);
    for (const name of ["attention", "effects"]) this.paint(this.panels[name], state[name], Math.max(...state[name]));
    this.drawPlot();
  }

  drawPrediction() {
    const { trace, removed, state } = this;
    const before = `P(${trace.classes[1]}) ${trace.probability.toFixed(3)}`;
    const after = state.probability === null ? " → no attention is left" : ` → ${state.probability.toFixed(3)}`;
    const truth = trace.label === null ? "" : ` · true label: ${trace.classes[trace.label]}`;
    setText(this.verdict, before + (removed.size ? after : "") + truth);
    this.meter.firstChild.style.width = `${100 * (state.probability ?? 0.5)}%`;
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
      parts.push(label(figure(share * widest), { x: x(share * widest), y: y(0) + 18 }));
      parts.push(label(figure(share * tallest), { x: left - 4, y: y(share * tallest) + 4, "text-anchor": "end", class: "small" }));
    }
    parts.push(label("Attention (share)", { x: (left + width) / 2, y: height - 6 }));
    parts.push(label("Effect (TVD)", { transform: `translate(11 ${y(0.68 * tallest)}) rotate(-90)` }));
    if (this.trace.target && cut < tallest) {
      parts.push(svg("path", { class: "cut", d: `M${left} ${y(cut)}H${width - right}` }), label("ε", { x: width - 7, y: y(cut) + 4 }));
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
      dot.addEventListener("pointerover", () => this.point(word));
      parts.push(dot);
      if (rank < NAMED_POINTS && taken.every(([a, b]) => Math.abs(a - cx) > 70 || Math.abs(b - cy) > 14)) {
        taken.push([cx, cy]);
        const anchor = cx > width - 70 ? "end" : cx < left + 40 ? "start" : "middle";
        parts.push(label(this.trace.words[word].slice(0, 14), { x: cx, y: cy - 8, "text-anchor": anchor, class: "name" }));
      }
    });
    this.plot.replaceChildren(...parts);
  }
}
