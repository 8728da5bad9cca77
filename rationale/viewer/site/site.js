// A site's page: the way through the documents, the evidence view, the findings, the metrics and the notes.
// The view lives after the # of the address, under the names that Compare uses.

import { LAYOUTS } from "../evidence/controls.js";
import { button, h, setText } from "../evidence/dom.js";
import { EvidenceView } from "../evidence/view.js";
import { Split } from "./split.js";

const ruleText = (rule) => (rule ? `${rule.kind}:${rule.value}` : "own");

function parseRule(text) {
  const [, kind, value] = /^(threshold|top-k):(.+)$/.exec(text) ?? [];
  const valid = kind === "threshold" ? Number.isFinite(+value) : value > 0 && value <= 1;
  return valid ? { kind, value: +value } : null;
}

function parseSelection(text, words) {
  const [first, last] = (text ?? "").split("-").map(Number);
  return Number.isInteger(first + last) && 1 <= first && first <= last && last <= words ? [first - 1, last] : null;
}

class Site {
  constructor(parent, split) {
    this.split = split;
    this.fields = {};
    const { filters, orders, classes, notes } = split;
    const byClass = [["", "The likeliest class"], ...classes.map((name, label) => [label, name])];
    const search = h("input", { type: "search", placeholder: "Words or an id" });
    const bar = h(
      "nav",
      { class: "toolbar", "aria-label": "Filters" },
      this.field("q", "Search", search),
      this.choice("show", "Show", Object.entries(filters).map(([name, [title]]) => [name, title])),
      this.choice("order", "Order", [["dataset", "As in the dataset"], ...Object.entries(orders).map(([name, { title }]) => [name, title])]),
      split.hasClassScores ? this.choice("class", "Scores for", byClass) : null,
    );
    this.empty = h("p", { class: "warning", role: "status" });
    this.ownNotes = h("ul", { class: "notes" });
    this.holder = h("div");
    const sections = [this.section("Findings"), this.section("Metrics"), notes.length && this.noteList()].filter(Boolean);
    const jumps = sections.map((section) => button(`${section.firstChild.textContent} ↓`, () => section.firstChild.focus()));
    document.querySelector("header").append(h("div", { class: "toolbar" }, ...jumps));
    parent.replaceChildren(bar, this.empty, this.ownNotes, this.holder, ...sections);
    this.view = new EvidenceView(this.holder, { pending: [], send: (change) => this.hear(change) });
    addEventListener("hashchange", () => this.arrive());
    this.arrive();
  }

  field(name, label, control) {
    const changed = () => this.put({ ...(name !== "class" && { doc: null, words: null }), [name]: control.value });
    control.addEventListener(name === "q" ? "input" : "change", changed);
    this.fields[name] = control;
    return h("label", {}, h("small", {}, label), control);
  }

  choice(name, label, titles) {
    return this.field(name, label, h("select", {}, ...titles.map(([value, title]) => h("option", { value }, title))));
  }

  arrive() {
    this.place = new URLSearchParams(location.hash.slice(1));
    this.draw();
  }

  put(values) {
    for (const [name, value] of Object.entries(values)) {
      if (value) this.place.set(name, value);
      else this.place.delete(name);
    }
    this.draw();
    history.replaceState(null, "", `#${this.place}`);
  }

  hear({ kind, at, rule, view, chosen, selection }) {
    if (kind === "open") return this.put({ doc: at, words: null });
    this.put({ doc: this.id, rule: ruleText(rule), ...(chosen && { view }), words: selection && `${selection[0] + 1}-${selection[1]}` });
  }

  /** Return the address's value for a list, or the list's first if it has no such entry. */
  chosen(name) {
    const select = this.fields[name];
    if (select) select.selectedIndex = Math.max(0, [...select.options].findIndex(({ value }) => value === this.place.get(name)));
    return select?.value ?? "";
  }

  /** List the documents, unless the list stays the same, and choose the one to show. */
  list(wanted) {
    const { split } = this;
    const id = this.place.get("doc");
    const key = JSON.stringify(wanted);
    if (key !== this.listed || (split.byId.has(id) && !this.ids.includes(id))) {
      let listed = split.list(wanted);
      if (split.byId.has(id) && !listed.has(id)) listed = new Map([[id, "outside the filter"], ...listed]);
      const title = ([id, value], index) => [id, [`${index + 1} of ${listed.size}`, id, value].filter(Boolean).join(" · ")];
      this.documents = [...listed].map(title);
      [this.listed, this.ids] = [listed.get(id) === "outside the filter" ? null : key, [...listed.keys()]];
    }
    const isScored = (each) => split.byId.get(each).segments[0].columns.every(({ row, probabilities }) => row || probabilities);
    this.id = this.ids.includes(id) ? id : (this.ids.find(isScored) ?? this.ids[0]);
  }

  draw() {
    const { split, place, fields } = this;
    const rule = place.has("rule") ? parseRule(place.get("rule")) : split.shared.rule;
    const [search, label] = [place.get("q") ?? "", this.chosen("class")];
    if (fields.q.value !== search) fields.q.value = search;
    split.countOffGrid(rule);
    this.list({ search, filter: this.chosen("show"), order: this.chosen("order"), rule });
    this.holder.hidden = !this.ids.length;
    setText(this.empty, this.ids.length ? "" : "No document passes the search and the filter.");
    this.ownNotes.replaceChildren(...split.notes.filter(({ doc }) => doc === this.id).map((note) => this.note(note)));
    if (!this.ids.length) return this.view.options && (this.view.options.documents = []);
    const scene = split.scene(split.byId.get(this.id), label === "" ? null : +label);
    const view = Object.hasOwn(LAYOUTS, place.get("view")) ? place.get("view") : scene.view;
    const options = { documents: this.documents, at: this.id, search, presentable: true, warned: true, opensOnEvidence: true };
    const selection = parseSelection(place.get("words"), scene.segments[0].words.length);
    this.view.show({ ...scene, rule, view, selection }, options, JSON.stringify([this.id, label, search]));
  }

  /** Return a section that the file holds ready, unless it is empty. */
  section(title) {
    const { content, id } = document.getElementById(title.toLowerCase());
    for (const link of content.querySelectorAll("a")) link.addEventListener("click", () => scrollTo(0, 0));
    return content.firstChild && h("section", { class: `${id}-section` }, h("h2", { tabindex: -1 }, title), content);
  }

  noteList() {
    const notes = this.split.notes.map((note) => this.note(note));
    return h("section", {}, h("h2", { tabindex: -1 }, "Notes"), h("ul", { class: "notes" }, ...notes));
  }

  note({ doc, words, remark, tag, starred, day }) {
    const open = () => {
      this.put({ doc, words });
      scrollTo(0, 0);
      this.view.focusText();
    };
    const place = `${starred ? "★ " : ""}${doc}${words ? `, words ${words}` : ""}`;
    const facts = h("small", {}, [tag, day].filter(Boolean).join(" · "));
    return h("li", { class: "toolbar" }, button(place, open), h("p", { class: "remark", dir: "auto" }, remark), facts);
  }
}

export default async function () {
  const [parent, split] = [document.getElementById("site"), await Split.read()];
  const warning = split.shared.content_warning;
  if (!warning) return void new Site(parent, split);
  const show = button("Show the text", () => new Site(parent, split), { class: "primary" });
  parent.replaceChildren(h("div", { class: "toolbar" }, h("p", { class: "warning" }, `Content warning: ${warning}`), show));
}
