// The evidence view: it holds the state, and has the parts draw it.

import { Controls } from "./controls.js";
import { Painter, h, setText } from "./dom.js";
import { flags, found } from "./model.js";
import { asComponent } from "./outbox.js";
import { Panel } from "./panel.js";
import { blocksOf } from "./passage.js";
import { Pointer } from "./pointer.js";
import { tablesOf } from "./table.js";

const [TEXT_ONLY, WITH_EVIDENCE, WITH_RUNS] = [0, 1, 2];
const MIN_PANEL_WIDTH = 250;
const STEP_KEYS = { ArrowRight: 1, ArrowLeft: -1 };
const SLIDE_KEYS = { ...STEP_KEYS, PageDown: 1, PageUp: -1, " ": 1 };
const USES_KEYS = "input, textarea, select, canvas, [role=slider], [role=tab], [role=radio], [role=menu], [role=listbox]";

export class EvidenceView {
  /** The view tells its host of changes through `outbox`: see outbox.js. */
  constructor(parent, outbox = { pending: [], send() {} }) {
    this.outbox = outbox;
    this.root = parent.appendChild(h("div", { class: "view evidence-view" }));
    this.root.view = this;
    this.stage = WITH_RUNS;
    this.staleHeadings = new Set();
    this.waitingKeys = [];
    this.onKey = (event) => this.key(event);
    addEventListener("keydown", this.onKey);
    this.resizing = new ResizeObserver(() => this.fit());
    this.resizing.observe(this.root);
  }

  close() {
    removeEventListener("keydown", this.onKey);
    this.resizing.disconnect();
    this.painter?.close();
    this.dialog?.remove();
    this.root.remove();
  }

  /** `content` names the scene's words and scores. While it stays, nothing is built again. */
  show(scene, options = {}, content = null) {
    const rebuilt = content === null || content !== this.content;
    const scrolled = rebuilt && this.scene?.id === scene.id ? this.scroller.scrollTop : 0;
    const isFirst = !this.scene;
    const refocus = rebuilt && this.panels?.some(({ passage }) => passage.box.matches(":focus"));
    if (rebuilt) this.pointer?.abandon();
    Object.assign(this, { scene, options, content, text: scene.segments[0] });
    const [mode, selection] = [this.mode, this.selection];
    const state = this.stateToShow(rebuilt);
    if (state) Object.assign(this, { rule: state.rule, mode: state.view, selection: state.selection });
    if (rebuilt) this.pointer = null;
    this.layMarks();
    if (rebuilt) this.construct();
    for (const panel of this.panels) panel.refresh();
    setText(this.caption, options.caption ?? "");
    if (rebuilt || mode !== this.mode) this.build();
    else this.update(true);
    this.select(this.selection);
    if (options.present && !this.presenting && !this.isPending("leave")) this.present(true);
    if (refocus || (rebuilt && this.presenting)) this.scroller.focus({ preventScroll: true });
    const place = this.selection?.[0] ?? this.found[0][0];
    if (scrolled) this.scroller.scrollTop = scrolled;
    else if (place !== undefined && (rebuilt || String(selection) !== String(this.selection))) this.scrollTo(place);
    else if (isFirst && options.opensOnEvidence) this.scrollToEvidence();
    while (this.waitingKeys.length && !this.isPending("step")) this.step(this.waitingKeys.shift());
  }

  /** Return the rule, view and selection to take on, or null if the reader's own are newer. */
  stateToShow(rebuilt) {
    const { rule, view, selection } = this.scene;
    const hosts = JSON.stringify({ rule, view, selection });
    const changed = hosts !== this.hostsState && hosts !== this.committed;
    this.hostsState = hosts;
    const own = this.outbox.pending.findLast(({ kind }) => kind === "view");
    if (own) return rebuilt ? { ...own, selection: this.isOurs(own) ? own.selection : selection } : null;
    if (rebuilt || changed) this.committed = hosts;
    return rebuilt || changed ? { rule, view, selection } : null;
  }

  isOurs({ subject }) {
    return JSON.stringify(subject) === JSON.stringify(this.options.subject ?? {});
  }

  isPending(wanted) {
    return this.outbox.pending.some(({ kind }) => kind === wanted);
  }

  get unsaved() {
    return this.outbox.pending.filter(({ kind }) => kind === "mark");
  }

  /** Set each segment's `evidence`: what is stored, under the changes on their way and the drag in progress. */
  layMarks() {
    const { scene, options, pointer } = this;
    this.evidence = scene.segments.map(({ evidence, words }) => evidence && flags(evidence, words.length));
    if (!options.marking) return;
    const changes = [...this.unsaved.filter((change) => this.isOurs(change)), ...(pointer?.dragging ? [pointer.drag] : [])];
    for (const { action, start, stop, segment } of changes) this.evidence[segment]?.fill(+(action === "mark"), start, stop);
  }

  showMarks() {
    this.layMarks();
    this.update();
  }

  /** `action` is mark, unmark, undo or reset. */
  mark({ action, start = 0, stop = 0, segment = 0 }) {
    this.tell({ kind: "mark", action, start, stop, segment, seen: this.options.seen ?? 0, durable: true });
    this.showMarks();
  }

  tell(change) {
    this.outbox.send({ ...change, subject: this.options.subject ?? {} });
  }

  commit() {
    const { rule, mode: view, selection, frame } = this;
    this.committed = JSON.stringify({ rule, view, selection });
    this.tell({ kind: "view", rule, view, selection, frame });
  }

  construct() {
    const { scene, options } = this;
    this.stage = this.presenting && this.backwards ? WITH_RUNS : this.firstStage;
    this.backwards = false;
    this.blocks = scene.segments.map(blocksOf);
    this.found = scene.segments.map((segment) => found(segment, options.search));
    this.controls = new Controls(this);
    this.panels = [-1, ...this.text.columns.keys()].map((index) => new Panel(this, index));
    this.grid = h("div", { class: "panels" }, ...this.panels.map((panel) => panel.element));
    this.tables = h("div", { class: "tables", tabindex: 0, role: "group", "aria-label": "Scores" });
    const area = h("div", { class: "area" }, this.grid, this.tables);
    area.addEventListener("scroll", ({ target }) => target.matches(".text, .tables") && this.follow(target), true);
    this.pointer = new Pointer(this, area);
    this.caption = h("p", { class: "caption", dir: "auto" });
    const warning = h("p", { class: "warning" }, scene.content_warning ? `Content warning: ${scene.content_warning}` : "");
    const { tip, spoken } = this.pointer;
    this.root.replaceChildren(this.caption, warning, this.controls.element, area, this.controls.footer, tip, spoken);
    this.root.style.setProperty("--around", options.around ? `${options.around}rem` : "");
    this.root.classList.toggle("warned", Boolean(options.warned));
    if (options.frames) this.frame = Math.min(options.frame ?? Infinity, options.frames.length - 1);
  }

  get presenting() {
    return Boolean(this.dialog);
  }

  get firstStage() {
    if (this.presenting) return this.options.marking ? WITH_EVIDENCE : TEXT_ONLY;
    return this.options.hidesRuns ? WITH_EVIDENCE : WITH_RUNS;
  }

  get showsEvidence() {
    return this.stage >= WITH_EVIDENCE;
  }

  get showsRuns() {
    return this.stage >= WITH_RUNS;
  }

  build() {
    const { mode, panels } = this;
    this.painter?.close();
    this.painter = new Painter();
    this.tables.replaceChildren();
    this.found.forEach((words, segment) => {
      const passages = panels.map((panel) => panel.passages[segment]);
      for (const passage of passages) passage.forgetCells();
      if (mode === "table") this.tables.prepend(...tablesOf(passages, this.painter));
      else for (const passage of passages) passage.flow();
      for (const { cells } of passages) for (const word of words) cells[word].toggleAttribute("data-found", true);
    });
    this.root.style.setProperty("--runs", panels.length - 1);
    this.controls.showLegend();
    this.update(true);
    this.drawnSelection = null;
    this.select(this.selection);
    this.fit();
  }

  update(everything = false) {
    const { dataset } = this.root;
    const shows = ["text", "evidence", "runs"][this.stage];
    if (dataset.view !== this.mode) dataset.view = this.mode;
    if (dataset.shows !== shows) dataset.shows = shows;
    this.controls.update();
    for (const panel of this.panels) {
      for (const passage of panel.passages) passage.decide();
      if (everything) panel.drawHeading();
      else this.staleHeadings.add(panel);
    }
    this.painter.repaint(everything);
    if (!this.nextFrame) this.drawHeadings();
    this.options.onUpdate?.();
  }

  /** Metrics cost more to draw than colours, so in a drag the panels take turns, one a frame. */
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
    const narrowest = MIN_PANEL_WIDTH * (this.presenting ? 1.2 : 0.92);
    const rows = Math.ceil(count / Math.max(1, Math.floor(this.root.clientWidth / narrowest)));
    this.grid.style.setProperty("--across", Math.ceil(count / rows));
    this.grid.style.setProperty("--rows", rows);
    this.grid.classList.toggle("stacked", rows > 1);
    const above = this.scroller.getBoundingClientRect().top - this.root.getBoundingClientRect().top;
    const heading = this.scroller.getBoundingClientRect().top - this.grid.getBoundingClientRect().top;
    this.root.style.setProperty("--taken", `${Math.round(above + (this.mode === "table" ? 0 : (rows - 1) * heading))}px`);
    this.follow(this.scroller);
  }

  get scroller() {
    return this.mode === "table" ? this.tables : this.panels[0].passage.box;
  }

  /** All panels hold the same words at the same width, so one scroll position serves them all. */
  follow(source) {
    if (source.echoing) return void (source.echoing = false);
    const { scrollTop, scrollHeight, clientHeight } = source;
    for (const text of this.mode === "table" ? [] : this.panels.map(({ passage }) => passage.box)) {
      if (text === source || text.scrollTop === scrollTop) continue;
      const before = text.scrollTop;
      text.scrollTop = scrollTop;
      text.echoing = text.scrollTop !== before;
    }
    for (const panel of this.panels) panel.showWindow({ scrollTop, scrollHeight, clientHeight });
  }

  /** Return how far a word lies below the top of what is in sight. */
  depthOf(word) {
    return this.panels[0].passage.cells[word].getBoundingClientRect().top - this.scroller.getBoundingClientRect().top;
  }

  scrollTo(word) {
    this.scroller.scrollTop += this.depthOf(word) - this.scroller.clientHeight / 3;
  }

  /** If the first evidence is out of sight, begin at its sentence. */
  scrollToEvidence() {
    const [first] = this.text.evidence ?? [];
    if (first === undefined || this.depthOf(first) < 0.8 * this.scroller.clientHeight) return;
    this.scroller.scrollTop += this.depthOf(this.text.sentence_starts.findLast((start) => start <= first) ?? first) - 4;
    if (this.depthOf(first) > 0.8 * this.scroller.clientHeight) this.scrollTo(first);
  }

  select(range) {
    for (const [span, on] of [[this.drawnSelection, false], [range, true]]) {
      for (let word = span?.[0]; word < span?.[1]; word++) {
        for (const { passage } of this.panels) passage.cells[word].toggleAttribute("data-selected", on);
      }
    }
    this.selection = this.drawnSelection = range;
    this.controls.showSelection();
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

  setFrame(frame) {
    this.frame = frame;
    for (const panel of this.panels) panel.refresh();
    this.update();
  }

  setStage(stage) {
    this.stage = stage;
    this.update(true);
    this.fit();
    if (this.selection) this.scrollTo(this.selection[0]);
  }

  toggleRuns() {
    this.setStage(this.showsRuns ? WITH_EVIDENCE : WITH_RUNS);
  }

  /** A modal dialog lies above the whole page, and keeps the keyboard from what is behind it. */
  present(on) {
    if (on === this.presenting) return;
    if (on) {
      this.dialog = h("dialog", { class: "presentation", "aria-label": "Presentation", onclose: () => this.present(false) });
      this.root.replaceWith(this.dialog);
      this.dialog.append(this.root);
      this.dialog.showModal();
    } else {
      this.dialog.replaceWith(this.root);
      this.dialog = null;
      this.waitingKeys = [];
      if (this.options.present) this.tell({ kind: "leave" });
    }
    this.setStage(this.firstStage);
    this.controls.showSelection();
    (on ? this.scroller : this.controls.present).focus({ preventScroll: true });
  }

  key(event) {
    const path = event.composedPath();
    const [target] = path;
    const dialogs = [...document.querySelectorAll("[role=dialog]")].filter((each) => each.checkVisibility());
    if (!this.presenting && dialogs.length && !path.includes(this.root)) return;
    const busy = target.closest?.(this.presenting && event.key === " " ? "button, summary" : USES_KEYS);
    if (busy && !(this.presenting && target.type === "range")) return;
    const command = event.ctrlKey || event.metaKey;
    if (command && event.key === "z" && this.controls.undo.isConnected) return this.controls.undo.click();
    const step = (this.presenting ? SLIDE_KEYS : STEP_KEYS)[event.key];
    if (!step || command || event.altKey || event.shiftKey) return;
    if (this.presenting) event.preventDefault();
    // A key that is pressed while the next document is on its way is meant for that document.
    if (!this.isPending("step")) this.step(step);
    else if (!event.repeat) this.waitingKeys.push(step);
  }

  step(step) {
    const { evidence, text, options } = this;
    const stage = this.stage + step * (evidence[0] || text.target ? 1 : 2);
    const last = text.columns.length ? WITH_RUNS : WITH_EVIDENCE;
    if (this.presenting && stage >= this.firstStage && stage <= last) return this.setStage(stage);
    if (!options.steps?.includes(step)) return;
    this.backwards = step < 0;
    this.tell({ kind: "step", step });
  }
}

export default asComponent((last, { scene, options, content }, parent, outbox) => {
  const view = Object.assign(last ?? new EvidenceView(parent), { outbox });
  view.show(scene, options, content);
  return view;
});
