import numpy as np
import pandas as pd
import pytest

import simclust as sc

POINTS = np.random.default_rng(0).normal(size=(200, 3))


@pytest.mark.parametrize("method", ["single", "average", "boruvka", "mutual_rank"])
@pytest.mark.parametrize("options", [{}, {"neighbors": 5}, {"sample": 50}], ids=str)
def test_cluster_is_a_cut_of_the_tree(method, options):
    tree = sc.build_tree(POINTS, "rbf", method=method, **options)
    assert (sc.cluster(POINTS, "rbf", k=6, method=method, **options).labels == tree.cut(6)).all()


@pytest.mark.parametrize(
    "options", [{"min_cluster_size": 15}, {"reassign": True}, {"reassign": "median"}]
)
def test_added_steps_keep_labels_and_pruning_in_step(options):
    result = sc.cluster(POINTS, "euclidean", k=4, method="average", **options)
    assert (result.labels != sc.cluster(POINTS, "euclidean", k=4, method="average").labels).any()
    assert (result.pruning.labels == result.labels).all()
    assert np.bincount(result.labels).min() >= options.get("min_cluster_size", 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 201}, "from 1 to 200"),
        ({"k": 2, "threshold": 1}, "not both"),
        ({"method": "average"}, "needs k or threshold"),
        ({"method": "ward", "k": 2}, "choose from auto"),
        ({"k": 2, "neighbours": 5}, "no option 'neighbours'"),
        ({"k": 2, "n_jobs": 0}, "n_jobs"),
        ({"k": 2, "ids": [0] * 200}, "more than once"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sc.cluster(POINTS, "euclidean", **options)


def test_new_items_get_the_same_labels_in_a_batch_and_a_stream():
    result, new = sc.cluster(POINTS, "euclidean", k=4), POINTS[:50] * 1.1
    assert (result.assign(POINTS) == result.labels).all()
    assert result.assign(new).tolist() == list(result.assign_stream(new, batch_size=7))
    assert (result.assign(iter(new)) == result.assign(new)).all()


def test_named_columns_are_matched_by_name(tmp_path):
    frame = pd.DataFrame(POINTS, columns=["a", "b", "c"])
    frame.to_csv(tmp_path / "old.csv", index=False)
    sc.cluster(sc.read(tmp_path / "old.csv"), k=4).save(tmp_path / "saved")
    result, turned = sc.load(tmp_path / "saved"), frame[["c", "a", "b"]].rename(columns=str.upper)
    assert (result.assign(turned) == result.labels).all()
    assert np.allclose(sc.pairwise(frame, "euclidean", other=turned).diagonal(), 0)
    with pytest.raises(ValueError, match="column 'c'"):
        result.assign(frame.rename(columns={"c": "d"}))
