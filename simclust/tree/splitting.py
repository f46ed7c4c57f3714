"""Splits that pass over stray branches, down to a real fork."""

from simclust.tree.tree import Tree

STRAY_SHARE = 0.05  # the page is given this, and follows the same rule
OVERVIEW_SPLITS = 7


def main_branches(tree: Tree) -> list[int]:
    """The nodes left by splitting the largest a few times."""
    nodes = [tree.root]
    for _ in range(OVERVIEW_SPLITS):
        largest = nodes[tree.sizes[nodes].argmax()]
        if largest < tree.n_leaves:
            break
        nodes.remove(largest)
        nodes += split_node(tree, largest, skip_strays=True)
    return nodes


def split_node(tree: Tree, node: int, skip_strays: bool) -> list[int]:
    """The two sides of a split, then the branches that it passed over."""
    n = tree.n_leaves
    if not skip_strays:
        return tree.children[node - n].tolist()
    children, sizes = tree.children.ravel().data, tree.sizes.data  # quick to index one by one
    total = sizes[node]
    least = max(2, STRAY_SHARE * total)
    forks: list[tuple[int, int]] = []
    best = 0
    while node >= n and (not forks or sizes[node] >= 2 * least):
        large, small = children[2 * (node - n)], children[2 * (node - n) + 1]
        if sizes[large] < sizes[small]:
            large, small = small, large
        forks.append((large, small))
        # Failing a real fork, take the largest branch in the outer half; a plain chain has none,
        # and sheds its outer tenth.
        lead, passed = sizes[small] - sizes[forks[best][1]], total - sizes[large]
        if sizes[small] >= least:
            best = len(forks) - 1
            break
        if (lead > 0 and 2 * passed <= total) or (lead == 0 and 10 * passed <= total):
            best = len(forks) - 1
        node = large
    return [*forks[best], *(small for _, small in forks[:best])]
