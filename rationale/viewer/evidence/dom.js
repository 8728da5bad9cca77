// Building elements. Text only ever enters as text nodes, so users' words are never markup.

function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child !== null));
  return element;
}

/** Changing a text node in place costs the browser less layout than replacing it. */
function setText(element, text) {
  if (element.written === text) return;
  element.written = text;
  if (text && element.firstChild) element.firstChild.data = text;
  else element.textContent = text;
}

const FRAME_BUDGET_MS = 4;

/** Repaints the blocks in sight at once, and the others in spare moments. */
class Painter {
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

/** The cells that show one column's words, touched only where their state has changed. */
class Cells {
  constructor(words) {
    this.elements = new Array(words);
    this.drawn = new Uint8Array(words);
    this.shades = new Int8Array(words).fill(127);
    this.pulls = new Int8Array(words);
  }

  add(word, element) {
    element.word = word;
    element.className = "plain";
    return (this.elements[word] = element);
  }

  paint(start, stop, states) {
    for (let word = start; word < stop; word++) {
      if (this.drawn[word] === states[word]) continue;
      this.drawn[word] = states[word];
      this.elements[word].className = STATES[states[word]];
    }
  }

  shade(start, stop, { scores, range }, pulls) {
    for (let word = start; word < stop; word++) {
      const shade = Math.round(Math.min(1, Math.max(-1, scores[word] / range[1])) * 100);
      if (shade !== this.shades[word]) {
        this.elements[word].style.setProperty("--score", `${Math.abs(shade)}%`);
        this.elements[word].toggleAttribute("data-negative", shade < 0);
      }
      const pull = pulls?.[word] ?? 0;
      if (pull !== this.pulls[word]) this.elements[word].dataset.pull = pull;
      [this.shades[word], this.pulls[word]] = [shade, pull];
    }
  }
}
