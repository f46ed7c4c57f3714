// What is known about items and nodes: IDs, excerpts, known labels, names and cohesion.
import { unpack } from "./tree.js";

const MAIN_BRANCH_SHARE = 0.7;
const COLORS = "4e79a7 f28e2b 59a14f e15759 b07aa1 edc948 76b7b2 ff9da7 9c755f 8cd17d".split(" ");

export class Items {
  constructor(tree, data) {
    this.tree = tree;
    this.data = data;
    this.classes = data.classes && unpack(data.classes.codes, Int32Array);
    this.found = new Map();
  }

  id(item) {
    return this.data.ids ? this.data.ids[item] : `${item}`;
  }

  excerpt(item) {
    return this.data.excerpts?.[item] ?? "";
  }

  // The excerpt on one line, with a title or paragraph still set apart from the next.
  line(item) {
    return this.excerpt(item)
      .trim()
      .replace(/\n\s*\n/g, " · ");
  }

  className(code) {
    return code < 0 ? "no label" : this.data.classes.names[code];
  }

  color(code) {
    if (code < 0) return "var(--line)";
    return code < COLORS.length
      ? `#${COLORS[code]}`
      : `hsl(${(code * 137.5) % 360} 50% ${42 + 11 * (code % 3)}%)`;
  }

  // [class, count] pairs, commonest first.
  tally(members) {
    const counts = new Map();
    for (const item of members) {
      const code = this.classes[item];
      counts.set(code, (counts.get(code) ?? 0) + 1);
    }
    return [...counts].sort((a, b) => b[1] - a[1]);
  }

  about(node) {
    if (!this.found.has(node)) this.found.set(node, this.describe(node));
    return this.found.get(node);
  }

  // Python summarises only the likelier nodes; another borrows from a branch that is most of it.
  describe(node) {
    const { tree, data } = this;
    const least = MAIN_BRANCH_SHARE * tree.sizes[node];
    let main = node;
    while (!data.summaries[main] && main >= tree.n && tree.sizes[tree.large(main)] >= least) {
      main = tree.large(main);
    }
    const summary = data.summaries[main];
    const typical = summary?.typical.length ? summary.typical : [tree.members(node)[0]];
    const fromTree = !data.measure || data.measure === data.units;
    return {
      name: summary?.name || this.itemName(typical[0]),
      typical,
      cohesion: data.summaries[node]?.cohesion ?? (fromTree ? tree.meanScore(node) : NaN),
      tally: this.classes && this.tally(tree.members(node)),
    };
  }

  itemName(item) {
    const words = this.excerpt(item).trim().split(/\s+/, 7);
    if (words.length > 1) return words.slice(0, 6).join(" ") + (words.length > 6 ? "…" : "");
    return this.data.ids ? this.id(item) : `${words[0] || "item"} #${item}`.slice(-40);
  }

  // Items whose ID or excerpt holds every word. An exact ID comes first.
  search(query) {
    const patterns = wordsOf(query).map((word) => new RegExp(word, "iu"));
    const matches = [];
    for (let item = 0; item < this.tree.n; item++) {
      const id = this.id(item);
      if (id === query) matches.unshift(item);
      else if (patterns.every((word) => word.test(id) || word.test(this.excerpt(item)))) {
        matches.push(item);
      }
    }
    return matches;
  }
}

// The query's words, escaped for a regular expression.
export function wordsOf(query) {
  return query.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
}
