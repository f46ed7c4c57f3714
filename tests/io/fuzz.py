"""Coverage-guided fuzzing of the readers, with atheris.

    python tests/io/fuzz.py TARGET FOLDER -max_total_time=150 -timeout=20

TARGET is fasta, tables, links, matrices, documents or saved; further flags go to libFuzzer. An
input must give a valid result or a one-line ValueError, the same by the readers for small and
for large files. The first input to fail at each place is
kept as FOLDER/TARGET/fault-*, and the run goes on. Name that file after FOLDER to run it again.
"""

import io
import json
import random
import sys
import traceback
import warnings
import zipfile
from pathlib import Path

import atheris
import numpy as np
from scipy import sparse

import simclust as sc
import simclust.result  # imported first, so that only the readers are instrumented

with atheris.instrument_imports(include=["simclust.io"]):
    import simclust.io

FIXTURES = Path(__file__).parent / "fixtures"
TABLE = "id,x,y,label\na,1.5,12,u\nb,-2e3,3,v\nc,4,5.5,\n"
# For each target: the ways to read a file, of which an input's first byte picks one, and seeds.
READERS = {
    "fasta": (
        [("a.fa", {}), ("a", {}), ("a.fa", {"encoding": "utf-16"})],
        ["; note\n>a|b c\nMKWV\nT F*\n\n>b\r\nacgt-\n", FIXTURES / "family.fasta"],
    ),
    "tables": (
        [
            *((name, {}) for name in ("a.csv", "a.tsv", "a")),
            *(("a.csv", {"format": name}) for name in ("vectors", "text")),
            ("a.csv", {"header": True, "ignore_columns": [1], "decimal": ","}),
            ("a.csv", {"header": False, "id_column": 1, "label_column": 2}),
            ("a", {"text_column": "y", "delimiter": ";"}),
        ],
        [
            TABLE,
            "Title\n\n# c\nx;y;\n1.200,5;2;\n3;4;\n",
            'id\ttext\n1\t"a ""b""\nc d"\n',
            "1 2\n3 4",
        ],
    ),
    "links": (
        [
            *((name, {}) for name in ("a.abc", "a.m8", "a")),
            ("a.abc", {"directed": True, "against": ["a", "b"]}),
            ("a.m8", {"ids": ["a", "b", "c"], "ignore_columns": [3]}),
        ],
        [
            "a b .4\nb c 1e-9\nc * -1\n",
            "source,target,weight,evalue\na,b,1,0\n",
            *FIXTURES.glob("[bdm]*"),
        ],
    ),
    "matrices": (
        [
            ("a.phy", {}),
            ("a", {}),
            ("a.csv", {}),
            ("a", {"format": "matrix", "against": ["a", "b"]}),
        ],
        [
            ",a,b\na,0,1\nb,1,0\n",
            "a b\n0 1\n1 0\n",
            "3\na\nb 1\nc 2\n 3\n",
            " 2\nE. coli   0 1\nb 1 0\n",
        ],
    ),
    "documents": (
        [
            ("a.jsonl", {}),
            ("a.txt", {}),
            ("a", {"format": "text"}),
            ("a.json", {"text_column": "b"}),
        ],
        [
            '{"id": 1, "text": "a\\u00e9", "label": null}\n{"id": "2", "Text": null, "b": [1.5]}\n',
            '["a", "b\\ud83d\\ude00"]',
            '[{"b": "x", "id": 1.0, "class": true}]',
            "one two\n\nthree, four\n",
        ],
    ),
}
POINTS = np.array([[0, 0], [0, 1], [1, 0], [9, 9], [9, 8], [8, 9.5]])
ODD_VALUES = [
    None, True, 0, -1, 1, 7, 2**31, 2**70, 0.5, 1e308, float("nan"), "", "a\nb", "\ud800", [], [[]],
    {"tuple": []}, {"dict": [[], []]}, {"range": [0, 10**12, 1]}, {"array": 0}, {"bytes": "00"},
]  # fmt: skip


def attempt(path, options, bulk_bytes):
    simclust.io.bulk.BULK_BYTES = bulk_bytes
    try:
        return sc.read(path, memory_limit="200MB", **options)
    except ValueError as error:
        assert str(error).startswith(str(path)), "the file is not named"
        assert "\n" not in str(error)


def content_of(dataset):
    if dataset is not None:
        items = dataset.items.toarray() if sparse.issparse(dataset.items) else dataset.items
        return list(dataset.ids), dataset.labels, np.asarray(items, object).tolist()


def read_file(data):
    ways = READERS[target][0]
    name, options = ways[sum(data[:1]) % len(ways)]
    (folder / name).write_bytes(data[1:])
    dataset, in_bulk = (attempt(folder / name, options, least) for least in (1 << 30, 0))
    assert content_of(dataset) == content_of(in_bulk), "large files are read differently"
    if dataset is None:
        return
    names = [str(name).encode("utf-8", "replace").decode() for name in dataset.ids]
    assert names == list(map(str, dataset.ids)), "an ID cannot be written"
    assert len(set(names)) == len(names) > 0 and "" not in names
    if sparse.issparse(dataset.items):
        dataset.items.check_format(full_check=True)
        assert np.isfinite(dataset.items.data).all()
    elif isinstance(dataset.items, np.ndarray):
        assert dataset.items.size and np.isfinite(dataset.items).all()
    else:
        assert all(isinstance(item, str) for item in dataset.items)


def saved_results():
    """The members of some saved files, each with new items and a pruning."""
    texts = ["cats purr", "cats nap", "cats eat", "bonds fell", "bonds rose", "bonds pay"]
    proteins = sc.read(FIXTURES / "family.fasta").items[:6]
    links = sparse.csr_array(POINTS @ POINTS.T)
    for items, name in [
        (POINTS, "euclidean"), (sparse.csr_array(POINTS + 1), "cosine"), (texts, "tfidf"),
        (proteins, "smith_waterman"), (proteins, "spectrum"), (links, "walk"),
        (links.toarray(), "precomputed"), ([set(text) for text in texts], "jaccard"),
    ]:  # fmt: skip
        result = sc.cluster(items, name, k=2)
        result.pruning.rename(result.pruning.nodes[0], str(result.representatives))
        result.save(folder / "seed")
        with zipfile.ZipFile(folder / "seed") as archive:
            members = {member: archive.read(member) for member in archive.namelist()}
        yield members, items[:2], result.pruning.to_json()


def changed_json(text, rng):
    """One value, at any depth, is replaced or removed."""
    holders, places = [root := [json.loads(text)]], []
    for holder in holders:
        keys = list(holder if isinstance(holder, dict) else range(len(holder)))[:12]
        places += [(holder, key) for key in keys]
        holders += [holder[key] for key in keys if isinstance(holder[key], list | dict)]
    (holder, key), (other, other_key) = rng.choice(places), rng.choice(places)
    holder[key] = json.loads(json.dumps(rng.choice([*ODD_VALUES, other[other_key]])))
    if holder is not root and rng.random() < 0.1:
        del holder[key]
    return json.dumps(root[0])


def changed_array(content, rng):
    array = np.load(io.BytesIO(content))
    spoilt = array.copy()
    if spoilt.size:
        spoilt.put(rng.randrange(array.size), np.array(rng.choice([-1, 0, 3, 99, 2e9, np.nan])))
    kind = rng.choice(["?", "i1", "u8", ">i8", "f2", ">f8", "c8", "U3"])
    flat = array.ravel()
    choices = [
        spoilt,
        spoilt,
        array.astype(kind),
        flat[1:],
        flat[:0],
        array.T,
        array[None],
        flat[::-1],
    ]
    np.save(stream := io.BytesIO(), rng.choice(choices))
    return stream.getvalue()


def load_saved(data):
    """Each byte after the first few would break a checksum, so the input steers changes instead."""
    members, new, pruning = seeds[sum(data[:1]) % len(seeds)]
    members, changes_pruning = dict(members), sum(data[1:2]) % 8 == 0
    for step in (data[2:6], data[6:10])[: 1 + (len(data) > 6)]:
        rng = random.Random(step)
        if changes_pruning:
            pruning = changed_json(pruning, rng)
        elif rng.random() < 0.6:
            members["result.json"] = changed_json(members["result.json"], rng)
        else:
            name = rng.choice(list(members)[2:])
            members[name] = changed_array(seeds[sum(data[:1]) % len(seeds)][0][name], rng)
    with zipfile.ZipFile(folder / "a", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    result = sc.load(folder / "a", memory_limit="200MB")
    assert len(result.labels) == len(result.ids)
    if result.tree is not None:
        assert len(result.pruning.labels) == len(result)
        assert result.tree.to_newick().endswith(";")
        if changes_pruning:
            assert len(sc.Pruning.from_json(result.tree, pruning).labels) == len(result)
    assert result.assign(new, n_jobs=1).max() < result.n_clusters


def run(data):
    try:
        (load_saved if target == "saved" else read_file)(data)
    except Exception as error:
        if isinstance(error, ValueError) and "\n" not in str(error):
            return
        place = traceback.extract_tb(error.__traceback__)[-1]
        fault = folder / f"fault-{Path(place.filename).stem}-{place.lineno}"
        if not fault.exists():
            fault.write_bytes(data)
            print(fault, repr(data[:300]), traceback.format_exc(), file=sys.stderr)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    target, folder = sys.argv[1], Path(sys.argv[2], sys.argv[1])
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    if target == "saved":
        seeds, flags = list(saved_results()), ["-max_len=10", "-len_control=0"]
    else:
        (ways, seeds), flags = READERS[target], ["-max_len=1500"]
        for number, seed in enumerate(seeds):
            content = seed.read_bytes() if isinstance(seed, Path) else seed.encode()
            for way in range(len(ways)):
                (corpus / f"{number}-{way}").write_bytes(bytes([way]) + content)
    given = sys.argv[3:]
    places = [] if any(not flag.startswith("-") for flag in given) else [str(corpus)]
    atheris.Setup([sys.argv[0], f"-artifact_prefix={folder}/", *flags, *given, *places], run)
    atheris.Fuzz()
