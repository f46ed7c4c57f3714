"""`auto`, from items to clusters, beside the peers that build a tree or a graph."""

from functools import partial

from sklearn.cluster import HDBSCAN, AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import kneighbors_graph

import simclust as sc
from benchmarks import inputs, peers
from benchmarks.race import Race


def _vectors(n: int, width: int, size: float) -> Race:
    from genieclust import Genie

    vectors = inputs.blobs(int(n * size), width, 10)[0]
    return Race(
        f"auto, k = 10, {len(vectors):,} × {width}",
        lambda: sc.cluster(vectors, "euclidean", k=10),
        {
            "Genie": lambda: Genie(10).fit(vectors),
            "Ward": lambda: AgglomerativeClustering(10).fit(vectors),
            "HDBSCAN": lambda: HDBSCAN(15, 5).fit(vectors),
        },
    )


def _texts(n: int, words: int, k: int | None, size: float) -> Race:
    texts = inputs.documents(int(n * size), words)[0]

    def leiden() -> None:
        vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
        peers.leiden(kneighbors_graph(vectors, min(50, len(texts) - 1), metric="cosine"))

    return Race(
        f"auto, k = {k}, {len(texts):,} texts of {words} words",
        lambda: sc.cluster(texts, "tfidf", k=k),
        {"scikit-learn + Leiden": leiden},
    )


def links(size: float) -> Race:
    graph = inputs.communities(int(50_000 * size))
    return Race(
        f"auto, no k, walk on {graph.shape[0]:,} nodes",
        lambda: sc.cluster(graph, "walk"),
        {"Leiden": lambda: peers.leiden(graph)},
    )


CASES = {
    "auto_plane": partial(_vectors, 20_000, 2),
    "auto_vectors": partial(_vectors, 10_000, 64),
    "auto_short_texts": partial(_texts, 20_000, 12, 40),
    "auto_long_texts": partial(_texts, 4000, 200, None),
    "auto_links": links,
}
