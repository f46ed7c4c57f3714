"""Score simclust and its peers on labelled data: python -m benchmarks.accuracy FOLDER [KIND ...]

The folder holds documents/NAME.jsonl.gz, vectors/NAME.csv.gz (both with a label field), and
proteins/NAME.fasta.gz and graphs/NAME.tsv.gz (both with NAME.labels.tsv).
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import cluster as sk
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize, scale

import simclust as sc
from benchmarks import peers

STANDARDIZED = {"wine", "bcwd", "segment", "glass"}
NOISE_LABELS = {"other_hdbscan": "0"}
MOST_ITEMS = 10_000  # larger sets are left out unless named, since some peers take hours
Jobs = dict[str, Callable[[], Any]]


def document_peers(data: sc.Dataset, k: int) -> Jobs:
    options = {"sublinear_tf": True, "stop_words": "english", "min_df": 2, "max_df": 0.5}
    vectors = TfidfVectorizer(**options).fit_transform(data.items)
    return {
        "average": lambda: sc.cluster(vectors, "cosine", k=k, method="average").labels,
        "k-means": lambda: _kmeans(vectors, k),
        "LSA + k-means": lambda: _kmeans(
            normalize(TruncatedSVD(100, random_state=0).fit_transform(vectors)), k
        ),
        **_on_cosine_graph(vectors, k),
    }


def embedding_peers(data: sc.Dataset, k: int) -> Jobs:
    from evoc import EVoC
    from umap import UMAP

    def umap_hdbscan() -> np.ndarray:
        reduced = UMAP(15, 5, metric="cosine", min_dist=0, random_state=0).fit_transform(data.items)
        return sk.HDBSCAN(15).fit_predict(reduced)

    return {
        "k-means": lambda: _kmeans(data.items, k),
        "UMAP + HDBSCAN, no k": umap_hdbscan,
        "EVoC, no k": lambda: EVoC(random_state=0).fit_predict(data.items),
        **_on_cosine_graph(data.items, k),
    }


def _on_cosine_graph(vectors: Any, k: int) -> Jobs:
    def graph(neighbors: int) -> Any:
        found = sc.neighbor_graph(vectors, "cosine", neighbors=neighbors)
        return found.maximum(found.T).maximum(0)

    return {
        "spectral": lambda: sk.spectral_clustering(graph(200), n_clusters=k, random_state=0),
        "Leiden at k": lambda: peers.leiden(graph(200), k),
        "Leiden, no k": lambda: peers.leiden(graph(50)),
    }


def protein_peers(data: sc.Dataset, k: int) -> Jobs:
    def leiden() -> np.ndarray:
        weights = sc.neighbor_graph(data, neighbors=30).maximum(0)
        return peers.leiden(weights.maximum(weights.T), k)

    return {
        "simclust, prefilter forced": lambda: sc.cluster(data, k=k, approximate=True).labels,
        "simclust, prefilter forced, no k": lambda: sc.cluster(data, approximate=True).labels,
        "Leiden at k, on our scores": leiden,
        **{
            f"{name}, no k": lambda script=script: peers.sequence_tool(script, data.items)
            for name, script in peers.SEQUENCE_TOOLS.items()
        },
    }


def vector_peers(data: sc.Dataset, k: int) -> Jobs:
    from genieclust import Genie

    points = data.items
    spectral = sk.SpectralClustering(k, affinity="nearest_neighbors", random_state=0)
    return {
        "average": lambda: sk.AgglomerativeClustering(k, linkage="average").fit_predict(points),
        "Ward": lambda: sk.AgglomerativeClustering(k).fit_predict(points),
        "k-means": lambda: _kmeans(points, k),
        "spectral": lambda: spectral.fit_predict(points),
        "Genie": lambda: Genie(k, gini_threshold=0.3).fit_predict(points),
        "Leiden at k": lambda: peers.leiden(kneighbors_graph(points, 15), k),
        "HDBSCAN, no k": lambda: sk.HDBSCAN(15, 5).fit_predict(points),
    }


def graph_peers(data: sc.Dataset, k: int) -> Jobs:
    from scipy.sparse import csr_matrix
    from sknetwork.hierarchy import Paris, cut_straight

    return {
        "Paris": lambda: cut_straight(
            Paris().fit_predict(csr_matrix((data.items + data.items.T).toarray())), k
        ),
        "Leiden at k": lambda: peers.leiden(data.items, k),
        "Leiden, no k": lambda: peers.leiden(data.items),
    }


def _kmeans(vectors: Any, k: int) -> np.ndarray:
    return sk.KMeans(k, n_init=10, random_state=0).fit_predict(vectors)


PEERS = {
    "documents": document_peers,
    "proteins": protein_peers,
    "vectors": vector_peers,
    "graphs": graph_peers,
    "embeddings": embedding_peers,
}


def labelled_sets(folder: Path, kind: str, names: list[str]) -> Iterator[tuple[str, sc.Dataset]]:
    for path in sorted((folder / kind.replace("embeddings", "documents")).glob("*.gz")):
        name = path.name.split(".")[0]
        data, table = sc.read(path, directed=kind == "graphs"), path.with_name(f"{name}.labels.tsv")
        if table.exists():
            known = pd.read_csv(table, sep="\t", dtype=str).set_index("id").label
            data = replace(data, labels=known[list(map(str, data.ids))].tolist(), directed=False)
        if data.labels is None or (name not in names if names else len(data) > MOST_ITEMS):
            continue
        if name in STANDARDIZED:
            data = replace(data, items=scale(data.items))
        if kind == "embeddings":
            vectors = sc.get_similarity("embedding").fit_encode(data.items)
            data = replace(data, items=vectors, similarity="cosine")
        yield name, data


def score(kind: str, name: str, data: sc.Dataset, with_peers: bool) -> dict[str, float]:
    truth = np.array(list(map(str, data.labels)))
    scored = truth != NOISE_LABELS.get(name)
    k = len(set(truth[scored]))
    jobs: Jobs = {
        "simclust": lambda: sc.cluster(data, k=k).labels,
        "simclust, no k": lambda: sc.cluster(data).labels,
        **(PEERS[kind](data, k) if with_peers else {}),
    }
    return {job: adjusted_rand_score(truth[scored], run()[scored]) for job, run in jobs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(PEERS))
    parser.add_argument("--sets", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for kind in arguments.kinds or PEERS:
        sets = labelled_sets(arguments.folder, kind, arguments.sets)
        table = pd.DataFrame(
            {name: score(kind, name, data, not arguments.no_peers) for name, data in sets}
        )
        table.insert(0, "mean", table.mean(axis=1))
        print(f"\nAdjusted Rand index, {kind}\n{table.to_string(float_format='%.3f')}", flush=True)


if __name__ == "__main__":
    main()
