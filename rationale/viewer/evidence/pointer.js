// Hovering shows a word's scores. Dragging selects words, or marks them as the class's evidence.

class Pointer {
  constructor(view, area) {
    this.view = view;
    this.tip = h("div", { class: "tip", role: "tooltip", hidden: "" });
    area.addEventListener("pointerdown", (event) => this.press(event));
    area.addEventListener("pointerover", (event) => this.move(event));
    area.addEventListener("pointerleave", () => this.hover(undefined));
    area.addEventListener("keydown", (event) => this.type(event));
  }

  press(event) {
    const { word } = event.target;
    if (word === undefined || event.button !== 0) return;
    this.begin(event.shiftKey && this.anchor !== undefined ? this.anchor : word);
    this.extend(word);
    this.dragging = true;
    addEventListener("pointerup", () => this.release(), { once: true });
  }

  begin(word) {
    const { evidence, selection, options } = this.view;
    this.anchor = word;
    this.before = options.marking ? evidence.slice() : selection;
  }

  move(event) {
    const { word } = event.target;
    if (this.dragging && word !== undefined) this.extend(word);
    this.hover(this.dragging ? undefined : word, event.target);
  }

  extend(word) {
    const range = [Math.min(this.anchor, word), Math.max(this.anchor, word) + 1];
    if (!this.view.options.marking) return this.view.select(range);
    this.view.evidence.set(this.before);
    this.view.evidence.fill(1 - this.before[this.anchor], ...range);
    this.view.update();
  }

  release() {
    const { view } = this;
    this.dragging = false;
    if (!view.options.marking && String(view.selection) === String(this.before)) view.select(null);
    view.commit();
  }

  /** The keyboard's way: , and . move a cursor, < and > drag it, and Enter picks the word. */
  type(event) {
    const step = { ",": -1, ".": 1, "<": -1, ">": 1, Enter: 0 }[event.key];
    if (step === undefined) return;
    const { view } = this;
    const from = this.cursor ?? view.selection?.[0] ?? -step;
    this.cursor = Math.min(view.scene.words.length - 1, Math.max(0, from + step));
    view.scrollTo(this.cursor);
    this.hover(this.cursor, view.panels[0].cells.elements[this.cursor]);
    const drags = "<>".includes(event.key);
    if (drags && !this.keyDragging) this.begin(Math.max(0, from));
    if (!step) this.begin(this.cursor);
    this.keyDragging = drags;
    if (!drags && step) return;
    this.extend(this.cursor);
    this.release();
  }

  hover(word, target) {
    const { panels, scene, showsRuns, showsEvidence } = this.view;
    for (const { cells } of panels) {
      cells.elements[this.hovered]?.removeAttribute("data-hover");
      cells.elements[word]?.setAttribute("data-hover", "");
    }
    this.hovered = word;
    this.tip.hidden = word === undefined || !showsEvidence;
    if (this.tip.hidden) return;
    const line = ({ scored }) => h("p", {}, h("span", {}, scored.column.title), scoreText(scored, word));
    this.tip.replaceChildren(
      h("b", { dir: "auto" }, scene.words[word]),
      h("em", { dir: "auto" }, scene.details[word] ?? ""),
      ...(showsRuns ? panels.slice(1).map(line) : []),
    );
    const [box, size] = [target.getBoundingClientRect(), this.tip.getBoundingClientRect()];
    const below = box.bottom + size.height + 8 < innerHeight;
    this.tip.style.left = `${Math.max(0, Math.min(box.left, innerWidth - size.width - 8))}px`;
    this.tip.style.top = `${below ? box.bottom + 6 : box.top - size.height - 6}px`;
  }
}
