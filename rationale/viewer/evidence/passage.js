// One column's words of one segment: their states, and the cells that show them.

import { h, writing } from "./dom.js";
import { Lanes } from "./lanes.js";
import { STATES, Scored, TARGET, flags } from "./model.js";

const WORDS_PER_BLOCK = 90;
const WORDS_PER_BLOCK_OF_LANES = 300;
const WORDS_IN_A_NARROW_COLUMN = 200; // about as many as a large screen shows beside three runs
const UNSHADED = 127; // no percentage

/** Return the paragraphs, with long ones cut after a sentence, so that each is repainted alone.
    A line with lanes is tall, so short paragraphs then run on. */
function blocksOf({ words, gaps, sentence_starts: sentenceStarts }, runsOn) {
  const [starts, blocks] = [new Set(sentenceStarts), []];
  const size = runsOn ? WORDS_PER_BLOCK_OF_LANES : WORDS_PER_BLOCK;
  let start = 0;
  gaps.forEach((gap, word) => {
    const paragraph = !runsOn && gap.includes("\n");
    const long = word + 1 - start >= size * (starts.has(word + 1) ? 1 : 3);
    if (!paragraph && !long && word + 1 < words.length) return;
    const properties = { ...writing(words.slice(start, word + 1)), class: paragraph ? "ends" : "" };
    blocks.push({ start, stop: word + 1, properties });
    start = word + 1;
  });
  return blocks;
}

export class Passage {
  /** `index` is the run's among the columns, or -1 for the evidence itself. */
  constructor(view, segment, index, owner) {
    const part = view.scene.segments[segment];
    Object.assign(this, { view, segment, part });
    const label = `${owner}: ${part.name || "text"}`;
    this.box = h("div", { class: segment ? "query" : "text", tabindex: 0, role: "group", "aria-label": label });
    this.scored = index < 0 ? null : new Scored(part.columns[index], part);
  }

  forgetCells() {
    const { length } = this.part.words;
    this.cells = new Array(length);
    this.drawn = new Uint8Array(length);
    this.shades = new Int8Array(length).fill(UNSHADED);
    this.box.replaceChildren();
  }

  addCell(word, element) {
    Object.assign(element, { word, passage: this, className: "plain" });
    return (this.cells[word] = element);
  }

  /** Fill the box with the words as flowing text, with a lane under them for each of `runs`. */
  flow(runs = []) {
    const { view, part } = this;
    for (const { start, stop, properties } of blocksOf(part, runs.length > 0)) {
      const block = this.box.appendChild(h("p", properties));
      if (part.columns.length > 2 && start > WORDS_IN_A_NARROW_COLUMN) block.classList.add("below");
      for (let word = start; word < stop; word++) {
        block.append(this.addCell(word, h("span", {}, part.words[word])), part.gaps[word] ? " " : "");
        if (runs.length && part.gaps[word].includes("\n")) block.append(h("i", { class: "pilcrow" }));
      }
      const lanes = runs.length ? new Lanes(block, this.cells.slice(start, stop), runs) : null;
      view.painter.add(block, () => {
        this.paint(start, stop);
        lanes?.draw(view.reflows);
        if (view.mode === "scores" && this.scored?.scores) this.shade(start, stop);
      });
    }
  }

  /** Work out each word's state, and the metrics if there is evidence. */
  decide() {
    const { view, scored, part } = this;
    const evidence = view.evidence[this.segment];
    this.metrics = scored?.decide(view.rule ?? scored.column.rule, evidence);
    this.states = scored?.states ?? evidence ?? flags(part.target, part.words.length).map((mark) => mark * TARGET);
  }

  /** Touch only the cells whose state has changed. */
  paint(start, stop) {
    const { drawn, states, cells } = this;
    for (let word = start; word < stop; word++) {
      if (drawn[word] !== states[word]) cells[word].className = STATES[(drawn[word] = states[word])];
    }
  }

  shade(start, stop) {
    const { scores, column } = this.scored;
    for (let word = start; word < stop; word++) {
      const [cell, share] = [this.cells[word], scores[word] / column.shading.darkest];
      const rounded = Math.round(100 * Math.min(1, Math.max(-1, share)));
      const shade = share < 0 ? Math.min(rounded, -1) : rounded; // however small, it keeps its sign
      if (shade !== this.shades[word]) {
        cell.style.setProperty("--score", `${Math.abs(shade)}%`);
        cell.toggleAttribute("data-negative", shade < 0);
      }
      this.shades[word] = shade;
      if (column.pulls) cell.dataset.pull = column.pulls[word];
    }
  }
}
