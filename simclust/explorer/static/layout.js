// Turns a pruning into rows, and the forks that join them.

// A row is a cluster, or a run of stray clusters under the fork `node`. Either way its items are
// one stretch of the tree's order. Forks and rows have a `y`, in rows, and a `depth` from 0 to 1.
export function layOut({ tree, isCluster, state }, unfolded) {
  const { sizes } = tree;
  // What a split passed over is folded whatever its size, unless it is much of the cluster.
  const splitEnds = new Map(state.splits.filter(([top, end]) => sizes[end] > 0.75 * sizes[top]));
  // Other strays are tiny beside the average item's cluster, so many small families keep their rows.
  const usualSize = state.nodes.reduce((sum, node) => sum + sizes[node] ** 2, 0) / tree.n;
  const largestStray = Math.min(tree.n / 200, usualSize / 50);
  const shedsStray = (node, splitEnd = node) => {
    if (isCluster[node] || !isCluster[tree.small(node)]) return false;
    if (node > splitEnd) return true;
    const size = sizes[tree.small(node)];
    return size === 1
      ? sizes[node] > 3
      : size <= largestStray && size < tree.strayShare * sizes[node];
  };
  const rows = [];
  const forks = [];
  const pending = [{ node: tree.root }];
  let shownDownTo = -1;
  while (pending.length) {
    const part = pending.pop();
    const { node } = part;
    if (part.strays || isCluster[node]) {
      part.start ??= tree.starts[node];
      part.size ??= sizes[node];
      part.depth = 1;
      part.y = rows.push(part) - 0.5;
      continue;
    }
    let rest = node;
    let strays = 0;
    const shown = shownDownTo >= 0 && tree.contains(node, shownDownTo);
    for (; !shown && shedsStray(rest, splitEnds.get(node)); rest = tree.large(rest)) strays++;
    if (strays > 1 && unfolded.has(node)) shownDownTo = rest;
    const [start, size] = [tree.starts[rest] + sizes[rest], sizes[node] - sizes[rest]];
    part.sides =
      strays > 1 && !unfolded.has(node)
        ? [{ node: rest }, { node, strays, start, size }]
        : [{ node: tree.large(node) }, { node: tree.small(node) }];
    forks.push(part);
    pending.push(part.sides[1], part.sides[0]);
  }
  // Forks are spaced by the order of merging: heights often crowd together.
  forks.sort((a, b) => a.node - b.node);
  forks.forEach((fork, rank) => {
    fork.depth = 1 - (rank + 1) / forks.length;
    fork.y = (fork.sides[0].y + fork.sides[1].y) / 2;
  });
  return { rows, forks };
}

// The row that holds a place in the tree's order.
export function rowAt(rows, place) {
  let [low, high] = [0, rows.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (rows[middle].start <= place) low = middle;
    else high = middle - 1;
  }
  return rows[low];
}
