"""Inputs on which other clustering tools go wrong, where no module's own tests have them."""

import os
import subprocess
import sys

import numpy as np
import pytest
import threadpoolctl
from naive_linkage import node_sets
from scipy import sparse
from scipy.spatial.distance import squareform

import simclust as sc

LINKAGES = ["single", "average", "boruvka"]


def alignments(sequences, **params):
    return sc.pairwise(sequences, sc.get_similarity("smith_waterman", **params))


def test_boruvka_equals_average_linkage_on_a_symmetric_input():
    points = np.random.default_rng(0).normal(size=(300, 2))
    average, boruvka = (sc.build_tree(points, "euclidean", method=name) for name in LINKAGES[1:])
    assert node_sets(boruvka) == node_sets(average)
    assert boruvka.heights == pytest.approx(average.heights)


@pytest.mark.parametrize("method", LINKAGES)
def test_three_merges_at_one_height_keep_that_height_and_their_members(method):
    tree = sc.build_tree(1 - np.eye(4), "precomputed_distance", method=method)
    assert tree.heights.tolist() == [1, 1, 1]
    for node, children in enumerate(tree.children, 4):
        assert sorted(tree.members(node)) == sorted(i for c in children for i in tree.members(c))


def test_average_linkage_gives_ties_to_the_lowest_index():
    tree = sc.build_tree(1 - np.eye(4), "precomputed_distance", method="average")
    assert [sorted(tree.members(node)) for node in (4, 5)] == [[0, 1], [0, 1, 2]]


def test_a_distance_of_zero_is_a_link_in_every_form():
    flat = np.array([0.0, 2, 3])
    stored = sparse.csr_array((np.tile(flat, 2), ([0, 0, 1, 1, 2, 2], [1, 2, 2, 0, 0, 1])))
    for form in (flat, squareform(flat), stored):
        tree = sc.build_tree(form, "precomputed_distance", method="single")
        assert tree.heights.tolist() == [0, 2]


def test_identical_items_are_one_cluster_when_k_is_chosen():
    assert sc.cluster(np.ones((5, 2)), "euclidean").labels.tolist() == [0] * 5


def test_a_matrix_of_more_than_65536_items_is_refused_with_its_size():
    points = np.arange(70_000.0)[:, None]
    with pytest.raises(MemoryError, match=r"\d GB.*method='auto'"):
        sc.build_tree(points, "manhattan", method="average", memory_limit="1GB")


def test_shared_neighbours_count_the_item_itself_and_cannot_outnumber_the_items():
    points = [[0], [1], [3], [10], [11], [13]]
    result = sc.cluster(points, "euclidean", k=2, method="shared_neighbor", t=3)
    assert (result.labels.tolist(), result.tree.scores[0]) == ([0, 0, 0, 1, 1, 1], 3)
    with pytest.raises(ValueError, match="from 2 to 6"):
        sc.build_tree(points, "euclidean", method="shared_neighbor", t=7)


@pytest.mark.parametrize("n", [5, 3000])
def test_an_approximate_search_returns_neither_the_item_nor_a_filler(n):
    graph = sc.neighbor_graph(np.ones((n, 20)), "euclidean", neighbors=2, approximate=True)
    found = graph.indices.reshape(n, 2)
    assert (found >= 0).all() and (found != np.arange(n)[:, None]).all()


def test_a_zero_vector_is_kept_apart_with_one_warning():
    rows = [[1, 0], [0, 0], [1, 0.1], [0, 0]]
    with pytest.warns(UserWarning, match="2 of 4") as caught:
        assert sc.cluster(rows, "cosine", k=1).labels.tolist() == [0, -1, 0, -1]
    assert len(caught) == 1
    with pytest.warns(UserWarning, match="2 of 4"):
        assert sc.pairwise(rows, "cosine")[1, [0, 2, 3]].tolist() == [0, 0, 0]


@pytest.mark.parametrize("name", ["euclidean", "cosine"])
@pytest.mark.parametrize("method", ["auto", "average"])
def test_vectors_in_any_storage_are_accepted_and_left_alone(name, method):
    rows = (
        np.random.default_rng(0).integers(1, 9, (60, 3)) + 50 * np.eye(3, dtype=int)[[0, 1, 2] * 20]
    )
    frozen = rows.astype(float)
    frozen.flags.writeable = False
    for form in (rows.copy(), rows.astype("f4"), frozen, np.repeat(frozen, 2, axis=1)[:, ::2]):
        assert sc.cluster(form, name, k=3, method=method).labels.tolist() == [0, 1, 2] * 20
        assert np.array_equal(form, rows)


def test_unsorted_sparse_rows_are_not_made_dense():
    last = 10**7
    rows = sparse.csr_array(([1.0, 2, 2, 1] * 500, [0, last, last, 0] * 500, range(0, 2001, 2)))
    assert np.allclose(sc.pairwise(rows, "cosine", memory_limit="1GB"), 1)


def test_a_fragment_and_its_whole_have_the_stated_scores():
    assert alignments(["MKW", "MKWVCHY"], normalize="raw").tolist() == [[21, 21], [21, 49]]


@pytest.mark.parametrize("normalize", ["corrected", "bits", "query", "identity"])
def test_no_normalisation_divides_by_a_score_of_zero(normalize):
    assert np.isfinite(alignments(["WWWW", "PPPP", "XXXX"], normalize=normalize)).all()


def test_the_alphabet_can_be_overridden():
    as_protein = sc.get_similarity("smith_waterman", alphabet="protein", normalize="raw")
    assert sc.pairwise(["ACGTTGCATT"], as_protein)[0, 0] == 58
    assert sc.cluster(["ACGTTGCATT"] * 2, as_protein, k=1).details["alphabet"] == "protein"


@pytest.mark.parametrize("n", [2, 5000])
def test_an_untypeable_function_is_refused_at_every_size(n):
    with pytest.raises(ValueError, match=r"\(a, b\) -> float"):
        sc.cluster(np.arange(n)[:, None], sc.similarity_function(lambda a, b: a.upper()), k=2)


def test_an_edit_to_a_function_that_a_plugin_calls_takes_effect(tmp_path):
    (tmp_path / "run.py").write_text(
        "import simclust as sc\n"
        "from helper import weight\n"
        "@sc.similarity_function\n"
        "def weighted(a, b):\n"
        "    return weight() * a[0] * b[0]\n"
        "print(sc.pairwise([[1], [1]], weighted)[0, 1])\n"
    )
    for value in (2.0, 3.0):
        helper = f"import numba\n@numba.njit\ndef weight():\n    return {value}\n"
        (tmp_path / "helper.py").write_text(helper)
        assert float(subprocess.check_output([sys.executable, "-B", tmp_path / "run.py"])) == value
    assert not list(tmp_path.rglob("*.nb[ic]"))


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_a_job_limited_to_one_cpu_uses_one_thread_and_accepts_more():
    code = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "import simclust as sc\n"
        "points = [[0], [1], [9]]\n"
        "one, many = (sc.cluster(points, 'euclidean', k=2, n_jobs=n) for n in (None, 64))\n"
        "print(one.comparison.workers.threads, *many.labels)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b"1 0 0 1\n"


@pytest.mark.skipif(sys.platform != "linux", reason="Accelerate's threads cannot be counted")
def test_blas_starts_no_threads_inside_ours():
    counts = set()

    class Product(sc.Similarity):
        def tile(self, a, b, out):
            if len(out) > 100:  # not the few pairs that are probed first
                pools = threadpoolctl.threadpool_info()
                counts.update(pool["num_threads"] for pool in pools if "numpy" in pool["filepath"])
            out[:] = a @ b.T

    sc.pairwise(np.ones((1500, 2)), Product(), n_jobs=2)
    assert counts == {1}
