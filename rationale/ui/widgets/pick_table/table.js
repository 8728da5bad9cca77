// Draws the table of __init__.py. It is one stop for Tab, and the arrow keys move inside it.

import { h } from "../../../viewer/evidence/dom.js";

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function drawCell(cell) {
  const { text, target, before, after, shade } = cell;
  if (target === undefined) return h("td", { class: "number" in cell ? "number" : "", dir: "auto" }, text);
  const properties = { value: target, tabindex: -1, dir: "auto", class: before || after ? "context" : "" };
  const link = h("button", properties, before, h("span", {}, text), after);
  return h("td", { class: shade ? "shaded" : "", style: `--shade: ${shade}` }, link);
}

function compare(a, b) {
  if ("number" in a || "number" in b) return (a.number ?? -1e300) - (b.number ?? -1e300);
  return a.text.localeCompare(b.text, undefined, { numeric: true });
}

function draw({ label, columns, rows, height }) {
  const drawn = new Map(rows.map((row) => [row, h("tr", {}, ...row.map(drawCell))]));
  const body = h("tbody", {}, ...drawn.values());
  const headings = columns.map((title, column) => {
    const className = rows.some((row) => "number" in row[column]) ? "number" : "";
    const sort = h("button", { tabindex: -1, title: "Sort by this column" }, title);
    const heading = h("th", { class: className, scope: "col" }, sort);
    sort.onclick = () => {
      const sign = heading.ariaSort === "descending" ? 1 : -1;
      for (const each of headings) each.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const sorted = [...rows].sort((a, b) => sign * compare(a[column], b[column]));
      body.append(...sorted.map((row) => drawn.get(row)));
    };
    return heading;
  });
  const head = h("thead", {}, h("tr", {}, ...headings));
  const table = h("table", { "aria-label": label }, head, body);
  const frame = h("div", { class: "pick-table", style: `--rows: ${height}`, onkeydown: move }, table);
  body.querySelector("button")?.setAttribute("tabindex", 0);
  frame.addEventListener("focusin", ({ target }) => {
    if (!target.matches("button")) return;
    frame.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
    target.tabIndex = 0;
  });
  return frame;
}

function move(event) {
  const row = event.target.closest("tr");
  if (!row || !(event.key in STEPS)) return;
  event.preventDefault();
  const [down, right] = STEPS[event.key];
  const from = [...row.querySelectorAll("button")].indexOf(event.target);
  const buttons = row.closest("table").rows[row.rowIndex + down]?.querySelectorAll("button");
  buttons?.[Math.min(from + right, buttons.length - 1)]?.focus();
}

export default function ({ data, parentElement, setTriggerValue }) {
  let frame = parentElement.querySelector(".pick-table");
  // Drawing the same rows again would lose the reader's focus, order and scrolling.
  if (frame?.json !== data.json) {
    frame?.remove();
    frame = parentElement.appendChild(draw(JSON.parse(data.json)));
    frame.json = data.json;
  }
  for (const link of frame.querySelectorAll("td button"))
    link.ariaCurrent = link.value === data.picked ? "true" : null;
  frame.querySelector("tbody").onclick = ({ target }) => {
    const link =
      target.closest("td")?.querySelector("button") ?? target.closest("tr").querySelector("button");
    if (link) setTriggerValue("target", link.value);
  };
}
