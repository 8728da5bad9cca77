// The thesis' figure: words in rows and runs in columns, in short tables that flow across the page.

const ROWS_PER_TABLE = 12;

function buildTables(view, painter) {
  const { scene, panels } = view;
  const sentenceStarts = new Set(scene.sentence_starts);
  const tables = [];
  for (const panel of panels) panel.cells = new Cells(scene.words.length);
  for (let start = 0; start < scene.words.length; start += ROWS_PER_TABLE) {
    const stop = Math.min(start + ROWS_PER_TABLE, scene.words.length);
    const body = h("tbody");
    for (let word = start; word < stop; word++) {
      const cells = panels.map((panel) => {
        const cell = panel.scored ? h("td") : h("th", { scope: "row", dir: "auto" }, scene.words[word]);
        return panel.cells.add(word, cell);
      });
      body.append(h("tr", sentenceStarts.has(word) ? { class: "sentence" } : {}, ...cells));
    }
    const heads = panels.slice(1).map(({ scored: { column } }) => {
      const head = h("th", { scope: "col", title: column.title }, column.title);
      head.style.setProperty("--run", column.colour);
      return head;
    });
    const range = h("th", { scope: "col" }, `${start + 1}–${stop}`);
    const table = h("div", { class: "sheet" }, h("table", {}, h("thead", {}, h("tr", {}, range, ...heads)), body));
    painter.add(table, () => panels.forEach((panel) => paintRows(panel, start, stop)));
    tables.push(table);
  }
  return tables;
}

function paintRows({ cells, states, scored }, start, stop) {
  cells.paint(start, stop, states);
  if (!scored) return;
  for (let word = start; word < stop; word++) setText(cells.elements[word], scoreText(scored, word));
}

function scoreText({ scores, unread, range }, word) {
  return unread[word] ? "unread" : scores ? scoreFigure(scores[word], range) : "–";
}

function scoreFigure(score, [, high]) {
  return high >= 1 && high < 100 ? score.toFixed(2) : score.toPrecision(3);
}
