"""Writing, opening and splitting the explorer's page. The browser is the chromium on PATH."""

import atexit
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import simclust as sc
from benchmarks.race import Race
from simclust.explorer.page import render_page
from simclust.graph.comparison import compare
from simclust.tree import Scale, Tree

# The second frame starts only when the first has been painted.
PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
SPLIT = f"() => (document.querySelector('.row .primary:enabled').click(), {PAINTED})"


def _texts(n: int) -> sc.Clustering:
    """Labelled texts in 20 clusters. The tree is planted, so no time goes into clustering."""
    rng = np.random.default_rng(0)
    words = np.arange(n)[:, None] // np.maximum(1, n // 2 ** np.arange(2, 14)) * 16 + np.arange(12)
    texts = [" ".join(f"w{word}" for word in row) for row in words.tolist()]
    ids = [f"document-{item}" for item in range(n)]
    dataset, comparison = compare(
        sc.Dataset(texts, ids, rng.integers(10, size=n).tolist()), "tfidf"
    )
    tree = Tree.from_edges(ids, np.arange(n - 1), np.arange(1, n), rng.random(n - 1), Scale("rank"))
    return sc.Clustering(dataset, comparison, tree.cut(20), "planted", tree)


def _chain(n: int) -> sc.Pruning:
    links = np.arange(n - 1)
    return Tree.from_edges(range(n), links, links + 1, -links, Scale("distance", True)).prune()


@cache
def _browser() -> Any:
    from playwright.sync_api import sync_playwright

    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    return playwright.chromium.launch(executable_path=shutil.which("chromium"))


def _opener(source: sc.Clustering | sc.Pruning) -> Callable[[], Any]:
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    path, page = Path(folder.name, "tree.html"), _browser().new_page()
    source.to_html(path)

    def open_page() -> Any:
        page.goto(path.as_uri())
        page.wait_for_selector(".row .name")
        page.evaluate(f"() => {PAINTED}")
        return page

    return open_page


def write_page(factor: float) -> Race:
    result = _texts(int(200_000 * factor))
    return Race(f"write the page of {len(result):,} texts", lambda: render_page(result), limit=5)


def open_page(factor: float) -> Race:
    n = int(200_000 * factor)
    return Race(f"open the page of {n:,} texts", _opener(_texts(n)), limit=2)


def split_in_page(factor: float) -> Race:
    n = int(200_000 * factor)
    page = _opener(_texts(n))()
    return Race(
        f"split a cluster in the page of {n:,} texts", lambda: page.evaluate(SPLIT), limit=0.1
    )


def open_and_split_chain(factor: float) -> Race:
    n = int(100_000 * factor)
    opened = _opener(_chain(n))
    return Race(f"open and split a chain {n:,} deep", lambda: opened().evaluate(SPLIT), limit=2)


CASES: dict[str, Callable[[float], Race]] = {
    "explorer_write": write_page,
    "explorer_open": open_page,
    "explorer_split": split_in_page,
    "explorer_chain": open_and_split_chain,
}
