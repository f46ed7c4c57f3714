"""What every method must cope with."""

import json
import tracemalloc

import numpy as np
import pytest
from planted_methods import discs, mirrored
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

import simclust as sc

FLAT = ["stable_kmedian", "stable_kmeans", "stable_minsum", "landmark"]
METHODS = [*FLAT, "robust", "list_refine", "shared_neighbor", "large_subsets"]
every_method = pytest.mark.parametrize("method", [*METHODS, "bounded", "literal"])
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def run(method, data, similarity, **options):
    if method in METHODS:
        return sc.cluster(data, similarity, method=method, **options)
    return sc.cluster_list(data, similarity, form=method, **options)[0]


@every_method
@pytest.mark.parametrize("similarity", ["euclidean", "rbf"])
@pytest.mark.parametrize("points", [[0], [0, 1], [0, 1, 5], [2] * 5, [0, 0, 0, 1, 1, 1, 1] * 3])
def test_tiny_and_identical_inputs_give_k_clusters(method, similarity, points):
    for k in {1, min(2, len(points)), min(3, len(points)), len(points)}:
        if method != "literal" or k <= 3:
            result = run(method, np.array(points)[:, None], similarity, k=np.int64(k))
            assert result.labels.min() == 0
            assert result.n_clusters == k or (method == "literal" and result.n_clusters < k)
            json.dumps(result.details, allow_nan=False)


@every_method
def test_copies_of_three_points_are_three_clusters(method):
    truth = np.arange(90) % 3
    assert sc.matching_error(truth, run(method, truth[:, None] ** 2, "euclidean", k=3).labels) == 0


@every_method
def test_threads_storage_and_the_diagonal_change_nothing(method):
    points = np.random.default_rng(0).integers(0, 30, (70, 3))
    condensed = pdist(points, "cityblock")
    square = squareform(condensed) + 1000 * np.eye(70)
    square.flags.writeable = False
    expected = run(method, points, "manhattan", k=4, n_jobs=1).labels
    for data in condensed, square:
        assert (run(method, data, "precomputed_distance", k=4, n_jobs=2).labels == expected).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("similarity", ["precomputed", "precomputed_distance"])
def test_a_graph_with_absent_links_falls_into_its_parts(method, similarity):
    truth = np.arange(90) % 3
    values = mirrored(np.random.default_rng(0).uniform(1, 1.2, (90, 90)))
    graph = csr_array(values * (truth[:, None] == truth))
    assert sc.matching_error(truth, run(method, graph, similarity, k=3).labels) == 0


@pytest.mark.parametrize("method", METHODS)
def test_sample_places_the_rest(method):
    points, truth, _ = discs(0, sizes=(200, 200, 200), b=0)
    assert sc.matching_error(truth, run(method, points, "euclidean", k=3, sample=90).labels) == 0


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("robust", {}),
        ("list_refine", {}),
        ("large_subsets", {}),
        ("shared_neighbor", {}),
        ("stable_kmedian", {"b": 5}),
        ("stable_kmedian", {"tau": 1, "b": 5}),
        ("stable_minsum", {"b": 5}),
    ],
)
def test_too_many_items_are_refused_with_a_way_out(method, options):
    with pytest.raises(ValueError, match=r"up to .* not 50,001.*sample="):
        run(method, np.zeros((50_001, 1)), "euclidean", k=2, **options)


def test_components_of_vectors_take_an_inclusive_threshold():
    points = [[0], [1], [2], [4]]
    result = sc.cluster(points, "euclidean", method="components", threshold=1)
    assert result.labels.tolist() == [0, 0, 0, 1]
    with pytest.raises(ValueError, match="needs threshold"):
        sc.cluster(points, "euclidean", method="components")


@pytest.mark.parametrize(
    ("method", "options"), [("landmark", {}), ("stable_kmedian", {}), ("robust", {"sample": 100})]
)
def test_memory_stays_far_below_a_matrix(method, options):
    points, truth, _ = discs(0, sizes=(8000, 7000, 5000), b=0)
    run(method, points[::200], "euclidean", k=3)  # imports are not counted
    tracemalloc.start()
    labels = run(method, points, "euclidean", k=3, n_jobs=1, **options).labels
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * len(points)  # a matrix takes 160,000 bytes an item
    assert sc.matching_error(truth, labels) == 0
