// What a component tells the server: numbered changes, kept until the server acknowledges them.
// Every message holds all the changes that are still kept, so one that is dropped costs nothing.
// ui/widgets/component.py is the other end.

const FIRST_RETRY_MS = 4000;
const outboxes = new Map();

addEventListener("beforeunload", (event) => {
  if ([...outboxes.values()].some((outbox) => outbox.unsaved.length)) event.preventDefault();
});

class Outbox {
  constructor(key) {
    this.storageKey = `rationale-outbox-${key}`;
    this.pending = JSON.parse(sessionStorage.getItem(this.storageKey) ?? "[]");
    this.sender = crypto.getRandomValues(new Uint32Array(3)).join("-"); // new at each page load
    this.lastNumber = this.attempts = 0;
  }

  /** The changes that are the reader's work. They outlive a change of page and a reload. */
  get unsaved() {
    return this.pending.filter((change) => change.durable);
  }

  send(change) {
    this.keep([...this.pending, { ...change, sender: this.sender, number: ++this.lastNumber }]);
    this.post();
  }

  keep(changes) {
    this.pending = changes;
    sessionStorage.setItem(this.storageKey, JSON.stringify(this.unsaved));
  }

  post(retryAfter = FIRST_RETRY_MS) {
    clearTimeout(this.timer);
    if (!this.pending.length || !this.setStateValue) return;
    this.setStateValue("outbox", { changes: this.pending, attempt: `${this.sender}-${++this.attempts}` });
    this.timer = setTimeout(() => this.post(2 * retryAfter), retryAfter);
  }

  close() {
    clearTimeout(this.timer);
    this.setStateValue = null;
    this.keep(this.unsaved);
  }
}

/** Return a component's outbox, without the changes that this reply acknowledges. */
function connect({ key, data, setStateValue }) {
  if (!outboxes.has(data.name)) outboxes.set(data.name, new Outbox(data.name));
  const outbox = outboxes.get(data.name);
  const acknowledged = JSON.parse(data.acknowledged);
  const reopened = !outbox.setStateValue || outbox.mount !== key;
  Object.assign(outbox, { setStateValue, mount: key });
  outbox.keep(outbox.pending.filter(({ sender, number }) => number > (acknowledged[sender] ?? 0)));
  if (reopened) outbox.post();
  return outbox;
}

/** Return a Streamlit component. On each reply, `draw` is given the last view, and returns the one to keep. */
export function asComponent(draw) {
  return (component) => {
    const { parentElement: parent, data, key } = component;
    const outbox = connect(component);
    parent.view = draw(parent.view, JSON.parse(data.json), parent, outbox);
    return () => {
      if (parent.isConnected) return; // a later reply has taken over
      parent.view?.close();
      parent.view = null;
      if (outbox.mount === key) outbox.close();
    };
  };
}
