import datetime
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import simclust as sc
from simclust.cli.simulate import protein_families

POINTS = np.array([[0, 0], [0, 1], [1, 0], [9, 9], [9, 8], [8, 9.5]])
TEXTS = ["cats purr", "cats nap", "cats eat fish", "bonds fell", "bonds rose", "bonds pay interest"]
SETS = [{"a", "b"}, {"a"}, {"a", ("c", 1)}, {7, 8}, {7}, frozenset({7, 9})]


@sc.similarity_function(symmetric=True, compile=False)
def closeness(a, b, scale=1.0):
    return -scale * abs(len(a) - len(b))


@pytest.fixture
def file(tmp_path):
    result = sc.cluster(POINTS, "euclidean", k=2, method="average")
    assert len(result.representatives) == 2
    result.save(tmp_path / "saved")
    return tmp_path / "saved"


def rewrite(file, change):
    with zipfile.ZipFile(file) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, change(name, content))


def each_array(change):
    def changed(name, content):
        if not name.endswith(".npy"):
            return content
        np.save(stream := io.BytesIO(), change(np.load(io.BytesIO(content))))
        return stream.getvalue()

    return changed


@pytest.mark.parametrize(
    ("data", "similarity"),
    [
        (POINTS, "euclidean"),
        (POINTS.astype(np.float32) + 1, "cosine"),
        (POINTS.tolist(), sc.get_similarity("rbf", gamma=0.1)),
        (list(POINTS), "manhattan"),
        (sparse.csr_array(POINTS), "euclidean"),
        (dict(zip([1, "b", (3, 4), 5.5, datetime.date.min, b"f"], TEXTS, strict=True)), "tfidf"),
        (TEXTS, sc.get_similarity("tfidf", analyzer="char", ngram_range=(2, 3))),
        (SETS, "containment"),
        (pdist(POINTS), "precomputed_distance"),
        (squareform(pdist(POINTS)) + np.diag([np.inf] * 6), "precomputed_distance"),
        (np.triu(np.arange(36, dtype=np.float32).reshape(6, 6)), "precomputed"),
        (nx.barbell_graph(3, 0), "walk"),
    ],
)
def test_every_kind_of_data_comes_back(tmp_path, data, similarity):
    result = sc.cluster(data, similarity, k=2, method="boruvka")
    strengths = result.strengths
    result.save(tmp_path / "saved")
    loaded = sc.load(tmp_path / "saved")
    assert (list(loaded.ids), loaded.method) == (list(result.ids), "boruvka")
    assert (loaded.details, loaded.pruning.nodes) == (result.details, result.pruning.nodes)
    assert type(loaded.dataset.items) is type(result.dataset.items)
    assert np.array_equal(loaded.tree.to_linkage(), result.tree.to_linkage())
    assert np.array_equal(vars(loaded)["strengths"], strengths)
    assert np.array_equal(loaded.representatives, result.representatives)
    for flag in ("symmetric", "dtype", "bounds", "params"):
        assert getattr(loaded.similarity, flag) == getattr(result.similarity, flag)
    first, others = np.arange(1), np.arange(1, 6)
    assert np.array_equal(*(r.comparison.tile(first, others) for r in (loaded, result)))


@pytest.mark.filterwarnings("ignore:1 of 3 items are blank")
def test_a_new_process_assigns_as_the_original(tmp_path):
    proteins = protein_families(4, 8, seed=3, lengths=(50, 80)).items
    jobs = {
        "tfidf": (TEXTS, ["cats like fish", "interest rose", "nothing known"], 2),
        "smith_waterman": (proteins[:24], [*proteins[24:], "PPPPPPPP"], 4),
    }
    expected = []
    for name, (old, new, k) in jobs.items():
        result = sc.cluster(old, name, k=k)
        result.save(tmp_path / name)
        expected.append(result.assign(new).tolist())
    script = (
        "import json, sys, simclust\n"
        "print([simclust.load(n).assign(j[1]).tolist() for n, j in json.load(sys.stdin).items()])"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], input=json.dumps(jobs), text=True, cwd=tmp_path
    )
    assert json.loads(printed) == expected
    assert expected[0] == [0, 1, -1]


def test_a_custom_function_is_passed_again_and_checked(tmp_path):
    items = [np.arange(n) for n in (1, 2, 9, 10)]
    sc.cluster(items, closeness.with_params(scale=2.0), k=2, method="single").save(tmp_path / "a")
    with pytest.raises(ValueError, match=r"closeness.*pass it again"):
        sc.load(tmp_path / "a")
    with pytest.raises(ValueError, match="other values"):
        sc.load(tmp_path / "a", similarity=closeness.with_params(scale=3.0))
    loaded = sc.load(tmp_path / "a", similarity=closeness)
    assert loaded.assign([np.arange(12)]).tolist() == [1]
    assert [item.tolist() for item in loaded.dataset.items] == [item.tolist() for item in items]


def test_items_that_are_not_data_are_refused_and_the_earlier_file_stays(file):
    before = file.read_bytes()
    result = sc.cluster([bytearray(1), bytearray(2)], closeness, k=1, method="single")
    with pytest.raises(ValueError, match="bytearray cannot be saved"):
        result.save(file)
    assert file.read_bytes() == before
    assert list(file.parent.iterdir()) == [file]


def test_damage_anywhere_is_noticed_or_harmless(file):
    whole = file.read_bytes()
    for position in range(0, len(whole), 23):
        file.write_bytes(whole[:position])
        with pytest.raises(ValueError, match=r"cut short|not a saved"):
            sc.load(file)
        file.write_bytes(whole[:position] + bytes([whole[position] ^ 16]) + whole[position + 1 :])
        try:
            loaded = sc.load(file)
        except ValueError:
            continue
        assert np.array_equal(loaded.dataset.items, POINTS)
        assert loaded.labels.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda name, old: b"2" if name == "simclust-version" else old, "version 2.*upgrade"),
        (lambda name, old: old + b" " * 10**6 if name == "result.json" else old, "needs .* memory"),
        (lambda _, old: old.replace(b"(6, 2), }        ", b"(6000000000, 2)} "), "header says"),
        (lambda _, old: old.replace(b'"euclidean"', b"7"), "not fully described"),
        (lambda _, old: old.replace(b"[0,6,1]", b"[0,1000000000000,1]"), "needs .* memory"),
        (lambda _, old: old.replace(b'"links"', b'"a\\nb"'), "argument 'a b'"),
        (lambda _, old: old.replace(b"true,0.0,", b"true,null,"), "damaged"),
        (lambda _, old: old.replace(b"false,false,null]", b'false,false,["x"]]'), "column names"),
        (each_array(lambda a: a.astype(complex) if a.shape == (5,) else a), "merges and scores"),
        (each_array(lambda a: a.astype(object)), "Python objects"),
        (each_array(lambda a: a + 99 if a.shape == (5, 2) else a), "do not form a tree"),
        (each_array(lambda a: a * 99 if a.shape == (6,) else a), "labels do not fit"),
        (each_array(lambda a: a[::-1] if a.shape == (2,) else a), "representative"),
    ],
)
def test_files_that_cannot_be_trusted_are_refused(file, change, message):
    rewrite(file, change)
    with pytest.raises(ValueError, match=message):
        sc.load(file, memory_limit="1MB")


def test_state_that_a_comparison_needs_is_checked_on_loading(file):
    sc.cluster(["MKWVC", "MKWVH"], "smith_waterman", k=1).save(file)
    rewrite(file, lambda _, old: old.replace(b'"statistics"', b'"other"'))
    with pytest.raises(ValueError, match="cannot compare the saved items"):
        sc.load(file)


def test_sparse_indices_are_validated(file):
    sc.cluster(sparse.csr_array(POINTS), "euclidean", k=2, method="single").save(file)
    rewrite(file, each_array(lambda a: a + 99 if a.shape == (8,) and a.dtype.kind == "i" else a))
    with pytest.raises(ValueError, match="sparse matrix is damaged"):
        sc.load(file)


def test_a_file_of_the_first_version_still_loads():
    loaded = sc.load(Path(__file__).parent / "fixtures" / "version1.simclust")
    assert (loaded.dataset.items, loaded.ids) == (TEXTS, list("abcdef"))
    assert loaded.labels.tolist() == loaded.tree.cut(k=2).tolist() == [0, 0, 0, 1, 1, 1]
    assert loaded.assign(["interest rose", "cats like fish"]).tolist() == [1, 0]
