import contextlib
import csv
import io
import json
import warnings
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simclust as sc
from simclust.io import bulk as bulk_reader

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)
numbers = st.floats(allow_nan=False, allow_infinity=False)
texts = st.text(st.characters(codec="utf-8", exclude_characters="\0\r")).map(str.strip)
SEEDS = [
    ">a x\nMKW\nV\n>b\nHE\n",
    'id,x,y,label\na,1.5,2,u\n"b",3,4e2,v\nc,5,6,w\n',
    "x;y\n1,5;2\n3;4,25\n",
    'id\ttext\n1\t"a\nb"\n2\tc\n',
    '{"id": 1, "text": "a"}\n{"id": 2, "text": "b", "label": null}\n',
    "3\na\nb 1.0\nc 2.0 3.0\n",
    ",a,b\na,0,1\nb,1,0\n",
    "# links\na b 1\nb c 2\nc a 3\n",
    "a\tb\t95\t100\t4\t0\t1\t100\t1\t100\t1e-30\t180\n" * 2,
]
FORMATS = [None, "fasta", "text", "vectors", "matrix", "edges", "hits"]
PIECES = [*',;\t\n\r "#>{}[]:.-e019aé|', "", "nan", "id", "text", "\n\n", "# ", "1e999", "\ufeff"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("properties")

    def read(name, content, bulk=False, **options):
        (folder / name).write_bytes(content.encode())
        with (
            mock.patch.object(bulk_reader, "BULK_BYTES", 0 if bulk else 1 << 30),
            warnings.catch_warnings(action="ignore"),
        ):
            return sc.read(folder / name, **options)

    return read


@quick
@given(
    st.lists(st.tuples(numbers, numbers), min_size=1),
    st.sampled_from([",.", "\t.", " .", ";,", "\t,"]),
    st.booleans(),
)
def test_numbers_survive_a_table(read, rows, marks, bulk):
    lines = [("id", "x", "y"), *((f"r{i}", *map(repr, row)) for i, row in enumerate(rows))]
    content = "".join(marks[0].join(c.replace(".", marks[1]) for c in row) + "\n" for row in lines)
    data = read("a.csv", content, bulk, decimal=marks[1])
    assert data.items.tolist() == list(map(list, rows))
    assert data.ids == [f"r{i}" for i in range(len(rows))]


@quick
@given(st.lists(texts, min_size=1), st.sampled_from(",;\t"))
def test_texts_survive_a_table_and_json(read, documents, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *enumerate(documents)])
    assert read("a.csv", file.getvalue()).items == documents
    lines = "\n".join(json.dumps({"text": text}, ensure_ascii=False) for text in documents)
    assert read("a.jsonl", lines).items == documents


@quick
@given(st.lists(st.text("ACDW*-y", min_size=1), min_size=1), st.integers(1, 9))
def test_sequences_survive_wrapping(read, sequences, width):
    wrapped = ["\n".join(s[i : i + width] for i in range(0, len(s), width)) for s in sequences]
    assert read("a.fa", "".join(f">{i}\n{s}\n" for i, s in enumerate(wrapped))).items == sequences


@quick
@given(
    st.lists(st.tuples(*[st.sampled_from("abcdef")] * 2, st.integers(-3, 3)), min_size=1),
    st.booleans(),
    st.booleans(),
)
def test_edges_follow_the_definition(read, edges, directed, bulk):
    data = read("a.abc", "".join(f"{a}\t{b}\t{w}\n" for a, b, w in edges), bulk, directed=directed)
    best = {}
    for a, b, weight in edges:
        for pair in [(a, b)] if directed else [(a, b), (b, a)]:
            best[pair] = max(weight, best.get(pair, weight))
    assert data.ids == list(dict.fromkeys(name for edge in edges for name in edge[:2]))
    links = data.items.tocoo()
    found = zip(links.row, links.col, links.data, strict=True)
    assert sorted(((data.ids[i], data.ids[j]), w) for i, j, w in found) == sorted(best.items())


def outcome(read, *arguments, **options):
    with contextlib.suppress(ValueError):
        data = read(*arguments, **options)
        items = data.items.toarray() if hasattr(data.items, "toarray") else data.items
        return list(data.ids), data.labels, np.asarray(items).tolist()


@settings(quick, max_examples=400)
@given(
    st.sampled_from(SEEDS),
    st.lists(st.tuples(st.integers(0, 80), st.integers(0, 4), st.sampled_from(PIECES)), max_size=4),
    st.sampled_from(["a", "a.csv"]),
    st.sampled_from(FORMATS),
)
def test_damaged_files_are_read_alike_by_both_parsers_or_refused(read, text, edits, name, format):
    for position, removed, piece in edits:
        text = text[:position] + piece + text[position + removed :]
    assert outcome(read, name, text, format=format) == outcome(
        read, name, text, True, format=format
    )


@quick
@given(st.integers(0, 10**6), st.integers(2, 70), st.booleans(), st.booleans())
def test_distances_survive_phylip(read, seed, count, triangular, bulk):
    lower = np.tril(np.random.default_rng(seed).random((count, count)), -1)
    rows = [row[:i] if triangular else row for i, row in enumerate((lower + lower.T).tolist())]
    lines = (f"n{i:<9}" + "  ".join(map(repr, row)) + " \n" for i, row in enumerate(rows))
    data = read("a.phy", f" {count}\n" + "".join(lines), bulk)
    assert np.array_equal(data.items, lower + lower.T)
    assert data.ids == [f"n{i}" for i in range(count)]


@pytest.mark.parametrize("bulk", [False, True])
@pytest.mark.parametrize("row", ["c  3", " u 3"])
def test_a_blank_is_never_an_empty_cell(read, row, bulk):
    with pytest.raises(ValueError, match="line 4: this row has 2 cells"):
        read("a.txt", f"id label x\na u 1\nb v 2\n{row}\nd v 4\ne v 5\n", bulk, format="vectors")


@pytest.mark.parametrize("bulk", [False, True])
def test_a_repeated_header_is_skipped_unless_it_is_all_numbers(read, bulk):
    joined = read("a.csv", "id,2020,2021\na,1,2\nid,2020,2021\nb,3,4\n", bulk)
    assert joined.ids == ["a", "b"]
    binary = read("a.csv", "0,1\n1,1\n0,1\n", bulk, header=True)
    assert binary.items.tolist() == [[1, 1], [0, 1]]


def test_an_edge_list_of_many_blocks_reads_as_a_small_one(read):
    rng = np.random.default_rng(0)
    ends = (rng.random((3000, 2)) * np.arange(3000)[:, None]).astype(int)  # names keep arriving
    content = "".join(f"n{a}\tn{b}\t{rng.random()}\n" for a, b in ends)
    with mock.patch.object(bulk_reader, "BLOCK_BYTES", 1):
        small, large = (read("a.abc", content, bulk) for bulk in (False, True))
    assert small.ids == large.ids
    assert (small.items != large.items).nnz == 0
