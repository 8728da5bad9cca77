// Building elements. Text only ever enters as text nodes, so users' words are never markup.

export const h = (tag, ...content) => filled(document.createElement(tag), ...content);
export const svg = (tag, ...content) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...content);

function filled(element, properties = {}, ...children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child !== null));
  return element;
}

export function button(text, onclick, properties = {}) {
  return h("button", { type: "button", onclick, ...properties }, text);
}

export function slider(name, properties, title = "") {
  const input = h("input", { type: "range", "aria-label": name, ...properties });
  const output = h("output", { "aria-hidden": true });
  return { input, output, element: h("label", { class: "slider", title }, h("b", {}, name), output, input) };
}

/** Changing a text node in place costs the browser less layout than replacing it. */
export function setText(element, text) {
  if (element.written === text) return;
  element.written = text;
  if (text && element.firstChild) element.firstChild.data = text;
  else element.textContent = text;
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

/** Return the attributes that make a browser order these words, and break their lines, rightly. */
export function writing(words) {
  // Most words decide, since a Hebrew or Arabic text may well begin with a Latin name.
  const lettered = words.filter((word) => /\p{L}/u.test(word));
  const mirrored = lettered.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  const text = lettered.join("");
  const lang = /[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(text) ? "ja" : /\p{sc=Han}/u.test(text) ? "zh" : null;
  return { dir: 2 * mirrored > lettered.length ? "rtl" : "ltr", ...(lang && { lang }) };
}

/** Return a paragraph of words, each with its state. A word ends with any space that follows it. */
export function markedText({ words, states }) {
  const drawn = (word, n) => [h("span", { class: states[n] }, word.trimEnd()), word.endsWith(" ") ? " " : ""];
  return h("p", writing(words), ...words.flatMap(drawn));
}

const FRAME_BUDGET_MS = 4;

/** Repaints the blocks in sight at once, and the others in spare moments. */
export class Painter {
  constructor() {
    this.blocks = new Map();
    this.stale = new Set();
    this.visible = new Set();
    this.observer = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) {
        this.visible[isIntersecting ? "add" : "delete"](target);
        if (isIntersecting) this.refresh(target);
      }
    });
  }

  add(element, paint) {
    this.blocks.set(element, paint);
    this.observer.observe(element);
  }

  refresh(element) {
    if (this.stale.delete(element)) this.blocks.get(element)();
  }

  repaint(everything) {
    this.stale = new Set(this.blocks.keys());
    for (const element of everything ? this.blocks.keys() : this.visible) this.refresh(element);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.catchUp(), 150);
  }

  catchUp() {
    const began = performance.now();
    for (const element of [...this.stale].slice(0, 12)) {
      if (performance.now() - began < FRAME_BUDGET_MS) this.refresh(element);
    }
    if (this.stale.size) this.timer = setTimeout(() => this.catchUp(), 10);
  }

  close() {
    clearTimeout(this.timer);
    this.observer.disconnect();
  }
}
