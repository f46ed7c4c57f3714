from itertools import combinations, combinations_with_replacement

import naive_diagnostics as naive
import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_blobs

import simclust as sc
from simclust.partition.ostrovsky import ball_step, draw_seeds
from simclust.partition.points import Points

METHODS = [{"method": "ostrovsky"}, {"method": "maurey", "draws": 300}]


def loss_of(X, **options):
    return naive.loss(X, sc.cluster(X, "euclidean", **options).labels)


@pytest.mark.parametrize(("k", "size"), [(2, 1), (2, 2), (2, 3), (3, 1)])
def test_maurey_follows_the_paper_and_keeps_its_guarantees(k, size):
    X = np.random.default_rng(k + size).normal(size=(6, 2))
    means = [np.mean(rows, axis=0) for rows in combinations_with_replacement(X, size)]
    least = min(naive.loss(X, cdist(X, centers).argmin(1)) for centers in combinations(means, k))
    found = loss_of(X, k=k, method="maurey", tuple_size=size)
    assert found == pytest.approx(least)
    report = sc.clusterability(X, k=k, epsilon=size**-0.5)
    assert found <= (1 + min(1 / size, report.perturbation_loss.upper)) * report.loss.value + 1e-9


@pytest.mark.parametrize("options", [{"k": 3}, {"k": 900, "tuple_size": 500}])
def test_literal_maurey_refuses_too_much_work(options):
    with pytest.raises(ValueError, match="draws="):
        loss_of(np.arange(1000.0)[:, None], method="maurey", **options)


def test_the_first_two_seeds_are_a_pair_drawn_by_squared_distance():
    X, random = np.array([[0.0], [1], [3]]), np.random.default_rng(0)
    points, counts = Points(X), np.zeros((3, 3))
    for _ in range(2000):
        counts[*draw_seeds(points, 2, random)] += 1
    assert counts / 2000 == pytest.approx((X - X.T) ** 2 / 28, abs=0.04)


def test_the_ball_reaches_a_third_of_the_way():
    points = Points(np.array([[0.0], [2], [4], [9]]))
    centers = ball_step(points, points.take([0, 3])) - points.rows[0]
    assert centers.ravel() == pytest.approx([1, 9])


def test_one_plain_run_is_near_optimal_on_separable_data():
    X, labels = make_blobs([300, 100], centers=[[0, 0], [20, 0]], random_state=0)
    plain = {"k": 2, "method": "ostrovsky", "restarts": 1, "lloyd_steps": 0}
    found = np.array([loss_of(X, random_state=seed, **plain) for seed in range(40)])
    assert (found <= 1.01 * naive.loss(X, labels)).mean() >= 0.9


def test_the_default_is_as_good_as_scikit_learn():
    X = load_iris().data
    peer = KMeans(3, n_init=10, random_state=0).fit(X).inertia_
    assert loss_of(X, k=3, method="ostrovsky") <= 1.001 * peer


@pytest.mark.parametrize("options", METHODS)
def test_planted_clusters_are_found_in_any_form(options):
    X, labels = make_blobs(90, centers=15 * np.eye(3), random_state=0)
    for data, name in (X, "euclidean"), (csr_array(X), "euclidean"), (csr_array(X), "cosine"):
        assert sc.matching_error(labels, sc.cluster(data, name, k=3, **options).labels) == 0


@pytest.mark.parametrize("options", METHODS)
def test_threads_do_not_matter(options):
    X = np.random.default_rng(0).normal(size=(600, 3))
    one, two = (sc.cluster(X, "euclidean", k=5, n_jobs=j, **options).labels for j in (1, 2))
    assert (one == two).all()


@pytest.mark.parametrize("options", METHODS)
def test_identical_points_stay_together(options):
    for X, expected in (np.ones((4, 2)), [0, 0, 0, 0]), ([[0.1], [0.1], [7], [7]], [0, 0, 1, 1]):
        assert sc.cluster(X, "euclidean", k=3, **options).labels.tolist() == expected


@pytest.mark.parametrize("options", METHODS)
def test_a_similarity_without_vectors_is_refused(options):
    with pytest.raises(ValueError, match="stable_kmedian"):
        sc.cluster(np.eye(4), "manhattan", k=2, **options)


def test_maurey_names_only_ways_out_that_work():
    X = np.random.default_rng(0).normal(size=(200, 2))
    with pytest.raises(ValueError, match="give draws=1000"):
        loss_of(X, k=8, method="maurey")
    assert sc.cluster(X, "euclidean", k=8, method="maurey", draws=1000).n_clusters == 8
    with pytest.raises(ValueError, match="give tuple_size=1, or"):
        loss_of(X, k=2, method="maurey", tuple_size=3)
    assert sc.cluster(X, "euclidean", k=2, method="maurey", tuple_size=1).n_clusters == 2


def test_sparse_rows_are_euclidean_exactly_where_dense_ones_are():
    X = np.zeros((100, 2))
    X[1:4] = [[3, 4], [3, 5], [4, 4]]  # most pairs are as far apart under either distance
    for rows in X, csr_array(X):
        with pytest.raises(ValueError, match="no Euclidean"):
            sc.cluster(rows, "manhattan", k=2, method="ostrovsky")
        labels = sc.cluster(rows, "rbf", k=2, method="ostrovsky").labels
        assert np.flatnonzero(labels).tolist() == [1, 2, 3]
