// The review queue. A key decides on the span that is on the screen, and the next one appears at
// once. Decisions that the server has yet to acknowledge are laid over what it last sent.

import { button, h, markedText } from "../evidence/dom.js";
import { asComponent } from "../evidence/outbox.js";

const TAG_KEYS = [..."am123456789"];
const LONGEST_TAG = 80;
const keyOf = ({ place }) => JSON.stringify(place);

class Queue {
  constructor(parent, outbox) {
    this.outbox = outbox;
    this.tags = []; // it only grows, so that a key never changes its meaning under the reader's hand
    this.card = h("div", { class: "card", tabindex: 0, "aria-live": "polite" });
    this.buttons = h("div", { class: "toolbar" });
    this.status = h("small");
    this.input = h("input", { "aria-label": "New tag", placeholder: "T: new tag, then Enter", maxlength: LONGEST_TAG });
    this.input.onkeydown = (event) => this.type(event);
    const footer = h("div", { class: "footer" }, this.input, this.status);
    this.root = parent.appendChild(h("div", { class: "view marks review" }, this.card, this.buttons, footer));
    addEventListener("keydown", (this.onKey = (event) => this.press(event)));
  }

  close() {
    removeEventListener("keydown", this.onKey);
    this.root.remove();
  }

  show(data) {
    if (this.data && this.data.queue !== data.queue) this.card.focus(); // the list of queues would take the keys
    this.data = data;
    const [byKey, unsaved] = [new Map(data.spans.map((span) => [keyOf(span), span])), this.outbox.unsaved];
    const tags = new Map(data.spans.map((span) => [span, span.tag]));
    for (const change of unsaved.filter((each) => byKey.has(keyOf(each)))) {
      tags.delete(byKey.get(keyOf(change))); // so that the latest decision comes last
      tags.set(byKey.get(keyOf(change)), change.tag);
    }
    this.decided = new Map([...tags].filter(([, tag]) => tag));
    this.waiting = data.spans.filter((span) => !this.decided.has(span));
    this.tags = [...new Set([...this.tags, ...data.tags, ...this.decided.values()])];
    this.span = byKey.get(this.span && keyOf(this.span)) ?? this.waiting[0];
    this.draw();
    return this;
  }

  draw() {
    const { span, decided, data } = this;
    const tagged = decided.has(span) ? h("b", {}, ` · Decided: ${decided.get(span)}`) : null;
    const text = span ? [h("small", {}, span.facts, tagged), h("small", { dir: "auto" }, span.other), markedText(span)] : ["No span is left to decide."];
    const card = h("div", {}, ...text);
    if (!card.isEqualNode(this.card.firstChild)) {
      this.card.replaceChildren(card);
      this.card.scrollTop = (card.querySelector(".false, .miss")?.offsetTop ?? 0) - this.card.clientHeight * 0.7;
    }
    const deciding = this.tags.map((tag, n) => [TAG_KEYS[n], tag, () => this.decide(tag)]);
    this.commands = [
      ...(data.readOnly ? [] : [...deciding, ["u", "take back", () => this.takeBack()]]),
      ["arrowleft", "previous", () => this.step(-1)],
      ["arrowright", "next", () => this.step(1)],
      ["o", "open", () => this.span && this.outbox.send({ kind: "open", place: this.span.place })],
    ];
    if (this.buttons.children.length !== this.commands.length) {
      const name = (key) => ({ arrowleft: "←", arrowright: "→" })[key] ?? key.toUpperCase();
      // The second click of a double click would decide on a span that the reader has not seen.
      const drawn = ([key, label, act]) => button(key ? `${name(key)}: ${label}` : label, ({ detail }) => detail < 2 && act());
      this.buttons.replaceChildren(...this.commands.map(drawn));
    }
    this.input.hidden = data.readOnly;
    const last = decided.size ? `, the last as “${[...decided.values()].at(-1)}”` : "";
    const progress = `${decided.size} decided${last}. ${this.outbox.unsaved.length ? "Saving…" : "Tables keep the original evidence unless you ask."}`;
    this.status.textContent = data.readOnly ? "This copy of Rationale is for reading only, so it takes no decisions." : progress;
  }

  /** Store a span's tag, or with "" take its decision back, and show another span. */
  send({ place, runs }, tag, next) {
    this.outbox.send({ kind: "decide", durable: true, place, runs, tag });
    this.span = next;
    this.show(this.data);
  }

  decide(tag) {
    if (this.span) this.send(this.span, tag, this.waiting[this.waiting.indexOf(this.span) + 1]);
  }

  takeBack() {
    const span = this.decided.has(this.span) ? this.span : [...this.decided.keys()].at(-1);
    if (span) this.send(span, "", span);
  }

  step(step) {
    const spans = [...this.decided.keys(), ...this.waiting];
    this.span = spans[(this.span ? spans.indexOf(this.span) : spans.length) + step] ?? this.span;
    this.draw();
  }

  press(event) {
    const typing = event.composedPath()[0].closest?.("input, textarea, [role=listbox], [role=dialog], table");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key === "t") {
      event.preventDefault();
      this.input.focus();
    } else if (!event.repeat || key.startsWith("arrow")) this.commands.find(([own]) => own === key)?.[2]();
  }

  type(event) {
    event.stopPropagation(); // Streamlit has keys of its own
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    const tag = this.input.value.trim().replace(/\s+/g, " ").toLowerCase();
    if (tag && event.key === "Enter") this.decide(tag);
    this.input.value = "";
    this.input.blur();
  }
}

export default asComponent((queue, data, parent, outbox) => (queue ?? new Queue(parent, outbox)).show(data));
