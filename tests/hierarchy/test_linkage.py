import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_linkage import (
    F1,
    F2,
    F3,
    F4,
    from_pairs,
    has_nodes,
    mirrored,
    naive_cycles,
    naive_kruskal,
    node_sets,
    strictly_separated,
    strongly_stable,
)
from scipy import sparse
from scipy.cluster.hierarchy import is_valid_linkage, linkage
from scipy.spatial.distance import pdist, squareform

import simclust as sc
from simclust.graph.workers import Workers
from simclust.hierarchy.mean_vectors import link_vectors
from simclust.tree import Scale, Tree

quick = settings(derandomize=True, deadline=None, max_examples=40)
seeds = st.integers(0, 10**6)
SQUARE = squareform([1.0, 4, 6, 3, 5, 2])


def tree_of(matrix, method, **options):
    return sc.build_tree(matrix, "precomputed", method=method, **options)


@pytest.mark.parametrize("method", ["single", "average"])
@pytest.mark.parametrize(("n", "width"), [(2, 3), (300, 2), (2200, 5), (2200, 30)])
@pytest.mark.parametrize("name", ["euclidean", "cosine", "manhattan"])
def test_linkage_equals_scipy(method, n, width, name):
    points = np.random.default_rng(n).normal(size=(n, width))
    expected = linkage(points, method, name.replace("manhattan", "cityblock"))
    assert np.allclose(
        sc.build_tree(points, name, method=method).to_linkage(), expected, atol=1e-12
    )


@pytest.mark.parametrize("method", ["single", "average", "boruvka", "mutual_rank"])
def test_every_form_of_a_matrix_gives_the_same_tree_and_stays_unchanged(method):
    flat = np.random.default_rng(0).permutation(4950).astype(float) + 1
    square = squareform(flat)
    frozen = square.copy()
    frozen.flags.writeable = False
    forms = [flat, frozen, square.astype("f4"), square.astype(int), np.asfortranarray(square)]
    forms += [
        np.repeat(square, 2, axis=1)[:, ::2],
        square + 1e-15 * np.tri(100),
        sparse.csr_array(square),
    ]
    expected = node_sets(sc.build_tree(square, "precomputed_distance", method=method))
    for form in forms:
        assert node_sets(sc.build_tree(form, "precomputed_distance", method=method)) == expected
    assert (square == frozen).all()
    assert (squareform(flat) == frozen).all()


@quick
@given(seeds, st.integers(2, 25))
def test_boruvka_merges_the_cycles_of_the_definition(seed, n):
    similarity = np.random.default_rng(seed).random((n, n))
    for form in (similarity, sparse.csr_array(similarity)):
        tree = tree_of(form, "boruvka")
        assert naive_cycles(similarity) <= node_sets(tree)
        assert is_valid_linkage(tree.to_linkage())


@quick
@given(seeds, st.integers(2, 40), st.integers(1, 4))
def test_single_linkage_breaks_ties_by_index(seed, n, levels):
    distances = mirrored(np.random.default_rng(seed).integers(0, levels + 1, (n, n)).astype(float))
    tree = sc.build_tree(distances, "precomputed_distance", method="single")
    assert node_sets(tree) == naive_kruskal(distances)


@pytest.mark.parametrize("width", [2, 20])
def test_single_linkage_on_tied_points_equals_that_on_their_matrix(width):
    points = np.random.default_rng(0).integers(0, 12 if width == 2 else 2, (1200, width))
    expected = sc.build_tree(pdist(points), "precomputed_distance", method="single")
    assert node_sets(sc.build_tree(points, "euclidean", method="single")) == node_sets(expected)


@quick
@given(seeds, st.integers(2, 20))
def test_mutual_rank_follows_the_definition(seed, n):
    similarity = np.random.default_rng(seed).integers(0, 6, (n, n)).astype(float)
    ranks = np.argsort(np.argsort(-similarity - 99 * np.eye(n), kind="stable"), kind="stable")
    assert node_sets(tree_of(similarity, "mutual_rank")) == naive_kruskal(
        np.maximum(ranks, ranks.T)
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", ["average", "single", "boruvka"])
def test_a_sparse_graph_with_hubs_equals_its_dense_matrix(method, seed):
    rng = np.random.default_rng(seed)
    matrix = rng.random((900, 900)) * (rng.random((900, 900)) < 0.002 * seed)
    matrix[[0, 450, 899][: 1 + seed]] = 1 + rng.random((min(3, 1 + seed), 900))
    matrix = matrix + matrix.T * (rng.random((900, 900)) if method == "boruvka" else 1)
    found, expected = tree_of(sparse.csr_array(matrix), method), tree_of(matrix, method)
    assert np.allclose(found.scores, expected.scores)
    assert node_sets(found) == node_sets(expected)


def vector_cases():
    rng, angles = np.random.default_rng(0), np.cumsum(1.01 ** np.arange(500)) / 1e4
    yield rng.normal(size=(400, 17))
    yield rng.normal(size=(5, 8))[rng.integers(5, size=400)]
    yield 1 + 1e-4 * rng.normal(size=(300, 6))
    yield np.column_stack([np.cos(angles), np.sin(angles)])
    yield sparse.random_array((300, 80), density=0.2, rng=0, format="csr")
    yield sparse.csr_array(rng.normal(size=(200, 30)) * (rng.random((200, 30)) < 0.4))


@pytest.mark.parametrize("vectors", list(vector_cases()), ids=range(6))
def test_linkage_of_mean_vectors_equals_that_of_the_matrix(vectors):
    edges = link_vectors(vectors, Workers())
    found = Tree.from_edges(range(vectors.shape[0]), *edges, Scale("similarity"), in_order=True)
    expected = sc.build_tree(vectors, "linear", method="average")
    assert np.allclose(found.scores, expected.scores, rtol=0, atol=1e-12)


def test_inner_products_need_no_matrix():
    vectors = np.random.default_rng(0).normal(size=(3000, 8))
    assert len(sc.build_tree(vectors, "cosine", method="average", memory_limit="8MB")) == 3000
    with pytest.raises(MemoryError, match=r"108.0 MB.*method='auto'"):
        sc.build_tree(vectors, "euclidean", method="average", memory_limit="8MB")
    assert len(sc.build_tree(vectors, "manhattan", method="single", memory_limit="8MB")) == 3000


@pytest.mark.parametrize(
    ("matrix", "truth", "errors"),
    [
        (F1, [0, 0, 1, 1], {"boruvka": 0, "mutual_rank": 0}),
        (F2, [0, 0, 0, 0, 1, 1], {"single": 1 / 3, "average": 0}),
        (F3, [0, 0, 1, 1], {"single": 0.25, "average": 0}),
        (F4, [0, 1, 1], {"boruvka": 0}),
    ],
)
def test_fixtures(matrix, truth, errors):
    for method, error in errors.items():
        assert tree_of(matrix, method).best_pruning(truth).error == pytest.approx(error)


@pytest.mark.parametrize("rule", ["max", "mean", "min"])
@pytest.mark.parametrize("method", ["single", "average"])
def test_symmetrizing_loses_f1(method, rule):
    assert tree_of(F1, method, symmetrize=rule).best_pruning([0, 0, 1, 1]).error == 0.25


@pytest.mark.parametrize("seed", range(10))
def test_the_theorems_hold_on_planted_instances(seed):
    for symmetric, methods in [(True, ["single", "average"]), (False, ["mutual_rank", "boruvka"])]:
        similarity, labels = strictly_separated([2, 9, 20, 5], seed, symmetric)
        assert all(has_nodes(tree_of(similarity, method), labels) for method in methods)
        similarity, labels = strongly_stable(3, 2 + seed, seed, symmetric)
        assert has_nodes(tree_of(similarity, methods[1]), labels)
        if symmetric:
            assert not has_nodes(tree_of(similarity, "single"), labels)


def test_a_matrix_is_never_guessed_from_its_shape():
    for method, heights in [("single", [1, 2, 3]), ("average", [1, 2, 4.5])]:
        assert (
            sc.build_tree(SQUARE, "precomputed_distance", method=method).heights.tolist() == heights
        )
    assert sc.cluster(squareform([0.9, 0.1, 0.2]), "precomputed", k=2).labels.tolist() == [0, 0, 1]
    with pytest.raises(ValueError, match="say which similarity"):
        sc.cluster(SQUARE, k=2)


def test_a_cycle_of_best_hits():
    cycle = np.array([[0, 0.9, 0.1], [0.2, 0, 0.6], [0.7, 0.5, 0]])
    assert tree_of(cycle, "boruvka").scores.tolist() == [0.6, 0.6]
    for rule, scores in {"max": [0.9, 0.7], "min": [0.5, 0.2], "mean": [0.55, 0.55]}.items():
        for form in (cycle, sparse.csr_array(cycle)):
            assert tree_of(form, "single", symmetrize=rule).scores == pytest.approx(scores)
    with pytest.raises(ValueError, match=r"boruvka.*mutual_rank.*symmetrize="):
        tree_of(cycle, "average")


def test_one_asymmetric_or_bad_entry_in_a_large_matrix_is_noticed():
    matrix = mirrored(np.random.default_rng(0).integers(1, 9, (3000, 3000)).astype("f4"))
    matrix[7, 2999] *= 2
    with pytest.raises(ValueError, match="needs a symmetric"):
        tree_of(matrix, "single")
    matrix[7, 2999] = matrix[2999, 7] = np.nan
    with pytest.raises(ValueError, match=r"item 7 .* column 2999"):
        tree_of(matrix, "single")


def test_absent_similarities_count_as_zero():
    graph = sparse.csr_array(from_pairs(3, {(0, 1): 0.9, (1, 2): 0.8}))
    assert tree_of(graph, "average").scores.tolist() == [0.9, 0.4]
    signed = sparse.csr_array(from_pairs(3, {(0, 1): -1, (1, 2): -2}))
    assert tree_of(signed, "average").scores.tolist() == [0, -1.5]


@pytest.mark.parametrize("method", ["single", "average", "boruvka", "mutual_rank", "auto"])
def test_unlinked_parts_stay_a_forest(method):
    tree = tree_of(nx.Graph([("a", "b"), ("c", "d")]), method)
    assert tree.n_parts == 2
    assert tree.cut(2).tolist() == [0, 0, 1, 1]
    assert tree.heights[1] < tree.heights[2] < np.inf


def test_a_stored_zero_distance_is_a_link_and_an_absent_one_has_no_mean():
    graph = sparse.csr_array(([0.0, 2, 0, 2], ([0, 0, 1, 2], [1, 2, 0, 0])))
    assert sc.build_tree(graph, "precomputed_distance", method="single").heights.tolist() == [0, 2]
    with pytest.raises(ValueError, match="auto"):
        sc.build_tree(graph, "precomputed_distance", method="average")
    assert sc.cluster(graph, "precomputed_distance", threshold=1).labels.tolist() == [0, 0, 1]


@pytest.mark.parametrize("method", ["single", "average", "boruvka", "mutual_rank", "auto"])
def test_one_item_no_item_and_identical_items(method):
    assert sc.cluster([[1.0]], "euclidean", k=1, method=method).labels.tolist() == [0]
    assert np.ptp(sc.build_tree(np.ones((5, 2)), "euclidean", method=method).cut(1)) == 0
    with pytest.raises(ValueError, match="no items"):
        sc.build_tree([], "euclidean", method=method)


def test_a_graph_of_more_than_65536_items():
    n = 70_000
    path = sparse.diags_array([np.linspace(1, 2, n - 1)] * 2, offsets=[1, -1])
    for method in ("single", "average", "mutual_rank"):
        assert tree_of(path, method).n_parts == 1
