"""The λ and K that turn a scheme's scores into bits."""

import numpy as np

from simclust.similarity import Array, Ragged
from simclust_plugins.alignment.scheme import BASES, Scheme
from simclust_plugins.alignment.scores import score_tile

# BLAST's values for the two default schemes.
PUBLISHED = {("BLOSUM62", 11, 1): (0.267, 0.041), ((2, -3), 5, 2): (0.625, 0.41)}
# Per mille, in the order of AMINO_ACIDS (Robinson and Robinson 1991).
AMINO_ACID_FREQUENCIES = np.array(
    [78, 51, 45, 54, 19, 43, 63, 74, 22, 51, 90, 57, 22, 39, 52, 71, 58, 13, 32, 64]
)
SHORT, LONG = 200, 800


def fit_statistics(scheme: Scheme) -> tuple[float, float]:
    """Fit the Gumbel law to the scores of random sequences, by its moments."""
    short, long = (_random_scores(scheme, length) for length in (SHORT, LONG))
    # Logarithmic growth adds under a half over this range; linear growth multiplies by four.
    if long.mean() > 1.9 * short.mean() or long.std() == 0:
        raise ValueError(
            "with this matrix and these gap costs, unrelated sequences score in proportion to "
            "their length, so bits mean nothing: raise the gap costs, or use normalize='raw'"
        )
    decay = np.pi / (long.std() * 6**0.5)
    return float(decay), float(np.exp(decay * long.mean() - np.euler_gamma) / LONG**2)


def _random_scores(scheme: Scheme, length: int) -> Array:
    shares = np.ones(4) if len(scheme.table) == len(BASES) else AMINO_ACID_FREQUENCIES
    letters = np.random.default_rng(0).choice(len(shares), 128 * length, p=shares / shares.sum())
    sequences = Ragged.from_lengths(letters.astype(np.uint8), [length] * 128)
    return score_tile(scheme, sequences[:64], sequences[64:], mirror=False)
