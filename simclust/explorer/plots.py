"""Static pictures of a pruning, drawn with Matplotlib."""

from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.tree import Pruning, Tree
from simclust.tree.export import cluster_names

MOST_ROWS = 40
MATRIX_NANOSECONDS = 1e9
KINDS = ("both", "dendrogram", "matrix")


def plot(pruning: Pruning, kind: str = "both", ax: Any = None) -> Any:
    """Draw on ``ax`` or on a new figure, and return the figure."""
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")
    if ax is not None and kind == "both":
        raise ValueError("one Axes holds one plot: give kind='dendrogram' or kind='matrix'")
    tree = pruning.tree
    nodes = np.array(pruning.nodes)[np.argsort(-pruning.sizes, kind="stable")[:MOST_ROWS]]
    nodes = nodes[np.argsort(tree.starts[nodes])]
    axes = [ax] if ax is not None else _new_axes(2 if kind == "both" else 1, len(nodes))
    if kind != "matrix":
        _dendrogram(axes[0], pruning, nodes)
    if kind != "dendrogram":
        _matrix(axes[-1], tree, nodes)
    return axes[0].figure


def _new_axes(count: int, rows: int) -> Any:
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plot() needs Matplotlib: pip install 'simclust[plot]'") from error

    size = (6.5 * count, max(5, 1 + 0.19 * rows))
    return pyplot.subplots(1, count, figsize=size, layout="constrained", squeeze=False)[1][0]


def _dendrogram(ax: Any, pruning: Pruning, nodes: Array) -> None:
    """The tree above ``nodes``. Each is a wedge, from its own height to the edge of the plot."""
    tree = pruning.tree
    # Counted from the ceiling, heights are minus the scores, which the axis can label as they are.
    heights = np.append(np.zeros(tree.n_leaves), tree.heights) - tree.ceiling
    leaders = tree.order[tree.starts[nodes]]
    tips = [(heights[node], float(row)) for row, node in enumerate(nodes)]
    # Clusters of text all join close to the top, so the axis shows only the range that matters.
    top = (
        heights[tree.common_ancestors(leaders[:1], leaders[-1:])[0]]
        if len(nodes) > 1
        else tips[0][0]
    )
    lowest = heights[nodes].min()
    floor = max(heights[0], lowest - (top - lowest) / 3) if lowest < top else heights[0]
    for (height, row), size in zip(tips, tree.sizes[nodes], strict=True):
        half = 0.45 * (size / tree.sizes[nodes].max()) ** 0.5
        ax.fill(
            [height, floor, floor], [row, row - half, row + half], color=f"C{int(row)}", alpha=0.7
        )
    forks = tree.common_ancestors(leaders[:-1], leaders[1:]).tolist()
    while forks:
        at = int(np.argmin(forks))
        height, (upper, lower) = heights[forks.pop(at)], tips[at : at + 2]
        across, down = [upper[0], height, height, lower[0]], [upper[1]] * 2 + [lower[1]] * 2
        ax.plot(across, down, color="0.35", linewidth=1)
        tips[at : at + 2] = [(height, (upper[1] + lower[1]) / 2)]
    names = cluster_names(pruning, nodes.tolist())
    labels = [
        f"{name[:45]} ({size:,})" for name, size in zip(names, tree.sizes[nodes], strict=True)
    ]
    ax.set_yticks(range(len(nodes)), labels, fontsize="small", parse_math=False)
    ax.yaxis.tick_right()
    ax.xaxis.set_major_formatter(lambda height, _: f"{-tree.scale.sign * height + 0:g}")
    shown = f"The {len(nodes)} largest of " if len(nodes) < len(pruning) else ""
    ax.set(
        xlim=(top + ((top - floor) / 30 or 1), floor),
        ylim=(len(nodes) - 0.4, -0.6),
        xlabel=tree.units,
        title=f"{shown}{len(pruning):,} cluster{'s' * (len(pruning) > 1)}",
    )
    ax.spines[["left", "top", "right"]].set_visible(False)


def _matrix(ax: Any, tree: Tree, nodes: Array) -> None:
    """Values between evenly spread items; without the data, the levels where they join."""
    n, comparison = tree.n_leaves, tree.origin and tree.origin.comparison
    work = max(comparison.work.mean(), 1) if comparison else 1
    side = min(n, int(np.clip(MATRIX_NANOSECONDS**0.5 / work, 100, 600)))
    items = tree.order[np.linspace(0, n - 1, side).round().astype(np.intp)]
    if comparison:
        values, is_distance = comparison.tile(items, items), comparison.similarity.is_distance
        label = "distance" if is_distance else "similarity"
    else:
        joins = tree.common_ancestors(np.repeat(items, side), np.tile(items, side))
        values = np.append(np.full(n, np.nan), tree.scale.sign * tree.scores)[joins]
        is_distance, label = tree.scale.is_distance, f"{tree.units} at which items join"
    values = np.ma.masked_invalid(values.reshape(side, side))
    values[np.diag_indices(side)] = np.ma.masked  # it would take up the whole range of colours
    low, high = np.percentile(values.compressed(), [1, 99]) if values.count() else (0, 1)
    limits = {"vmin": low, "vmax": high} if low < high else {}
    colors = "Blues_r" if is_distance else "Blues"
    image = ax.imshow(values, cmap=colors, extent=(0, n, n, 0), **limits)
    for row, (start, size) in enumerate(zip(tree.starts[nodes], tree.sizes[nodes], strict=True)):
        corners = start + size * np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0]])
        ax.plot(*corners, color=f"C{row}", linewidth=1.2)
    sampled = f" ({side} of {n:,})" if side < n else ""
    ax.set(title=f"Items in tree order{sampled}", xlim=(0, n), ylim=(n, 0))
    ax.figure.colorbar(image, ax=ax, label=label, shrink=0.7)
