// The pruning being edited, with its history. A state is never changed once made.

const HISTORY_LENGTH = 200;

export class Session {
  constructor(tree, opening) {
    this.tree = tree;
    this.opening = opening;
    this.done = [];
    this.undone = [];
    this.onChange = () => {};
    this.show(this.read(opening));
  }

  // The state for a pruning in the JSON form that Python reads and writes.
  read(saved) {
    if (saved?.format !== this.opening.format || saved.version !== this.opening.version) {
      throw new Error("This is not a pruning saved by the explorer or by to_json().");
    }
    if (saved.tree !== this.opening.tree) throw new Error("This pruning is of another tree.");
    const named = Object.values(saved.names ?? [0]).every((name) => typeof name === "string");
    if (!named || !this.tree.isPruning(saved.nodes)) throw new Error("This pruning is damaged.");
    return { nodes: saved.nodes, names: saved.names, splits: [] };
  }

  write({ nodes, names } = this.state) {
    return { ...this.opening, nodes, names };
  }

  show(state) {
    this.state = state;
    this.isCluster = new Uint8Array(this.tree.root + 1);
    for (const node of state.nodes) this.isCluster[node] = 1;
    this.onChange();
  }

  // With `amend`, the edit replaces the last one: a drag of the slider is one step to undo.
  edit(changes, amend = false) {
    if (!amend) this.done = [...this.done.slice(1 - HISTORY_LENGTH), this.state];
    this.undone = [];
    this.show({ ...this.state, ...changes });
  }

  undo() {
    if (!this.done.length) return;
    this.undone.push(this.state);
    this.show(this.done.pop());
  }

  redo() {
    if (!this.undone.length) return;
    this.done.push(this.state);
    this.show(this.undone.pop());
  }

  split(top, fork) {
    const { tree, state } = this;
    const nodes = state.nodes.filter((node) => node !== top);
    for (let node = top; node !== fork; node = tree.large(node)) nodes.push(tree.small(node));
    nodes.push(tree.large(fork), tree.small(fork));
    this.edit({ nodes, splits: top === fork ? state.splits : [...state.splits, [top, fork]] });
  }

  // Merging back reverses a whole split, so it takes in the strays which that split passed over.
  mergeTarget(fork) {
    const { tree } = this;
    const made = ([top, end]) => tree.contains(top, fork) && tree.contains(fork, end);
    return this.state.splits.find(made)?.[0] ?? fork;
  }

  merge(top) {
    const outside = (node) => !this.tree.contains(top, node);
    this.edit({
      nodes: [...this.state.nodes.filter(outside), top],
      splits: this.state.splits.filter(([, fork]) => outside(fork)),
    });
  }

  cut(k, amend) {
    this.edit({ nodes: this.tree.cut(k), splits: [] }, amend);
  }

  rename(node, name) {
    const names = { ...this.state.names, [node]: name };
    if (!name) delete names[node];
    if (names[node] !== this.state.names[node]) this.edit({ names });
  }

  // Each item's cluster, numbered by first appearance as in Python, and each cluster's node.
  labelling() {
    const labels = new Int32Array(this.tree.n);
    for (const node of this.state.nodes) {
      for (const item of this.tree.members(node)) labels[item] = node;
    }
    const numbers = new Map();
    labels.forEach((node, item) => {
      if (!numbers.has(node)) numbers.set(node, numbers.size);
      labels[item] = numbers.get(node);
    });
    return { labels, nodes: [...numbers.keys()] };
  }
}
