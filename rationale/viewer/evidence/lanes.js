// The lanes under a block of words: one for each run, with a bar wherever it hits, errs or marks.
// The browser sets the text, and the bars are drawn beneath wherever the words have come to lie.

import { svg } from "./dom.js";
import { MISS, PLAIN, STATES } from "./model.js";

const PITCH = 0.4; // of the lanes, in em; view.css leaves that room between the lines
const SHORTEST_BAR = 6; // pixels; the shape of a shorter one, as under a comma, could not be told

/** Return the lines on which these cells lie, each with its words from left to right. */
function linesOf(block, cells) {
  const [origin, lines] = [block.getBoundingClientRect(), new Map()];
  for (const cell of cells) {
    for (const { left, right, bottom } of cell.getClientRects()) {
      const y = Math.round(bottom - origin.top);
      if (!lines.has(y)) lines.set(y, []);
      lines.get(y).push({ word: cell.word, left: Math.round(left - origin.left), right: Math.round(right - origin.left) });
    }
  }
  return [...lines].map(([y, places]) => ({ y, places: places.sort((a, b) => a.left - b.left) }));
}

/** Return the path of each state's bars in one lane. Neighbours in the same state share a bar. */
function barsOf(lines, states, offset, thickness) {
  const paths = STATES.map(() => "");
  for (const { y, places } of lines) {
    let from = places[0].left;
    places.forEach(({ word, right }, n) => {
      const [state, next] = [states[word], places[n + 1]];
      if (next && states[next.word] === state) return;
      const [width, middle] = [Math.max(right - from, SHORTEST_BAR), y + offset];
      if (state === MISS) paths[state] += `M${from + 0.5} ${middle - (thickness - 1) / 2}h${width - 1}v${thickness - 1}h${1 - width}z`;
      else if (state !== PLAIN) paths[state] += `M${from} ${middle}h${width}`;
      from = next?.left;
    });
  }
  return paths;
}

export class Lanes {
  /** `cells` are the block's words, and `runs` the passages whose states the lanes show. */
  constructor(block, cells, runs) {
    Object.assign(this, { block, cells, runs });
    // The bars have a picture to themselves, so that a new cut-off lays out and paints nothing else.
    [this.guides, this.bars] = ["lanes guides", "lanes bars"].map((name) => block.appendChild(svg("svg", { class: name, "aria-hidden": true })));
  }

  /** Find the lines, and give each lane its number and its track on every one. */
  measure() {
    const pitch = Math.round(PITCH * parseFloat(getComputedStyle(this.block).fontSize));
    this.lines = linesOf(this.block, this.cells);
    const right = Math.max(...this.lines.map(({ places }) => places.at(-1).right));
    this.thickness = 2 * Math.round(pitch / 3);
    this.guides.replaceChildren();
    this.bars.replaceChildren();
    this.lanes = this.runs.map((run, n) => {
      const offset = 1 + n * pitch + this.thickness / 2;
      const track = this.lines.map(({ y }) => `M${2.4 * pitch} ${y + offset - 0.5}H${right}`).join("");
      // The numbers are taller than the lanes, so they stand in two columns.
      const numbers = this.lines.map(({ y }) => svg("text", { x: (n % 2) * 1.1 * pitch, y: y + offset }, String(n + 1)));
      const bars = STATES.map((state) => svg("path", { class: `${state}-bar` }));
      this.guides.appendChild(svg("g", {}, svg("path", { class: "track", d: track }), ...numbers)).style.setProperty("--run", run.scored.column.colour);
      this.bars.append(svg("g", { "stroke-width": this.thickness }, ...bars));
      return { run, offset, bars };
    });
  }

  /** `layout` is a number that changes whenever the words may have moved. */
  draw(layout) {
    if (layout !== this.layout) this.measure();
    this.layout = layout;
    for (const { run, offset, bars } of this.lanes) {
      barsOf(this.lines, run.states, offset, this.thickness).forEach((path, state) => {
        if (path !== (bars[state].getAttribute("d") ?? "")) bars[state].setAttribute("d", path);
      });
    }
  }
}
