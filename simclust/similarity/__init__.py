"""The plugin contract: all that a similarity needs to import."""

from simclust.arrays import Array, is_sparse, runs
from simclust.checks import check_count
from simclust.dataset import Condensed
from simclust.similarity.contract import Similarity
from simclust.similarity.encoded import Ragged
from simclust.similarity.function import similarity_function
from simclust.similarity.inner_product import InnerProduct
from simclust.similarity.items import ItemError, as_strings, as_vectors
from simclust.similarity.jit import kernel
from simclust.similarity.products import pruned_product
from simclust.similarity.registry import get_similarity
from simclust.similarity.stored import Lookup, Rows
from simclust.similarity.threads import on_threads

__all__ = [
    "Array",
    "Condensed",
    "InnerProduct",
    "ItemError",
    "Lookup",
    "Ragged",
    "Rows",
    "Similarity",
    "as_strings",
    "as_vectors",
    "check_count",
    "get_similarity",
    "is_sparse",
    "kernel",
    "on_threads",
    "pruned_product",
    "runs",
    "similarity_function",
]
