"""Cluster proteins: python examples/proteins.py [FILE.fasta]. Without a file they are simulated."""

import sys

import simclust as sc
from simclust.cli.simulate import protein_families

proteins = sc.read(sys.argv[1]) if len(sys.argv) > 1 else protein_families(8, 12, 0)

families = sc.cluster(proteins)
print(families)
for members, representative in zip(families.clusters[:10], families.representatives, strict=False):
    print(f"{len(members):5} like {families.ids[representative]}")

identity = sc.get_similarity("smith_waterman", normalize="identity", min_coverage=0.8)
print("At 50% identity:", sc.cluster(proteins, identity, threshold=0.5).n_clusters, "clusters")
