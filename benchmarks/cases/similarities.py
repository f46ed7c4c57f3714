"""Similarities and neighbour searches."""

from functools import partial

import numba
import numpy as np
from scipy.sparse import csr_matrix
from scipy.spatial.distance import pdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import pairwise_distances, pairwise_kernels
from sklearn.neighbors import kneighbors_graph

import simclust as sc
from benchmarks import inputs
from benchmarks.cases import proteins
from benchmarks.race import Race


def _alignment(members: int | None, target: float, size: float) -> Race:
    import parasail
    import pyopal

    count = int(1024 * size)
    sequences = proteins.sequences(count) if members is None else inputs.proteins(count, members)
    sequences = [sequence.translate(str.maketrans("UOJ", "XXX")) for sequence in sequences]
    kind = "" if members is None else f" in simulated families of {members}"

    def with_parasail() -> None:
        for at, query in enumerate(sequences):
            profile = parasail.profile_create_16(query, parasail.blosum62)
            for other in sequences[at:]:
                parasail.sw_striped_profile_16(profile, other, 12, 1)

    def with_pyopal() -> None:
        aligner, database = pyopal.Aligner("BLOSUM62", 12, 1), pyopal.Database(sequences)
        for at, query in enumerate(sequences):
            aligner.align(query, database, algorithm="sw", start=at)

    return Race(
        f"Smith-Waterman, all pairs of {len(sequences):,} proteins{kind}",
        lambda: sc.pairwise(sequences, "smith_waterman"),
        {"parasail": with_parasail, "pyopal": with_pyopal},
        target,
        threads=1,
    )


def two_threads(size: float) -> Race:
    sequences = inputs.proteins(int(2048 * size))
    return Race(
        f"Smith-Waterman, all pairs of {len(sequences):,} proteins",
        lambda: sc.pairwise(sequences, "smith_waterman", n_jobs=2),
        {"our one thread": lambda: sc.pairwise(sequences, "smith_waterman", n_jobs=1)},
        1.8,
    )


def _overlap(a, b):
    shared = 0.0
    for i in range(len(a)):
        shared += min(a[i], b[i])
    return shared


def pair_function(size: float) -> Race:
    rows = np.random.default_rng(0).random((int(1500 * size), 64))
    ours, jitted = sc.similarity_function(symmetric=True)(_overlap), numba.njit(_overlap)
    return Race(
        f"a user's pair function, {len(rows):,} × 64",
        lambda: sc.pairwise(rows, ours),
        {"SciPy pdist, jitted": lambda: pdist(rows, jitted)},
        50,
        threads=1,
    )


def _tfidf_neighbors(n: int, words: int, size: float) -> Race:
    from sparse_dot_topn import sp_matmul_topn

    texts = inputs.documents(int(n * size), words)[0]

    def peer() -> None:
        vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
        sp_matmul_topn(vectors, csr_matrix(vectors.T), top_n=201)

    return Race(
        f"best 200 neighbours by TF-IDF, {len(texts):,} texts of {words} words",
        lambda: sc.neighbor_graph(texts, "tfidf", neighbors=min(200, len(texts) - 1)),
        {"scikit-learn + sparse_dot_topn": peer},
        1,
        threads=1,
    )


def _vector_neighbors(width: int, size: float) -> Race:
    vectors = inputs.blobs(int(30_000 * size), width)[0]
    return Race(
        f"10 nearest neighbours, exact, {len(vectors):,} × {width}",
        lambda: sc.neighbor_graph(vectors, "euclidean", neighbors=10),
        {"scikit-learn": lambda: kneighbors_graph(vectors, 10, mode="distance")},
        threads=1,
    )


def _pairwise(name: str, size: float) -> Race:
    vectors = inputs.blobs(int(5000 * size), 64)[0]
    peer = pairwise_distances if name in ("euclidean", "manhattan") else pairwise_kernels
    return Race(
        f"all {name} values, {len(vectors):,} × 64",
        lambda: sc.pairwise(vectors, name),
        {"scikit-learn": lambda: peer(vectors, metric=name)},
        threads=1,
    )


CASES = {
    "alignment": partial(_alignment, None, 6),
    "alignment_homologues": partial(_alignment, 512, 2),
    "two_threads": two_threads,
    "pair_function": pair_function,
    "tfidf_short": partial(_tfidf_neighbors, 20_000, 12),
    "tfidf_long": partial(_tfidf_neighbors, 5000, 200),
    "neighbors_3d": partial(_vector_neighbors, 3),
    "neighbors_64d": partial(_vector_neighbors, 64),
    **{name: partial(_pairwise, name) for name in ("euclidean", "manhattan", "rbf")},
}
