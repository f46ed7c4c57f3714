"""Trees in other libraries' forms."""

import re
from typing import Any

import numpy as np

from simclust.tree.tree import Tree

_BARE_NAME = re.compile(r"[A-Za-z0-9.|/+-]+")


def to_newick(tree: Tree) -> str:
    n = tree.n_leaves
    heights = np.concatenate([np.zeros(n), tree.heights])
    lengths = [f":{length:.12g}" for length in ((heights[tree.parents] - heights) / 2).tolist()]
    lengths[tree.root] = ";"
    children = tree.children.tolist()
    parts: list[str] = []
    pending: list[int | str] = [tree.root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node)
        elif node < n:
            parts.append(_quoted(str(tree.ids[node])) + lengths[node])
        else:
            parts.append("(")
            pending += [")" + lengths[node], children[node - n][1], ",", children[node - n][0]]
    return "".join(parts)


def _quoted(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def to_networkx(tree: Tree) -> Any:
    raise NotImplementedError
