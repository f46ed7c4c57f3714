"""Approximation stability, and landmarks."""

import networkx as nx
import numpy as np
import pytest
from planted_methods import discs, graph_h, small_distances
from scipy.spatial.distance import cdist
from sklearn import datasets

import simclust as sc
from simclust.api.stability import stability_graphs


def flat(points, method="stable_kmedian", k=3, **options):
    return sc.cluster(points, "euclidean", k=k, method=method, **options)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", ["stable_kmedian", "stable_kmeans"])
@pytest.mark.parametrize("known", [{"tau": 2, "b": 12}, {"b": 12}])
def test_every_unconfused_item_is_right_where_single_linkage_fails(seed, method, known):
    points, truth, clear = discs(seed)
    result = flat(points, method, **known)
    assert sc.matching_error(truth[clear], result.labels[clear]) == 0
    assert result.details["guarantee_applies"]
    assert sc.matching_error(truth, flat(points, "single").labels) > 0.3


def test_c_and_epsilon_become_tau_and_b():
    points, truth, clear = discs(0)
    median = flat(points, c=6, epsilon=0.03, w_avg=0.03)
    means = flat(points, "stable_kmeans", c=26, epsilon=0.03, w_avg=0.03)
    for result in median, means:
        assert (result.details["tau"], result.details["b"]) == (pytest.approx(2), 12)
    searched = flat(points, c=6, epsilon=0.03)
    assert searched.details["stopped"]
    assert sc.matching_error(truth[clear], searched.labels[clear]) == 0


@pytest.mark.parametrize("seed", range(4))
def test_peeling_finds_clusters_too_small_for_graph_h(seed):
    points, truth, _ = discs(seed, sizes=(120, 40, 4), b=4)
    with pytest.raises(ValueError, match="components of H"):
        flat(points, tau=2, b=4)
    labels = flat(points, tau=2, small_clusters=True).labels
    assert sc.matching_error(truth, labels) * len(truth) <= 4.01


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("known", [{"T": 100, "b": 10}, {"b": 10}, {}])
def test_min_sum_allows_smaller_clusters_to_be_looser(seed, known):
    rng, sizes = np.random.default_rng(seed), np.array([200, 90, 40])
    truth = np.repeat(np.arange(3), sizes)
    points = 12 * truth + rng.uniform(-1, 1, 330) * 100 / (3 * sizes[truth])
    points[rng.choice(330, 10, replace=False)] = rng.uniform(-3, 27, 10)
    result = flat(points[:, None], "stable_minsum", **known)
    assert sc.matching_error(truth, result.labels) * 330 <= 10.01
    assert result.details["guarantee_applies"] == ("T" in known)


@pytest.mark.parametrize(
    ("name", "scaled", "error"),
    [("iris", 0, 0.1), ("wine", 1, 0.051), ("breast_cancer", 1, 0.067), ("digits", 0, 0.206)],
)
def test_only_k_on_real_data(name, scaled, error):
    points, truth = getattr(datasets, f"load_{name}")(return_X_y=True)
    result = flat(points / points.std(axis=0) if scaled else points, k=truth.max() + 1)
    assert sc.matching_error(truth, result.labels) <= error + 0.02


def test_only_k_searches_a_sample_of_a_large_input():
    points, truth, clear = discs(0, sizes=(1500, 600, 300), b=4)
    result = flat(points)
    assert result.details["searched_items"] < 2400
    assert sc.matching_error(truth[clear], result.labels[clear]) == 0


def test_polish_lowers_the_cost():
    points = np.random.default_rng(0).random((150, 2))
    assert flat(points, k=6, polish=True).details["cost"] < flat(points, k=6).details["cost"]


def test_a_similarity_that_is_no_metric_works_and_is_reported():
    points, truth, _ = discs(0, b=0)
    result = sc.cluster(-(cdist(points, points) ** 2), "precomputed", k=3, method="stable_kmedian")
    assert sc.matching_error(truth, result.labels) == 0
    assert not result.details["guarantee_applies"]
    assert "triangle inequality" in result.details["guarantee"]


@pytest.mark.parametrize("sign", [1, -1])
def test_g_and_h_follow_the_definition(sign):
    distances, ids = small_distances(0, 30, levels=12), [f"item {i}" for i in range(30)]
    name = "precomputed_distance" if sign > 0 else "precomputed"
    graphs = stability_graphs(sign * distances + (sign < 0) * 5, name, tau=1, b=2, ids=ids)
    for graph, expected in zip(graphs, [distances <= 1, graph_h(distances, 1, 2)], strict=True):
        assert (nx.to_numpy_array(graph, ids) == expected & ~np.eye(30, dtype=bool)).all()


def test_h_of_a_result_breaks_the_bridge_that_g_has():
    near, sharing = stability_graphs(flat(discs(0)[0], tau=2, b=12))
    for graph, count in [(near, 2), (sharing, 3)]:
        assert sum(len(part) > 12 for part in nx.connected_components(graph)) == count
    assert sharing.nodes[0] == {"cluster": 0}


@pytest.mark.parametrize("seed", range(5))
def test_landmarks_place_every_unconfused_item(seed):
    points, truth, clear = discs(seed, gap=19.1)
    result = flat(points, "landmark", b=12, random_state=seed)
    assert result.details["guarantee_applies"]
    assert sc.matching_error(truth[clear], result.labels[clear]) == 0


@pytest.mark.parametrize("n", [300, 3000])
def test_landmark_asks_for_a_number_of_rows_that_does_not_grow_with_n(n):
    pairs = []

    class Counted(sc.Similarity):
        is_distance = symmetric = True

        def tile(self, a, b, out):
            pairs.append(out.size)
            out[:] = cdist(a, b)

    points, truth, _ = discs(0, sizes=(n // 3,) * 3, b=0)
    assert (
        sc.matching_error(truth, sc.cluster(points, Counted(), k=3, method="landmark").labels) == 0
    )
    assert sum(pairs[1:]) == 30 * n  # the first tile checks the claim of symmetry


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("stable_kmedian", {"c": 2}, "give c and epsilon"),
        ("stable_kmedian", {"c": 1, "epsilon": 0.1}, "c must be .* above 1"),
        ("stable_kmedian", {"c": 2, "epsilon": 0.1}, "cannot hold 3 cores"),
        ("stable_kmedian", {"tau": 2}, "tau needs b"),
        ("stable_kmedian", {"tau": np.nan, "b": 1}, "tau must be"),
        ("stable_kmedian", {"tau": 1e6, "small_clusters": True}, "only 1 clusters"),
        ("stable_kmedian", {"b": 1, "polish": True}, "only k"),
        ("stable_kmeans", {"b": 60}, "no threshold"),
        ("stable_minsum", {"T": 5}, "T needs b"),
        ("stable_minsum", {"T": 1e9, "b": 2}, "give 1 cores"),
        ("landmark", {"landmarks": 2}, "at least 3"),
        ("landmark", {"memory_limit": 1000}, "fewer landmarks"),
    ],
)
def test_parameters_that_cannot_work_are_refused(method, options, message):
    with pytest.raises(ValueError, match=message):
        flat(discs(0)[0], method, **options)
