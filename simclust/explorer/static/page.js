// Starts the explorer in its own page, and keeps edits in the browser across reloads.
import { App } from "./app.js";

const THEME_KEY = "simclust:theme";
const STORED_NODES = 20000; // bounds the history that is stored beside the current state

const pageData = JSON.parse(document.getElementById("data").textContent);
const storageKey = `simclust:${pageData.key}`;
let unsaved = false;

function store(app) {
  const { state, done, undone } = app.session;
  const recent = (states) => {
    let nodes = 0;
    return states.slice(
      states.findLastIndex((old) => (nodes += old.nodes.length) > STORED_NODES) + 1,
    );
  };
  try {
    localStorage.setItem(
      storageKey,
      JSON.stringify({ state, done: recent(done), undone: recent(undone) }),
    );
    unsaved = false;
  } catch {
    unsaved = true;
    // After the message about the edit itself.
    queueMicrotask(() => app.say("This browser cannot keep your edits: use Save JSON.", true));
  }
}

function restore(app) {
  const { session } = app;
  app.view.dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
  const saved = JSON.parse(localStorage.getItem(storageKey));
  if (!saved) return;
  for (const state of [saved.state, ...saved.done, ...saved.undone])
    session.read(session.write(state));
  Object.assign(session, { done: saved.done, undone: saved.undone });
  session.show(saved.state);
  if (JSON.stringify(session.write()) !== JSON.stringify(session.opening)) {
    app.say("Your earlier edits are back. Reset returns to the opening clusters.");
  }
}

const explorer = new App(document.getElementById("explorer"), pageData, store);
explorer.onTheme = () => localStorage.setItem(THEME_KEY, explorer.view.dataset.theme);
try {
  restore(explorer);
} catch {
  explorer.say("Earlier edits could not be read from this browser.", true);
}
addEventListener("beforeunload", (event) => {
  document.activeElement.blur(); // keeps a name that is still being typed
  if (unsaved) event.preventDefault();
});
explorer.focus();
