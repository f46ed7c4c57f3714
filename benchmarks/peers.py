"""Other tools, run as their users would. Each returns labels."""

import os
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import triu

THREADS = str(len(os.sched_getaffinity(0)))


def leiden(graph: Any, k: int | None = None) -> np.ndarray:
    """Modularity at resolution 1 or, given k, at the highest resolution found by bisection that
    gives at most k clusters of a tenth of the mean size or more, holding three items in four."""
    import igraph

    links, n = triu(graph + graph.T, 1).tocoo(), graph.shape[0]
    network = igraph.Graph(n, np.column_stack(links.coords))

    def at(resolution: float) -> np.ndarray:
        random.seed(0)
        found = network.community_leiden("modularity", links.data.tolist(), resolution)
        return np.array(found.membership)

    low, high = 0.02, 50.0
    for _ in range(7 if k else 0):
        middle = (low * high) ** 0.5
        sizes = np.bincount(at(middle))
        large = sizes[sizes >= 0.1 * n / k]
        low, high = (middle, high) if len(large) <= k and large.sum() >= 0.75 * n else (low, middle)
    return at(low if k else 1)


_HITS_TO_MCL = """awk '$11 < 1 {print $1, $2, ($11 > 0 ? -log($11) / log(10) : 200)}' hits > abc
mcl abc --abc -I 1.2 -te $T -o groups"""
_PAIRS_TO_GROUPS = (
    """awk '{g[$1] = g[$1] " " $2} END {for (r in g) print g[r]}' out_cluster.tsv > groups"""
)
_CLSTR_TO_GROUPS = (
    """awk '/^>/ {print ""; next} {gsub(/[>.]/, "", $3); printf "%s ", $3}' out.clstr > groups"""
)
_CD_HIT = "cd-hit -i in.fasta -o out -T $T -M 0"
_DIAMOND = "diamond makedb --in in.fasta -d db\ndiamond blastp -q in.fasta -d db -o hits -p $T"
_SEARCH = "mmseqs easy-search in.fasta in.fasta hits tmp --threads $T"
_MMSEQS = "mmseqs easy-cluster in.fasta out tmp --threads $T"
SEQUENCE_TOOLS = {
    "CD-HIT": f"{_CD_HIT} -c 0.4 -n 2\n{_CLSTR_TO_GROUPS}",
    "MMseqs2": f"{_MMSEQS}\n{_PAIRS_TO_GROUPS}",
    "DIAMOND + MCL": f"{_DIAMOND} --sensitive -k 100\n{_HITS_TO_MCL}",
    "DIAMOND ultra-sensitive + MCL": f"{_DIAMOND} --ultra-sensitive -k 300 -e 1\n{_HITS_TO_MCL}",
    "MMseqs2 + MCL": f"{_SEARCH} -s 7.5 -e 1\n{_HITS_TO_MCL}",
}
IDENTITY_TOOLS = {
    "CD-HIT": f"{_CD_HIT} -c 0.5 -n 3 -aL 0.8 -aS 0.8\n{_CLSTR_TO_GROUPS}",
    "MMseqs2": f"{_MMSEQS} --min-seq-id 0.5 -c 0.8\n{_PAIRS_TO_GROUPS}",
}


def sequence_tool(script: str, sequences: list[str]) -> np.ndarray:
    """Run a shell script that reads ``in.fasta`` and writes ``groups``, one cluster a line."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.fasta").write_text(
            "".join(f">{i}\n{s}\n" for i, s in enumerate(sequences))
        )
        environment = os.environ | {"T": THREADS}
        subprocess.run(
            ["sh", "-ec", script], cwd=folder, env=environment, check=True, capture_output=True
        )
        labels = np.arange(len(sequences))
        for number, line in enumerate(Path(folder, "groups").read_text().splitlines()):
            labels[list(map(int, line.split()))] = len(sequences) + number
    return labels
