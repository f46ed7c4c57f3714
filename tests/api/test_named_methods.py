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
        ({"k": 2, "random_state": -1}, "RandomState, a Generator or None"),
        ({"k": 2, "random_state": ""}, "random_state"),
        ({"threshold": "1"}, "threshold must be a number"),
        ({"k": 2, "approximate": "no"}, "True or False"),
        ({"k": 2, "method": ["average"]}, "choose from auto"),
        ({"k": 2, "method": "ostrovsky", "neighbors": 5}, "takes no neighbors"),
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


SEEDED = {
    "cluster": lambda **seed: sc.cluster(
        POINTS, "euclidean", k=5, method="landmark", sample=50, **seed
    ).labels.tolist(),
    "auto": lambda **seed: sc.build_tree(POINTS, "euclidean", approximate=True, **seed).fingerprint,
    "list": lambda **seed: sc.cluster_list(POINTS, "euclidean", k=5, tries=2, **seed)[
        0
    ].labels.tolist(),
    "graph": lambda **seed: sc.neighbor_graph(
        POINTS, "euclidean", neighbors=3, approximate=True, **seed
    ).indices.tolist(),
    "clusterability": lambda **seed: sc.clusterability(POINTS[:40], k=3, **seed).to_json(),
}


@pytest.mark.parametrize("name", SEEDED)
def test_every_call_takes_scikit_learns_random_states(name):
    call = SEEDED[name]
    assert call(random_state=None) == call(random_state=0) == call()
    assert call(random_state=2**40) == call(random_state=np.int64(2**40))
    for make in np.random.RandomState, np.random.default_rng:
        assert call(random_state=make(1)) == call(random_state=int.from_bytes(make(1).bytes(3)))


@pytest.mark.parametrize(("share", "size"), [(np.float32(0.5), 100), (0.001, 3)])
def test_a_share_samples_at_least_k_items(share, size):
    assert sc.cluster(POINTS, "euclidean", k=3, sample=share).details["sample"] == size
