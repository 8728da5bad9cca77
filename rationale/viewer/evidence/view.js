// The evidence view: it holds the state, and has the parts draw it.

import { Controls } from "./controls.js";
import { Painter, h, setText } from "./dom.js";
import { flags, found } from "./model.js";
import { asComponent } from "./outbox.js";
import { Panel } from "./panel.js";
import { Pointer } from "./pointer.js";
import { tablesOf } from "./table.js";

const [TEXT_ONLY, WITH_EVIDENCE, WITH_RUNS] = [0, 1, 2];
const PHONE = matchMedia("(max-width: 600px)"); // as in view.css
const BOTTOM_MARGIN = 10; // pixels
const STEP_KEYS = { ArrowRight: 1, ArrowLeft: -1 };
const SLIDE_KEYS = { ...STEP_KEYS, PageDown: 1, PageUp: -1, " ": 1 };
const USES_KEYS = "input, textarea, select, canvas, [role=slider], [role=tab], [role=radio], [role=menu], [role=listbox]";

export class EvidenceView {
  /** The view tells its host of changes through `outbox`: see outbox.js. */
  constructor(parent, outbox = { pending: [], send() {} }) {
    Object.assign(this, { outbox, pages: [], waitingSteps: [], opened: new Set(), reflows: 0 });
    this.controls = new Controls(this);
    this.caption = h("p", { class: "caption", dir: "auto" });
    this.warning = h("p", { class: "warning" });
    this.body = h("div", { class: "body" });
    const parts = [this.caption, this.warning, this.controls.element, this.body, this.controls.footer];
    this.root = parent.appendChild(h("div", { class: "view evidence-view" }, ...parts));
    this.root.view = this;
    this.listening = new AbortController();
    const [fit, { signal }] = [() => this.fit(), this.listening];
    addEventListener("keydown", (event) => this.key(event), { signal });
    addEventListener("resize", fit, { signal });
    document.fonts.addEventListener("loadingdone", fit, { signal });
    PHONE.addEventListener("change", () => this.build(), { signal });
    this.resizing = new ResizeObserver(fit);
    this.resizing.observe(this.controls.element);
  }

  close() {
    this.listening.abort();
    this.resizing.disconnect();
    this.painter?.close();
    this.dialog?.remove();
    this.root.remove();
  }

  /** The document that the reader has asked for, until the host has heard of it. */
  get wanted() {
    return this.outbox.pending.findLast(({ kind }) => kind === "open")?.at;
  }

  /** Show the host's document, or one of its neighbours if the reader has gone on to that. */
  turn() {
    const { pages, wanted } = this;
    const page = pages.find(({ options }) => wanted === undefined || options.at === wanted);
    if (page) this.show(page.scene, { ...pages[0].options, ...page.options }, page.content);
  }

  open(at) {
    this.pointer.abandon();
    this.tell({ kind: "open", at });
    this.turn();
  }

  /** Return the name of the previous or the next document, if there is one. */
  neighbour(step) {
    const { documents = [], at } = this.options;
    return documents[documents.findIndex(([name]) => name === at) + step]?.[0];
  }

  /** `content` names the scene's words and scores. While it stays, nothing is built again. */
  show(scene, options = {}, content = null) {
    const rebuilt = content === null || content !== this.content;
    const scrolled = rebuilt && this.scene?.id === scene.id ? this.scroller.scrollTop : 0;
    const isFirst = !this.scene;
    const refocus = rebuilt && this.scroller?.matches(":focus-within");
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
    this.controls.arrange();
    if (rebuilt && !isFirst && !scrolled) this.showTopFirst();
    if (rebuilt || mode !== this.mode) this.build();
    else this.update();
    this.fit();
    this.select(this.selection);
    if (options.present && !this.presenting && !this.outbox.pending.some(({ kind }) => kind === "leave")) this.present(true);
    if (refocus || (rebuilt && this.presenting)) this.focusText();
    const place = this.selection?.[0] ?? this.found[0][0];
    if (scrolled) this.scroller.scrollTop = scrolled;
    else if (place !== undefined && (rebuilt || String(selection) !== String(this.selection))) this.scrollTo(place);
    else if (isFirst && options.opensOnEvidence) this.scrollToEvidence();
    if (this.waitingSteps.length && !this.isWaiting) for (const step of this.waitingSteps.splice(0)) this.press(step);
  }

  /** Leave the runs' columns below the fold out of the next frame, which then comes sooner. */
  showTopFirst() {
    this.root.classList.add("top-first");
    requestAnimationFrame(() => setTimeout(() => this.root.classList.remove("top-first")));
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

  /** `chosen` says that the reader picked the layout, which until then follows the number of runs. */
  commit(chosen = false) {
    const { rule, mode: view, selection, frame } = this;
    this.committed = JSON.stringify({ rule, view, selection });
    this.tell({ kind: "view", rule, view, chosen, selection, frame });
  }

  construct() {
    const { scene, options } = this;
    this.stage = (this.presenting && this.backwards) || options.revealed ? WITH_RUNS : this.firstStage;
    this.backwards = false;
    this.found = scene.segments.map((segment) => found(segment, options.search));
    this.panels = [-1, ...this.text.columns.keys()].map((index) => new Panel(this, index));
    this.heads = h("div", { class: "heads" }, ...this.panels.map(({ head }) => head));
    this.tables = h("div", { class: "tables", tabindex: 0, role: "group", "aria-label": "Scores" });
    const grid = h("div", { class: "panels" }, ...this.panels.map(({ element }) => element));
    this.scroller = h("div", { class: "area", onscroll: () => this.showWindow() }, grid, this.tables);
    this.pointer = new Pointer(this, this.scroller);
    this.body.replaceChildren(this.heads, this.scroller, this.pointer.tip, this.pointer.spoken);
    setText(this.warning, scene.content_warning && `Content warning: ${scene.content_warning}`);
    this.root.classList.toggle("warned", Boolean(options.warned));
    this.root.style.setProperty("--runs", this.text.columns.length);
    if (options.frames) this.frame = Math.min(options.frame ?? Infinity, options.frames.length - 1);
  }

  /** The layout on the screen. A phone has no room for columns of text. */
  get layout() {
    return this.mode === "text" && this.text.columns.length && PHONE.matches ? "lanes" : this.mode;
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
    const { layout, panels } = this;
    this.painter?.close();
    this.painter = new Painter();
    this.root.dataset.view = layout;
    this.tables.replaceChildren();
    this.found.forEach((words, segment) => {
      const passages = panels.map((panel) => panel.passages[segment]);
      for (const passage of passages) passage.forgetCells();
      if (layout === "table") this.tables.prepend(...tablesOf(passages, this.painter));
      else if (layout === "lanes") passages[0].flow(passages.slice(1));
      else for (const passage of passages) passage.flow();
      for (const { cells } of passages) for (const word of words) cells[word]?.toggleAttribute("data-found", true);
    });
    this.controls.showLegend();
    this.update(true);
    this.drawnSelection = null;
    this.select(this.selection);
  }

  update(everything = false) {
    const shows = ["text", "evidence", "runs"][this.stage];
    if (this.root.dataset.shows !== shows) this.root.dataset.shows = shows;
    this.controls.update();
    for (const panel of this.panels) {
      for (const passage of panel.passages) passage.decide();
      panel.drawHead();
    }
    this.painter.repaint(everything);
  }

  /** Fill the window from the view's top down, or most of it if the view begins far down the page. */
  fit() {
    if (!this.painter) return;
    let { top } = this.root.getBoundingClientRect();
    for (let node = this.root; node; node = node.parentNode ?? node.host) top += node.scrollTop ?? 0;
    const room = innerHeight - top - BOTTOM_MARGIN;
    this.root.style.maxHeight = this.presenting ? "" : `${room > innerHeight / 2 ? room : 0.85 * innerHeight}px`;
    this.reflows++;
    this.painter.repaint();
    this.showWindow();
  }

  /** Frame the part that is in sight on each header's overview. */
  showWindow() {
    const { scrollTop, scrollHeight, clientHeight } = this.scroller;
    this.heads.style.setProperty("--from", `${(100 * scrollTop) / scrollHeight}%`);
    this.heads.style.setProperty("--seen", `${(100 * clientHeight) / scrollHeight}%`);
  }

  focusText() {
    (this.layout === "table" ? this.tables : this.panels[0].passage.box).focus({ preventScroll: true });
  }

  /** Return how far a word lies below the top of what is in sight. */
  depthOf(word) {
    return this.panels[0].passage.cells[word].getBoundingClientRect().top - this.scroller.getBoundingClientRect().top;
  }

  scrollTo(word, depth = this.scroller.clientHeight / 3) {
    this.scroller.scrollTop += this.depthOf(word) - depth;
  }

  /** If the first evidence is out of sight, begin at its sentence. */
  scrollToEvidence() {
    const [first] = this.text.evidence ?? [];
    const isLow = () => this.depthOf(first) > 0.8 * this.scroller.clientHeight;
    if (first === undefined || !isLow()) return;
    this.scrollTo(this.text.sentence_starts.findLast((start) => start <= first) ?? first, 4);
    if (isLow()) this.scrollTo(first);
  }

  /** Make a change that may move the words. The selection, or else the evidence that was in sight, stays in sight. */
  keepingPlace(change) {
    const inSight = (word) => this.depthOf(word) >= 0 && this.depthOf(word) < this.scroller.clientHeight;
    const word = this.selection?.[0] ?? [...(this.text.evidence ?? []), ...this.text.words.keys()].find(inSight) ?? 0;
    const before = this.depthOf(word);
    change();
    this.fit();
    if (this.depthOf(word) !== before || !inSight(word)) this.scrollTo(word, this.scroller.clientHeight / 4);
  }

  select(range) {
    for (const [span, on] of [[this.drawnSelection, false], [range, true]]) {
      for (let word = span?.[0]; word < span?.[1]; word++) {
        for (const { passage } of this.panels) passage.cells[word]?.toggleAttribute("data-selected", on);
      }
    }
    this.selection = this.drawnSelection = range;
    this.controls.showSelection();
  }

  setRule(rule) {
    this.rule = rule;
    this.update();
  }

  choose(mode) {
    this.mode = mode;
    this.keepingPlace(() => this.build());
    this.commit(true);
  }

  setFrame(frame) {
    this.frame = frame;
    for (const panel of this.panels) panel.refresh();
    this.update();
  }

  setStage(stage) {
    const showedRuns = this.showsRuns;
    this.stage = stage;
    this.update();
    if (this.options.hidesRuns && this.showsRuns !== showedRuns) this.tell({ kind: "reveal", revealed: this.showsRuns });
  }

  toggleRuns() {
    this.keepingPlace(() => this.setStage(this.showsRuns ? WITH_EVIDENCE : WITH_RUNS));
  }

  /** A modal dialog lies above the whole page, and keeps the keyboard from what is behind it. */
  present(on) {
    if (on === this.presenting) return;
    this.keepingPlace(() => {
      if (on) {
        this.dialog = h("dialog", { class: "presentation", "aria-label": "Presentation", onclose: () => this.present(false) });
        this.root.replaceWith(this.dialog);
        this.dialog.append(this.root);
        this.dialog.showModal();
      } else {
        this.dialog.replaceWith(this.root);
        Object.assign(this, { dialog: null, waitingSteps: [] });
        if (this.options.present) this.tell({ kind: "leave" });
      }
      this.setStage(this.firstStage);
      this.controls.arrange();
    });
    if (on) this.focusText();
    else this.controls.present.focus({ preventScroll: true });
  }

  key(event) {
    const path = event.composedPath();
    const [target] = path;
    const dialogs = [...document.querySelectorAll("[role=dialog]")].filter((each) => each.checkVisibility());
    if (!this.presenting && dialogs.length && !path.includes(this.root)) return;
    const busy = target.closest?.(this.presenting && event.key === " " ? "button, summary" : USES_KEYS);
    if (busy && !(this.presenting && target.type === "range")) return;
    const command = event.ctrlKey || event.metaKey;
    if (command && event.key === "z" && !this.controls.undo.hidden) return this.controls.undo.click();
    const step = (this.presenting ? SLIDE_KEYS : STEP_KEYS)[event.key];
    if (!step || command || event.altKey || event.shiftKey) return;
    if (this.presenting) event.preventDefault();
    if (!(event.repeat && this.isWaiting)) this.press(step);
  }

  get isWaiting() {
    return ![undefined, this.options.at].includes(this.wanted);
  }

  /** Go a step back or on. One that is taken while a document is on its way is meant for that document. */
  press(step) {
    if (this.isWaiting) return void this.waitingSteps.push(step);
    const { evidence, text } = this;
    const stage = this.stage + step * (evidence[0] || text.target ? 1 : 2);
    const last = text.columns.length ? WITH_RUNS : WITH_EVIDENCE;
    if (this.presenting && stage >= this.firstStage && stage <= last) return this.keepingPlace(() => this.setStage(stage));
    if (this.neighbour(step) === undefined) return;
    this.backwards = step < 0;
    this.open(this.neighbour(step));
  }
}

export default asComponent((last, pages, parent, outbox) => {
  const view = Object.assign(last ?? new EvidenceView(parent), { outbox, pages });
  view.turn();
  return view;
});
