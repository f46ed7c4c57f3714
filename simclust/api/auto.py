"""The default method."""

from typing import Any

import numpy as np

from simclust.arrays import renumber
from simclust.hierarchy.average import cycle_linkage
from simclust.partition.reassign import reassign
from simclust.tree.cuts import cut_past_small
from simclust.tree.regraft import regraft


def build(comparison: Any, request: Any) -> Any:
    return cycle_linkage(comparison)


def cluster(comparison: Any, request: Any) -> Any:
    tree, k = build(comparison, request), request.k or min(8, comparison.n)
    labels = cut_past_small(tree, k, 0.2 * comparison.n / k)
    labels = reassign(comparison, labels, "mean", np.flatnonzero(labels < 0))
    labels = renumber(reassign(comparison, labels))
    return labels, regraft(tree, labels), None
