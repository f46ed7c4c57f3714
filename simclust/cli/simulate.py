"""Simulated protein families, for the demo, tests and benchmarks."""

import numpy as np

from simclust.arrays import Array
from simclust.checks import check_count
from simclust.dataset import Dataset

RESIDUES = "ARNDCQEGHILKMFPSTWYV"
# Rounded percentages of each residue in natural proteins.
_BACKGROUND = np.array([8, 5, 4, 5, 2, 4, 6, 7, 2, 6, 10, 6, 2, 4, 5, 7, 6, 1, 3, 7]) / 100
GAPS_A_SUBSTITUTION = 0.03


def protein_families(
    families: int,
    members: int,
    seed: int = 0,
    *,
    lengths: tuple[int, int] = (80, 300),
    divergence: float = 0.35,
) -> Dataset:
    """Families that descend from unrelated random ancestors, in shuffled order.

    Each new member is a mutated copy of the ancestor or of an earlier member, so a family has
    near and distant relatives. Substitutions follow BLOSUM62, at rates that vary along the chain.

    Parameters
    ----------
    families, members : int
        How many families, and how many sequences in each.
    seed : int
    lengths : (int, int)
        The least and greatest length of an ancestor.
    divergence : float
        The mean number of substitution events a site between a member and its parent.

    Returns
    -------
    Dataset
        Its labels are the families.
    """
    from scoring_matrices import ScoringMatrix

    check_count("families", families)
    check_count("members", members)
    scores = np.array(ScoringMatrix.from_name("BLOSUM62").shuffle(RESIDUES))
    odds = _BACKGROUND * 2 ** (scores / 2) * (1 - np.eye(len(RESIDUES)))
    replacements = np.cumsum(odds / odds.sum(axis=1, keepdims=True), axis=1)[:, :-1]
    rng, letters = np.random.default_rng(seed), np.frombuffer(RESIDUES.encode(), np.uint8)

    def random_sites(count: int) -> tuple[Array, Array]:
        return rng.choice(len(RESIDUES), count, p=_BACKGROUND), rng.exponential(size=count)

    def mutated(chain: Array, rates: Array) -> tuple[Array, Array]:
        changed = rng.random(len(chain)) > np.exp(-divergence * rates)
        others = (replacements[chain] < rng.random((len(chain), 1))).sum(axis=1)
        chain = np.where(changed, others, chain)
        for _ in range(rng.poisson(GAPS_A_SUBSTITUTION * changed.sum())):
            at, size = rng.integers(len(chain)), rng.geometric(0.4)
            if rng.random() < 0.5:
                new_chain, new_rates = random_sites(size)
                chain, rates = np.insert(chain, at, new_chain), np.insert(rates, at, new_rates)
            elif size < len(chain):
                chain, rates = (np.delete(part, slice(at, at + size)) for part in (chain, rates))
        return chain, rates

    sequences = []
    for _ in range(families):
        lineage = [random_sites(int(rng.integers(lengths[0], lengths[1] + 1)))]
        for _ in range(members):
            lineage.append(mutated(*lineage[rng.integers(len(lineage))]))
        sequences += [letters[chain].tobytes().decode() for chain, _ in lineage[1:]]
    order = rng.permutation(len(sequences)).tolist()
    labels = [f"family{position // members + 1}" for position in order]
    return Dataset(
        [sequences[position] for position in order],
        [f"sim{number}" for number in range(1, len(order) + 1)],
        labels,
        [f"simulated, {label}" for label in labels],
        similarity="smith_waterman",
    )
