import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import pairwise_distances, pairwise_kernels

import simclust as sc
from simclust.graph.comparison import compare
from simclust_plugins import walk

quick = settings(derandomize=True, deadline=None, max_examples=40)
VECTOR_NAMES = ["cosine", "linear", "polynomial", "rbf", "laplacian", "euclidean", "manhattan"]


@pytest.mark.parametrize("name", VECTOR_NAMES)
@pytest.mark.parametrize("width", [4, 40])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_vector_similarities_equal_scikit_learn(name, width, form):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(700, width)) * (rng.random((700, width)) < 0.5)
    rows[:, 0] += 1
    peer = pairwise_distances if name in ("euclidean", "manhattan") else pairwise_kernels
    expected = peer(rows, metric=name)
    assert np.allclose(sc.pairwise(form(rows), name), expected, atol=1e-6)
    assert np.allclose(
        sc.pairwise(form(rows[:9]), name, other=rows[9:]), expected[:9, 9:], atol=1e-6
    )
    first, second = np.sort(rng.integers(700, size=50)), rng.integers(700, size=50)
    assert np.allclose(
        compare(form(rows), name)[1].pairs(first, second), expected[first, second], atol=1e-6
    )


@pytest.mark.parametrize("width", [1, 30])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_close_points_far_from_the_origin_keep_their_distance(width, form):
    points = np.zeros((5, width))
    points[:2, 0] = 1e8, 1e8 + 1
    assert sc.pairwise(form(points), sc.get_similarity("rbf", gamma=1))[0, 1] == pytest.approx(
        np.exp(-1)
    )


def test_cosines_are_clipped_and_survive_extreme_scales():
    rows = np.array([[1, 1, 1], [1, 1, 1], [1e200] * 3, [1e-200] * 3])
    for form in (rows, sparse.csr_array(rows)):
        assert (
            1 - 1e-15 <= sc.pairwise(form, "cosine").min() <= sc.pairwise(form, "cosine").max() <= 1
        )
    assert sc.build_tree(rows, "cosine", method="average").heights.min() >= 0


def test_unsorted_sparse_rows_are_read_right_and_left_alone():
    rows = sparse.csr_array(([1.0, 2, 2, 1], [0, 1, 1, 0], [0, 2, 4]))
    assert sc.pairwise(rows, "cosine")[0, 1] == pytest.approx(1)
    assert sc.pairwise(rows, "manhattan")[0, 1] == 0
    assert rows.indices.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_array, sparse.coo_array])
def test_a_damaged_sparse_matrix_is_refused(form):
    matrix = form(np.eye(3))
    (matrix.col if form is sparse.coo_array else matrix.indices)[1] = 10**6
    with pytest.raises(ValueError, match="damaged"):
        sc.cluster(matrix, "precomputed", k=2)


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        ({"a": [1, 2], "b": [3, np.nan]}, "euclidean", r"'b' has NaN .* column 1"),
        (sparse.csr_array([[1, 0], [0, np.inf]]), "cosine", "item 1 has NaN or infinity"),
        (["some", "text"], "cosine", "tfidf"),
        ("reads.fasta", "smith_waterman", "read"),
        ([[1, 2], [3]], "euclidean", "item 1 has 1 values"),
        (["text", None], "tfidf", "item 1 is of type NoneType"),
        (np.ones((2, 3)), "precomputed", "square"),
        (np.ones(4), "precomputed", "not the pairs"),
        (np.eye(2), "cosin", "cosine"),
        (pd.DataFrame({"x": [1, 2], "name": ["a", "b"]}), "euclidean", "'name' is not numeric"),
    ],
)
def test_bad_data_is_named(data, name, message):
    with pytest.raises(ValueError, match=message):
        sc.pairwise(data, name)


def test_id_and_label_columns_are_never_features():
    frame = pd.DataFrame(
        {"ID": [7, 900], "x": [0, 3], "Class": [0, 50], "y": [0, 4], "TARGET": [1, 9]}
    )
    assert sc.pairwise(frame, "euclidean")[0, 1] == 5
    assert sc.cluster(frame, "euclidean", k=2).ids == [7, 900]
    assert sc.cluster(pd.Series({"p": "cat", "q": "cats"}), "edit_distance", k=1).ids == ["p", "q"]


@quick
@given(
    st.lists(
        st.lists(st.sampled_from(["cat", "Dog", "dog", "épée", "x9", "bird,"]), min_size=1),
        min_size=1,
    ),
    st.sampled_from([("word", (1, 1)), ("word", (1, 2)), ("char", (2, 3))]),
)
def test_tfidf_equals_scikit_learn(documents, kind):
    texts, options = (
        [" ".join(words) for words in documents],
        {"analyzer": kind[0], "ngram_range": kind[1]},
    )
    vectors = TfidfVectorizer(sublinear_tf=True, **options).fit_transform(texts)
    assert np.allclose(
        sc.pairwise(texts, sc.get_similarity("tfidf", **options)), (vectors @ vectors.T).toarray()
    )


def test_limits_never_empty_a_document():
    texts = ["to be or not to be", "not to be", "rare", "cats purr", "cats nap"]
    values = sc.pairwise(texts, sc.get_similarity("tfidf", min_df=2))
    assert np.allclose(values.diagonal(), 1)
    assert values[0, 1] > 0.5


def test_text_without_spaces_or_with_marks():
    for pair in (
        ["我喜欢机器学习", "我喜欢深度学习"],
        ["हिन्दी भाषा", "हिन्दी साहित्य"],
        ["cafe\u0301 noir", "CAFÉ crème"],
    ):
        assert 0.2 < sc.pairwise(pair, "tfidf")[0, 1] < 0.5


@quick
@given(st.lists(st.frozensets(st.sampled_from("abcdef")), min_size=2, max_size=6))
def test_set_overlaps_follow_their_definitions(sets):
    for name, whole in (("jaccard", frozenset.union), ("containment", lambda a, _: a)):
        expected = np.array([[len(a & b) / max(1, len(whole(a, b))) for b in sets] for a in sets])
        assert np.allclose(sc.pairwise(sets, name), expected)
        assert np.allclose(sc.pairwise(sets[:1], name, other=sets), expected[:1])
        assert np.allclose(sc.pairwise([" ".join(words) for words in sets], name), expected)


@quick
@given(st.lists(st.text("ACGT", min_size=3, max_size=20), min_size=1, max_size=5))
def test_spectrum_counts_shared_kmers(sequences):
    counts = CountVectorizer(analyzer="char", ngram_range=(3, 3)).fit_transform(sequences)
    assert np.allclose(
        sc.pairwise(sequences, "spectrum"), pairwise_kernels(counts, metric="cosine")
    )
    plain = sc.get_similarity("spectrum", normalize=False)
    assert (sc.pairwise(sequences, plain) == (counts @ counts.T).toarray()).all()


def test_edit_distance():
    assert sc.pairwise(["kitten", "sitting", ""], "edit_distance")[0].tolist() == [0, 3, 6]


@pytest.mark.parametrize("exact_nodes", [4096, 0])
def test_walk_follows_its_formula(exact_nodes, monkeypatch):
    monkeypatch.setattr(walk, "EXACT_NODES", exact_nodes)
    links = sparse.random_array((40, 40), density=0.2, rng=0)
    both = (links + links.T).toarray()
    step = 0.8 * both / np.sqrt(np.outer(both.sum(0), both.sum(0))) + 0.2 * np.eye(40)
    expected = pairwise_kernels(np.linalg.matrix_power(step, 3), metric="cosine")
    assert np.allclose(sc.pairwise(links, "walk"), expected)


def test_an_unknown_parameter_lists_the_known_ones():
    with pytest.raises(ValueError, match="it takes gamma"):
        sc.get_similarity("rbf", sigma=1)
