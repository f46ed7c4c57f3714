"""Trees, their prunings and their exports."""

from simclust.tree.pruning import Pruning
from simclust.tree.tree import Scale, Tree

__all__ = ["Pruning", "Scale", "Tree"]
