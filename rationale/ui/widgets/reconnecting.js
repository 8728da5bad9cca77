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
