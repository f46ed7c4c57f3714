"""`cluster` as a scikit-learn estimator."""

from contextlib import suppress
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from simclust.api.clustering import cluster
from simclust.arrays import Array, is_sparse
from simclust.dataset import Dataset, as_dataset
from simclust.similarity import Similarity, get_similarity
from simclust.similarity.function import PairFunction
from simclust.similarity.registry import resolve


class SimilarityClustering(ClusterMixin, BaseEstimator):
    """Cluster vectors, text, sequences, sets or a precomputed matrix.

    Parameters
    ----------
    n_clusters : int, optional
        With neither this nor ``threshold``, ``auto`` chooses it.
    similarity : str or Similarity
    method : str
    threshold, neighbors, n_jobs, random_state
        As in `simclust.cluster`.
    similarity_params : dict, optional
        For a similarity given by name, or the further arguments of a pair function.
    options : dict, optional
        Any other arguments of `simclust.cluster`.

    Attributes
    ----------
    labels_ : ndarray of shape (n_items,)
        -1 for an item similar to nothing.
    n_clusters_ : int
    tree_ : Tree or None
    result_ : Clustering

    Examples
    --------
    >>> model = SimilarityClustering(2).fit([[0, 0], [0, 1], [9, 9], [9, 8]])
    >>> model.predict([[8, 8]]).tolist()
    [1]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        similarity: str | Similarity = "euclidean",
        method: str = "auto",
        *,
        threshold: float | None = None,
        neighbors: int | None = None,
        similarity_params: dict[str, Any] | None = None,
        options: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.similarity = similarity
        self.method = method
        self.threshold = threshold
        self.neighbors = neighbors
        self.similarity_params = similarity_params
        self.options = options
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        with suppress(ValueError):  # a bad parameter is for `fit` to report
            tags.input_tags.pairwise = self._similarity().takes_pairs
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the items of ``X``; ``y`` is ignored."""
        own: dict[str, Any] = {
            "k": self.n_clusters,
            "threshold": self.threshold,
            "method": self.method,
            "neighbors": self.neighbors,
            "n_jobs": self.n_jobs,
            "random_state": self.random_state,
        }
        options: dict[str, Any] = {"progress": False} | (self.options or {})
        for name in own.keys() & options.keys():
            parameter = "n_clusters" if name == "k" else name
            raise ValueError(f"give the estimator {parameter}=, not {name!r} in options")
        self.result_ = cluster(self._checked(X, reset=True), self._similarity(), **own, **options)
        self.labels_, self.tree_ = self.result_.labels, self.result_.tree
        self.n_clusters_ = self.result_.n_clusters
        return self

    def predict(self, X: Any) -> Array:
        """Place new items in the fitted clusters. A precomputed ``X`` is new by old items."""
        check_is_fitted(self, "result_")
        items = self._checked(X, reset=False)
        return self.result_.assign(items, n_jobs=self.n_jobs, progress=False)

    def _similarity(self) -> Similarity:
        if isinstance(self.similarity, str):
            return get_similarity(self.similarity, **self.similarity_params or {})
        similarity = resolve(self.similarity)
        if not self.similarity_params:
            return similarity
        if not isinstance(similarity, PairFunction):
            raise ValueError("similarity_params is for a similarity given by name, or a function")
        return similarity.with_params(**self.similarity_params)

    def _checked(self, X: Any, reset: bool) -> Any:
        """Tables of numbers get scikit-learn's checks; the similarity checks other items."""
        if reset:
            for stale in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(stale, None)
        similarity = self._similarity()
        if isinstance(X, Dataset):
            return X
        if _is_table(X, similarity):
            # A matrix's diagonal may hold anything, and the user's own code may expect NaN.
            strict = not similarity.takes_pairs and similarity.name is not None
            return validate_data(
                self,
                X,
                reset=reset,
                accept_sparse="csr",
                ensure_all_finite=strict,
                allow_nd=similarity.name is None,
                dtype=None if similarity.name is None else "numeric",
            )
        if hasattr(X, "columns") and (reset or not similarity.takes_pairs):
            # The columns keep their roles: an ID or a label is never a feature.
            validate_data(self, X, reset=reset, skip_check_array=True)
        if reset and hasattr(X, "iloc"):  # resampling repeats an index
            return as_dataset(X, pairwise=similarity.takes_pairs, needs_ids=False)
        return X


def _is_table(X: Any, similarity: Similarity) -> bool:
    if is_sparse(X):
        return True
    if not hasattr(X, "__array__") or hasattr(X, "iloc") or hasattr(X, "columns"):
        return False  # a list's rows may be sets or sequences of any lengths
    array = np.asarray(X)
    if array.ndim == 1:
        return array.dtype.kind in "biufc" and not similarity.takes_pairs
    return array.dtype.kind not in "UST"
