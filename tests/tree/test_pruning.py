import copy
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted_trees import blobs_with_strays, chain, random_tree

import simclust as sc
from simclust.arrays import renumber


@pytest.fixture
def tree():
    return sc.build_tree(blobs_with_strays(), "euclidean", method="single")


def groups(pruning):
    return {frozenset(pruning.tree.members(node).tolist()) for node in pruning.nodes}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(2, 60), st.integers(0, 99), st.lists(st.integers(0, 999), max_size=20))
def test_any_edits_keep_a_partition_and_can_be_undone_and_redone(n, seed, moves):
    pruning = random_tree(n, seed).prune()
    seen = [pruning.nodes]
    for move in moves:
        node = pruning.nodes[move // 3 % len(pruning)]
        if move % 3 and node >= n:
            before, parts = groups(pruning), pruning.split(node, skip_strays=move % 3 == 1)
            assert len(groups(pruning) - before) == len(parts) >= 2
        elif len(pruning) > 1:
            assert pruning.merge(node) == pruning.tree.parents[node]
        else:
            continue
        assert pruning.sizes.sum() == n and pruning.labels.min() == 0
        assert (pruning.labels == renumber(pruning.labels)).all()
        seen.append(pruning.nodes)
    for nodes in seen[-2::-1]:
        pruning.undo()
        assert pruning.nodes == nodes
    for nodes in seen[1:]:
        pruning.redo()
        assert pruning.nodes == nodes


def test_a_plain_split_peels_one_stray_and_a_skipping_split_finds_the_groups(tree):
    assert tree.sizes[tree.prune().split(tree.root)].tolist() == [84, 1]
    pruning = tree.prune()
    parts = pruning.split(tree.root, skip_strays=True)
    assert tree.sizes[parts].tolist() == [40, 40, 1, 1, 1, 1, 1]
    assert pruning.merge(parts) == tree.root and len(pruning) == 1


def test_merging_takes_clusters_or_the_node_above_them(tree):
    first, second = tree.prune(7).nodes[:2]
    parent = tree.parents[first]
    for arguments in [(first,), (first, second), ([first, second],), (parent,)]:
        pruning = tree.prune(7)
        assert pruning.merge(*arguments) == parent
        assert pruning.nodes == tree.prune(6).nodes


def test_splitting_while_too_broad_is_one_edit(tree):
    points, pruning = blobs_with_strays(), tree.prune()
    pruning.split_while(lambda members: np.ptp(points[members]) > 5)
    assert pruning.sizes.tolist() == [40, 40, 1, 1, 1, 1, 1]
    pruning.undo()
    assert pruning.nodes == [tree.root]
    pruning.split_while(lambda members: True)
    assert len(pruning) == 85


def test_a_few_labelled_items_choose_the_pruning(tree):
    pruning = tree.best_pruning({0: "a", 39: "a", 40: "b", 79: "b"})
    assert pruning.error == 0 and pruning.sizes[:2].tolist() == [40, 40]
    pruning.split(pruning.nodes[0])
    assert pruning.error is None


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([], "one node"),
        ([0, 1], "item 2"),
        ([4, 0], "overlap"),
        ([4, 4], "overlap"),
        ([5], "0 to 4"),
        ([-1], "0 to 4"),
        ([4.0], "whole"),
        (["4"], "whole"),
        ([10**30], "0 to 4"),
    ],
)
def test_nodes_must_cover_every_item_once(nodes, message):
    with pytest.raises(ValueError, match=message):
        sc.Pruning(chain(3), nodes)


def test_impossible_edits_are_refused_and_change_nothing():
    pruning = chain(4).prune(2)
    for edit, message in [
        (lambda: pruning.split(3), "single item"),
        (lambda: pruning.split(0), "not one of the clusters"),
        (lambda: pruning.merge(0), "within one cluster"),
        (lambda: pruning.rename(3, 7), "string"),
        (pruning.undo, "nothing to undo"),
        (pruning.redo, "nothing to redo"),
        (lambda: chain(4).prune().merge(6), "nothing to merge"),
    ]:
        with pytest.raises(ValueError, match=message):
            edit()
    assert pruning.nodes == [5, 3]


def test_json_keeps_clusters_and_names_and_fits_only_its_tree(tree, tmp_path):
    pruning = tree.prune(7)
    pruning.rename(pruning.nodes[1], 'the "right" שלום')
    (tmp_path / "p.json").write_text(pruning.to_json())
    for source in (pruning.to_json(), tmp_path / "p.json"):
        back = sc.Pruning.from_json(tree, source)
        assert (back.nodes, back.names) == (pruning.nodes, pruning.names)
    with pytest.raises(ValueError, match="another tree"):
        sc.Pruning.from_json(chain(85), pruning.to_json())
    damage = [{"nodes": [0]}, {"nodes": None}, {"names": {"x": "y"}}, {"version": 2}]
    for text in ["", "[]", *(json.dumps(pruning.to_dict() | change) for change in damage)]:
        with pytest.raises(ValueError):
            sc.Pruning.from_json(tree, text)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda p: pickle.loads(pickle.dumps(p))]
)
def test_a_copy_of_a_very_deep_pruning_is_independent(clone):
    pruning = chain(100_000).prune()
    other = clone(pruning)
    other.split(other.nodes[0], skip_strays=True)
    assert len(pruning) == 1 and other.sizes.max() == 90_000


def test_frames_carry_names_and_the_results_representatives():
    texts = {"a": "red cat", "b": "old cat", "c": "red bus", "d": "a bus"}
    result = sc.cluster(texts, "tfidf", k=2, method="average")
    result.pruning.rename(result.pruning.nodes[0], "pets")
    assert result.pruning.to_frame()["name"].tolist() == ["pets", "pets", "bus", "bus"]
    summary, similarities = result.summary(), sc.pairwise(texts, "tfidf")
    assert summary["cohesion"].tolist() == pytest.approx([similarities[0, 1], similarities[2, 3]])
    assert summary["representative"].tolist() == result.to_frame()["representative"][::2].tolist()
    assert result.tree.to_frame()["size"].tolist() == [2, 2, 4]
    assert repr(result.pruning) == "<Pruning of 4 items into 2 clusters (sizes 2, 2)>"


@pytest.mark.filterwarnings("ignore:.*all zero")
@pytest.mark.parametrize(
    ("rows", "labels"),
    [([[0, 0]] * 3, [0, 1, 2]), ([[1, 0], [0, 0], [1, 0], [0, 0]], [0, 1, 0, 2])],
)
def test_items_similar_to_nothing_stand_alone_in_a_results_pruning(rows, labels):
    assert sc.cluster(rows, "cosine").pruning.labels.tolist() == labels
