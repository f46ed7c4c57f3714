import csv
import errno
import json
import re

import networkx as nx
import openpyxl
import pytest

import simclust as sc
from simclust.io import export
from simclust.io.atomic import write_atomically

IDS = ["=1+1", "'=1+1", "-2", "@a;=b", 'say "é"', "tab\there", "two\nlines"]
SEQUENCES = {
    "sp|P12345|LONG_NAME_OF_PROTEIN": "MKWVTFISLLWHCYRGVFMK",
    "alone": "PPPPPPGG",
    "near": "MKWVTFISLAWHCYRGVFMK",
}


@pytest.fixture(scope="module")
def awkward():
    points = [[0], [1], [2], [10], [11], [12], [50]]
    return sc.cluster(points, "euclidean", ids=IDS, k=3, method="single")


def rows(path, **options):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, **options))


def test_every_item_appears_once_under_its_own_id(awkward, tmp_path):
    for suffix in ("tsv", "json", "graphml", "xlsx"):
        export(awkward, tmp_path / f"a.{suffix}")
    header, *table = rows(tmp_path / "a.tsv", delimiter="\t")
    assert header == ["id", "cluster", "representative"]
    assert table == [[i, c, IDS[int(r)]] for i, c, r in zip(IDS, "0001112", "1114446", strict=True)]
    assert [item["id"] for item in json.loads((tmp_path / "a.json").read_bytes())["items"]] == IDS
    leaves = [d for _, d in nx.read_graphml(tmp_path / "a.graphml").nodes(True) if "item" in d]
    assert {d["item"]: d["cluster"] for d in leaves} == dict(zip(IDS, awkward.labels, strict=True))
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in IDS]


def test_csv_holds_no_formula_and_keeps_ids_apart(awkward, tmp_path):
    export(awkward, tmp_path / "a.csv")
    table = rows(tmp_path / "a.csv")[1:]
    assert not any(row[column][0] in "=+-@" for row in table for column in (0, 2))
    assert [row[0].removeprefix("'") for row in table] == IDS


def test_sequence_formats(tmp_path):
    result, (first, *_) = sc.cluster(SEQUENCES, "smith_waterman", k=2, method="single"), SEQUENCES
    export(result, tmp_path / "a.tsv", "mmseqs")
    expected = [[first, first], [first, "near"], ["alone", "alone"]]
    assert rows(tmp_path / "a.tsv", delimiter="\t") == expected
    export(result, tmp_path / "a.clstr")
    assert (tmp_path / "a.clstr").read_text() == (
        f">Cluster 0\n0\t20aa, >{first}... *\n1\t20aa, >near... at 95.00%\n"
        ">Cluster 1\n0\t8aa, >alone... *\n"
    )
    export(result, tmp_path / "a.fasta")
    assert sc.read(tmp_path / "a.fasta").ids == [first, "alone"]


@pytest.mark.parametrize("format", ["tsv", "csv", "json", "mmseqs", "clstr", "newick"])
@pytest.mark.parametrize("k", [1, 3])
def test_one_cluster_or_only_singletons_lose_no_id(tmp_path, format, k):
    result = sc.cluster(SEQUENCES, "smith_waterman", k=k)
    export(result, tmp_path / "a", format)
    text = (tmp_path / "a").read_text()
    names_heads = format in ("tsv", "csv", "json", "mmseqs")
    for item, name in enumerate(SEQUENCES):
        heads = (result.representatives[result.labels] == item).sum()
        assert text.count(name) == 1 + names_heads * heads


def test_what_a_format_cannot_hold_is_refused(awkward, tmp_path):
    with pytest.raises(ValueError, match="for sequences"):
        export(awkward, tmp_path / "a.fasta")
    with pytest.raises(ValueError, match="choose from"):
        export(awkward, tmp_path / "a.doc")


def test_a_full_disk_leaves_every_earlier_file_whole(tmp_path):
    def fail(stream):
        stream.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    first, second = tmp_path / "first", tmp_path / "second"
    write_atomically(dict.fromkeys([first, second], lambda stream: stream.write(b"old")))
    with pytest.raises(OSError, match=re.escape(str(second))):
        write_atomically({first: lambda stream: stream.write(b"new"), second: fail})
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old", b"old"]
