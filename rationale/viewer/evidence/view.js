// The evidence view: it holds the state, and has the parts draw it.

const [TEXT_ONLY, WITH_EVIDENCE, WITH_RUNS] = [0, 1, 2];
const MIN_PANEL_WIDTH = 230;

class EvidenceView {
  /** `tell(name, value)` reports to the host: "state" on release, "step" for another document. */
  constructor(parent, tell = () => {}) {
    this.tell = tell;
    this.root = parent.appendChild(h("div", { class: "evidence-view" }));
    this.root.view = this;
    this.presenting = false;
    this.staleHeadings = new Set();
    this.onKey = (event) => this.key(event);
    addEventListener("keydown", this.onKey);
    this.resizing = new ResizeObserver(() => this.fit());
    this.resizing.observe(this.root);
  }

  close() {
    removeEventListener("keydown", this.onKey);
    this.resizing.disconnect();
    this.painter?.close();
    this.root.remove();
  }

  /** `content` names the scene's words and scores. While it stays, nothing is built again. */
  show(scene, options = {}, content = null) {
    const wanted = JSON.stringify([scene.rule, scene.view, scene.selection]);
    const same = content !== null && content === this.content;
    // The host echoes each state that it was told. An echo must not undo a later drag.
    const echo = same && (wanted === this.wanted || this.told.has(wanted));
    this.told?.delete(wanted);
    this.wanted = wanted;
    if (echo) return;
    const scrolled = options.correcting && this.scene?.id === scene.id ? this.scroller.scrollTop : 0;
    Object.assign(this, { scene, options, content, told: new Set() });
    Object.assign(this, { rule: scene.rule, mode: scene.view, selection: null });
    const words = scene.words.length;
    this.evidence = scene.evidence || options.marking ? flags(scene.evidence, words) : null;
    this.revealed = !options.marking || Boolean(options.correcting);
    this.stage = this.backwards ? WITH_RUNS : TEXT_ONLY;
    this.backwards = false;
    this.controls = new Controls(this);
    this.panels = [null, ...scene.columns.map((column) => new Scored(column, words, scene.excerpt_of))].map(
      (scored) => new Panel(this, scored),
    );
    this.grid = h("div", { class: "panels" }, ...this.panels.map((panel) => panel.element));
    this.tables = h("div", { class: "tables", tabindex: 0, role: "region", "aria-label": "Scores" });
    const area = h("div", { class: "area" }, this.grid, this.tables);
    area.addEventListener("scroll", (event) => this.follow(event.target), true);
    this.pointer = new Pointer(this, area);
    const caption = h("p", { class: "caption", dir: "auto" }, options.caption ?? "");
    this.root.replaceChildren(caption, this.controls.element, area, this.pointer.tip);
    if (options.frames) this.loadFrame(options.frames.length - 1);
    this.build();
    if (options.present && !this.presenting) this.present(true);
    this.select(scene.selection);
    if (scene.selection) this.scrollTo(scene.selection[0]);
    else if (scrolled) this.scroller.scrollTop = scrolled;
  }

  get showsEvidence() {
    return !this.presenting || this.stage >= WITH_EVIDENCE || Boolean(this.options.marking);
  }

  get showsRuns() {
    return this.presenting ? this.stage >= WITH_RUNS : this.revealed;
  }

  build() {
    const { selection, mode } = this;
    this.painter?.close();
    this.painter = new Painter();
    this.tables.replaceChildren(...(mode === "table" ? buildTables(this, this.painter) : []));
    for (const panel of this.panels) {
      if (mode === "table") panel.text.replaceChildren();
      else panel.buildText(this.painter, mode === "scores");
    }
    this.root.style.setProperty("--runs", this.panels.length - 1);
    this.controls.showLegend(mode === "scores");
    this.update(true);
    this.selection = null;
    this.select(selection);
    this.fit();
  }

  update(everything = false) {
    const { dataset } = this.root;
    const shows = this.showsRuns ? "runs" : this.showsEvidence ? "evidence" : "text";
    if (dataset.view !== this.mode) dataset.view = this.mode;
    if (dataset.shows !== shows) dataset.shows = shows;
    this.controls.update();
    for (const panel of this.panels) {
      panel.decide();
      if (everything) panel.drawHeading();
      else this.staleHeadings.add(panel);
    }
    this.painter.repaint(everything);
    if (!this.nextFrame) this.drawHeadings();
  }

  /** Figures cost more to draw than colours, so in a drag the panels take turns, one a frame. */
  drawHeadings() {
    const [panel] = this.staleHeadings;
    this.staleHeadings.delete(panel);
    if (this.panels.includes(panel)) panel.drawHeading();
    this.nextFrame = panel && requestAnimationFrame(() => this.drawHeadings());
  }

  /** Share the room: equal panels in as few rows as fit, as tall as the window allows. */
  fit() {
    if (!this.panels) return;
    const count = this.showsRuns ? this.panels.length : 1;
    const narrowest = this.mode === "table" ? 150 : MIN_PANEL_WIDTH * (this.presenting ? 1.3 : 1);
    const rows = Math.ceil(count / Math.max(1, Math.floor(this.root.clientWidth / narrowest)));
    this.grid.style.setProperty("--across", Math.ceil(count / rows));
    this.grid.style.setProperty("--rows", rows);
    this.follow(this.scroller);
  }

  get scroller() {
    return this.mode === "table" ? this.tables : this.panels[0].text;
  }

  /** All panels hold the same words at the same width, so one scroll position serves them all. */
  follow(source) {
    if (source.echoing) return void (source.echoing = false);
    const { scrollTop, scrollHeight, clientHeight } = source;
    for (const panel of this.panels) {
      if (this.mode !== "table" && panel.text !== source && panel.text.scrollTop !== scrollTop) {
        const before = panel.text.scrollTop;
        panel.text.scrollTop = scrollTop;
        panel.text.echoing = panel.text.scrollTop !== before;
      }
    }
    for (const panel of this.panels) panel.showWindow({ scrollTop, scrollHeight, clientHeight });
  }

  scrollTo(word) {
    const { scroller } = this;
    const cell = this.panels[0].cells.elements[word];
    const offset = cell.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    scroller.scrollTop += offset - scroller.clientHeight / 3;
  }

  select(range) {
    for (const [span, on] of [[this.selection, false], [range, true]]) {
      for (let word = span?.[0]; word < span?.[1]; word++) {
        for (const { cells } of this.panels) cells.elements[word].toggleAttribute("data-selected", on);
      }
    }
    this.selection = range;
  }

  setRule(rule) {
    this.rule = rule;
    this.update();
  }

  setView(mode) {
    this.mode = mode;
    this.build();
    if (this.selection) this.scrollTo(this.selection[0]);
  }

  loadFrame(frame) {
    this.frame = frame;
    this.options.frames[frame].columns.forEach(({ scores, pulls, probability, note }, index) => {
      const panel = this.panels[index + 1];
      panel.scored.setScores(scores);
      Object.assign(panel, { pulls, probability, note });
    });
  }

  setFrame(frame) {
    this.loadFrame(frame);
    this.update();
  }

  toggleReveal() {
    this.revealed = !this.showsRuns;
    this.stage = this.revealed ? WITH_RUNS : WITH_EVIDENCE;
    this.update(true);
    this.fit();
  }

  commit() {
    const { rule, mode: view, selection, evidence, options } = this;
    const marks = options.marking ? [...evidence.keys()].filter((word) => evidence[word]) : null;
    this.told.add(JSON.stringify([rule, view, selection]));
    this.tell("state", { rule, view, selection, marks });
  }

  present(on) {
    this.presenting = on;
    this.stage = TEXT_ONLY;
    // A popover lies above everything on the page, whatever holds it.
    this.root.popover = on ? "manual" : null;
    if (on) this.root.showPopover();
    else if (this.options.present) this.tell("leave", true);
    this.update(true);
    this.fit();
  }

  key(event) {
    const [target] = event.composedPath();
    if (this.presenting && event.key === "Escape") return this.present(false);
    const step = { ArrowRight: 1, ArrowLeft: -1, ...(this.presenting && { PageDown: 1, PageUp: -1 }) }[event.key];
    const editing = target.closest?.("input, textarea, select, [role=slider], [role=tab], [role=radio], canvas");
    const slide = this.presenting && target.type === "range";
    if (!step || (editing && !slide) || event.altKey || event.ctrlKey || event.metaKey) return;
    const stage = this.stage + step * (!(this.evidence || this.scene.target) || this.options.marking ? 2 : 1);
    if (this.presenting && stage >= TEXT_ONLY && stage <= WITH_RUNS) {
      this.stage = stage;
      this.update(true);
      this.fit();
      if (this.selection) this.scrollTo(this.selection[0]);
    } else if (this.options.steps?.includes(step)) {
      this.backwards = this.presenting && step < 0;
      this.tell("step", step);
    }
    if (this.presenting) event.preventDefault();
  }
}
