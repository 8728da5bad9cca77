// SANA's view as a Streamlit component. Streamlit calls this again on each reply.

import { connect } from "../evidence/outbox.js";
import { CounterfactualView } from "./view.js";

export default function (component) {
  const { parentElement, data, key } = component;
  const { trace, state } = JSON.parse(data.json);
  const { subject } = trace;
  const outbox = connect(component);
  if (parentElement.view?.trace.subject !== subject) {
    parentElement.view?.root.remove();
    parentElement.view = new CounterfactualView(parentElement, trace, (changed) => outbox.send({ subject, state: changed }));
  }
  // What the reader did while this reply was on its way is newer than the reply.
  parentElement.view.show(outbox.pending.findLast((change) => change.subject === subject)?.state ?? state);
  return () => {
    if (!parentElement.isConnected && outbox.mount === key) outbox.close();
  };
}
