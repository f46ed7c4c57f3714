import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import simclust as sc
from simclust.cli import main, parser
from simclust.cli.simulate import protein_families
from simclust.io import exports, reading

COMMAND = [sys.executable, "-m", "simclust.cli"]
POINTS = "id,x,y,label\na,0,0,p\nb,0,1,p\nc,1,0,p\nd,9,9,q\ne,9,8,q\nf,8,9,q\n"
PLUGIN = """
import simclust

@simclust.similarity_function(symmetric=True, compile=False)
def near(a, b, scale=1.0):
    return 1 / (1 + scale * abs(a - b).sum())

def bare(a, b):
    return 1.0
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("points.csv").write_text(POINTS)
    Path("mine.py").write_text(PLUGIN)


@pytest.fixture
def run(capfd):
    def run(line, status=0):
        returned = main(line.split())
        output = capfd.readouterr()
        assert returned == status, output.err
        return output

    return run


def clusters(table):
    header, *rows = (line.split("\t") for line in table.splitlines())
    assert header[:3] == ["id", "cluster", "representative"]
    return " ".join(row[0] + row[1] for row in rows)


@pytest.mark.parametrize(
    "options",
    [
        "-k 2",
        "--threshold 3",
        "-k 2 --method single --neighbors 2 -j 1 --exact --memory-limit 1GB",
        "-k 2 --method average --reassign median --min-cluster-size 2",
        "-k 2 --method average --sample 5 --seed 4",
        "-k 2 --method boruvka --similarity rbf --param gamma=0.1 --symmetrize max",
        "--threshold 0.1 --similarity mine.py:near --param scale=2",
    ],
)
def test_cluster_prints_a_row_an_item(run, options):
    output = run(f"cluster points.csv {options}")
    assert clusters(output.out) == "a0 b0 c0 d1 e1 f1"
    assert "6 vectors of 2 numbers in 2 clusters" in output.err
    assert len(output.err.splitlines()) == 2


def test_quiet_and_other_formats(run):
    output = run("cluster points.csv -k 2 -q --output-format json")
    assert (json.loads(output.out)["n_clusters"], output.err) == (2, "")


def test_a_folder_of_results_then_assign_and_explore(run):
    assert run("cluster points.csv -k 2 -o out --output-format csv").out == ""
    written = "clusters.csv clusters.tsv result.simclust tree.html tree.nwk"
    assert sorted(os.listdir("out")) == written.split()
    Path("new.csv").write_text("id,x,y\ng,8,8\nh,1,1\n")
    assert clusters(run("assign out/result.simclust new.csv").out) == "g1 h0"
    assert run("explore out -o page.html").out == "page.html\n"
    assert Path("page.html").read_text() == Path("out/tree.html").read_text()
    run("cluster points.csv --method components --threshold 3 -o out")
    assert not list(Path("out").glob("tree.*"))
    assert "no tree" in run("explore out", 1).err


def test_assign_needs_the_custom_function_again(run):
    run("cluster points.csv -k 2 --method average -s mine.py:near --param scale=2 -o out")
    assert "--similarity" in run("assign out points.csv", 1).err
    assert clusters(run("assign out points.csv -s mine.py:near").out) == "a0 b0 c0 d1 e1 f1"


def test_assign_takes_links_and_matrices_from_new_to_old(run):
    Path("old.abc").write_text("a b 1\nc d 1\n")
    Path("new.abc").write_text("x d 1\nb y 1\nz z 1\n")
    run("cluster old.abc -k 2 --method average -o out")
    assert clusters(run("assign out new.abc").out) == "x1 y0 z-1"
    Path("old.csv").write_text(",a,b,c\na,0,1,9\nb,1,0,9\nc,9,9,0\n")
    Path("new.csv").write_text(",c,b,a\nx,1,8,8\n")
    assert "precomputed_distance" in run("cluster old.csv -k 2", 1).err
    run("cluster old.csv -k 2 -s precomputed_distance --method single -o out")
    assert clusters(run("assign out new.csv").out) == "x1"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cluster missing.fa", "missing.fa: No such file"),
        ("cluster points.csv -k 7", "from 1 to 6"),
        ("cluster points.csv -k 2 --threshold 1", "not both"),
        ("cluster points.csv --threshold 95 -s rbf", "0 to 1"),
        ("cluster points.csv -k 2 -s cosin", "choose from"),
        ("cluster points.csv -k 2 -s mine.py:bare", "similarity_function"),
        ("cluster points.csv -k 2 --param gamma=1", "gamma"),
        ("cluster points.csv -k 2 --method single --option depth=1", "no option 'depth'"),
        ("cluster points.csv -k 2 --option method=single", "no option 'method'"),
        ("cluster points.csv -k 2 --id-column name", "no column 'name'"),
        ("cluster points.csv -k 2 --format fasta", "points.csv, line 1"),
        ("cluster points.csv -k 2 --output-format clstr", "for sequences"),
        ("cluster points.csv -k 2 --encoding klingon", "klingon"),
        ("cluster points.csv -k 2 --scheduler nonsense://", "nonsense"),
        ("assign points.csv points.csv", "not a saved"),
    ],
)
def test_an_error_is_one_line_and_leaves_nothing(run, line, message):
    output = run(f"{line} -o out", 1)
    assert message in output.err
    assert (output.out, len(output.err.splitlines()), Path("out").exists()) == ("", 1, False)


def test_a_table_of_hits_is_clustered_and_saved(run):
    hits = Path(__file__).parents[1] / "io" / "fixtures" / "diamond.m8"
    shutil.copy(hits, "hits.m8")
    run("cluster hits.m8 -k 4 -o out")
    result = sc.load("out/result.simclust")
    assert sorted(map(len, result.clusters)) == [2, 3, 3, 3]


def test_a_warning_is_one_line(run):
    Path("texts.txt").write_text("cats purr\n...\ncats nap\n")
    (line,) = run("cluster texts.txt -k 1 -q").err.splitlines()
    assert line.startswith("simclust: warning: ")


def test_sequences_in_a_table_are_pointed_out_and_joined_by_fasta(run):
    Path("old.csv").write_text("id,sequence\na,MKWVTFISLLWHCY\nb,PPPGGGPPPDDE\n")
    Path("new.fa").write_text(">x\nMKWVTFISLAWHCY\n")
    assert "-s smith_waterman" in run("cluster old.csv -k 2").err
    assert "warning" not in run("cluster old.csv -k 2 -s smith_waterman -o out").err
    assert clusters(run("assign out new.fa").out) == "x0"


def test_an_earlier_runs_export_is_kept_and_pointed_out(run):
    assert "warning" not in run("cluster points.csv -k 2 -o out --output-format csv").err
    assert "still in out: clusters.csv" in run("cluster points.csv -k 3 -o out").err


def test_diagnose(run):
    assert "euclidean" in run("diagnose points.csv").out
    Path("labels.tsv").write_text("a\tp\nb\tp\nd\tq\ne\tq\n")
    printed = run("diagnose points.csv --labels labels.tsv -s rbf -s euclidean --json").out
    labels = ["p", "p", None, "q", "q", None]
    report = sc.diagnose(sc.read("points.csv"), ["rbf", "euclidean"], labels=labels)
    assert json.loads(printed) == json.loads(report.to_json())


def test_clusterability(run):
    report = sc.clusterability(sc.read("points.csv"), k=2)
    assert run("clusterability points.csv -k 2").out == f"{report}\n"
    assert json.loads(run("clusterability points.csv -k 2-3 --json --plot a.svg").out)
    assert "<svg" in Path("a.svg").read_text()


def test_plugins(run):
    assert "gap_open" in run("plugins").out


def test_demo_says_how_well_it_did(run):
    printed = run("demo -o demo").out
    assert "simulated proteins" in printed
    assert printed.count("% are in the cluster matched") == 2
    assert len(sc.read("demo/proteins.fasta")) == len(sc.load("demo/proteins/result.simclust"))


def test_simulated_families_are_seeded_and_related():
    data = protein_families(3, 4, seed=1)
    assert data.items == protein_families(3, 4, seed=1).items != protein_families(3, 4, 2).items
    scores, same = sc.pairwise(data), np.equal.outer(data.labels, data.labels)
    assert scores[same].min() > scores[~same].max()


def test_help_imports_nothing_heavy_and_lists_the_real_formats():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "cluster", "--help"]
    assert "numpy" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert (reading.FORMATS, tuple(exports.EXPORTS)) == (parser.FORMATS, parser.OUTPUTS)


def test_compressed_standard_input_and_a_closed_pipe():
    command, packed = [*COMMAND, "cluster", "-", "-k", "2", "-q"], gzip.compress(POINTS.encode())
    assert clusters(subprocess.check_output(command, input=packed).decode()) == "a0 b0 c0 d1 e1 f1"
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    done = subprocess.run(command, input=packed, stdout=writing_end, stderr=subprocess.PIPE)
    os.close(writing_end)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_ends_a_run_that_is_stuck_in_native_code():
    Path("stuck.py").write_text(
        "import hashlib, simclust\n"
        "@simclust.similarity_function(compile=False)\n"
        "def forever(a, b):\n"
        "    print('working', flush=True)\n"
        "    hashlib.pbkdf2_hmac('sha512', b'a', b'b', 2**31 - 1)\n"
    )
    command = [*COMMAND, "cluster", "points.csv", "-k", "2", "-s", "stuck.py:forever"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert b"working" in process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=30) == 130
        finally:
            process.kill()
        assert process.stderr.read().strip() == b"simclust: interrupted"


def test_a_dask_scheduler_gives_the_local_result(run):
    from distributed import LocalCluster

    line = "cluster points.csv -k 2 --method average --neighbors 2 -s mine.py:near"
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 1}
    with LocalCluster(**settings, threads_per_worker=1) as dask:
        assert run(f"{line} --scheduler {dask.scheduler_address}").out == run(line).out
        assert dask.scheduler.n_tasks > 0
