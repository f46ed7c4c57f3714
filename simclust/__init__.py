"""Cluster anything that has a similarity function."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simclust.api.clustering import build_tree as build_tree
    from simclust.api.clustering import cluster as cluster
    from simclust.api.estimator import SimilarityClustering as SimilarityClustering
    from simclust.api.lists import cluster_list as cluster_list
    from simclust.api.similarities import neighbor_graph as neighbor_graph
    from simclust.api.similarities import pairwise as pairwise
    from simclust.dataset import Dataset as Dataset
    from simclust.diagnostics.clusterability import clusterability as clusterability
    from simclust.diagnostics.diagnosis import diagnose as diagnose
    from simclust.io import load as load
    from simclust.io import read as read
    from simclust.result import Clustering as Clustering
    from simclust.similarity import Similarity as Similarity
    from simclust.similarity import get_similarity as get_similarity
    from simclust.similarity import similarity_function as similarity_function
    from simclust.tree import Pruning as Pruning
    from simclust.tree import Tree as Tree
    from simclust.tree.matching import matching_error as matching_error

_HOMES = {
    "Clustering": "result",
    "Dataset": "dataset",
    "Pruning": "tree",
    "Similarity": "similarity",
    "SimilarityClustering": "api.estimator",
    "Tree": "tree",
    "build_tree": "api.clustering",
    "cluster": "api.clustering",
    "cluster_list": "api.lists",
    "clusterability": "diagnostics.clusterability",
    "diagnose": "diagnostics.diagnosis",
    "get_similarity": "similarity",
    "load": "io",
    "matching_error": "tree.matching",
    "neighbor_graph": "api.similarities",
    "pairwise": "api.similarities",
    "read": "io",
    "similarity_function": "similarity",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'simclust' has no attribute {name!r}")
    return getattr(import_module(f"simclust.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
