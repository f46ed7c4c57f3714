"""Trees that survive outliers, and placing items in them."""

import numpy as np
import pytest
from planted_methods import (
    holds_good_parts,
    naive_robust,
    node_sets,
    ranks_of,
    twins,
    with_bad_items,
)
from scipy.spatial.distance import cdist

import simclust as sc
from simclust.hierarchy.large_subsets import surviving
from simclust.partition.bitsets import pack


def tree_of(matrix, method, **options):
    return sc.build_tree(matrix, "precomputed", method=method, **options)


@pytest.mark.parametrize("hubs", [True, False])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("robust", {"m": 3, "attach": False}),
        ("list_refine", {"b": 3}),
        ("list_refine", {"b": 3, "k": 3, "pivots": 36}),
    ],
)
def test_the_good_part_of_every_cluster_is_a_node(method, options, seed, hubs):
    matrix, truth, good = with_bad_items(seed, hubs=hubs)
    result = sc.cluster(matrix, "precomputed", method=method, **{"k": 3} | options)
    assert holds_good_parts(result.tree, truth, good)
    assert result.details["guarantee_applies"]
    assert not holds_good_parts(tree_of(matrix, "single"), truth, good)


def test_robust_needs_only_the_order_within_rows():
    matrix, truth, good = with_bad_items(0)
    scaled = matrix * np.random.default_rng(0).uniform(1, 50, (len(matrix), 1))
    assert holds_good_parts(tree_of(scaled, "robust", m=3, attach=False), truth, good)


def test_robust_takes_coarse_steps_on_a_large_input_and_says_so():
    matrix, truth, good = with_bad_items(0, sizes=(150, 120, 130), b=8)
    result = sc.cluster(matrix, "precomputed", method="robust", k=3)
    assert holds_good_parts(result.tree, truth, good)
    assert "coarse steps" in result.details["guarantee"]
    assert result.details["voters"] == 2 * result.details["m"] + 1


@pytest.mark.parametrize(("seed", "m"), [(0, 1), (1, 1), (2, 2), (3, 3)])
def test_robust_follows_the_definition(seed, m):
    points = np.random.default_rng(seed).integers(0, 15, (70, 2))
    distances = cdist(points, points)
    tree = tree_of(-distances, "robust", m=m, attach=False)
    for t, labels in naive_robust(distances, m).items():
        assert (tree.cut(k=1 + np.sum(tree.heights > t)) == labels).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("method", "options"),
    [("robust", {"m": 1}), ("large_subsets", {"k": 4, "g": 3}), ("shared_neighbor", {})],
)
def test_twins_mislead_average_linkage_alone(seed, method, options):
    matrix, truth = twins(seed)
    assert tree_of(matrix, method, **options).best_pruning(truth).error == 0
    assert tree_of(matrix, "average").best_pruning(truth).error == 0.5


def test_a_true_cluster_survives_every_contest():
    (matrix, truth), rng = twins(0), np.random.default_rng(0)
    clusters = pack(truth == np.arange(4)[:, None])
    pool = np.concatenate([pack(rng.random((40, 60)) < 0.4), clusters])
    assert np.array_equal(surviving(1 - matrix, pool, 3)[-4:], clusters)


@pytest.mark.parametrize("seed", range(3))
def test_shared_neighbor_is_average_linkage_on_the_counts(seed):
    points = np.random.default_rng(seed).integers(0, 9, (60, 2))
    near = (ranks_of(cdist(points, points)) < 15).astype(np.float32)
    tree = sc.build_tree(points, "euclidean", method="shared_neighbor")
    expected = tree_of(near @ near.T, "average")
    assert node_sets(tree) == node_sets(expected)
    assert np.array_equal(tree.scores, expected.scores)


def test_items_that_share_no_neighbour_stay_a_forest():
    tree = sc.build_tree([[0], [1], [3], [10], [11], [13]], "euclidean", method="shared_neighbor")
    assert tree.scores.tolist() == [3, 3, 3, 3, -np.inf]


def test_list_refine_without_bad_items_is_single_linkage():
    matrix, _ = twins(0)
    assert node_sets(tree_of(matrix, "list_refine", b=0)) == node_sets(tree_of(matrix, "single"))


@pytest.mark.parametrize("seed", range(3))
def test_placing_is_always_right_under_strict_separation(seed):
    matrix, truth, _ = with_bad_items(seed, b=0)
    tree = tree_of(matrix, "single", sample=30, random_state=seed)
    assert tree.best_pruning(truth).error == 0
    old = np.arange(0, len(truth), 9)
    result = sc.cluster(matrix[np.ix_(old, old)], "precomputed", k=3, method="shared_neighbor", t=3)
    labels = result.assign(matrix[:, old])
    assert sc.matching_error(truth, labels) == 0
    assert [result.assign(row[None])[0] for row in matrix[::-10, old]] == labels[::-10].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_a_majority_of_voters_outvotes_hubs_where_the_nearest_fails(seed):
    matrix, truth, good = with_bad_items(seed, sizes=(70, 70, 70), b=4)
    options = {"m": 4, "attach": False, "sample": 150, "random_state": seed}
    assert holds_good_parts(tree_of(matrix, "robust", **options), truth, good)
    assert not holds_good_parts(tree_of(matrix, "robust", voters=1, **options), truth, good)
    old = np.flatnonzero(~good | (np.arange(210) % 2 == 0))
    result = sc.cluster(matrix[np.ix_(old, old)], "precomputed", k=3, method="robust", m=4)
    assert sc.matching_error(truth[good], result.assign(matrix[good][:, old], voters=9)) == 0


def test_a_new_item_is_not_drawn_away_by_a_better_average_branch():
    truth = np.repeat(np.arange(3), 5)
    matrix = np.array([[1, 0.6, 0], [0.6, 1, 0], [0, 0, 1]])[np.ix_(truth, truth)]
    result = sc.cluster(matrix, "precomputed", k=3, method="average")
    assert result.assign(np.array([[0.9, 0, 0.5]])[:, truth]).tolist() == [0]
