import bz2
import gzip
import io
import lzma
import sys
import warnings
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from Bio import SeqIO
from scipy import sparse

import simclust as sc
from simclust.io.labels import read_labels
from simclust.io.links import HIT_CAP

FIXTURES = Path(__file__).parent / "fixtures"
FASTA = ">sp|P12345|LONG_NAME_OF_PROTEIN a kinase\nMKWV\nTF\n>b\nHEAGAW\n"
TABLE = "id,x,y,label\na,1.5,1200.25,u\nb,-2.25,3,v\nc,4,5.5,\n"
VALUES = [[1.5, 1200.25], [-2.25, 3], [4, 5.5]]


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return sc.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        FASTA,
        "\ufeff" + FASTA,
        "\n" + FASTA,
        FASTA.replace("\n", "\r\n"),
        FASTA.replace("\n", "\r"),
        FASTA.replace("\n", " \n\n"),
        FASTA.rstrip(),
        "; a comment\n" + FASTA,
        gzip.compress(FASTA.encode()),
        bz2.compress(FASTA.encode()),
        lzma.compress(FASTA.encode()),
    ],
    ids=lambda _: "",
)
def test_fasta_as_people_save_it(read, content):
    data = read("sequences", content)
    assert data.ids == ["sp|P12345|LONG_NAME_OF_PROTEIN", "b"]
    assert (data.items, data.descriptions) == (["MKWVTF", "HEAGAW"], ["a kinase", ""])
    assert data.similarity == "smith_waterman"


def test_fasta_agrees_with_biopython():
    data = sc.read(FIXTURES / "family.fasta")
    with (FIXTURES / "family.fasta").open() as file:
        expected = [(record.id, str(record.seq)) for record in SeqIO.parse(file, "fasta")]
    assert list(zip(data.ids, data.items, strict=True)) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.fa", ">a\nMK\n>b\n>c\nMK\n", "line 3: the record 'b' has no sequence"),
        ("a.fa", "\n>a\nMK\n>\nMK\n", "line 4: the ID is empty"),
        ("a.fa", ">a\nMK\n\n>a x\nMK\n", "line 4: the ID 'a' is already used on line 1"),
        ("a.fa", ">a\nMK\nWV>b\nMK\n", "line 3: a header must be at the start"),
        ("a.fa", ">a\nMK\nW1V\n", "line 3: the record 'a' has '1' at position 4"),
        ("a.fa", ">a\nMK\u200bW\n", r"line 2: the record 'a' has '\\u200b' at position 3"),
        ("a.fa", "\nMKW\n", "line 2: FASTA starts with a header"),
        ("a.fa", "", "it is empty"),
        ("a.fa.gz", gzip.compress(FASTA.encode())[:-12], "damaged or cut short"),
        ("a.csv", "x,y\n1,2\n3\n4,5\n", "line 3: this row has 1 cells"),
        ("a.csv", "x,y\n1,2\n3,4,5\n4,5\n", "line 3: this row has 3 cells"),
        ("a.csv", "x,y\n1,2\n\n3,\n", "line 4: column 'y' is empty"),
        ("a.csv", "x,y\n1,2\n3,nan\n", "line 3: column 'y' is 'nan'"),
        ("a.csv", "#DIV/0!,2\n3,4\n5,6\n", "line 1: column 1 is '#DIV/0!'"),
        ("a.csv", "x;y\n1,234;2\n3;4\n", "line 2: .* may be 1234 or 1.234; give --decimal"),
        ("a.csv", "x,kind\n1,p\n2,p\n", "column 'kind' does not hold numbers"),
        ("a.csv", 'id,text\na,"two\nlines"\na,b\n', "line 4: the ID 'a' is already used on line 2"),
        ("a.csv", 'id,text\na,b\nc,"open\nd,e\n', "line 3: a quotation mark is not closed"),
        ("a.csv", "id,title,body\n1,p q,r s\n2,t,u\n", "say with --text-column"),
        ("a.csv", "id,text\na,caf\xe9\n".encode("cp1252"), "line 2: .*--encoding"),
        ("a.csv", TABLE.encode("utf-16"), "--encoding"),
        ("a.csv", "id,x\n", "a header but no rows"),
        ("a.csv", ",a,b,c\na,0,1,2\nb,1,0,3\nd,2,3,0\n", "line 4: there is no column for .*'d'"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": }\n', "line 3: this is not JSON"),
        ("a.jsonl", '{"text": "a"}\n{"id": 3}\n', "line 1: the field 'id' is missing"),
        ("a.jsonl", '{"text": "a"}\n{"text": [1]}\n', r"line 2: the field 'text' is \[1\]"),
        ("a.jsonl", '{"id": 1, "b": "a"}\n{"id": 1.0, "b": "a"}', "line 2: the ID 1.0 is already"),
        ("a.jsonl", '{"id": "\\ud83d", "text": "a"}', "line 1: the ID .* holds half a character"),
        ("a.jsonl", '{"a\\nb": "x", "c": "y"}', "holds the text: a b, c"),
        ("a.csv", "from,to,subject,body\nann,bo,hi,see you\n", "--text-column"),
        ("a.fq", "@r1\nACGT\n+\nIIII\n", "read from FASTA"),
        ("a.gb", "LOCUS       SCU49845     5028 bp    DNA\n", "read from FASTA"),
        ("a.txt", "ID   CYC_HUMAN   Reviewed;   105 AA.\nAC   P99999;\n", "read from FASTA"),
        ("a.sto", "# STOCKHOLM 1.0\na MK-W\nb MKVW\n//\n", "read from FASTA"),
        ("a.aln", "CLUSTAL W (1.83) multiple sequence alignment\n\na MK\n", "read from FASTA"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", "save it as .csv"),
        ("a.abc", "a b 1\nb c x\nc d 2\n", "line 2: column 3 is 'x'"),
        ("a.m8", "a\tb\t-1\n", "line 1: the E-value -1 is negative"),
        ("a.phy", "3\na 0 1 2\nb 1 0 3\nc 2 3\n", "line 4: expected a name and 3 numbers"),
        ("a.phy", "900000000\na 0 1 2\n", "900000000 items are announced"),
        ("a.xlsx", b"PK\3\4 and no more", "not a readable .xlsx"),
    ],
    ids=lambda _: "",
)
def test_faults_are_named_with_file_and_line(read, name, content, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        read(name, content)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (TABLE, {}),
        ("\ufeff" + TABLE.replace("\n", "\r\n"), {}),
        (TABLE.replace(",", "\t"), {}),
        (TABLE.replace(",", ";").replace(".", ","), {}),
        (TABLE.replace(",", ";").replace(".", ",").replace("1200", "1.200"), {}),
        (TABLE.replace("1200.25", '"1,200.25"').replace("-", "\N{MINUS SIGN}"), {}),
        (TABLE.replace("\n", "\n\n,,,\n"), {}),
        (TABLE.replace("\n", ",\n"), {}),
        (TABLE.replace(",", " , "), {}),
        ("Survey, spring 2020\n\n" + TABLE, {}),
        ("Survey,,,\n,,,\n" + TABLE, {}),
        ("sep=,\n# a comment\n" + TABLE + "# the end\n", {}),
        ("# " + TABLE, {}),
        (TABLE.replace("id,x,y,label", "ID,X,Y,Class"), {}),
        (TABLE.replace("id,", "name,"), {}),
        (TABLE.replace("id,", ""), {}),
        (TABLE.replace("label", "kind"), {"label_column": "Kind"}),
        (TABLE.partition("\n")[2], {"label_column": 4}),
        (TABLE.replace("\n", ",note\n"), {"ignore_columns": ["note"]}),
        (TABLE.encode("utf-16"), {"encoding": "utf-16"}),
    ],
    ids=lambda _: "",
)
def test_tables_as_people_save_them(read, content, options):
    data = read("table.csv", content, **options)
    assert (data.ids, data.labels) == (["a", "b", "c"], ["u", "v", None])
    assert (data.items.tolist(), data.similarity) == (VALUES, "euclidean")


def test_decimal_settles_what_cannot_be_known(read):
    assert read("a.csv", "x;y\n1,234;2\n", decimal=",").items.tolist() == [[1.234, 2]]
    assert read("a.csv", "x;y\n1,234;2\n", decimal=".").items.tolist() == [[1234, 2]]


def test_workbook(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["A title"], [], ["id", "x", "y"], *([i, *r] for i, r in enumerate(VALUES, 7))):
        book.active.append(row)
    book.save(file)
    data = read("a.xlsx", file.getvalue())
    assert (data.ids, data.items.tolist()) == (["7", "8", "9"], VALUES)
    book.create_sheet("Notes").append(["read me"])
    book.save(file := io.BytesIO())
    with pytest.raises(ValueError, match="--sheet"):
        read("a.xlsx", file.getvalue())
    assert read("a.xlsx", file.getvalue(), sheet="Sheet").items.tolist() == VALUES


def test_text_cells_do_not_change_a_workbooks_numbers(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["x", "y"], ["1,5", 1.234], ["1.200", 2]):
        book.active.append(row)
    book.save(file)
    assert read("a.xlsx", file.getvalue()).items.tolist() == [[1.5, 1.234], [1200, 2]]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "1,2,target\n3,4,decoy\n", {}, "--no-header"),
        ("a.abc", "text word .5\nword term .2\n", {}, "--no-header"),
        ("a.csv", "CustomerID,age\n1,20\n2,30\n", {}, "'CustomerID' is read as a feature"),
        ("a.csv", "acid,sample_id\n1,20\n2,30\n", {}, "'sample_id' is read as a feature"),
        ("a.csv", "id,text,hours\na,jam,1\nTotal,,1\n", {}, "'Total' is read as an item"),
        ("a.csv", "source,target,distance\na,b,3\n", {}, "precomputed_distance"),
        ("a.fa", FASTA, {"label_column": 2}, "do not apply to FASTA"),
    ],
)
def test_a_doubtful_reading_is_pointed_out(read, name, content, options, message):
    with pytest.warns(UserWarning, match=message):
        read(name, content, **options)


def test_an_item_may_equal_the_name_of_its_column(read):
    assert read("a.csv", "text\ncall\ntext\nmail\n").items == ["call", "text", "mail"]


def test_phylip_cannot_hold_new_items(read):
    with pytest.raises(ValueError, match="a column for each clustered one"):
        read("a.phy", "2\nb 0 1\na 1 0\n", against=["a", "b"])


def test_what_numpy_scipy_and_pandas_write(tmp_path):
    values = np.random.default_rng(0).normal(size=(5, 3))
    np.savetxt(tmp_path / "a.txt", values, header="x y z")
    np.savetxt(tmp_path / "b.csv", values, delimiter=",")
    np.save(tmp_path / "c.npy", values)
    np.savez_compressed(tmp_path / "d.npz", X=values, ids=list("abcde"), labels=[1, 1, 2, 2, 2])
    np.savez(tmp_path / "bytes.npz", X=values, ids=np.array(list("abcde"), "S"))
    pd.DataFrame(values).to_csv(tmp_path / "e.csv")
    for file in tmp_path.iterdir():
        assert np.array_equal(sc.read(file).items, values), file
    assert sc.read(tmp_path / "d.npz").ids == list("abcde")
    assert sc.read(tmp_path / "bytes.npz").ids == list("abcde")
    pd.DataFrame(values).to_csv(tmp_path / "f.csv", index=False)
    with pytest.warns(UserWarning, match="--no-header"):
        assert np.array_equal(sc.read(tmp_path / "f.csv").items, values)
    sparse.save_npz(tmp_path / "g.npz", sparse.coo_array(values))
    assert np.array_equal(sc.read(tmp_path / "g.npz").items.toarray(), values)
    np.save(tmp_path / "h.npy", np.array([{}]))
    with pytest.raises(ValueError, match="Python objects"):
        sc.read(tmp_path / "h.npy")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", 'one, two\n\n"three" more\n'),
        ("a.jsonl", '{"Text": "one, two", "x": "y"}\n{"text": "\\"three\\" more"}'),
        ("a.jsonl", '{"id": 1, "body": "one, two"}\n{"id": 2, "body": "\\"three\\" more"}'),
        ("a.json", '[\n"one, two",\n"\\"three\\" more"\n]'),
        ("a.csv", 'id,review,stars\n1,"one, two",3\n2,"""three"" more",4\n'),
        ("a.csv", 'A title\n\nText\n"one, two"\n"""three"" more"\n'),
        ("a.csv", 'review\n"one, two"\n"""three"" more"\n'),
        ("a.tsv", 'id\ttext\n1\tone, two\n2\t"three" more\n'),
        ("a", 'id;text\n1;one, two\n2;"""three"" more"\n'),
    ],
)
def test_texts(read, name, content):
    data = read(name, content, format="text")
    assert (data.items, data.similarity) == (["one, two", '"three" more'], "tfidf")


@pytest.mark.parametrize(
    "lines",
    [
        ["hello, world", "good night, moon"],
        ["the target was missed", "a class of text", "one more id here"],
        ["text me, please", "call me, maybe"],
        ["Route 66", "the long road home", "a short walk"],
        ["class", "struct", "enum"],
        ["alpha beta", "beta gamma", "gamma alpha"],
        ["12", "angry men"],
    ],
)
def test_lines_of_prose_are_not_taken_for_a_table(read, lines):
    data = read("a.txt", "\n".join(lines))
    assert (data.items, data.ids) == (lines, list(range(1, len(lines) + 1)))


def test_awkward_file_names_in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("-").write_text("not standard input")
    assert sc.read(".").items == ["not standard input"]
    if sys.platform == "linux":  # other systems refuse the name
        Path("caf\udce9").touch()
        with pytest.raises(ValueError, match=r"file name .* is not UTF-8"):
            sc.read(".")


def test_folder(tmp_path):
    for name in ("sport/a.txt", "news/b.txt", ".hidden/c.txt"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(name)
    data = sc.read(tmp_path)
    assert data.ids == data.items == ["news/b.txt", "sport/a.txt"]
    assert data.labels == ["news", "sport"]


@pytest.mark.parametrize(
    "content",
    [
        ",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n",
        "id\tc\tb\ta\na\t2\t1\t0\nb\t3\t0\t1\nc\t0\t3\t2\n",
        '"a" "b" "c"\n"a" 0 1 2\n"b" 1 0 3\n"c" 2 3 0\n',
        "c,b,a,id\n2,1,0,a\n3,0,1,b\n0,3,2,c\n",
        "Name,A,B,C,\na,0,1,2,\nb,1,0,3,\nc,2,3,0,\n",
        "   3\na         0 1\n  2\nb         1 0 3\nc         2 3 0\n",
        "3\na\nb 1.0\nc 2.0 3.0\n",
        "3\na 0\nb 1 0\nc 2 3 0\n",
    ],
)
def test_matrices_have_no_default_similarity(read, content):
    data = read("matrix", content)
    assert (data.ids, data.similarity) == (["a", "b", "c"], None)
    assert data.items.tolist() == [[0, 1, 2], [1, 0, 3], [2, 3, 0]]


def test_edges_keep_the_best_weight(read):
    content = "a b .4\na b .5\nb a .1\nc b 0\n"
    data = read("a.txt", content)
    assert (data.ids, data.similarity, data.links) == (["a", "b", "c"], "walk", True)
    assert data.items.toarray().tolist() == [[0, 0.5, 0], [0.5, 0, 0], [0, 0, 0]]
    assert data.items.nnz == 4  # a stored zero is a link
    one_way = read("a.txt", content, directed=True)
    assert one_way.directed
    assert one_way.items.toarray().tolist() == [[0, 0.5, 0], [0.1, 0, 0], [0, 0, 0]]


def test_edge_headers_and_numbered_nodes(read):
    assert read("a.csv", "Weight,Target,Source\n2,007,7\n").ids == ["7", "007"]
    assert read("a.txt", "# Nodes: 3\n# From\tTo\n5\t3\n3\t9\n", format="edges").ids == [*"539"]
    with pytest.warns(UserWarning, match="--format hits"):
        read("a.abc", "a b 1e-50\n")


def test_hits(read):
    content = "a\tb\t0.0\nb\ta\t1e-300\nb\tc\t0.25\nd\td\t0\nc\te\t7\n"
    data = read("a.m8", content)
    assert (data.ids, data.similarity, data.items.nnz) == (list("abcde"), "hits", 4)
    assert data.items[0, 1] == data.items[1, 0] == HIT_CAP > -np.log2(5e-324)
    assert data.items[1, 2] == data.items[2, 1] == 2
    assert read("a.m8", content, ids=["f", "e", "d", "c", "b", "a"]).items[4, 5] == HIT_CAP
    with pytest.raises(ValueError, match="line 4: 'd' is not in the list"):
        read("a.m8", content, ids=list("abc"))
    new = read("a.m8", content, against=["c", "a"])
    assert (new.ids, new.items.toarray()[0].tolist()) == (list("bde"), [2, HIT_CAP])


@pytest.mark.parametrize(
    "name",
    sorted(p.name for p in FIXTURES.iterdir() if p.suffix not in (".fasta", ".simclust")),
)
def test_what_search_programs_really_write(name):
    sequences = sc.read(FIXTURES / "family.fasta")
    data = sc.read(FIXTURES / name, ids=FIXTURES / "family.fasta")
    assert data.ids == sequences.ids
    assert data.similarity == ("walk" if name == "mcl.abc" else "hits")
    families = [*sequences.descriptions[:-3], "twins", "twins", "alone"]
    assert sc.matching_error(families, sc.cluster(data, method="single", threshold=15).labels) == 0


def test_queries_without_hits_are_items():
    assert "short" in sc.read(FIXTURES / "blastp-commented.txt").ids
    assert "*" not in sc.read(FIXTURES / "diamond.m8").ids


def test_a_file_that_unpacks_past_the_memory_is_refused(read):
    with pytest.raises(ValueError, match="unpacks to more than"):
        read("a.txt.gz", gzip.compress(b"a\n" * 10**6), memory_limit="1MB")


@pytest.mark.parametrize(
    "content", ["id\tlabel\nb\ty\na\tx\n", "a,x\nb,y\n", "name,family\na,x\nb,y\n"]
)
def test_label_files(tmp_path, content):
    (tmp_path / "labels").write_text(content)
    with warnings.catch_warnings(action="error"):
        assert read_labels(tmp_path / "labels", list("abc")) == ["x", "y", None]


def test_a_label_that_could_name_a_column_is_kept(tmp_path):
    (tmp_path / "labels").write_text("a\ttarget\nb\tdecoy\n")
    assert read_labels(tmp_path / "labels", list("ab")) == ["target", "decoy"]
