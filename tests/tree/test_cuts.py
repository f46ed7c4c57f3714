import copy
import pickle
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_linkage import has_nodes, node_sets

import simclust as sc
from simclust.tree import fitting
from simclust.tree.regraft import impose, regraft

quick = settings(derandomize=True, deadline=None, max_examples=40)
seeds = st.integers(0, 10**6)


def line(points, method="single"):
    return sc.build_tree(np.array(points)[:, None], "euclidean", method=method)


def prunings(tree, node):
    yield [node]
    if node >= len(tree):
        sides = (prunings(tree, child) for child in tree.children[node - len(tree)])
        yield from (left + right for left, right in product(*sides))


def test_thresholds_are_inclusive_and_k_is_exact():
    tree = line([0, 1, 2, 3])
    assert tree.cut(threshold=1).tolist() == [0, 0, 0, 0]
    assert tree.cut(threshold=0.999).tolist() == [0, 1, 2, 3]
    assert tree.cut(k=2).tolist() == [0, 0, 0, 1]
    single_precision = np.float32([[0, 0.7], [0.7, 0]])
    assert sc.cluster(single_precision, "precomputed", threshold=0.7).n_clusters == 1


@pytest.mark.parametrize("k", [0, 5, 2.5, True])
def test_k_out_of_range_is_refused(k):
    with pytest.raises(ValueError, match="k must be"):
        line([0, 1, 2, 3]).cut(k)


def test_thresholds_need_the_right_range_and_units():
    with pytest.raises(ValueError, match="-1 to 1"):
        sc.cluster(np.eye(3), "cosine", threshold=95)
    with pytest.raises(ValueError, match="rank"):
        line([0, 1, 5], "mutual_rank").cut(threshold=1)


def test_the_two_ends_never_merge_first():
    tree = sc.build_tree([[-1, -1], [0, 0], [1, 1]], "euclidean", method="single")
    assert tree.heights.tolist() == [2**0.5] * 2
    assert 1 in tree.children[0]


def test_shuffling_keeps_single_linkage_cuts():
    rng = np.random.default_rng(0)
    points, order = rng.integers(0, 200, 80), rng.permutation(80)
    assert (
        sc.matching_error(
            line(points).cut(threshold=3)[order], line(points[order]).cut(threshold=3)
        )
        == 0
    )


def test_a_chain_needs_no_recursion():
    tree = line(np.arange(3000) ** 2)
    assert tree.to_newick().count("(") == 2999
    assert len(tree.to_networkx()) == 5999
    assert tree.best_pruning(np.arange(3000) > 0).error == pytest.approx(1 / 3000)
    for twin in (copy.deepcopy(tree), pickle.loads(pickle.dumps(tree))):
        assert (twin.children == tree.children).all()
        assert not twin.children.flags.writeable


def test_matching_error():
    assert sc.matching_error([0, 0, 1, 1], [0, 1, 2, 3]) == 0.5
    assert sc.matching_error(list("aabb"), [1, 1, -1, -1]) == 0.5
    assert sc.matching_error(["a", None, "b"], [5, 5, 7]) == 0


@quick
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=12))
def test_matching_error_equals_the_best_permutation(pairs):
    best = max(sum(order[a] == b for a, b in pairs) for order in permutations(range(4)))
    assert sc.matching_error(*zip(*pairs, strict=True)) == pytest.approx(1 - best / len(pairs))


@quick
@given(seeds, st.integers(1, 9))
def test_best_pruning_equals_brute_force(seed, n):
    rng = np.random.default_rng(seed)
    tree, labels = line(rng.random(n), "average"), rng.integers(3, size=n)
    least = min(
        sc.matching_error(labels, tree.labels_of(np.array(p))) for p in prunings(tree, tree.root)
    )
    best = tree.best_pruning(labels)
    assert best.error == best.error_lower_bound == pytest.approx(least)
    programmed = fitting._by_programme(tree, fitting._options(tree, labels))
    for found in (best.labels, tree.labels_of(programmed)):
        assert sc.matching_error(labels, found) == pytest.approx(least)


@quick
@given(seeds, st.integers(8, 30))
def test_any_sets_can_be_made_nodes(seed, n):
    rng = np.random.default_rng(seed)
    tree, labels, order = line(rng.random(n)), rng.integers(3, size=n), rng.permutation(n)
    assert has_nodes(moved := regraft(tree, labels), labels)
    assert sc.matching_error(labels, moved.cut(len(set(labels)))) == 0
    tables = [order[:6].reshape(3, 2), order[None, :5][:, :4], order[None, :7]]
    assert {frozenset(row) for table in tables for row in table.tolist()} <= node_sets(
        impose(tree, tables)
    )
