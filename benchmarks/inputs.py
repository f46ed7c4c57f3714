"""Seeded, simulated inputs of any size."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from simclust.cli.simulate import protein_families


def blobs(n: int, width: int, k: int = 50, spread: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    labels = rng.integers(k, size=n)
    return rng.normal(size=(k, width))[labels] + spread * rng.normal(size=(n, width)), labels


def documents(n: int, words: int = 12, k: int = 40) -> tuple[list[str], np.ndarray]:
    """Two words in five come from the topic's 300, the rest from 30,000; both by Zipf's law."""
    rng = np.random.default_rng(0)
    labels = rng.integers(k, size=n)

    def zipf(size: int) -> np.ndarray:
        shares = 1 / (np.arange(size) + 10)
        return rng.choice(size, (n, words), p=shares / shares.sum())

    topical = rng.integers(30_000, size=(k, 300))[labels[:, None], zipf(300)]
    codes = np.where(rng.random((n, words)) < 0.4, topical, zipf(30_000))
    return [" ".join(f"w{code}" for code in row) for row in codes.tolist()], labels


def proteins(n: int, members: int = 8) -> list[str]:
    return list(protein_families(-(-n // members), members, 0).items)[:n]


def communities(n: int, degree: int = 20) -> Any:
    """A weighted graph in which four links in five stay within a group of 200 nodes."""
    rng = np.random.default_rng(0)
    first = rng.integers(n, size=n * degree // 2)
    near = np.minimum(first // 200 * 200 + rng.integers(200, size=len(first)), n - 1)
    second = np.where(rng.random(len(first)) < 0.8, near, rng.integers(n, size=len(first)))
    graph = csr_array(
        (rng.random(len(first)), (first.astype(np.intc), second.astype(np.intc))), (n, n)
    )
    return graph + graph.T
