// The controls above the clusters.
import { button, counted, element, whole } from "./dom.js";
import { downloadClusters, downloadPruning } from "./downloads.js";

const SEARCH_PAUSE_MS = 120;

export class Toolbar {
  constructor(app) {
    this.app = app;
    const { session, data } = app;
    this.count = element("h1");
    // A button that disables itself would take the keyboard's focus with it.
    const step = (action) => () => {
      action();
      app.focus();
    };
    this.undo = button(
      "Undo",
      "Undo (Z)",
      step(() => session.undo()),
    );
    this.redo = button(
      "Redo",
      "Redo (Shift+Z)",
      step(() => session.redo()),
    );
    const reset = () => session.edit(session.read(session.opening));
    const group = (...parts) => element("div", { class: "group" }, ...parts);
    const source = `of ${counted(app.tree.n, "item")}${data.similarity ? `, by ${data.similarity}` : ""}`;
    this.view = element(
      "header",
      {},
      element("div", { class: "summary" }, this.count, element("span", {}, source)),
      this.searchField(),
      this.sliderField(),
      group(this.undo, this.redo, button("Reset", "Back to the opening clusters", reset)),
      group(
        button("Save TSV", "Download each item's cluster", () => downloadClusters(app)),
        button("Save JSON", "Download the pruning, for Python", () => downloadPruning(app)),
        this.loadButton(),
        button("◐", "Light or dark", () => app.switchTheme(), { "aria-label": "Switch theme" }),
      ),
    );
  }

  searchField() {
    const { app } = this;
    const placeholder = "Find an item (/)";
    this.search = element("input", { type: "search", placeholder, "aria-label": "Find an item" });
    let timer;
    this.search.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(() => app.search(this.search.value), SEARCH_PAUSE_MS);
    };
    this.search.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      clearTimeout(timer);
      app.search(this.search.value);
      if (!app.matches.length) return;
      app.locate(app.matches[0]);
      app.focus();
    };
    return this.search;
  }

  sliderField() {
    const { app } = this;
    this.slider = element("input", { type: "range", min: 1, "aria-label": "Number of clusters" });
    this.number = element("input", { type: "number", min: 1, max: app.tree.n, "aria-label": "k" });
    this.dragging = false;
    this.slider.oninput = () => {
      const amend = this.dragging;
      this.dragging = true;
      app.session.cut(+this.slider.value, amend);
    };
    this.slider.onchange = this.slider.onblur = () => (this.dragging = false);
    this.number.onchange = () => {
      const k = Math.min(app.tree.n, Math.max(1, Math.round(this.number.valueAsNumber)));
      if (k) app.session.cut(k);
      else this.draw();
    };
    const title = "Cut the whole tree into this many clusters";
    return element("div", { class: "group cut", title }, "k", this.slider, this.number);
  }

  loadButton() {
    const picker = element("input", { type: "file", accept: ".json", hidden: true });
    picker.onchange = async () => {
      const [file] = picker.files;
      try {
        this.app.session.edit(this.app.session.read(JSON.parse(await file.text())));
      } catch (error) {
        this.app.say(`${file.name} was not loaded. ${error.message}`, true);
      }
      picker.value = "";
    };
    return element(
      "span",
      {},
      button("Load", "Open a saved pruning", () => picker.click()),
      picker,
    );
  }

  draw() {
    const { session, rows, tree, data } = this.app;
    const k = session.state.nodes.length;
    const strays = rows.reduce((sum, row) => sum + (row.strays ?? 0), 0);
    this.count.textContent =
      counted(k - strays, "cluster") + (strays ? ` + ${whole(strays)} strays` : "");
    this.undo.disabled = !session.done.length;
    this.redo.disabled = !session.undone.length;
    const most = Math.max(data.sliderClusters, 2 * session.opening.nodes.length);
    this.slider.max = Math.min(tree.n, most);
    this.slider.value = this.number.value = k;
  }
}
