import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import simclust as sc
from simclust.cli.simulate import protein_families
from simclust.graph import checkpoint

POINTS = np.random.default_rng(0).normal(size=(1500, 20))


def labels_of(_=None, **options):
    return sc.cluster(POINTS, "euclidean", k=7, **options).labels.tolist()


def same_tree(a, b):
    return (a.children == b.children).all() and (a.scores == b.scores).all()


@pytest.mark.parametrize("method", ["auto", "average", "single"])
@pytest.mark.parametrize("name", ["euclidean", "cosine"])
def test_threads_change_nothing(method, name):
    one, many = (sc.build_tree(POINTS, name, method=method, n_jobs=n) for n in (1, 999))
    assert same_tree(one, many)


def test_two_callers_at_once_leave_blas_as_it_was():
    expected, before = labels_of(), threadpool_info()
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(labels_of, range(4))) == [expected] * 4
    assert threadpool_info() == before


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_cluster():
    expected = labels_of()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(labels_of).get(60) == expected


def test_progress_goes_to_standard_error(capsys):
    labels_of(progress=True)
    out, err = capsys.readouterr()
    assert (out, "left" in err) == ("", True)


def test_importing_compiles_nothing():
    code = "import sys, simclust as s; s.cluster; print({'numba', 'sklearn'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_kernels_work_with_nowhere_to_cache():
    code = "import simclust as sc; print(sc.pairwise([[0], [3]], 'euclidean').max())"
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | nowhere) == b"3.0\n"
    )


@pytest.fixture(scope="module")
def client():
    from dask.distributed import Client, LocalCluster

    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as connected:
        yield connected


def test_dask_equals_the_local_run(client):
    @sc.similarity_function(symmetric=False)
    def lopsided(a, b):
        return (a * b).sum() - b[0]

    proteins = protein_families(30, 6, 0)
    texts = [" ".join(map(str, row)) for row in (POINTS * 9).astype(int) + 99]
    for data, similarity, options in [
        (POINTS, "euclidean", {}),
        (POINTS, "euclidean", {"method": "average"}),
        (POINTS, lopsided, {"neighbors": 10}),
        (POINTS, "euclidean", {"neighbors": 100}),
        (texts, "tfidf", {}),
        (proteins, "smith_waterman", {"approximate": True}),
    ]:
        local = sc.build_tree(data, similarity, **options)
        assert same_tree(sc.build_tree(data, similarity, client=client, **options), local)


def test_a_dask_worker_compiles_a_function_once(client):
    def listen(dask_worker):
        from numba.core import event

        dask_worker.recorder = event.RecordingListener()
        event.register("numba:compile", dask_worker.recorder)

    def compiled(dask_worker):
        started = (event.data for _, event in dask_worker.recorder.buffer if event.is_start)
        return [(data["dispatcher"].py_func.__qualname__, str(data["args"])) for data in started]

    @sc.similarity_function()
    def tilted(a, b):
        return a[0] - 2 * b[1]

    client.run(listen)
    sc.pairwise(POINTS, tilted, client=client)
    by_worker = client.run(compiled).values()
    assert any("tilted" in name for names in by_worker for name, _ in names)
    assert all(len(set(names)) == len(names) for names in by_worker)


def test_dask_survives_a_killed_worker(client, tmp_path):
    class Fatal(sc.Similarity):
        symmetric = is_distance = True

        def tile(self, a, b, out):
            midway = multiprocessing.parent_process() and (a[:, 0] == POINTS[900, 0]).any()
            if midway and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            out[:] = np.abs(a[:, None, :2] - b[:, :2]).sum(axis=2)

    assert same_tree(sc.build_tree(POINTS, Fatal(), client=client), sc.build_tree(POINTS, Fatal()))
    assert (tmp_path / "killed").exists()


SLOW_RUN = """
import sys, time, numpy as np, simclust as sc

class Slow(sc.Similarity):
    symmetric = is_distance = True

    def tile(self, a, b, out):
        if min(len(a), len(b)) > 100:
            print("tile", flush=True)
            time.sleep(float(sys.argv[2]))
        out[:] = np.abs(a[:, None] - b).sum(axis=2)

points = np.random.default_rng(0).normal(size=(1500, 2))
print(sc.build_tree(points, Slow(), checkpoint=sys.argv[1], n_jobs=1).to_linkage().tobytes().hex())
"""


def test_a_killed_run_resumes(tmp_path):
    command = [sys.executable, "-c", SLOW_RUN, tmp_path]
    whole = subprocess.check_output([*command, "0"]).split()
    with subprocess.Popen([*command, "0.3"], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None and not any(tmp_path.glob("*.tiles")):
            time.sleep(0.02)
        run.kill()
    resumed = subprocess.check_output([*command, "0"]).split()
    assert resumed[-1] == whole[-1]
    assert len(resumed) < len(whole)
    assert not any(tmp_path.glob("*.tiles"))


class Stops(sc.Similarity):
    """A scaled distance that fails once its allowance of tiles has run out."""

    symmetric = is_distance = True
    allowance = 10**9

    def __init__(self, scale=1):
        self.scale = scale

    def tile(self, a, b, out):
        Stops.allowance -= len(a) > 100
        if Stops.allowance < 0:
            raise RuntimeError("stopped")
        out[:] = self.scale * np.abs(a[:, None, 0] - b[:, 0])


@pytest.mark.parametrize("change", ["nothing", "data", "parameter", "neighbors", "damage"])
def test_a_checkpoint_is_used_only_for_the_same_job(change, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_WRITES", 0)
    monkeypatch.setattr(Stops, "allowance", 10)
    with pytest.raises(RuntimeError):
        sc.neighbor_graph(POINTS, Stops(), neighbors=3, checkpoint=tmp_path, n_jobs=1)
    points = POINTS.copy()
    points[1, 0] += change == "data"
    for file in tmp_path.iterdir() if change == "damage" else ():
        file.write_bytes(file.read_bytes()[:200])
    job = {
        "similarity": Stops(1 + (change == "parameter")),
        "neighbors": 3 + (change == "neighbors"),
    }
    used, graphs = [], []
    for folder in (None, tmp_path):
        Stops.allowance = 1000
        graphs.append(sc.neighbor_graph(points, **job, checkpoint=folder, n_jobs=1))
        used.append(1000 - Stops.allowance)
    assert (graphs[0] != graphs[1]).nnz == 0
    assert (used[1] < used[0]) == (change == "nothing")
