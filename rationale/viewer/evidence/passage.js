// One column's words of the text, or of the query: their states, and the cells that show them.

import { h, writing } from "./dom.js";
import { STATES, Scored, TARGET, flags } from "./model.js";

const WORDS_PER_BLOCK = 90;

/** Return the paragraphs, with long ones cut after a sentence, so that each is repainted alone. */
export function blocksOf({ words, gaps, sentence_starts: sentenceStarts }) {
  const [starts, blocks] = [new Set(sentenceStarts), []];
  let start = 0;
  gaps.forEach((gap, word) => {
    const paragraph = gap.includes("\n");
    const long = word + 1 - start >= WORDS_PER_BLOCK * (starts.has(word + 1) ? 1 : 3);
    if (!paragraph && !long && word + 1 < words.length) return;
    const properties = { ...writing(words.slice(start, word + 1)), class: paragraph ? "ends" : "" };
    blocks.push({ start, stop: word + 1, properties });
    start = word + 1;
  });
  return blocks;
}

export class Passage {
  /** `part` is a scene or its query. `column` is undefined for the evidence itself. */
  constructor(part, column, isQuery = false) {
    Object.assign(this, { part, isQuery });
    this.scored = column ? new Scored(column, part.words.length, part.excerpt_of) : null;
    this.states = this.scored?.states ?? new Uint8Array(part.words.length);
    this.forgetCells();
  }

  forgetCells() {
    const { length } = this.states;
    this.cells = new Array(length);
    this.drawn = new Uint8Array(length);
    this.shades = new Int8Array(length).fill(127);
    this.drawnPulls = new Int8Array(length);
  }

  addCell(word, element) {
    Object.assign(element, { word, passage: this, className: "plain" });
    return (this.cells[word] = element);
  }

  /** Return the words as flowing text. */
  flow(blocks, painter, shaded) {
    const { words, gaps } = this.part;
    return blocks.map(({ start, stop, properties }) => {
      const block = h("p", properties);
      for (let word = start; word < stop; word++) {
        const cell = this.addCell(word, document.createElement("span"));
        cell.textContent = words[word];
        block.append(cell, gaps[word] ? " " : "");
      }
      painter.add(block, () => {
        this.paint(start, stop);
        if (shaded && this.scored?.scores) this.shade(start, stop);
      });
      return block;
    });
  }

  /** Work out each word's state, and the metrics if there is evidence. */
  decide(rule, evidence) {
    if (this.scored) this.metrics = this.scored.decide(rule ?? this.scored.column.rule, evidence);
    else this.states.set(evidence ?? flags(this.part.target, this.states.length).map((mark) => mark * TARGET));
  }

  /** Touch only the cells whose state has changed. */
  paint(start, stop) {
    const { drawn, states, cells } = this;
    for (let word = start; word < stop; word++) {
      if (drawn[word] !== states[word]) cells[word].className = STATES[(drawn[word] = states[word])];
    }
  }

  shade(start, stop) {
    const { scores, scale } = this.scored;
    for (let word = start; word < stop; word++) {
      const [cell, share] = [this.cells[word], scores[word] / scale.darkest];
      const rounded = Math.round(100 * Math.min(1, Math.max(-1, share)));
      const shade = share < 0 ? Math.min(rounded, -1) : rounded; // however small, it keeps its sign
      if (shade !== this.shades[word]) {
        cell.style.setProperty("--score", `${Math.abs(shade)}%`);
        cell.toggleAttribute("data-negative", shade < 0);
      }
      const pull = this.pulls?.[word] ?? 0;
      if (pull !== this.drawnPulls[word]) cell.dataset.pull = pull;
      [this.shades[word], this.drawnPulls[word]] = [shade, pull];
    }
  }
}
