import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import simclust as sc
from simclust.graph import resources

quick = settings(derandomize=True, deadline=None, max_examples=25)
seeds = st.integers(0, 10**6)


def check_against_sorting(data, name, neighbors):
    values = sc.pairwise(data, name)
    costs = values * (1 if sc.get_similarity(name).is_distance else -1)
    np.fill_diagonal(costs, np.inf)
    expected = np.sort(np.argsort(costs, axis=1, kind="stable")[:, :neighbors])
    graph = sc.neighbor_graph(data, name, neighbors=neighbors)
    assert (graph.indices.reshape(expected.shape) == expected).all()
    assert np.allclose(graph.data.reshape(expected.shape), np.take_along_axis(values, expected, 1))


@quick
@given(
    seeds,
    st.sampled_from([9, 300, 1100]),
    st.sampled_from([1, 3, 20]),
    st.sampled_from([2, 5, 1000]),
    st.sampled_from(["euclidean", "manhattan", "linear"]),
    st.one_of(st.integers(1, 8), st.integers(32, 290)),
)
def test_neighbours_of_vectors_equal_sorting_ties_included(seed, n, width, levels, name, neighbors):
    check_against_sorting(
        np.random.default_rng(seed).integers(levels, size=(n, width)), name, min(neighbors, n - 1)
    )


@quick
@given(
    seeds,
    st.sampled_from([0.01, 0.3]),
    st.sampled_from(["linear", "containment"]),
    st.integers(1, 299),
)
def test_neighbours_of_sparse_rows_equal_sorting(seed, density, name, neighbors):
    rows = sparse.random_array((300, 40), density=density, rng=seed, format="csr")
    check_against_sorting((rows * 9).ceil(), name, neighbors)


def test_tight_clusters_far_apart_defeat_single_precision_but_not_the_search():
    rng = np.random.default_rng(0)
    check_against_sorting(
        rng.normal(size=(1200, 16)) + 1e6 * rng.integers(2, size=(1200, 1)), "euclidean", 5
    )


def test_an_item_is_never_its_own_neighbour():
    graph = sc.neighbor_graph(np.ones((5, 2)), "euclidean", neighbors=2)
    assert graph.indices.tolist() == [1, 2, 0, 2, 0, 1, 0, 1, 0, 1]
    with pytest.raises(ValueError, match="from 1 to 4"):
        sc.neighbor_graph(np.ones((5, 2)), "euclidean", neighbors=5)


@sc.similarity_function(distance=True)
def uphill(a, b):
    return np.abs(a - b).sum() + 0.2 * max(b[0] - a[0], 0)


@pytest.mark.parametrize("similarity", ["euclidean", "cosine", uphill], ids=str)
def test_the_approximate_search_finds_nearly_every_neighbour(similarity):
    points = np.random.default_rng(0).normal(size=(2500, 10))
    exact = sc.neighbor_graph(points, similarity, neighbors=10)
    found = [
        sc.neighbor_graph(points, similarity, neighbors=10, approximate=True, n_jobs=n)
        for n in (1, 2)
    ]
    assert (found[0] != found[1]).nnz == 0
    assert (np.diff(found[0].indptr) == 10).all()
    assert (exact * found[0]).nnz > (0.9 if similarity is uphill else 0.97) * exact.nnz


def test_cgroup_limits_are_respected(tmp_path, monkeypatch):
    for folder, name, text in [
        ("", "memory.max", "1000"),
        ("memory", "memory.limit_in_bytes", "1000"),
    ]:
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / name).write_text(text)
    monkeypatch.setattr(resources, "_CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "_memory_caps", resources._memory_caps.__wrapped__)
    if not resources._memory_caps():
        pytest.skip("this system has no cgroups")
    assert resources.usable_memory() == 0


def test_sizes_are_parsed():
    assert list(map(resources.parse_size, [5, 2e9, "4GB", "1.5 kib", "3m"])) == [
        5,
        2e9,
        4e9,
        1536,
        3e6,
    ]
