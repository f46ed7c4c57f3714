import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_linkage import F1, has_nodes, strictly_separated, strongly_stable
from scipy import sparse
from sklearn.datasets import load_wine, make_moons

import simclust as sc
from simclust.cli.simulate import protein_families
from simclust.graph import neighbors

pytestmark = pytest.mark.filterwarnings("ignore:.*similar to nothing", "ignore:.*distinct items")


def blobs(sizes, xs, width=2, seed=0):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    points = np.random.default_rng(seed).normal(size=(len(labels), width))
    points[:, 0] += np.array(xs)[labels]
    return points, labels


@sc.similarity_function(symmetric=True)
def closeness(a, b):
    return -np.sqrt(((a - b) ** 2).sum())


def test_f1_comes_out_right():
    assert sc.cluster(F1, "precomputed", k=2).labels.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("similarity", ["euclidean", "manhattan", closeness], ids=str)
def test_the_two_near_blobs_join(similarity):
    points, labels = blobs([300, 200, 100], [0, 1000, 15])
    assert sc.matching_error(labels == 1, sc.cluster(points, similarity, k=2).labels) == 0


@pytest.mark.parametrize("similarity", ["euclidean", closeness], ids=str)
@pytest.mark.parametrize(("small", "width"), [(15, 2), (15, 1), (5, 2), (15, 30), (4, 10)])
def test_a_true_small_cluster_is_kept(similarity, small, width):
    points, labels = blobs([1000, 1000, small], [0, 100, 300], width)
    assert sc.matching_error(labels, sc.cluster(points, similarity, k=3).labels) == 0


def test_outliers_do_not_use_up_clusters():
    points, labels = blobs([300, 300, 3, 1, 1], [0, 7, 90, -60, -200])
    assert sc.matching_error(labels[:600], sc.cluster(points, "euclidean", k=2).labels[:600]) < 0.01


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("name", ["precomputed", "precomputed_distance"])
def test_planted_clusters_are_nodes(name, symmetric, seed):
    for similarity, labels in (
        strictly_separated(
            np.random.default_rng(seed).choice([[1, 2, 4, 9, 12, 70], [3, 4, 9, 70]][seed % 2], 6),
            seed,
            symmetric,
        ),
        strongly_stable(4, 2 + seed, seed, symmetric),
    ):
        matrix = similarity if name == "precomputed" else similarity.max() - similarity
        assert has_nodes(sc.build_tree(matrix, name), labels)
        if np.bincount(labels).min() >= 3:  # smaller ones are taken for outliers
            assert has_nodes(sc.cluster(matrix, name, k=labels.max() + 1).tree, labels)


@pytest.mark.parametrize("seed", range(5))
def test_separated_clusters_survive_outsiders_that_link_into_them(seed):
    # The first cluster is two components of the graph, and the outsiders link into one of them.
    points, labels = blobs([40, 40, 3, 1, 30], [0, 30, 110, -90, 900], seed=seed)
    assert has_nodes(sc.build_tree(points, "euclidean"), np.maximum(labels, 1))


@pytest.mark.parametrize("n", [12, 60, 3000])
def test_k_is_chosen_for_few_items_and_for_many(n):
    points, labels = blobs([n // 3] * 3, [0, 30, 70])
    for similarity in ("euclidean", closeness):
        assert sc.matching_error(labels, sc.cluster(points, similarity).labels) == 0


def test_thin_shapes():
    points, labels = make_moons(600, noise=0.06, random_state=0)
    assert sc.matching_error(labels, sc.cluster(points, "euclidean", k=2).labels) == 0


def test_a_raw_table_is_standardized_and_says_so():
    table, labels = load_wine(return_X_y=True)
    result = sc.cluster(table, "euclidean", k=3)
    assert result.details["standardized"]
    assert sc.matching_error(labels, result.labels) < 0.1
    assert (result.assign(table + 1e-9) == result.labels).mean() > 0.95
    for options in ({"method": "average", "k": 3}, {"threshold": 100}):
        assert "standardized" not in sc.cluster(table, "euclidean", **options).details
    as_given = sc.get_similarity("euclidean", standardize=False)
    assert "standardized" not in sc.cluster(table, as_given, k=3).details


def test_three_documents():
    texts = ["cats purr", "stocks fell", "cats nap"]
    assert sc.cluster(texts, "tfidf", k=2).labels.tolist() == [0, 1, 0]
    assert sc.cluster(texts, "tfidf").labels.tolist() == [0, 1, 0]


def test_blank_items_are_in_no_cluster_unless_needed():
    texts = ["cats purr", "", "cats nap", "?!", "stocks fell", "stocks rose"]
    with pytest.warns(UserWarning, match="2 of 6") as caught:
        assert sc.cluster(texts, "tfidf", k=2).labels.tolist() == [0, -1, 0, -1, 1, 1]
    assert len(caught) == 1
    assert sc.cluster(texts, "tfidf", k=6).labels.tolist() == list(range(6))
    assert sc.cluster(texts, "tfidf").labels.tolist() == [0, 1, 0, 2, 3, 3]
    assert sc.cluster([[1, 0], [0, 0], [1, 0.1], [-1, 0.2]], "cosine", k=2).labels.tolist() == [
        0,
        -1,
        0,
        1,
    ]


def test_copies_of_an_otherwise_unrelated_text_are_a_cluster():
    texts = ["cats purr", "cats nap", "cats eat", "stocks fell", "stocks fell", "stocks fell"]
    assert sc.cluster(texts, "tfidf", k=2).labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_a_graph_with_an_isolated_node():
    graph = nx.ring_of_cliques(4, 8)
    graph.add_node("alone")
    for similarity in ("walk", "precomputed"):
        labels = sc.cluster(graph, similarity, k=4).labels
        assert labels.tolist() == [*np.repeat(range(4), 8), -1]
        assert sc.cluster(graph, similarity).n_clusters == 5


def test_identical_rows_are_never_separated():
    table = np.random.default_rng(0).integers(3, size=(1000, 3))
    for k in (None, 5, 27):
        labels = sc.cluster(table, "euclidean", k=k).labels
        assert len({(*row, label) for row, label in zip(table.tolist(), labels, strict=True)}) == 27
        assert k in (None, labels.max() + 1)
    with pytest.warns(UserWarning, match="only 1 distinct"):
        assert sc.cluster(np.ones((4, 2)), "euclidean", k=2).n_clusters == 1


def test_unrelated_proteins_stay_alone_and_are_not_assigned():
    families, rng = protein_families(12, 12, 0), np.random.default_rng(0)
    shuffled = ["".join(rng.permutation(list(sequence))) for sequence in families.items[:80]]
    result = sc.cluster([*families.items, *shuffled[:40]], "smith_waterman")
    assert sc.matching_error(families.labels, result.labels[:144]) < 0.03
    assert (np.bincount(result.labels)[result.labels[144:]] == 1).mean() >= 0.9
    assert (result.assign(shuffled[40:]) == -1).mean() >= 0.9


def test_strengths_and_representatives():
    points, _ = blobs([200, 200], [0, 4])
    result = sc.cluster(points, "euclidean", k=2)
    assert np.abs(points[result.representatives] - [[0, 0], [4, 0]]).max() < 0.5
    border = np.abs(points[:, 0] - 2) < 0.3
    assert result.strengths[border].mean() < 0.9 < 0.97 < result.strengths[~border].mean() <= 1


@pytest.mark.parametrize("approximate", [None, True])
def test_a_threshold_cuts_exact_average_linkage_however_little_memory_there_is(approximate):
    points, _ = blobs([60] * 20, np.arange(20) * 20)
    expected = sc.cluster(points, "euclidean", threshold=2, method="average").labels
    result = sc.cluster(
        points, "euclidean", threshold=2, memory_limit="4MB", approximate=approximate
    )
    assert (result.labels == expected).all()
    assert result.details["exact"] == (not approximate)


def test_auto_turns_approximate_when_all_pairs_take_too_long(monkeypatch):
    points, labels = blobs([700] * 3, [0, 20, 40], width=12)
    assert sc.cluster(points, "euclidean", k=3).details["exact"]
    monkeypatch.setattr(neighbors, "AFFORDABLE_SECONDS", 0)
    for similarity in ("euclidean", closeness):
        result = sc.cluster(points, similarity, k=3)
        assert not result.details["exact"]
        assert sc.matching_error(labels, result.labels) == 0


def awkward_data(kind, n, rng):
    table = rng.integers(3, size=(n, 3)) * (rng.random((n, 3)) < 0.6)
    links = rng.integers(1, 3, (n, n)) * (rng.random((n, n)) < 0.12)
    words = [
        " ".join(rng.choice(list("abcdefghijkl"), rng.integers(3))).replace(" ", "x ")
        for _ in table
    ]
    return {
        **dict.fromkeys(["euclidean", "cosine", "linear", "rbf"], table),
        **dict.fromkeys(["tfidf", "jaccard", "containment", "edit_distance"], words),
        "smith_waterman": ["".join(rng.choice(list("WKLP"), rng.integers(1, 9))) for _ in table],
        "walk": sparse.csr_array(links),
        "precomputed": [links, sparse.csr_array(links), sparse.csr_array(links + links.T)][n % 3],
        "precomputed_distance": [links, sparse.csr_array(links), sparse.csr_array(links + links.T)][
            n % 3
        ],
    }[kind]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(seed=st.integers(0, 10**6), n=st.integers(1, 30))
@pytest.mark.parametrize(
    "name",
    [
        "euclidean",
        "cosine",
        "linear",
        "rbf",
        "tfidf",
        "jaccard",
        "containment",
        "edit_distance",
        "smith_waterman",
        "walk",
        "precomputed",
        "precomputed_distance",
    ],
)
def test_any_input_gives_a_consistent_result(name, seed, n):
    rng = np.random.default_rng(seed)
    data, k = awkward_data(name, n, rng), int(rng.integers(n + 1)) or None
    options = [{}, {}, {"neighbors": 2}, {"approximate": True}, {"reassign": "median"}][
        rng.integers(5)
    ]
    result = sc.cluster(data, name, k=k, **options)
    placed = result.labels >= 0
    assert set(result.labels[placed]) == set(range(result.n_clusters))
    assert (
        result.n_clusters == k
        if name.startswith(("pre", "walk")) and k
        else result.n_clusters <= (k or n)
    )
    assert k or placed.all()
    alone = np.where(placed, result.labels, n + np.arange(n))
    assert sc.matching_error(alone, result.pruning.labels) == 0
    assert (result.labels[result.representatives] == np.arange(result.n_clusters)).all()
    assert ((result.strengths >= 0) & (result.strengths <= 1)).all()
    assert len(sc.build_tree(data, name)) == n


def test_a_threshold_never_separates_identical_peptides():
    result = sc.cluster(["AKL", "MKWVCHYMKW", "AKL"], "smith_waterman", threshold=50)
    assert result.labels.tolist() == [0, 1, 0]
    assert sc.cluster(["", "cat", ""], "tfidf", threshold=0.5).n_clusters == 3


def test_most_of_a_noisy_data_set_is_not_taken_for_one_cluster():
    rng = np.random.default_rng(0)
    labels = rng.integers(50, size=5000)
    points = rng.normal(size=(50, 64))[labels] + 1.5 * rng.normal(size=(5000, 64))
    assert np.bincount(sc.cluster(points, "euclidean").labels).max() < 1000


def test_a_node_that_is_only_linked_to_is_not_isolated():
    graph = nx.DiGraph(nx.ring_of_cliques(2, 14))
    graph.add_edge(0, "cited", weight=0.01)
    assert sc.cluster(graph, k=2).labels.min() == 0
