// The toolbar and the legend.

const VIEW_NAMES = { text: "Text", scores: "Scores", table: "Table" };
const LEGEND = {
  hit: "hit",
  false: "false alarm",
  miss: "miss",
  marked: "marked by the run",
  unread: "unread",
};

function button(text, onclick, properties = {}) {
  return h("button", { type: "button", onclick, ...properties }, text);
}

function slider(name, min, max, oninput, onchange) {
  const input = h("input", { type: "range", min, max, step: 1, "aria-label": name });
  const output = h("output");
  input.addEventListener("input", () => oninput(+input.value));
  input.addEventListener("change", onchange);
  return { input, output, element: h("label", { class: "slider" }, h("b", {}, name), input, output) };
}

class Controls {
  constructor(view) {
    this.view = view;
    const commit = () => view.commit();
    const ranges = view.scene.columns.map((column) => column.score_range ?? [0, 1]);
    const widest = [Math.min(0, ...ranges.map(([low]) => low)), Math.max(0, ...ranges.map(([, high]) => high)) || 1];
    this.spans = { threshold: widest, "top-k": [0, 1] };
    const ruleSlider = (name, kind, min) =>
      slider(name, min, 100, (step) => view.setRule({ kind, value: gridValue(step, this.spans[kind]) }), commit);
    this.sliders = {
      threshold: ruleSlider("Threshold", "threshold", 0),
      "top-k": ruleSlider("Top k", "top-k", 1),
    };
    this.own = button("Own rules", () => (view.setRule(null), commit()), {
      title: "Give each run the decision rule that it came with",
    });
    this.views = Object.entries(VIEW_NAMES).map(([name, text]) =>
      button(text, () => (view.setView(name), commit()), { "data-view": name }),
    );
    const { frames, marking, presentable } = view.options;
    this.frames = frames && slider("Epoch", 0, frames.length - 1, (n) => view.setFrame(n), () => {});
    this.reveal = button("", () => view.toggleReveal(), { class: "primary" });
    this.present = button("", () => view.present(!view.presenting), { class: "present" });
    this.hint = h("span", { class: "hint" });
    this.warning = h("p", { class: "warning", role: "status" });
    this.legend = h("div", { class: "legend" });
    const rules = [this.sliders.threshold.element, this.sliders["top-k"].element, this.own];
    this.element = h(
      "div",
      { class: "controls" },
      h(
        "div",
        { class: "toolbar" },
        view.scene.columns.length || view.mode !== "text"
          ? h("div", { class: "segments", role: "group", "aria-label": "View" }, ...this.views)
          : null,
        this.frames?.element ?? null,
        view.scene.columns.length && !view.options.fixed
          ? h("div", { class: "rules", role: "group", "aria-label": "Decision rule" }, ...rules)
          : null,
        marking && !view.options.correcting ? this.reveal : null,
        this.hint,
        presentable ? this.present : null,
      ),
      this.warning,
      this.legend,
    );
  }

  update() {
    const { rule, scene, mode, frame, options, presenting, revealed } = this.view;
    for (const [kind, { input, output, element }] of Object.entries(this.sliders)) {
      const active = rule?.kind === kind;
      const own = scene.columns.find((column) => column.rule.kind === kind)?.rule.value;
      const step = gridStep(active ? rule.value : (own ?? (kind === "top-k" ? 0.1 : 0.5)), this.spans[kind]);
      if (+input.value !== step) input.value = step;
      const shown = kind === "top-k" ? `${input.value}%` : scoreFigure(gridValue(+input.value, this.spans[kind]), this.spans[kind]);
      setText(output, active ? shown : rule === null && own !== undefined ? "own" : "–");
      element.classList.toggle("active", active);
    }
    this.own.setAttribute("aria-pressed", rule === null);
    for (const each of this.views) each.setAttribute("aria-pressed", each.dataset.view === mode);
    if (this.frames) {
      this.frames.input.value = frame;
      setText(this.frames.output, options.frames[frame].label);
    }
    setText(this.reveal, revealed ? "Hide the model's" : "Reveal the model's");
    setText(this.present, presenting ? "Leave (Esc)" : "Present");
    setText(this.hint, presenting ? "← → to step" : "");
    const tuning = rule !== null && scene.split === "test";
    setText(this.warning, tuning ? "You are tuning the rule on the test split. Choose it on dev." : "");
  }

  showLegend(shaded) {
    const { scene, evidence, options } = this.view;
    const sample = (name, text) => h("span", { class: name }, text);
    const [low, high] = this.spans.threshold;
    const alike = this.view.panels.slice(1).every(({ scored }) => scored.range[1] === high);
    const ends = alike ? [`score ${low}`, `${high}`] : ["lowest score", "highest"];
    const judged = evidence ? ["hit", "false", "miss"] : ["marked"];
    const unread = scene.columns.some((column) => column.unread.length) ? ["unread"] : [];
    const pulls = [
      h("span", { "data-pull": 1, class: "plain" }, "the word loss pulls it up"),
      h("span", { "data-pull": -1, class: "plain" }, "pulls it down"),
    ];
    this.legend.replaceChildren(
      ...(evidence || scene.target ? [sample(evidence ? "evidence" : "target", scene.evidence_name.toLowerCase())] : []),
      ...(shaded ? [h("span", { class: low < 0 ? "ramp signed" : "ramp" }, ends[0], h("i"), ends[1])] : []),
      ...[...(shaded || !scene.columns.length ? [] : judged), ...unread].map((name) => sample(name, LEGEND[name])),
      ...(shaded && options.frames ? pulls : []),
      h("small", {}, options.advice ?? ""),
    );
  }
}
