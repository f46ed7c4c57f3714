// Starts the explorer in a notebook. The model's `state` is the pruning, shared with Python.
import { App } from "./app.js";

function render({ model, el }) {
  let receiving = false;
  const send = ({ session }) => {
    if (receiving) return;
    model.set("state", session.write());
    model.save_changes();
  };
  const app = new App(el, model.get("data"), send);
  const { session } = app;
  const summary = ({ nodes, names }) =>
    JSON.stringify([Int32Array.from(nodes).sort().join(), names]);
  const receive = () => {
    if (summary(model.get("state")) === summary(session.state)) return;
    receiving = true;
    session.edit(session.read(model.get("state")));
    receiving = false;
  };
  el.style.height = `${model.get("height")}px`;
  app.view.classList.add("in-notebook");
  app.view.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes M and Z for its cells
  receive();
  model.on("change:state", receive);
  return () => {
    model.off("change:state", receive);
    app.overview.observer.disconnect();
  };
}

export default { render };
