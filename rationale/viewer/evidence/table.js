// The thesis' figure: words in rows and runs in columns, in short tables that flow across the page.

import { h, setText } from "./dom.js";

const ROWS_PER_TABLE = 20;

/** Return the tables for one segment. `passages` holds the evidence's, then each run's. */
export function tablesOf(passages, painter) {
  const { name, words, sentence_starts: starts } = passages[0].part;
  const [sentenceStarts, tables] = [new Set(starts), []];
  for (let start = 0; start < words.length; start += ROWS_PER_TABLE) {
    const stop = Math.min(start + ROWS_PER_TABLE, words.length);
    const body = h("tbody");
    for (let word = start; word < stop; word++) {
      const cells = passages.map((passage) => {
        const cell = passage.scored ? h("td") : h("th", { scope: "row", dir: "auto" }, words[word]);
        return passage.addCell(word, cell);
      });
      body.append(h("tr", sentenceStarts.has(word) ? { class: "sentence" } : {}, ...cells));
    }
    const heads = passages.slice(1).map(({ scored: { column } }, run) => {
      const head = h("th", { scope: "col", title: column.title, "aria-label": column.title }, h("b", { class: "number" }, String(run + 1)));
      head.style.setProperty("--run", column.colour);
      return head;
    });
    const range = h("th", { scope: "col" }, `${name || "Words"} ${start + 1}–${stop}`);
    const table = h("div", { class: "sheet" }, h("table", {}, h("thead", {}, h("tr", {}, range, ...heads)), body));
    painter.add(table, () => passages.forEach((passage) => paintRows(passage, start, stop)));
    tables.push(table);
  }
  return tables;
}

function paintRows(passage, start, stop) {
  passage.paint(start, stop);
  if (!passage.scored) return;
  for (let word = start; word < stop; word++) setText(passage.cells[word], passage.scored.text(word));
}
