"""Data and labels mean the same in whatever container they come."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_matrix, csc_array, csr_array
from scipy.spatial.distance import cdist

import simclust as sc

POINTS = np.array([[0, 1], [9, 1], [0, 2], [9, 2], [1, 5], [8, 0.0]])
TRUTH, IDS = [0, 1] * 3, list("abcdef")


@pytest.mark.parametrize("form", [pd.DataFrame, coo_matrix, csc_array, tuple])
def test_a_dataset_made_by_hand_takes_any_form_of_data(form):
    ids = pd.Series(IDS, index=range(5, -1, -1))
    result = sc.cluster(sc.Dataset(form(POINTS), ids), "euclidean", k=2)
    assert result.to_frame().representative.tolist() == ["c", "b"] * 3


@pytest.mark.parametrize("wrap", [lambda matrix: matrix, sc.Dataset])
def test_sparse_matrices_are_checked_and_left_as_they_are(wrap):
    unsorted = csr_array(([1.0, 2, 3], [1, 0, 0], [0, 3, 3]), shape=(2, 2))
    assert sc.pairwise(wrap(unsorted), "manhattan")[0, 1] == 6
    assert unsorted.indices.tolist() == [1, 0, 0]
    outside, backwards = csr_array(np.eye(2)), csr_array((2, 2))
    outside.indices[0], backwards.indptr[1] = 7, 7
    for damaged in outside, backwards:
        with pytest.raises(ValueError, match="damaged"):
            sc.pairwise(wrap(damaged), "manhattan")


def test_masked_values_are_missing():
    with pytest.raises(ValueError, match="item 4 has NaN"):
        sc.pairwise(np.ma.masked_equal(POINTS, 5), "euclidean")


def test_a_frame_of_integers_stays_exact():
    same = sc.similarity_function(lambda a, b: a[0] == b[0], compile=False)
    assert sc.pairwise(pd.DataFrame({"hash": [2**60, 2**60 + 1]}), same)[0, 1] == 0


def test_an_index_that_repeats_matters_only_where_it_names_the_items():
    frame = pd.DataFrame(POINTS, index=[0] * 6)
    with pytest.raises(ValueError, match="more than once"):
        sc.cluster(frame, "euclidean", k=2)
    assert sc.cluster(frame, "euclidean", k=2, ids=IDS).assign(frame).tolist() == TRUTH


@pytest.mark.parametrize(
    ("data", "ids", "message"),
    [(np.array(3), None, "collection"), (POINTS, [], "0 ids"), (POINTS, [[0]] * 6, "tuples")],
)
def test_unusable_data_and_ids_are_refused(data, ids, message):
    with pytest.raises(ValueError, match=message):
        sc.pairwise(data, "euclidean", ids=ids)


@pytest.mark.parametrize("ids", [IDS, [5, 4, 3, 2, 1, 0]])
def test_a_new_by_old_matrix_is_matched_by_id(ids):
    square = pd.DataFrame(cdist(POINTS, POINTS), ids, ids)
    result, turned = sc.cluster(square, "precomputed_distance", k=2), square.iloc[:, ::-1]
    assert result.assign(turned).tolist() == TRUTH
    assert result.assign(pd.DataFrame(square.to_numpy())).tolist() == TRUTH
    assert np.allclose(sc.pairwise(square, "precomputed_distance", other=turned), square)
    with pytest.raises(ValueError, match="no such column"):
        result.assign(square.rename(columns={ids[0]: "stray"}))


def test_one_vector_and_no_items_to_assign():
    result = sc.cluster(POINTS, "euclidean", k=2)
    assert result.assign(()).tolist() == []
    with pytest.raises(ValueError, match="goes in a list"):
        result.assign(POINTS[0])


def test_labels_by_id_may_come_in_any_order():
    ordered = pd.Series(TRUTH, IDS)
    shuffled = ordered.sort_values()
    tree = sc.build_tree(POINTS, "euclidean", method="average", ids=IDS)
    assert tree.best_pruning(shuffled).error == tree.best_pruning(shuffled[1:]).error == 0
    assert sc.matching_error(shuffled, ordered) == 0
    assert sc.matching_error(shuffled.to_dict(), ordered.to_dict()) == 0
    assert sc.matching_error({"a": 0, "b": 0}, {"b": 1, "a": 0, "c": 1}) == 0.5


def test_series_with_no_ids_go_by_position():
    truth = pd.Series(TRUTH).sort_values()
    assert sc.matching_error(truth, pd.Series([0, 0, 0, 1, 1, 1])) == 0


@pytest.mark.parametrize(
    "labels", [np.array([TRUTH]).T, pd.DataFrame({"y": TRUTH}), [[0]] * 6, 3, {"z": 0}]
)
def test_labels_that_are_not_one_an_item_are_refused(labels):
    with pytest.raises(ValueError, match="label"):
        sc.matching_error(labels, TRUTH)
    with pytest.raises(ValueError, match="label"):
        sc.build_tree(POINTS, "euclidean").best_pruning(labels)
    with pytest.raises(ValueError, match="label"):
        sc.diagnose(POINTS, "euclidean", labels=labels)


@pytest.mark.parametrize("name", ["similarity", "directed", "links", "adjacency"])
def test_a_columns_name_is_not_taken_for_an_attribute(name):
    frame = pd.DataFrame(POINTS, columns=["x", name])
    assert sc.cluster(frame, "euclidean", k=2).labels.tolist() == TRUTH
    assert sc.clusterability(frame, k=2).labels.tolist() == TRUTH
    with pytest.raises(ValueError, match="say which similarity"):
        sc.cluster(frame, k=2, method="average")


def test_every_similarity_of_a_diagnosis_gets_the_ids():
    labels = dict(zip(IDS, TRUTH, strict=True))
    ranking = sc.diagnose(iter(POINTS), ["euclidean", "rbf"], labels=labels, ids=iter(IDS))
    assert [report.n_labelled for report in ranking.values()] == [6, 6]
