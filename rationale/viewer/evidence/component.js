// The evidence view as a Streamlit component. Streamlit calls this again on each reply.

import { connect } from "./outbox.js";
import { EvidenceView } from "./view.js";

export default function (component) {
  const { parentElement, data, key } = component;
  const { scene, options, content } = JSON.parse(data.json);
  const outbox = connect(component);
  const view = (parentElement.view ??= new EvidenceView(parentElement, outbox));
  view.outbox = outbox;
  view.show(scene, options, content);
  return () => {
    if (parentElement.isConnected) return; // a later reply has taken over
    view.close();
    parentElement.view = null;
    if (outbox.mount === key) outbox.close();
  };
}
