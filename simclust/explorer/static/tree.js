// The tree as flat arrays, numbered as in Python. Nothing recurses: trees can be very deep.

export function unpack(text, Type) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return new Type(bytes.buffer);
}

export class Tree {
  constructor(data) {
    this.children = unpack(data.children, Int32Array);
    this.scores = unpack(data.scores, Float64Array);
    this.strayShare = data.strayShare;
    const n = (this.n = this.scores.length + 1);
    this.root = 2 * n - 2;
    const sizes = (this.sizes = new Int32Array(2 * n - 1).fill(1));
    this.parents = new Int32Array(2 * n - 1).fill(-1);
    for (let node = n; node <= this.root; node++) {
      const [large, small] = [this.large(node), this.small(node)];
      if (sizes[large] < sizes[small]) this.children.set([small, large], 2 * (node - n));
      sizes[node] = sizes[large] + sizes[small];
      this.parents[large] = this.parents[small] = node;
    }
    // Larger branches come first, so a node's members run from its core to its fringe.
    this.starts = new Int32Array(2 * n - 1);
    for (let node = this.root; node >= n; node--) {
      this.starts[this.large(node)] = this.starts[node];
      this.starts[this.small(node)] = this.starts[node] + sizes[this.large(node)];
    }
    this.order = new Int32Array(n);
    for (let item = 0; item < n; item++) this.order[this.starts[item]] = item;
  }

  large(node) {
    return this.children[2 * (node - this.n)];
  }

  small(node) {
    return this.children[2 * (node - this.n) + 1];
  }

  members(node) {
    return this.order.subarray(this.starts[node], this.starts[node] + this.sizes[node]);
  }

  contains(upper, lower) {
    const offset = this.starts[lower] - this.starts[upper];
    return lower <= upper && offset >= 0 && offset < this.sizes[upper];
  }

  cut(k) {
    const firstUndone = this.root - k + 2;
    const below = this.children.subarray(2 * (firstUndone - this.n));
    return k === 1 ? [this.root] : Array.from(below).filter((node) => node < firstUndone);
  }

  // Where a split of this node ends: the rule of Python's split(node, skip_strays=True).
  fork(top) {
    const { sizes } = this;
    const least = Math.max(2, this.strayShare * sizes[top]);
    let best = top;
    for (let node = top; node >= this.n && sizes[node] >= 2 * least; node = this.large(node)) {
      if (sizes[this.small(node)] >= least) return node;
      const lead = sizes[this.small(node)] - sizes[this.small(best)];
      const passed = sizes[top] - sizes[this.large(node)];
      if (lead >= 0 && (lead > 0 ? 2 : 10) * passed <= sizes[top]) best = node;
    }
    return best;
  }

  isPruning(nodes) {
    const known = (node) => Number.isInteger(node) && node >= 0 && node <= this.root;
    if (!Array.isArray(nodes) || !nodes.every(known)) return false;
    let end = 0;
    for (const node of nodes.toSorted((a, b) => this.starts[a] - this.starts[b])) {
      if (this.starts[node] !== end) return false;
      end += this.sizes[node];
    }
    return end === this.n;
  }

  // Over all pairs of members, the mean score at which they join. Unlinked pairs are left out.
  meanScore(node) {
    if (!this.totals) {
      this.totals = new Float64Array(this.root + 1);
      this.pairs = new Float64Array(this.root + 1);
      for (let above = this.n; above <= this.root; above++) {
        const [a, b, score] = [this.large(above), this.small(above), this.scores[above - this.n]];
        const across = Number.isFinite(score) ? this.sizes[a] * this.sizes[b] : 0;
        this.pairs[above] = this.pairs[a] + this.pairs[b] + across;
        this.totals[above] = this.totals[a] + this.totals[b] + (across && across * score);
      }
    }
    return this.totals[node] / this.pairs[node];
  }
}
