"""Texts compared by meaning, through a sentence-embedding model."""

import hashlib
from functools import cache
from typing import Any, Self

import numpy as np

from simclust.similarity import Array, as_strings
from simclust_plugins.inner_products import Cosine, unit_rows
from simclust_plugins.naming import distinctive_terms
from simclust_plugins.tokens import columns_in


class Embedding(Cosine):
    """Cosine of sentence embeddings. Needs the ``embedding`` extra.

    ``model`` is a Hugging Face name or a local folder. A model reads only the start of a long
    text: 256 word pieces for the default.
    """

    dtype = np.float32

    def __init__(self, model: str = "sentence-transformers/all-MiniLM-L6-v2") -> None:
        self.model = str(model)

    def fit(self, items: Any) -> Self:
        # The state keeps the vectors, so a saved result opens without running the model.
        texts = list(dict.fromkeys(as_strings(items)))
        self.state = {"hashes": _hashes(texts), "vectors": self._embed(texts)}
        self._note_background(unit_rows(self.state["vectors"], None))
        return self

    def fit_encode(self, items: Any) -> Array:
        return self.fit(items).encode(items)

    def encode(self, items: Any) -> Array:
        texts = as_strings(items)
        known = columns_in(self.state["hashes"], _hashes(texts))
        vectors = self.state["vectors"][known]
        if len(new := np.flatnonzero(known < 0)):
            vectors[new] = self._embed([texts[position] for position in new])
        return self._prepare(vectors)

    def _embed(self, texts: list[str]) -> Array:
        vectors = _load(self.model).encode(texts, show_progress_bar=False).astype(np.float32)
        vectors[[not any(map(str.isalnum, text)) for text in texts]] = 0
        return vectors

    def describe(self, items: Any, groups: list[Array]) -> list[str]:
        return distinctive_terms(items, groups)


@cache
def _load(model: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise ImportError('the embedding similarity needs: pip install ".[embedding]"') from error
    return SentenceTransformer(model)


def _hashes(texts: list[str]) -> Array:
    encoded = (text.encode(errors="surrogatepass") for text in texts)
    return np.frombuffer(b"".join(hashlib.sha256(text).digest()[:8] for text in encoded), np.int64)
