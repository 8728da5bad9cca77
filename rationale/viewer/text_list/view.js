// Draws the list of ui/compare/text_list.py.

import { LEGEND } from "../evidence/controls.js";
import { h, markedText } from "../evidence/dom.js";
import { asComponent } from "../evidence/outbox.js";

function drawRow({ id, label, note, words, cells }, outbox) {
  const drawn = cells.flatMap(({ verdict = "", wrong, states }) => [
    h("td", { class: wrong ? "wrong" : "" }, wrong ? `✗ ${verdict}` : verdict),
    h("td", {}, h("button", {}, ...words.map((own, n) => markedText({ words: own, states: states[n] })))),
  ]);
  const properties = { title: [id, note].filter(Boolean).join(" · "), onclick: () => outbox.send({ id }) };
  return h("tr", properties, h("td", {}, label ?? "–"), ...drawn);
}

export default asComponent((shown, rows, parent, outbox) => {
  const titles = rows[0].cells.flatMap(({ title, verdict }) => [verdict ? "Predicted" : "", title]);
  const head = h("tr", {}, ...["True", ...titles].map((title) => h("th", { scope: "col" }, title)));
  const table = h("table", {}, h("thead", {}, head), h("tbody", {}, ...rows.map((row) => drawRow(row, outbox))));
  const used = Object.entries({ evidence: ["evidence"], ...LEGEND }).filter(([state]) => table.querySelector(`.${state}`));
  head.lastChild.append(...used.map(([state, [name, meaning = ""]]) => h("span", { class: state, title: meaning }, name)));
  const root = h("div", { class: "view marks text-list" }, table);
  if (shown?.root.isEqualNode(root)) return shown; // drawing it again would lose the reader's focus
  shown?.close();
  parent.append(root);
  return { root, close: () => root.remove() };
});
