import io
import json
from itertools import combinations

import networkx as nx
import pytest
from Bio import Phylo
from planted_trees import AWKWARD, chain, random_tree, tree_of
from scipy.cluster.hierarchy import cophenet

import simclust as sc


def parsed(tree):
    return Phylo.read(io.StringIO(tree.to_newick()), "newick")


def through_graphml(graph):
    file = io.BytesIO()
    nx.write_graphml(graph, file)
    return nx.read_graphml(io.BytesIO(file.getvalue()), node_type=int)


def test_newick_halves_the_heights():
    tree = sc.build_tree([1, 4, 6, 3, 5, 2], "precomputed_distance", method="average", ids="abcd")
    assert tree.to_newick() == "((a:0.5,b:0.5):1.75,(c:1,d:1):1.25);"


def test_newick_paths_are_the_merge_heights():
    tree = random_tree(12, seed=0)
    read = parsed(tree)
    paths = [read.distance(str(a), str(b)) for a, b in combinations(range(12), 2)]
    assert paths == pytest.approx(cophenet(tree.to_linkage()))


def test_newick_keeps_awkward_names_and_tiny_lengths():
    ids = ["5'-end", "a b", "x:1,(y)", "a_b", "[z];", "sp|P1|A_B"]
    tree = sc.build_tree([[i * i * 2e-7] for i in range(6)], "euclidean", method="single", ids=ids)
    assert all(name in tree.to_newick() for name in ("'5''-end'", "'a b'", "'x:1,(y)'", "'a_b'"))
    lengths = {leaf.name: leaf.branch_length for leaf in parsed(tree).get_terminals()}
    assert sorted(lengths) == sorted(ids) and lengths["a b"] == pytest.approx(1e-7)


def test_a_deep_chain_and_a_single_leaf_are_exported():
    assert chain(3000).to_newick().count("(") == 2999
    assert nx.dag_longest_path_length(chain(3000).to_networkx()) == 2999
    assert tree_of([], ["a"]).to_newick() == "a;"
    assert list(tree_of([]).to_networkx()) == [0]


def test_networkx_runs_from_the_root_and_survives_graphml():
    ids = [*AWKWARD, "bell\x07"]
    tree = tree_of(random_tree(len(ids), seed=1).children, ids)
    graph = through_graphml(tree.to_networkx())
    assert nx.is_arborescence(graph) and graph.in_degree(tree.root) == 0
    assert [graph.nodes[leaf]["item"] for leaf in range(len(AWKWARD))] == AWKWARD
    for node in range(len(ids), tree.root + 1):
        assert set(graph[node]) == set(tree.children[node - len(ids)])
        assert graph.nodes[node]["size"] == len(tree.members(node))
        assert graph.nodes[node]["height"] == tree.heights[node - len(ids)]


def test_networkx_can_stop_at_a_pruning():
    tree = random_tree(30, seed=2)
    pruning = tree.prune(5)
    pruning.rename(pruning.nodes[0], "first")
    graph = through_graphml(pruning.to_networkx())
    assert len(graph) == 9 and graph.nodes[pruning.nodes[0]]["name"] == "first"
    assert {node for node in graph if not graph[node]} == set(pruning.nodes)
    for cluster, node in enumerate(pruning.nodes):
        assert graph.nodes[node]["cluster"] == cluster
        assert json.loads(graph.nodes[node]["items"]) == list(map(str, tree.members(node)))
    with pytest.raises(ValueError, match="another tree"):
        chain(30).to_networkx(pruning)
