"""Lists of clusterings under average attraction."""

from itertools import product

import numpy as np
import pytest
from planted_methods import discs, mirrored, naive_reassign, square_corners

import simclust as sc
from simclust.arrays import renumber


def answers(results):
    return [tuple(result.labels) for result in results]


def attracted(seed):
    truth = np.repeat(np.arange(3), 60)
    noise = np.random.default_rng(seed).uniform(-0.6, 0.6, (180, 180))
    return 0.4 * (truth[:, None] == truth) + mirrored(noise), truth


@pytest.mark.parametrize("options", [{}, {"form": "literal", "sample": 10}])
def test_a_list_holds_two_crossing_answers_and_a_tree_cannot(options):
    matrix, rows, columns = square_corners()
    found = answers(sc.cluster_list(matrix, "precomputed", k=2, **options))
    assert set(found[:2]) == {tuple(rows), tuple(columns)}
    tree = sc.build_tree(matrix, "precomputed", method="average")
    assert max(tree.best_pruning(truth).error for truth in (rows, columns)) > 0


@pytest.mark.parametrize("seed", range(3))
def test_the_top_entry_is_the_planted_one(seed):
    matrix, truth = attracted(seed)
    results = sc.cluster_list(matrix, "precomputed", k=3)
    assert answers(results)[0] == tuple(truth)
    assert len(set(answers(results))) == len(results)
    scores = [result.details["score"] for result in results]
    within = matrix[(truth[:, None] == truth) & ~np.eye(180, dtype=bool)]
    assert scores == sorted(scores, reverse=True)
    assert scores[0] == pytest.approx(180 * within.mean())


def test_weights_silence_decoys_in_an_asymmetric_similarity():
    matrix, truth = attracted(0)
    decoys = np.arange(180) % 2 == 0
    rival = np.arange(180) % 3
    matrix[:, decoys] = np.where(rival[:, None] == rival[decoys], 1, -1)
    plain = sc.cluster_list(matrix, "precomputed", k=3)
    weighted = sc.cluster_list(matrix, "precomputed", k=3, weights=~decoys)
    assert tuple(truth) not in answers(plain)
    assert answers(weighted)[0] == tuple(truth)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_literal_list_has_what_every_labelling_of_the_sample_induces(weighted):
    matrix = np.random.default_rng(0).uniform(-1, 1, (12, 12))
    results = sc.cluster_list(
        matrix, "precomputed", k=3, form="literal", sample=4, weighted=weighted
    )
    sample, rest = results[0].details["sampled"], np.ones(12, bool)
    rest[sample] = False
    found = {tuple(renumber(result.labels[rest])) for result in results}
    expected = set()
    for groups in {tuple(renumber(np.array(each))) for each in product(range(3), repeat=4)}:
        for chosen in product([0, 1] if weighted else [1], repeat=4):
            labels, weights = np.full(12, -1), np.ones(12)
            labels[sample], weights[sample] = groups, chosen
            expected.add(tuple(renumber(naive_reassign(matrix * weights, labels, "mean")[rest])))
    assert found == expected
    assert results[0].details["candidates"] == 14 * (16 if weighted else 1)


def test_a_sample_places_the_rest_by_average():
    points, truth, _ = discs(0, b=0)
    best = sc.cluster_list(points, "euclidean", k=3, sample=40)[0]
    assert best.labels.tolist() == truth.tolist()
    assert best.assign([[7, 0]]).tolist() == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"form": "literal", "sample": 180}, "form='bounded'"),
        ({"form": "literal", "sample": 12, "weighted": True}, "form='bounded'"),
        ({"form": "quick"}, "'quick'"),
        ({"weighted": True}, "give weights="),
        ({"weights": [1, 2]}, "180 numbers"),
        ({"tries": 0}, "tries"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        sc.cluster_list(attracted(0)[0], "precomputed", k=3, **options)
