// The mouse, a finger and the keyboard over the words. Hovering shows a word's scores. Dragging selects
// words or, where the view is for marking, marks them as evidence.

import { h } from "./dom.js";
import { STATES } from "./model.js";

const SPOKEN = { false: "false alarm", plain: "not marked" };
const spoken = (state) => SPOKEN[STATES[state]] ?? STATES[state];

export class Pointer {
  constructor(view, area) {
    this.view = view;
    this.tip = h("div", { class: "tip", role: "tooltip", hidden: "" });
    this.spoken = h("p", { class: "unseen", "aria-live": "polite" });
    this.hovered = [];
    area.addEventListener("pointerdown", (event) => this.press(event));
    area.addEventListener("pointerover", ({ target }) => this.move(target));
    // A finger leaves as it lifts, and the scores of a word that it tapped should stay.
    area.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || this.hover(null));
    area.addEventListener("pointercancel", () => this.hover(null));
    area.addEventListener("focusout", () => this.hover(null));
    area.addEventListener("keydown", (event) => this.type(event));
  }

  /** Any segment that has evidence can be marked, but only the text can be selected. */
  takesDrags(passage) {
    const { options, evidence } = this.view;
    return passage && (options.marking ? evidence[passage.segment] : passage.segment === 0);
  }

  press({ target, button, shiftKey, pointerId }) {
    if (!this.takesDrags(target.passage) || button !== 0) return;
    // A finger's events would otherwise all go to the word that it touched first.
    if (target.hasPointerCapture(pointerId)) target.releasePointerCapture(pointerId);
    const continued = shiftKey && this.drag?.segment === target.passage.segment;
    if (!continued) this.begin(target.word, target.passage.segment);
    this.cursor = undefined;
    this.dragging = true;
    this.extend(target.word);
    const ended = new AbortController();
    addEventListener("pointerup", () => (ended.abort(), this.release()), { signal: ended.signal });
    addEventListener("pointercancel", () => (ended.abort(), this.cancel()), { signal: ended.signal });
  }

  /** The browser has taken the gesture for a scroll or a zoom, so it marks and selects nothing. */
  cancel() {
    if (!this.dragging) return;
    this.dragging = false;
    this.view.select(this.drag.selectedBefore);
    this.view.showMarks();
  }

  /** A drag that begins on evidence unmarks words, and any other marks them. */
  begin(anchor, segment) {
    const { evidence, selection } = this.view;
    const markedBefore = evidence[segment]?.slice();
    this.drag = { anchor, segment, action: markedBefore?.[anchor] ? "unmark" : "mark", markedBefore, selectedBefore: selection };
  }

  move(cell) {
    if (this.dragging && cell.passage?.segment === this.drag.segment) this.extend(cell.word);
    this.hover(this.dragging || !cell.passage ? null : cell);
  }

  extend(word) {
    const { view, drag } = this;
    Object.assign(drag, { start: Math.min(drag.anchor, word), stop: Math.max(drag.anchor, word) + 1 });
    if (view.options.marking) view.showMarks();
    else view.select([drag.start, drag.stop]);
  }

  release() {
    const { view, drag } = this;
    if (!this.dragging) return;
    this.dragging = false;
    if (view.options.marking) return view.mark(drag);
    if (String(view.selection) === String(drag.selectedBefore)) view.select(null);
    drag.selectedBefore = view.selection;
    view.commit();
  }

  /** Another document is about to come. What has been marked so far belongs to this one. */
  abandon() {
    if (this.view.options.marking) this.release();
    this.dragging = false;
  }

  /** Return the word to which a key moves the cursor, and whether it drags. */
  destination({ key, shiftKey }, { words, sentence_starts: starts }, from) {
    // Until there is a cursor, plain arrows are for changing the document.
    const arrows = shiftKey || this.cursor !== undefined || !this.view.options.documents;
    const mirrored = this.view.panels[0].passage.box.firstChild?.dir === "rtl" ? -1 : 1;
    const arrow = arrows && !this.view.presenting && { ArrowLeft: -mirrored, ArrowRight: mirrored }[key];
    const step = arrow || { ",": -1, "<": -1, ".": 1, ">": 1 }[key];
    if (step) return [from + step, arrow ? shiftKey : "<>".includes(key)];
    if (key === "]") return [starts.find((start) => start > from) ?? words.length - 1, false];
    return key === "[" ? [starts.findLast((start) => start < from) ?? 0, false] : [];
  }

  type(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { view } = this;
    const panel = view.panels.find((each) => each.element.contains(event.target)) ?? view.panels[0];
    const passage = panel.passages.find(({ box }) => box === event.target) ?? panel.passage;
    if (passage.part !== this.cursorPart) this.cursor = this.keyDragging = undefined;
    if (event.key === "Escape" && !view.presenting) return this.dropCursor();
    const from = this.cursor ?? (passage === panel.passage ? view.selection?.[0] : null) ?? -1;
    const picks = event.key === "Enter" || (event.key === " " && this.cursor !== undefined && !view.presenting);
    const [to, drags] = picks ? [from, false] : this.destination(event, passage.part, from);
    if (to === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    this.cursor = Math.min(passage.cells.length - 1, Math.max(0, to));
    this.cursorPart = passage.part;
    if (passage === panel.passage) view.scrollTo(this.cursor);
    else passage.cells[this.cursor].scrollIntoView({ block: "nearest" });
    if (this.takesDrags(passage) && (picks || drags)) {
      if (picks || !this.keyDragging) this.begin(Math.max(0, from), passage.segment);
      else this.drag.selectedBefore = null;
      this.dragByKey(from);
    }
    this.keyDragging = drags;
    this.hover(passage.cells[this.cursor]);
    const lanes = view.layout === "lanes" && view.showsRuns ? view.panels.slice(1).map((each) => each.passages[passage.segment]) : [];
    const states = [passage, ...lanes].map((each, run) => (run ? `run ${run} ` : "") + spoken(each.states[this.cursor]));
    this.spoken.textContent = `${passage.part.words[this.cursor]}: ${states.join(", ")}`;
  }

  /** Each key is a change of its own. One that turns back gives a word its former mark. */
  dragByKey(from) {
    const { view, drag, cursor } = this;
    const turnsBack = Math.abs(cursor - drag.anchor) < Math.abs(from - drag.anchor) && from >= 0;
    if (view.options.marking && turnsBack) {
      return view.mark({ action: drag.markedBefore[from] ? "mark" : "unmark", start: from, stop: from + 1, segment: drag.segment });
    }
    this.dragging = true;
    this.extend(cursor);
    this.release();
  }

  dropCursor() {
    this.cursor = undefined;
    this.hover(null);
    if (!this.view.selection) return;
    this.view.select(null);
    this.view.commit();
  }

  hover(cell) {
    const { panels, showsRuns, showsEvidence } = this.view;
    const [word, part] = [cell?.word, cell?.passage.part];
    const passages = panels.flatMap((panel) => panel.passages).filter((passage) => passage.part === part);
    for (const each of this.hovered) each.removeAttribute("data-hover");
    this.hovered = passages.flatMap((passage) => passage.cells[word] ?? []);
    for (const each of this.hovered) each.setAttribute("data-hover", "");
    const runs = showsRuns ? passages.slice(1) : [];
    this.tip.hidden = !cell || !showsEvidence || !(runs.length || part.details[word]);
    if (this.tip.hidden) return;
    this.tip.replaceChildren(
      h("b", { dir: "auto" }, part.words[word]),
      h("em", { dir: "auto" }, part.details[word] ?? ""),
      ...runs.map(({ scored, states }) => h("p", {}, scored.column.title, h("span", { class: STATES[states[word]] }, scored.text(word)))),
    );
    const [box, size] = [cell.getBoundingClientRect(), this.tip.getBoundingClientRect()];
    const below = box.bottom + size.height + 8 < innerHeight;
    this.tip.style.left = `${Math.max(0, Math.min(box.left, innerWidth - size.width - 8))}px`;
    this.tip.style.top = `${below ? box.bottom + 6 : box.top - size.height - 6}px`;
  }
}
