"""The examples, and every Python block of the manual, run as written."""

import os
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_and_its_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    text, namespace = page.read_text(), {"__name__": "__main__"}
    for block in re.findall(r"^```python\n(.*?)^```", text, re.M | re.S):
        exec(compile(block, page.name, "exec"), namespace)
    for target in re.findall(r"\]\((?!http|#)([\w./-]+)", text):
        assert (page.parent / target).exists()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("proteins", "into 8 clusters"),
        ("documents", "joins cluster 1"),
        ("asymmetric", "Defaults: 0.0%"),
    ],
)
def test_an_example(name, expected, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    assert expected in capsys.readouterr().out


def test_the_plugin_package_is_found_by_its_entry_point(tmp_path):
    package = ROOT / "examples" / "plugin_package"
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    ((group, points),) = project["entry-points"].items()
    installed = tmp_path / "simclust_hamming-0.1.0.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text(f"Name: {project['name']}\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\nhamming = {points['hamming']}\n")
    (tmp_path / "codes.txt").write_text("AAAA\nTTTT\nAAAC\nTTTG\n")
    printed = subprocess.check_output(
        [
            sys.executable,
            "-m",
            "simclust.cli",
            "cluster",
            "codes.txt",
            "--similarity",
            "hamming",
            "-k",
            "2",
        ],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [tmp_path, package]))},
        text=True,
    )
    assert [line.split()[1] for line in printed.splitlines()] == ["cluster", "0", "1", "0", "1"]
