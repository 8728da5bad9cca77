// The browser's end of address.py.

let acted = false;
for (const kind of ["pointerdown", "keydown", "change"])
  addEventListener(kind, () => (acted = true), true);

// Streamlit adds a history entry for each parameter that changes, but Back should undo one action.
history.pushState = (...entry) => {
  History.prototype[acted ? "pushState" : "replaceState"].apply(history, entry);
  acted = false;
};

// The server takes an address that it knows for an outdated request, so Back and Forward mark theirs.
addEventListener("popstate", ({ isTrusted }) => {
  if (!isTrusted) return;
  acted = false;
  const address = new URL(location);
  address.searchParams.set("revisit", Date.now());
  history.replaceState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
});

// Draws the page again when its connection returns, as after a laptop has slept. Downloads and
// uploads belong to a session, and the browser hears of a new one only when the page next runs.
export default function ({ setTriggerValue }) {
  const app = document.querySelector("[data-testid=stApp]");
  const watcher = new MutationObserver(() => {
    const typing = document.querySelector("[role=dialog] textarea"); // a run would close the dialog
    if (app.dataset.testConnectionState === "CONNECTED" && !typing) setTriggerValue("back", true);
  });
  watcher.observe(app, { attributeFilter: ["data-test-connection-state"] });
  return () => watcher.disconnect();
}
