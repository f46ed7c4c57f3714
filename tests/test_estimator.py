import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from simclust import SimilarityClustering, similarity_function

TEXTS = ["red cat purrs", "old cat purrs", "city bus stops", "late bus stops"]
POINTS = np.array([[0, 0], [9, 9], [0, 1], [9, 8], [1, 0], [8, 9.0]])


@parametrize_with_checks([SimilarityClustering(), SimilarityClustering(3, method="average")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "container", [list, np.array, pd.Series, lambda x: pd.DataFrame({"text": x})]
)
def test_text_goes_through_a_pipeline(container):
    pipeline = make_pipeline(FunctionTransformer(), SimilarityClustering(2, "tfidf"))
    assert pipeline.fit_predict(container(TEXTS)).tolist() == [0, 0, 1, 1]
    restored = pickle.loads(pickle.dumps(pipeline))
    assert restored.predict(container(["a bus", "a cat"])).tolist() == [1, 0]


def test_it_follows_a_vectorizer():
    pipeline = make_pipeline(TfidfVectorizer(), SimilarityClustering(2, "cosine")).fit(TEXTS)
    assert pipeline.predict(["bus"]).tolist() == [1]


def test_precomputed_matrices_are_fitted_predicted_and_cross_validated():
    model, square = (
        SimilarityClustering(2, "precomputed_distance", "average"),
        cdist(POINTS, POINTS),
    )
    for matrix in (square, pdist(POINTS), pd.DataFrame(square)):
        assert model.fit_predict(matrix).tolist() == [0, 1] * 3
        assert model.predict(cdist([[8, 8]], POINTS)).tolist() == [1]
    assert cross_val_score(model, square, [0, 1] * 3, scoring="rand_score", cv=3).min() == 1


def test_label_columns_are_not_features():
    frame = pd.DataFrame(POINTS, columns=["x", "y"]).assign(label=[0, 0, 0, 900, 900, 900])
    model = SimilarityClustering(2, method="average").fit(frame)
    assert model.labels_.tolist() == model.predict(frame).tolist() == [0, 1] * 3


def test_parameters_reach_the_similarity_and_sets_may_differ_in_size():
    model = SimilarityClustering(2, "rbf", similarity_params={"gamma": 0.25}).fit(POINTS)
    assert model.result_.similarity.gamma == 0.25
    sets = [[1, 2, 3], [1, 2], [7, 8], [7, 8, 9]]
    assert SimilarityClustering(2, "jaccard").fit_predict(sets).tolist() == [0, 0, 1, 1]


@similarity_function(symmetric=True, distance=True, compile=False)
def column_gap(a, b, column=0):
    return abs(a[column] - b[column])


def test_a_grid_search_varies_a_functions_arguments():
    truth = np.arange(20) % 2
    rows = np.column_stack([np.arange(20), 9 * truth, np.full(20, np.nan)])
    grid = {"similarity_params": [{"column": 0}, {"column": 1}]}
    search = GridSearchCV(SimilarityClustering(2, column_gap), grid, scoring="rand_score", cv=2)
    assert search.fit(rows, truth).best_params_ == {"similarity_params": {"column": 1}}
    assert search.best_score_ == 1


def test_a_function_gets_tables_of_any_objects():
    rows = np.array([[0, "a"], [9, "b"], [1, "c"], [8, "d"]], object)
    assert SimilarityClustering(2, column_gap).fit_predict(rows).tolist() == [0, 1, 0, 1]


def test_a_resampled_frame_is_fitted_and_predicted():
    frame = pd.DataFrame(POINTS).iloc[[0, 1, 0, 3]]
    model = SimilarityClustering(2).fit(frame)
    assert model.labels_.tolist() == model.predict(frame).tolist() == [0, 1, 0, 1]


def test_bad_parameters_are_reported_by_fit():
    assert "nothing" in SimilarityClustering(2, "nothing")._repr_html_()
    with pytest.raises(ValueError, match="no similarity is called"):
        SimilarityClustering(2, "nothing").fit(POINTS)
    with pytest.raises(ValueError, match="n_clusters="):
        SimilarityClustering(options={"k": 2}).fit(POINTS)
