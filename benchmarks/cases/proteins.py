"""Whole proteins to clusters. Simulated, unless SIMCLUST_PROTEINS names a FASTA file."""

import os
from functools import partial

import simclust as sc
from benchmarks import inputs, peers
from benchmarks.race import Race


def sequences(count: int, members: int = 8) -> list[str]:
    path = os.environ.get("SIMCLUST_PROTEINS")
    return list(sc.read(path).items[:count]) if path else inputs.proteins(count, members)


def families(size: float) -> Race:
    proteins, name = sequences(int(20_000 * size)), "DIAMOND + MCL"
    return Race(
        f"{len(proteins):,} proteins into families",
        lambda: sc.cluster(proteins, "smith_waterman", approximate=True),
        {name: partial(peers.sequence_tool, peers.SEQUENCE_TOOLS[name], proteins)},
    )


def identity(size: float) -> Race:
    proteins = sequences(int(20_000 * size))
    similarity = sc.get_similarity("smith_waterman", normalize="identity", min_coverage=0.8)
    return Race(
        f"{len(proteins):,} proteins at 50% identity and 80% coverage",
        lambda: sc.cluster(proteins, similarity, threshold=0.5, approximate=True),
        {
            name: partial(peers.sequence_tool, script, proteins)
            for name, script in peers.IDENTITY_TOOLS.items()
        },
    )


CASES = {"protein_families": families, "protein_identity": identity}
