import math
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import simclust as sc

ROWS = np.random.default_rng(0).random((150, 6))


@sc.similarity_function(symmetric=False)
def overlap(a, b):
    shared = 0.0
    for i in range(len(a)):
        shared += min(a[i], b[i])
    return shared / a.sum()


@sc.similarity_function(symmetric=True)
def common(a, b):
    count = 0
    for x in a:
        for y in b:
            count += x == y
    return count


@pytest.mark.parametrize("compile", [True, False])
def test_a_function_gives_its_own_values(compile):
    similarity = sc.similarity_function(compile=compile)(overlap.function)
    expected = np.minimum(ROWS[:, None], ROWS).sum(axis=2) / ROWS.sum(axis=1, keepdims=True)
    assert np.allclose(sc.pairwise(ROWS, similarity), expected)
    assert np.allclose(sc.pairwise(ROWS[:3], similarity, other=ROWS), expected[:3])
    assert similarity(ROWS[0], ROWS[1]) == pytest.approx(expected[0, 1])


@pytest.mark.parametrize(
    "form", ["".join, list, set, lambda letters: np.array(list(map(ord, letters)))]
)
def test_items_of_any_length(form):
    items = [form(letters) for letters in ("abc", "", "cbé😀", "😀")]
    assert sc.pairwise(items, common).tolist() == [
        [3, 0, 2, 0],
        [0] * 4,
        [2, 0, 4, 1],
        [0, 0, 1, 1],
    ]
    assert sc.pairwise(items[:1], common, other=items[2:]).tolist() == [[2, 0]]


def test_further_arguments_are_bound():
    @sc.similarity_function(symmetric=True, distance=True)
    def weighted(a, b, weights, power=1):
        return (weights * np.abs(a - b) ** power).sum()

    bound = weighted.with_params(weights=np.array([1.0, 10]))
    assert sc.pairwise([[0, 0], [2, 3]], bound)[0, 1] == 32
    assert sc.pairwise([[0, 0], [2, 3]], bound.with_params(power=2))[0, 1] == 94
    with pytest.raises(ValueError, match="with_params"):
        sc.pairwise(ROWS, weighted)


def raises_for_one_pair(a, b):
    if a[0] == 130 and b[0] == 7:
        raise KeyError("no such thing")
    return 1.0 if a[0] != 99 or b[0] != 98 else np.nan


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("call", [sc.pairwise, sc.build_tree])
def test_a_failure_names_the_pair(compile, call):
    similarity = sc.similarity_function(compile=compile)(raises_for_one_pair)
    with pytest.raises(KeyError, match=r"no such thing.*p130.*p7\b"):
        call({f"p{i}": [i] for i in range(140) if i != 99}, similarity)
    with pytest.raises(ValueError, match=r"nan for the pair \(99, 98\)"):
        call(np.arange(120)[:, None], similarity)


def compares_with_a_string(a, b):
    return 1.0 if a[0] == "A" else 0.0


def reads_past_the_end(a, b):
    return a[len(b) - 1]


def changes_its_input(a, b):
    a[0] = 0
    return 1.0


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (compares_with_a_string, r'ord\("A"\)'),
        (reads_past_the_end, "past the end"),
        (changes_its_input, "read-only"),
        (lambda a, b: a.upper(), r"\(a, b\) -> float.*compile=False"),
        (lambda a, b: a, "one number"),
        (lambda a, b: reads_past_the_end(a, b), "numba.njit"),
        (lambda a, b: (a[0] / 2) & b[0], r"has no and_\(float64"),
        (lambda a, b: len(a) / len(b), "claims to be symmetric"),
    ],
)
def test_a_faulty_function_is_refused_up_front(function, message):
    with pytest.raises(ValueError, match=message):
        sc.pairwise(["A", "ABC"], sc.similarity_function(symmetric=True)(function))


def test_an_undecorated_function_is_refused():
    with pytest.raises(ValueError, match="similarity_function"):
        sc.pairwise(ROWS, overlap.function)


def test_a_function_with_no_source_file_works_and_pickles():
    scope = {}
    exec("def product(a, b): return a[0] * b[0]", scope)
    similarity = pickle.loads(pickle.dumps(sc.similarity_function(scope["product"])))
    assert sc.pairwise([[2], [3]], similarity)[0, 1] == 6


def test_a_full_plugin_needs_only_a_tile():
    class SameLength(sc.Similarity):
        def tile(self, a, b, out):
            out[:] = [[len(x) == len(y) for y in b] for x in a]

    assert sc.cluster(["a", "bb", "c", "dd"], SameLength(), k=2).labels.tolist() == [0, 1, 0, 1]


def test_new_tokens_never_take_the_code_of_an_old_one():
    assert sc.pairwise([{"a", 1}], common, other=[{0}, {1}, [1, 7]]).tolist() == [[0, 1, 1]]
    assert sc.pairwise([{"a", 7}], common, other=np.array([[0], [7]])).tolist() == [[0, 1]]
    with pytest.raises(ValueError, match="item 1 has tokens that are not numbers"):
        sc.pairwise([{0, 1}], common, other=[{1}, {"a"}])
    with pytest.raises(ValueError, match="item 0 is of type str"):
        sc.pairwise([{"a"}], common, other=["a"])


@pytest.mark.parametrize("large", [2**63, 2**127])
@pytest.mark.parametrize("form", [set, list])
def test_hashes_do_not_collide(form, large):
    items = [form([1, large + 1]), form([1, large + 2]), form([large + 1])]
    assert sc.pairwise(items, common).tolist() == [[2, 1, 1], [1, 2, 0], [1, 0, 1]]


def test_a_set_of_hashes_arrives_sorted():
    ascending = sc.similarity_function(lambda a, b: a[0] < a[1])
    assert sc.pairwise([{np.uint64(1), np.uint64(2**63)}, {1, 2**63}], ascending).all()


@pytest.mark.parametrize(
    "items",
    [
        [b"ab", b"bc"],
        np.array([["a", "b"], ["b", "c"]]),
        np.array([["a", "b"], ["b", "c"]], object),
        [np.array(["a", "b"], object), np.array(["b", "c"])],
    ],
)
def test_bytes_and_arrays_of_strings_are_token_lists(items):
    assert sc.pairwise(items, common).tolist() == [[2, 1], [1, 2]]


def scaled(a, b, weights=(1.0,)):
    return weights[0] * a[0] * b[0]


@pytest.mark.parametrize("compile", [True, False])
def test_every_way_to_give_further_arguments_agrees(compile):
    wrap, weights = sc.similarity_function(compile=compile), pd.Series([10.0])
    bound = wrap(scaled).with_params(weights)
    assert bound([2], [3]) == wrap(bound)([2], [3]) == 60
    assert wrap(partial(scaled, weights=weights))([2], [3]) == 60
    assert wrap(scaled)([2], [3], weights) == wrap(scaled)([2], [3], weights=weights) == 60


def test_open_argument_lists_take_names():
    wrap = sc.similarity_function(compile=False)
    assert wrap(lambda a, b, **options: options["w"]).with_params(w=2)(0, 0) == 2
    with pytest.raises(ValueError, match="need names"):
        wrap(lambda a, b, *rest: 1).with_params(1, 2)


def test_other_callables_are_pointed_to_python():
    with pytest.raises(ValueError, match="compile=False"):
        sc.similarity_function(math.dist)
    assert sc.similarity_function(math.dist, compile=False)([0, 0], [3, 4]) == 5
    with pytest.raises(ValueError, match="symmetric=True"):
        sc.similarity_function(True)


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([[1, 2], [3, "n/a"]], "item 1 is not a vector of numbers"),
        ([{"a": 1}, {"a": 2}], "item 0 is not a vector of numbers"),
        ([csr_array([[1.0]])] * 2, "vstack"),
    ],
)
def test_items_that_are_not_vectors_are_named(items, message):
    with pytest.raises(ValueError, match=message):
        sc.pairwise(items, "euclidean")


def test_a_function_with_no_signature_is_saved_and_loaded(tmp_path):
    smaller = sc.similarity_function(min, symmetric=True, compile=False)
    result = sc.cluster([1, 2, 8, 9], smaller, k=2, method="average")
    result.save(tmp_path / "saved")
    assert (sc.load(tmp_path / "saved", similarity=smaller).labels == result.labels).all()
