import json

import naive_diagnostics as naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

import simclust as sc
from simclust.diagnostics.properties import approximation, stability

quick = settings(derandomize=True, deadline=None, max_examples=30)
EXACT_MARGINS = {
    "sign_separation": naive.sign_margin,
    "strict_separation": naive.strict_margin,
    "average_attraction": naive.attraction_margin,
    "strong_stability": naive.strong_margin,
    "weak_stability": naive.weak_margin,
    "large_subsets": lambda K, labels: naive.strong_margin(K, labels, -(-len(K) // 2)),
}


@st.composite
def instances(draw):
    """Small matrices, with and without ties, symmetry, singletons and planted classes."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    labels = np.unique(random.integers(3, size=random.integers(3, 9)), return_inverse=True)[1]
    shape = (len(labels),) * 2
    K = random.integers(-1, 2, shape) / 2 if draw(st.booleans()) else random.uniform(-1, 1, shape)
    K = K + draw(st.sampled_from([0, 0.5, 1, 1.5])) * (labels[:, None] == labels)
    return mirrored(K) if draw(st.booleans()) else K, labels


def mirrored(K):
    return np.triu(K) + np.triu(K, 1).T


def diagnose(K, labels, **options):
    return sc.diagnose(K, "precomputed", labels=labels, **options)


def blobs(size=20, apart=12.0, seed=0):
    labels = np.repeat([0, 1, 2], size)
    return np.random.default_rng(seed).normal(size=(3 * size, 3)) + apart * np.eye(3)[
        labels
    ], labels


@quick
@given(instances())
def test_small_margins_equal_brute_force(instance):
    report = diagnose(*instance, large=0.5)
    for name, margin in EXACT_MARGINS.items():
        expected = margin(*instance)
        assert report[name].exact, name
        assert report[name].margin == pytest.approx(expected), name
        assert report[name].holds == (expected > 1e-12), name
    assert len(report["relaxed_separation"].witness["deleted"]) == naive.fewest_deletions(*instance)
    assert report["relaxed_separation"].exact


@quick
@given(instances(), st.sampled_from([0, 0.0005, 1]))
def test_bounds_enclose_brute_force_without_enumeration(instance, budget):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stability, "LARGEST_CLASS", 0)
        patch.setattr(stability, "LARGEST_PAIR", 0)
        report = diagnose(*instance, large=0.5, budget=budget, noise=0)
    K, labels = instance
    truths = {name: margin(K, labels) for name, margin in EXACT_MARGINS.items()}
    truths["relaxed_separation"] = 1 - naive.fewest_deletions(K, labels)
    deletions = [[], *naive.subsets(range(len(K)))]
    needed = min(len(gone) + naive.most_outsiders(K, labels, gone) for gone in deletions)
    for name, truth in (truths | {"good_neighborhood": 1 - needed}).items():
        assert report[name].lower - 1e-12 <= truth <= report[name].upper + 1e-12, name


@quick
@given(instances())
def test_witnesses_re_evaluate(instance):
    K, labels = instance
    report = diagnose(K, labels, large=0.5)
    evaluations = {
        "sign_separation": lambda pair: K[*pair] * (1 if len(set(labels[pair])) == 1 else -1),
        "threshold_separation": lambda inside, across: K[*inside] - K[*across],
        "strict_separation": lambda item, inside, outside: K[item, inside] - K[item, outside],
        "average_attraction": lambda item, rival: naive.preference(
            K, labels, [item], np.flatnonzero(labels == rival)
        ),
        "weighted_attraction": lambda weights: naive.attraction_margin(
            K * [weights[x] for x in range(len(K))], labels
        ),
        "strong_stability": lambda subset, rival: naive.preference(K, labels, subset, rival),
        "large_subsets": lambda subset, rival: naive.preference(K, labels, subset, rival),
        "weak_stability": lambda subset, rival: naive.weak_preference(K, labels, subset, rival),
    }
    for name, evaluate in evaluations.items():
        if report[name].margin < np.inf:
            assert evaluate(**report[name].witness) == pytest.approx(report[name].margin), name
    assert naive.strict_margin(K, labels, report["relaxed_separation"].witness["deleted"]) > 0
    crowded = report["good_neighborhood"].witness
    assert naive.most_outsiders(K, labels, crowded["deleted"]) == crowded["outsiders"]


@pytest.mark.parametrize("seed", range(4))
def test_weighted_attraction_equals_the_whole_linear_programme(seed):
    labels = np.repeat([0, 1, 2], 25)
    member = labels == np.arange(3)[:, None]
    K = np.random.default_rng(seed).uniform(-1, 1, (75, 75)) + 0.1 * seed * member[labels]
    np.fill_diagonal(K, 0)
    rows = [
        [*(K[x] * (member[other] / 25 - member[labels[x]] / 24)), 1]
        for x in range(75)
        for other in {0, 1, 2} - {labels[x]}
    ]
    best = -linprog([0] * 75 + [-1], rows, np.zeros(150), bounds=[(0, 1)] * 75 + [(0, None)]).fun
    check = diagnose(K, labels)["weighted_attraction"]
    assert check.exact and check.holds == (best > 1e-9)
    assert check.margin == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("enumerated", [12, 0])
@pytest.mark.parametrize("seed", range(8))
def test_approximation_stability_against_all_partitions(seed, enumerated, monkeypatch):
    monkeypatch.setattr(approximation, "LARGEST_ENUMERATION", enumerated)
    labels = np.arange(7) % (2 + seed % 2)
    D = squareform(pdist(np.random.default_rng(seed).normal(size=(7, 2)) + seed * labels[:, None]))
    report = sc.diagnose(D, "precomputed_distance", labels=labels, c=1.2, epsilon=0.2)
    check, truth = (
        report["approximation_stability"],
        naive.approximation_margin(D, labels, 1.2, 0.2),
    )
    assert check.lower - 1e-9 <= truth <= check.upper + 1e-9
    assert check.exact or not enumerated
    if check.witness:
        rival = np.array([check.witness["clustering"][x] for x in range(7)])
        assert naive.error(labels, rival) > 0.2
        assert naive.median_cost(D, rival) == pytest.approx(check.witness["cost"])


def test_approximation_stability_is_certified_or_refuted_on_larger_inputs():
    for apart, holds in (100, True), (1, False):
        X, labels = blobs(apart=apart)
        assert sc.diagnose(X, "euclidean", labels=labels)["approximation_stability"].holds is holds


def test_cores_leave_out_the_bridge_and_have_the_promised_distances():
    X, labels = blobs(apart=30)
    X[:3] = [[18, 12, 0], [16, 14, 0], [90, 0, 0]]
    check = sc.diagnose(X, "euclidean", labels=labels)["core_structure"]
    assert check.holds and sorted(check.violators) == [0, 1, 2]
    found = sc.cluster(X, "euclidean", method="stable_kmedian", **check.options)
    assert sc.matching_error(labels, found.labels) == 0
    D, same = squareform(pdist(X[3:])), labels[3:, None] == labels[3:]
    assert D[same].max() < check.details["tau"] < D[~same].min() / 2
    assert not sc.diagnose(X, "euclidean", labels=labels, radius=0.1)["core_structure"].holds


@pytest.mark.parametrize(
    ("entries", "labels", "basis", "margin"),
    [
        (
            {(0, 1): 1, (2, 3): 1, (4, 5): 1, (0, 4): 0.6}
            | {(x, y): 0.5 for x in (0, 1) for y in (2, 3)},
            [0, 0, 0, 0, 1, 1],
            "strong_stability",
            1 / 15,
        ),
        ({(0, 1): 0.5, (2, 3): 1, (0, 2): 0.6}, [0, 0, 1, 1], "weak_stability", 0.2),
    ],
)
def test_stable_but_not_separated(entries, labels, basis, margin):
    K = np.zeros((len(labels),) * 2)
    K[*np.transpose(list(entries))] = list(entries.values())
    report = diagnose(K + K.T, labels)
    assert (report.basis, report.method) == (basis, "average")
    assert report[basis].margin == pytest.approx(margin)


def test_an_asymmetric_similarity_gets_an_asymmetric_method():
    K = np.array([[0, 9, 8, 0], [9, 0, 8, 0], [5, 5, 0, 6], [0, 0, 1, 0]])
    report = diagnose(K, list("aabb"))
    assert report.method == "mutual_rank" and report["strong_stability"].margin == 1
    assert report["core_structure"].holds is None


def test_large_classes_are_certified_or_unknown_past_the_budget():
    halves, labels = np.repeat(range(4), 20), np.repeat([0, 1], 40)
    K = np.where(halves[:, None] == halves, 0.98, 0.5 * (labels[:, None] == labels))
    K = mirrored(K + np.random.default_rng(0).uniform(0, 0.02, K.shape))
    K[0, 40] = K[40, 0] = 0.6
    K[1, 25] = K[25, 1] = 0  # only the spectral certificate sees past this pair
    report = diagnose(K, labels)
    assert report["strict_separation"].holds is False
    assert report["strong_stability"].lower > 0.05 and report["weak_stability"].holds
    assert diagnose(K, labels, budget=0)["strong_stability"].holds is None


def test_a_class_of_two_loose_halves_is_refuted_by_a_half():
    parts = np.repeat([0, 1, 2], 25)
    K = np.array([[1, 0.1, 0.3], [0.1, 1, 0], [0.3, 0, 1]])[parts][:, parts]
    check = diagnose(K, parts == 2)["strong_stability"]
    assert check.share == 1 and check.holds is False
    assert check.margin == pytest.approx(-0.2) and check.witness["subset"] == list(range(25))


def test_twins_leave_large_subsets_and_neighbourhoods():
    labels = np.repeat(range(4), 30)
    K = 0.6 * (labels[:, None] == labels) + np.roll(np.eye(120), 60, axis=1)
    report = diagnose(K, labels, large=0.1)
    assert report["weak_stability"].holds is False and report["large_subsets"].holds
    assert report["good_neighborhood"].details["alpha"] == 1 / 120 and report.method == "robust"
    tree = sc.build_tree(K, "precomputed", method=report.method, **report.options)
    assert tree.best_pruning(labels).error == 0


def test_hubs_are_the_items_to_delete():
    labels, random = np.repeat([0, 1, 2], 30), np.random.default_rng(0)
    K = random.uniform(size=(90, 90)) + (labels[:, None] == labels)
    K[[4, 50]] = K[:, 4] = K[:, 50] = 3
    check = diagnose(K, labels)["relaxed_separation"]
    assert check.holds and check.exact and check.violators == [4, 50]
    assert diagnose(K, labels, noise=1 / 90)["relaxed_separation"].holds is False


def test_the_advised_threshold_recovers_the_classes():
    X, labels = blobs()
    report = sc.diagnose(X, "euclidean", labels=labels)
    found = sc.cluster(X, "euclidean", method=report.method, **report.options)
    assert f"threshold={report.options['threshold']}" in report.advice
    assert sc.matching_error(labels, found.labels) == 0


def test_more_noise_than_a_guarantee_allows_brings_no_promise():
    X, labels = blobs(apart=1)
    report = sc.diagnose(X, "euclidean", labels=labels, noise=0.9)
    assert report["relaxed_separation"].holds and report.method == "auto"


def test_every_way_to_give_some_labels_agrees():
    X, labels = blobs(size=6, apart=2)
    ids = [f"p{i}" for i in range(18)]
    some = {ids[i]: int(labels[i]) for i in range(0, 18, 2)}
    listed = [some.get(name) for name in ids]
    reports = [
        sc.diagnose(X, "euclidean", labels=given, ids=ids)
        for given in (some, listed, np.array(listed, float), pd.Series(some)[::-1])
    ]
    reports.append(sc.diagnose(pd.DataFrame(X, ids).assign(label=listed), "euclidean"))
    alone = sc.diagnose(X[::2], "euclidean", labels=labels[::2], ids=ids[::2])
    for report in reports:
        assert (report.n_items, report.n_labelled) == (18, 9)
        assert [(c.margin, c.violators) for c in report.values()] == [
            (c.margin, c.violators) for c in alone.values()
        ]


def test_matrix_forms_and_threads_agree_and_the_matrix_is_untouched():
    X, labels = blobs(size=8, apart=2)
    K = squareform(1 / pdist(X)) + np.eye(24)
    K.flags.writeable = False
    forms = K, csr_array(K), 1 / pdist(X)
    assert len({diagnose(form, labels, n_jobs=j).to_json() for form in forms for j in (1, 2)}) == 1


@pytest.mark.parametrize("labels", ["aaaa", "abcd"])
def test_vacuous_conditions_have_infinite_margin(labels):
    report = diagnose(np.ones((4, 4)), list(labels))
    for name in "strict_separation", "weak_stability", "weighted_attraction":
        assert report[name].holds and report[name].margin == np.inf
    assert json.loads(report.to_json())["properties"]["strong_stability"]["margin"] == "inf"


def test_similarities_are_ranked():
    X, labels = blobs(size=10, apart=30)
    X *= np.random.default_rng(0).uniform(0.01, 1, (30, 1))
    ranking = sc.diagnose(X, ["euclidean", "cosine"], labels=labels)
    assert list(ranking) == ["cosine", "euclidean"] and "The best is cosine" in str(ranking)
    assert json.loads(ranking.to_json())["reports"]["cosine"]["method"] == "components"
    named = sc.diagnose(X, {"length": "euclidean", "<angle>": "cosine"}, labels=labels)
    assert named.best == "<angle>" and "<angle>" not in named._repr_html_()


def test_users_text_stays_text():
    X, labels = blobs(size=4, apart=0)
    ids = [f"<b>{i}\x1b[2J" for i in range(12)]
    report = sc.diagnose(X, "euclidean", labels=[f"<i>{label}" for label in labels], ids=ids)
    html = report._repr_html_()
    assert "&lt;b&gt;" in html and "<b>" not in html and "<i>" not in html
    assert "\x1b" not in str(report)
    parsed = json.loads(report.to_json(), parse_constant=pytest.fail)
    assert parsed["properties"]["strict_separation"]["witness"]["item"] in ids


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": None}, "needs labels"),
        ({"labels": [0, 1]}, "do not fit 4 items"),
        ({"labels": {"x": 1}}, "no item has that ID"),
        ({"labels": [0, None, None, np.nan]}, "at least 2 labelled"),
        ({"noise": 5}, "noise must be"),
        ({"c": 0.5}, "c must be"),
        ({"memory_limit": 10}, "label fewer items"),
        ({"similarity": []}, "at least one similarity"),
        ({"data": csr_array(np.eye(4)), "similarity": "precomputed_distance"}, "absent"),
    ],
)
def test_bad_input_is_refused(options, message):
    usual = {"data": np.eye(4), "similarity": "euclidean", "labels": [0, 0, 1, 1]}
    with pytest.raises(ValueError, match=message):
        sc.diagnose(**usual | options)
