import json

import naive_diagnostics as naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.datasets import make_blobs

import simclust as sc
from simclust.diagnostics.measures import axes, losses, pairs, structure
from simclust.diagnostics.measures.optima import Line
from simclust.diagnostics.measures.perturbation import enclosing_radius
from simclust.graph.comparison import compare
from simclust.graph.workers import Workers
from simclust.partition.points import Points

quick = settings(derandomize=True, deadline=None, max_examples=25)
seeds = st.integers(0, 10**6)


def measure(X, k, **options):
    """The measures without the reference, which takes most of the time on small inputs."""
    X = X if hasattr(X, "tocsr") else np.reshape(X, (len(X), -1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(structure, "gaps", lambda _points, ks, *_: dict.fromkeys(ks))
        return sc.clusterability(X, k=k, **options)


def small_points(seed):
    random = np.random.default_rng(seed)
    shape = 7, random.integers(1, 4)
    if seed % 3 == 0:  # ties and duplicates
        return np.vstack(
            [np.arange(4)[:, None] * np.ones(shape[1]), random.integers(4, size=shape)[:3]]
        )
    return random.normal(size=shape) + random.choice([0, 4, 30]) * random.integers(2, size=shape)


def brute_force(X, k):
    (least, best), D = naive.optima(X, k), squareform(pdist(X))
    return {
        "loss": least,
        "variance_ratio": naive.optima(X, 1)[0] / least - 1,
        "separability": least / naive.optima(X, k - 1)[0],
        "worst_pair_ratio": max(naive.pair_ratio(D, labels) for labels in best),
        "epter_ratio": max(naive.pair_ratio(D, labels) for labels in naive.partitions(len(X), k)),
    }


@pytest.mark.parametrize("few", [14, 0])
@quick
@given(seed=seeds, k=st.integers(2, 3))
def test_bounds_enclose_brute_force(few, seed, k):
    X = small_points(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(losses, "FEW_POINTS", few)
        report = measure(X, k)
    for name, truth in brute_force(X, k).items():
        found = getattr(report, name)
        assert found.lower * (1 - 1e-9) <= truth <= found.upper * (1 + 1e-9), name
        assert not found.exact or found.value == pytest.approx(truth), name
        assert found.exact or not few or name == "epter_ratio", name


@quick
@given(seeds, st.sampled_from([0.05, 0.2, 0.5]))
def test_no_perturbation_passes_the_upper_bounds(seed, epsilon):
    X, random = small_points(seed), np.random.default_rng(seed)
    report = measure(X, 2, epsilon=epsilon)
    least, best = naive.optima(X, 2)
    for labels in best:
        for move in random.normal(size=(30, 2, X.shape[1])):
            move *= report.shift / np.linalg.norm(move, axis=1, keepdims=True)
            after = cdist(X, naive.centroids(X, labels) + move).argmin(axis=1)
            assert naive.loss(X, after) / least - 1 <= report.perturbation_loss.upper + 1e-9
            assert naive.error(labels, after) <= report.perturbation_distance.upper + 1e-9


def test_perturbation_on_a_line_is_attained():
    X = np.array([[0], [1], [4], [8], [9], [10]])  # centres 5/3 and 9; the border can pass 4
    report = measure(X, 2, epsilon=0.3)
    assert report.shift == pytest.approx(1.5)
    assert report.perturbation_distance.exact and report.perturbation_distance.value == 1 / 6
    rise = naive.loss(X, np.array([0, 0, 1, 1, 1, 1])) / report.loss.value - 1
    assert report.perturbation_loss.lower == pytest.approx(rise)
    still = measure(X, 2, epsilon=0.2).perturbation_loss
    assert still.exact and still.value == 0


@quick
@given(st.lists(st.integers(-9, 9), min_size=4, max_size=8), st.integers(1, 4))
def test_the_line_programme_is_optimal(values, k):
    values = np.array(values, float)
    line, least = Line(values, k), naive.optima(values[:, None], k)[0]
    assert line.table[k, -1] == pytest.approx(least, abs=1e-9)
    assert naive.loss(values[:, None], next(line.optima(k))) == pytest.approx(least, abs=1e-9)


@quick
@given(seeds, st.integers(4, 40))
def test_one_pass_gives_every_split_and_width(seed, n):
    random = np.random.default_rng(seed)
    X, labels = random.normal(size=(n, 2)), random.permutation(n) % 3
    D, ratios = squareform(pdist(X)), pairs.PairRatios(compare(X, "euclidean")[1], 2, 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairs, "BAND", 5)
        patch.setattr(pairs, "TILE", 7)
        ((split, width),) = ratios.measure([labels])
    assert split / width == pytest.approx(naive.pair_ratio(D, labels))
    cuts = cut_tree(linkage(X, "single"))[:, ::-1].T[1:-1]
    expected = [naive.pair_ratio(D, cut) for cut in cuts]
    assert ratios.splits[2:-1] / ratios.widths[2:-1] == pytest.approx(expected)
    assert ratios.best_cut()[1].value == pytest.approx(max(expected))


@pytest.mark.parametrize("width", [1, 2, 6])
def test_the_enclosing_radius_matches_an_optimiser(width):
    X = np.random.default_rng(width).exponential(size=(80, width))
    inside = {"type": "ineq", "fun": lambda v: v[-1] - np.linalg.norm(X - v[:-1], axis=1)}
    ball = minimize(lambda v: v[-1], [*X.mean(axis=0), 20], constraints=inside, tol=1e-10)
    assert enclosing_radius(Points(X)) == pytest.approx(ball.fun, rel=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_identities_and_implications(seed):
    X = make_blobs(12, centers=3, center_box=(-60, 60), random_state=seed)[0]
    profile, n = measure(X, range(2, 5)), len(X)
    VR = {k: found.value for k, found in profile.variance_ratio.items()}
    S = {k: found.value for k, found in profile.separability.items()}
    assert VR[2] == pytest.approx(1 / S[2] - 1)
    for k, report in profile.items():
        within, WPR = report.loss.value / n, report.worst_pair_ratio.value
        assert within == pytest.approx(X.var(axis=0).sum() * np.prod([S[j] for j in S if j <= k]))
        assert VR[k] + 1 == pytest.approx((VR.get(k - 1, 0) + 1) / S[k])
        assert VR[k] >= 1 / S[k] - 1 - 1e-9
        sizes, centers = np.bincount(report.labels), naive.centroids(X, report.labels)
        between = sizes @ cdist(centers, centers, "sqeuclidean") @ sizes / 2 / n**2
        assert VR[k] == pytest.approx(between / within)
        if WPR > 1:
            assert VR[k] >= WPR**2 / (n - k) and S[k] <= (n - k) / WPR**2
            single = sc.cluster(X, "euclidean", k=k, method="single")
            assert sc.matching_error(report.labels, single.labels) == 0
    assert max(found.value for found in profile.worst_pair_ratio.values()) > 1


def test_the_papers_example():
    report = measure([0, 10, *(19 + np.arange(10) / 10)], 2)
    assert report.epter_ratio.exact and report.epter_ratio.value == pytest.approx(10 / 9.9)
    assert report.worst_pair_ratio.exact and report.worst_pair_ratio.value == pytest.approx(0.9)
    assert report.loss.value == pytest.approx(50.825) and report.labels[:3].tolist() == [0, 0, 1]


def test_a_ratio_of_one_does_not_make_single_linkage_optimal():
    X = np.arange(4.0)[:, None]
    report = measure(X, 2)
    assert report.worst_pair_ratio.value == 1
    single = sc.cluster(X, "euclidean", k=2, method="single")
    assert naive.loss(X, single.labels) > report.loss.value


def test_the_simplex_breaks_the_tempting_bound():
    simplex = np.pad(np.eye(7) / 2**0.5, ((0, 0), (0, 2)))
    report = measure(np.vstack([simplex, [[0] * 7 + [1000, 0], [0] * 7 + [1000, 10]]]), 3)
    S, WPR = report.separability.value, report.worst_pair_ratio.value
    assert pytest.approx(3 / 53) == S and 9 / (2 * WPR**2) < S <= 6 / WPR**2


def test_centres_at_data_points_miss_the_optimum():
    X = np.array([[0, 0], [0, 4], [3, 2], [3, 2]])
    assert measure(X, 2).loss.value == pytest.approx(8)
    found = sc.cluster(X, "euclidean", k=2, method="maurey", tuple_size=1)
    assert naive.loss(X, found.labels) == pytest.approx(26 / 3)


def test_a_remote_point_inflates_only_the_variance_ratio():
    X = np.random.default_rng(0).uniform(size=50)
    before, after = measure(X, 3), measure([*X, 1000], 4)
    assert after.variance_ratio.value > 1000 * before.variance_ratio.value
    assert after.separability.value == pytest.approx(before.separability.value)


def test_a_thin_bridge_ruins_only_the_worst_pair_ratio():
    X = np.repeat([0, 100], 2000) + np.random.default_rng(0).uniform(size=4000)
    before, after = measure(X, 2), measure([*X, *range(2, 100, 2)], 2)
    assert before.worst_pair_ratio.value > 90 and after.worst_pair_ratio.value < 0.05
    assert after.separability.value < 0.01 and after.variance_ratio.value > 100


def test_only_a_certificate_makes_larger_inputs_exact():
    far, near = (make_blobs(60, centers=a * np.eye(3), random_state=0)[0] for a in (100, 4))
    assert measure(far, 3).variance_ratio.exact and measure(far, 3).worst_pair_ratio.exact
    report = measure(near, 3)
    assert not any(found.exact for found in report.measures.values())
    assert "not known to be optimal" in str(report).replace("\n", " ")


def test_sparse_scaled_and_shifted_vectors_agree(monkeypatch):
    X = make_blobs(60, 12, centers=3, cluster_std=2, random_state=0)[0]
    dense = measure(X, 3)
    others = [measure(csr_array(X), 3), measure(X * 1e-6, 3), measure(X + 1e6, 3)]
    for other in others:
        for name, found in dense.measures.items():
            got = getattr(other, name)
            assert (got.lower, got.upper) == pytest.approx((found.lower, found.upper), rel=1e-4)
    monkeypatch.setattr(axes, "FULL_DECOMPOSITION", 0)
    leading = axes.principal_coordinates(Points(csr_array(X)), 3)
    values = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    assert np.linalg.norm(leading, axis=0) == pytest.approx(values[:3])


def suggested(X):
    coordinates = axes.principal_coordinates(Points(X), 12)
    return structure.suggest(structure.gaps(coordinates, list(range(2, 11)), 0, Workers(1)))


def test_the_suggested_k_is_right_on_separated_blobs():
    def blobs(k):
        return make_blobs(20 * k, (2, 10)[k % 2], centers=k, center_box=(-99, 99), random_state=k)

    assert [suggested(blobs(k)[0]) for k in range(2, 11)] == list(range(2, 11))


@pytest.mark.parametrize("width", [2, 50])
@pytest.mark.parametrize("shape", ["uniform", "normal"])
def test_no_structure_is_found_in_one_cloud(shape, width):
    profile = sc.clusterability(getattr(np.random.default_rng(0), shape)(size=(200, width)))
    assert profile.suggested_k is None and "No cluster structure found" in str(profile)


def test_text_goes_through_its_vectors():
    random = np.random.default_rng(0)
    topics = [[f"{topic}{i}" for i in range(12)] for topic in ("cat", "law", "sea")]
    documents = [" ".join(random.choice(words, 20)) for words in topics for _ in range(15)]
    assert sc.clusterability(documents, "tfidf", k=range(2, 6)).suggested_k == 3


def test_a_plain_distance_gives_epters_ratio_and_a_k():
    X, labels = make_blobs(45, centers=30 * np.eye(3), random_state=0)
    D = squareform(pdist(X, "cityblock"))
    for data, name in (X, "manhattan"), (csr_array(X), "manhattan"), (D, "precomputed_distance"):
        profile = sc.clusterability(data, name, k=range(2, 5))
        assert profile.suggested_k == 3 and profile[3].variance_ratio is None
        assert profile[3].epter_ratio.exact and not profile[2].epter_ratio.exact
        assert profile[3].epter_ratio.value == pytest.approx(naive.pair_ratio(D, labels))


def test_a_sample_of_pairs_claims_no_bounds(monkeypatch):
    monkeypatch.setattr(pairs, "MOST_SECONDS", 1e-9)
    found = measure(make_blobs(90, centers=30 * np.eye(3), random_state=0)[0], 3).epter_ratio
    assert found.value > 1 and (found.lower, found.upper, found.exact) == (0, np.inf, False)
    assert "sample" in found.note


def test_a_profile_shows_itself_and_ignores_threads(monkeypatch):
    monkeypatch.setattr(losses, "SEEDING_POINTS", 100)
    X = make_blobs(300, centers=8 * np.eye(3), random_state=0)[0]
    profile, other = (sc.clusterability(X, k=range(2, 5), n_jobs=jobs) for jobs in (1, 2))
    assert profile.to_json() == other.to_json()
    assert json.loads(profile.to_json())["suggested_k"] == 3
    assert "Suggested k: 3" in profile._repr_html_() and "estimate" in repr(profile[3])
    from matplotlib.figure import Figure

    ax = profile.plot(Figure().subplots())
    assert ax.lines[1].get_ydata().tolist() == [gap.unexplained for gap in profile.gaps.values()]


def test_a_cluster_of_one_outlier_is_pointed_out():
    X = np.append(np.random.default_rng(0).normal(size=120), 1000)[:, None]
    assert "look for outliers" in sc.clusterability(X, k=[2, 3]).verdict


def test_duplicates_give_defined_values():
    profile = sc.clusterability(np.repeat(np.eye(3), 10, axis=0))
    assert list(profile) == [2, 3] and profile.suggested_k == 3
    assert [found.value for found in profile[3].measures.values()] == [
        np.inf,
        0,
        np.inf,
        np.inf,
        0,
        0,
    ]
    parsed = json.loads(profile.to_json(), parse_constant=pytest.fail)
    assert parsed["by_k"]["3"]["variance_ratio"]["value"] == "inf"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 1}, "from 2 to 4, not 1"),
        ({"k": range(2, 6)}, "from 2 to 4, not 5"),
        ({"k": 2.5}, "whole number"),
        ({"k": []}, "k is empty"),
        ({"epsilon": -1}, "epsilon must be"),
        ({"data": np.full((9, 2), 0.1)}, "identical"),
        ({"data": [[0], [0], [1], [1]], "k": 3}, "only 2 items are distinct"),
        ({"data": [[0], [np.nan], [1]]}, "item 1 has NaN"),
        ({"data": np.eye(5) * 1e200}, "scale them down"),
        ({"data": np.eye(5) * 1e-200}, "scale them up"),
        ({"data": [[0], [1]]}, "at least 3 items"),
        ({"similarity": "precomputed"}, "vectors or a symmetric distance"),
        ({"data": -np.ones((4, 4)), "similarity": "precomputed_distance"}, "negative"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        sc.clusterability(**{"data": np.eye(5)} | options)
