// Starts a view for each scene in an exported file.

import { EvidenceView } from "./view.js";

export default function () {
  for (const data of document.querySelectorAll("script.scene")) {
    new EvidenceView(data.parentElement).show(JSON.parse(data.textContent));
  }
}
