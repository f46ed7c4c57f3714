"""Each fast step equals its definition, ties included."""

import numpy as np
import planted_methods as naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import simclust as sc
from simclust.arrays import renumber
from simclust.graph.comparison import compare
from simclust.graph.workers import Workers
from simclust.hierarchy import _neighborhoods
from simclust.partition import _bitsets, _rows
from simclust.partition.bitsets import pack, sharing_graph
from simclust.partition.candidates import cost_of
from simclust.partition.centres import choose_centres
from simclust.partition.landmark import _grow_balls
from simclust.partition.levels import Levels
from simclust.partition.reassign import reassign

quick = settings(derandomize=True, deadline=None, max_examples=25, database=None)
seeds = st.integers(0, 10**6)


@pytest.mark.parametrize("rule", ["mean", "median"])
@pytest.mark.parametrize("kind", ["dense", "single", "sparse", "absent", "vectors", "postings"])
@quick
@given(seed=seeds, n=st.integers(1, 40))
def test_reassign_follows_the_definition(rule, kind, seed, n):
    rng = np.random.default_rng(seed)
    labels, values = rng.integers(-1, 4, n), rng.integers(0, 4, (n, n)).astype(float)
    data, name, scores = {
        "dense": (values, "precomputed", values),
        "single": (values.astype(np.float32), "precomputed_distance", -values),
        "sparse": (csr_array(values), "precomputed", values),
        "absent": (csr_array(values), "precomputed_distance", np.where(values, -values, -np.inf)),
        "vectors": (values, "linear", values @ values.T),
        "postings": (csr_array(values), "linear", values @ values.T),
    }[kind]
    moved = reassign(compare(data, name)[1], labels, rule)
    assert moved.tolist() == naive.naive_reassign(scores, labels, rule).tolist()


def test_the_median_rule_resists_an_outlier_that_sways_the_mean():
    _, comparison = compare([[0], [1], [2], [3], [1000], [9], [10], [11]], "euclidean")
    labels, first = np.array([0, 0, 0, 0, 0, 1, 1, 1]), np.array([0])
    assert reassign(comparison, labels, "mean", first).tolist() == [1, 0, 0, 0, 0, 1, 1, 1]
    assert reassign(comparison, labels, "median").tolist() == [0, 0, 0, 0, 1, 1, 1, 1]


@quick
@given(seed=seeds, n=st.integers(1, 140), b=st.integers(0, 6), k=st.integers(1, 9))
def test_bitset_graphs_follow_the_definition(seed, n, b, k):
    distances = naive.small_distances(seed, n, levels=14)
    graph, expected = pack(distances <= 0), naive.graph_h(distances, 0, b)
    assert (sharing_graph(graph, b + 1, Workers()) == expected).all()
    assert (renumber(_bitsets.shared_components(graph, b)) == naive.components_of(expected)).all()
    assert (_bitsets.peel(graph, k) == naive.naive_peel(distances <= 0, k)).all()


def test_sharing_is_right_for_rows_long_enough_to_stop_early():
    near = np.random.default_rng(0).random((50, 1200)) < 0.5
    assert (sharing_graph(pack(near), 300, Workers()) == (near @ near.T.astype(int) >= 300)).all()


@quick
@given(seed=seeds, n=st.integers(4, 40), b=st.integers(0, 3), single=st.booleans())
def test_one_tree_gives_graph_h_at_every_threshold(seed, n, b, single):
    distances = naive.small_distances(seed, n, levels=40).astype(np.float32 if single else float)
    levels, stop = Levels(distances, b), None
    for tau in np.unique(distances):
        parts = naive.components_of(naive.graph_h(distances, tau, b))
        assert (levels.tree.cut(threshold=tau) == parts).all()
        two = np.sort(np.bincount(parts))[-2:]
        if stop is None and len(two) == 2 and two[0] > b and two.sum() >= n - b:
            stop = tau
    assert levels.search(2)[0] == stop


@quick
@given(seed=seeds, k=st.integers(1, 3), ball=st.integers(1, 5), cover=st.integers(1, 20))
def test_balls_grow_as_if_every_pair_were_sorted(seed, k, ball, cover):
    points = np.random.default_rng(seed).integers(0, 60, 25).astype(float)
    rows = np.abs(points[:7, None] - points)
    found, expected = _grow_balls(rows, k, ball, cover), naive.naive_balls(rows, k, ball, cover)
    assert found is None if expected is None else (renumber(found) == expected).all()


@quick
@given(seed=seeds, k=st.integers(1, 5))
def test_no_swap_improves_the_chosen_centres(seed, k):
    distances = naive.small_distances(seed, 14, levels=30)
    centres = choose_centres(distances, k).tolist()
    assert len(set(centres)) == k
    swaps = [[*centres[:i], new, *centres[i + 1 :]] for i in range(k) for new in range(14)]
    costs = [distances[:, chosen].min(axis=1).sum() for chosen in [centres, *swaps]]
    assert costs[0] == min(costs)


def test_costs_on_a_line():
    points, labels = np.array([0.0, 1, 5, 20, 22]), np.array([0, 0, 0, 1, 1])
    distances = np.abs(points[:, None] - points)
    costs = [cost_of(distances, labels, name) for name in ("kmedian", "kmeans", "minsum")]
    assert costs == [5 + 2, 14 + 2, 10 + 2]
    sums = _rows.block_sums(distances, np.array([3, 4, 0, 1]), np.array([0, 2, 4]))
    assert sums.tolist() == [[0, 82], [82, 0]]


@quick
@given(seed=seeds, n=st.integers(2, 25), b=st.integers(0, 3))
def test_the_filter_counts_members_that_agree_with_the_pivot(seed, n, b):
    ranks = naive.ranks_of(naive.small_distances(seed, n)).astype(np.intc)
    expected = [
        sum(np.sum((ranks[x] < q) & (ranks[0] < q)) >= q - b for x in np.flatnonzero(ranks[0] < q))
        for q in range(n + 1)
    ]
    assert _neighborhoods.agreeing_members(ranks, 0, b).tolist() == expected


@quick
@given(seed=seeds, b=st.integers(0, 4))
def test_walking_a_list_compares_order_statistics(seed, b):
    rng = np.random.default_rng(seed)
    distances, side = rng.random((20, 20)), rng.integers(0, 3, 20)
    inside, outside = side == 0, side == 1

    def top(row, among):
        return np.append(np.sort(row[among]), [np.inf] * 5)[b]

    order, masks = distances.argsort(axis=1).astype(np.intc), np.uint8([inside, outside])
    drawn = _neighborhoods.drawn_inside(order, np.arange(20), *masks, b)
    assert drawn.tolist() == [top(row, inside) < top(row, outside) for row in distances]


@quick
@given(seed=seeds, n=st.integers(1, 60), sparse=st.booleans())
def test_components_agree_with_scipy(seed, n, sparse):
    rng = np.random.default_rng(seed)
    values = rng.integers(-3, 4, (n, n)) * (rng.random((n, n)) < 2 / n)
    data = csr_array(values) if sparse else values
    for threshold, links in [(None, values > 0), (2, values >= 2), (0, values >= 0)]:
        found = sc.cluster(data, "precomputed", method="components", threshold=threshold)
        assert (found.labels == naive.components_of(links)).all()
