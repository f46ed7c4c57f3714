"""Trees in other libraries' forms."""

import json
import re
from typing import Any

import numpy as np

from simclust.tree.pruning import Pruning, overview
from simclust.tree.summaries import display_name, names_of, summarize
from simclust.tree.tree import Tree

_BARE_NAME = re.compile(r"[A-Za-z0-9.|/+-]+")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_newick(tree: Tree) -> str:
    n = tree.n_leaves
    heights = np.concatenate([np.zeros(n), tree.heights])
    lengths = (heights[tree.parents] - heights) / 2
    # A node is written where its last leaf is, after every node below it.
    written = np.argsort(tree.starts + tree.sizes, kind="stable")
    openings = np.bincount(tree.starts[n:], minlength=n).tolist()
    names = np.array([_quoted(str(name)) for name in tree.ids], object)[tree.order]
    heads = np.full(len(written), ")", object)
    heads[written < n] = [
        "," + "(" * count + name for count, name in zip(openings, names, strict=True)
    ]
    parts = map("%s:%.12g".__mod__, zip(heads[:-1], lengths[written[:-1]].tolist(), strict=True))
    return f"{''.join(parts)}{heads[-1]};"[1:]


def _quoted(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def to_networkx(tree: Tree, pruning: Pruning | None = None) -> Any:
    """Attributes are scalars, because GraphML takes no lists."""
    import networkx as nx

    if pruning is not None and pruning.tree.fingerprint != tree.fingerprint:
        raise ValueError("this pruning belongs to another tree")
    n = tree.n_leaves
    kept = np.ones(tree.root + 1, bool)
    names: dict[int, str] = {}
    if pruning is not None:
        cluster_sizes = pruning.sizes[pruning.labels[tree.order[tree.starts]]]
        kept = tree.sizes >= cluster_sizes
    if pruning is not None or tree.origin is not None:
        named = pruning or overview(tree)
        names = named.names | dict(zip(named.nodes, cluster_names(named, named.nodes), strict=True))
    heights, sizes = [0.0] * n + tree.heights.tolist(), tree.sizes.tolist()
    graph = nx.DiGraph(root=tree.root, units=tree.units)
    for node in np.flatnonzero(kept)[::-1].tolist():
        graph.add_node(node, size=sizes[node], height=heights[node], name=_xml(names.get(node, "")))
        if node < n:
            item = _xml(str(tree.ids[node]))
            graph.add_node(node, item=item, name=_xml(names.get(node, item)))
    for cluster, node in enumerate(pruning.nodes if pruning else []):
        ids = [str(tree.ids[item]) for item in tree.members(node).tolist()]
        graph.add_node(node, cluster=cluster, items=json.dumps(ids))
    below = np.flatnonzero(kept[:-1])[::-1]
    graph.add_edges_from(zip(tree.parents[below].tolist(), below.tolist(), strict=True))
    return graph


def _xml(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def cluster_names(pruning: Pruning, nodes: list[int]) -> list[str]:
    """Each cluster's given name, or else the plugin's, or else its representative's ID."""
    tree, given = pruning.tree, pruning.names
    names = {
        node: given.get(node) or name
        for node, name in zip(nodes, names_of(tree, nodes), strict=True)
    }
    if unnamed := [node for node in nodes if not names[node]]:
        for node, summary in zip(unnamed, summarize(tree, unnamed), strict=True):
            names[node] = display_name(tree, summary)
    return list(names.values())


def item_frame(pruning: Pruning) -> Any:
    import pandas as pd

    labels = pruning.labels
    return pd.DataFrame(
        {
            "id": list(pruning.tree.ids),
            "cluster": labels,
            "node": np.array(pruning.nodes)[labels],
            "name": np.array(cluster_names(pruning, pruning.nodes), object)[labels],
        }
    )


def cluster_frame(pruning: Pruning) -> Any:
    import pandas as pd

    tree, nodes, given = pruning.tree, pruning.nodes, pruning.names
    summaries = dict(zip(nodes, summarize(tree, nodes), strict=True))
    columns = {
        "node": nodes,
        "size": pruning.sizes,
        "name": [given.get(node) or display_name(tree, summaries[node]) for node in nodes],
        "cohesion": np.array([summary.cohesion for summary in summaries.values()], float),
        "representative": [tree.ids[summary.typical[0]] for summary in summaries.values()],
    }
    return pd.DataFrame(columns).rename_axis("cluster")


def merge_frame(tree: Tree) -> Any:
    import pandas as pd

    n, (left, right) = tree.n_leaves, tree.children.T
    columns = {"left": left, "right": right, "size": tree.sizes[n:], "height": tree.heights}
    return pd.DataFrame(columns, index=pd.RangeIndex(n, tree.root + 1, name="node"))
