// Ties the views to a session: selection, search and the keyboard.
import { Details } from "./details.js";
import { counted, element, whole } from "./dom.js";
import { Items } from "./items.js";
import { layOut, rowAt } from "./layout.js";
import { Overview } from "./overview.js";
import { Session } from "./session.js";
import { Toolbar } from "./toolbar.js";
import { Tree } from "./tree.js";

const KEY_HELP = "↑ ↓ choose · S split · M merge · R rename · Z undo · / find";

export class App {
  // `onEdit` is called after every change of the pruning.
  constructor(host, data, onEdit) {
    this.data = data;
    this.key = `simclust-${Math.random().toString(36).slice(2)}`;
    this.tree = new Tree(data);
    this.items = new Items(this.tree, data);
    this.session = new Session(this.tree, data.pruning);
    this.unfolded = new Set();
    this.place = 0; // the selection, as a place in the tree's order: it outlives any row
    this.query = "";
    this.matches = [];
    this.toolbar = new Toolbar(this);
    this.overview = new Overview(this);
    this.details = new Details(this);
    this.status = element("span", { role: "status" });
    this.view = element(
      "div",
      { class: "simclust", tabindex: -1, onkeydown: (event) => this.press(event) },
      this.toolbar.view,
      element("main", {}, this.overview.view, this.details.view),
      element("footer", {}, this.status, element("span", { class: "keys" }, KEY_HELP)),
    );
    host.append(this.view);
    this.session.onChange = () => {
      this.say("");
      if (!this.renaming) this.refresh();
      onEdit(this);
    };
    this.refresh();
  }

  refresh() {
    Object.assign(this, layOut(this.session, this.unfolded));
    this.largest = this.rows.reduce((most, row) => Math.max(most, row.size), 0);
    this.matchesIn = new Map();
    for (const item of this.matches) {
      const row = this.rowOf(item);
      this.matchesIn.set(row, (this.matchesIn.get(row) ?? 0) + 1);
    }
    this.toolbar.draw();
    this.draw();
  }

  draw() {
    this.selected = rowAt(this.rows, this.place);
    this.overview.draw(this.selected);
    this.details.draw();
  }

  say(message, alarming = false) {
    this.status.textContent = message;
    this.status.classList.toggle("alarm", alarming);
  }

  focus() {
    this.overview.list.focus({ preventScroll: true });
  }

  name(node) {
    return this.session.state.names[node] ?? this.items.about(node).name;
  }

  title(row) {
    if (!row.strays) return this.name(row.node);
    const groups = row.strays < row.size ? ` in ${whole(row.strays)} small clusters` : "";
    return counted(row.size, "stray item") + groups;
  }

  members(row) {
    return this.tree.order.subarray(row.start, row.start + row.size);
  }

  tally(row) {
    if (!row.strays) return this.items.about(row.node).tally;
    return (row.tally ??= this.items.classes && this.items.tally(this.members(row)));
  }

  rowOf(item) {
    return rowAt(this.rows, this.tree.starts[item]);
  }

  select(row) {
    this.place = row.start;
    this.showsMatches = false;
    this.draw();
    this.focus();
  }

  // Selecting the item itself means that each further split follows it down.
  locate(item) {
    this.located = item;
    this.place = this.tree.starts[item];
    this.showsMatches = false;
    this.draw();
    this.focus();
  }

  search(query) {
    this.query = query.trim();
    this.matches = this.query ? this.items.search(this.query) : [];
    this.showsMatches = Boolean(this.query);
    this.located = undefined;
    this.refresh();
  }

  split(row) {
    const { tree } = this;
    if (row.size === 1) return;
    if (row !== this.selected) this.place = row.start;
    if (row.strays) {
      this.unfolded.add(row.node);
      this.refresh();
    } else {
      const fork = tree.fork(row.node);
      const [large, small] = [tree.large(fork), tree.small(fork)].map((side) =>
        whole(tree.sizes[side]),
      );
      const passed = row.size - tree.sizes[fork];
      const strays = passed ? `, with ${counted(passed, "item")} set apart` : "";
      this.session.split(row.node, fork);
      this.say(`Split “${this.name(row.node)}” into ${large} and ${small}${strays}.`);
    }
    this.focus();
  }

  mergeTarget(row) {
    const fork = row.strays ? row.node : this.tree.parents[row.node];
    return fork < 0 ? fork : this.session.mergeTarget(fork);
  }

  mergeAt(node) {
    if (node < 0) return;
    const { tree, session } = this;
    const before = session.state.nodes.length;
    if (!tree.contains(node, tree.order[this.place])) this.place = tree.starts[node];
    this.unfolded = new Set([...this.unfolded].filter((fork) => !tree.contains(node, fork)));
    session.merge(node);
    this.say(
      `Merged ${whole(before - session.state.nodes.length + 1)} clusters into “${this.name(node)}”.`,
    );
    this.focus();
  }

  // A name is kept when its field loses focus. Redrawing then would swallow the click that took it.
  rename(node, name) {
    this.renaming = true;
    this.session.rename(node, name === this.items.about(node).name ? "" : name);
    this.renaming = false;
    this.toolbar.draw();
    const label = this.view.querySelector(`.row:not(.strays)[data-node="${node}"] .name`);
    label?.replaceChildren(this.name(node));
  }

  switchTheme() {
    const dark = getComputedStyle(this.view).colorScheme === "dark";
    this.view.dataset.theme = dark ? "light" : "dark";
    this.onTheme?.();
  }

  press(event) {
    if (event.key === "Escape") {
      if (!event.target.matches(".rename")) this.search((this.toolbar.search.value = ""));
      this.focus();
      return;
    }
    if (event.target.matches("input") || event.altKey) return;
    const action = this.actionOf(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  actionOf(event) {
    const { rows, selected, session } = this;
    const key = event.key.toLowerCase();
    const history = {
      z: () => (event.shiftKey ? session.redo() : session.undo()),
      y: () => session.redo(),
    };
    if (event.ctrlKey || event.metaKey) return history[key];
    const move = (step) => () =>
      this.select(rows[Math.max(0, Math.min(rows.length - 1, selected.y - 0.5 + step))]);
    const split = () => this.split(selected);
    const merge = () => this.mergeAt(this.mergeTarget(selected));
    const rename = () => {
      this.select(selected);
      if (selected.strays) return;
      this.details.field.focus();
      this.details.field.select();
    };
    const letters = {
      ...history,
      s: split,
      m: merge,
      r: rename,
      f2: rename,
      "/": () => this.toolbar.search.focus(),
    };
    if (this.details.view.contains(event.target)) return letters[key]; // arrows scroll there
    const arrows = {
      arrowdown: move(1),
      arrowup: move(-1),
      pagedown: move(10),
      pageup: move(-10),
      end: move(Infinity),
      home: move(-Infinity),
      arrowright: split,
      arrowleft: merge,
    };
    return letters[key] ?? arrows[key];
  }
}
