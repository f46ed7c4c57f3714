"""The explorer as one HTML file that needs no server and no network."""

import hashlib
import json
import os
import re
from importlib.resources import files
from pathlib import Path

from simclust.explorer.payload import payload
from simclust.io.atomic import write_atomically
from simclust.result import Clustering
from simclust.tree import Pruning, Tree

_SHARED_SCRIPTS = "dom tree items session layout downloads overview details toolbar app".split()  # noqa: SIM905
_IMPORT = re.compile(r"^import [^;]*;\n", re.MULTILINE)


def render_page(source: Clustering | Tree | Pruning) -> str:
    """The page's HTML. It opens on a result's clusters, a pruning's, or a tree's main branches."""
    if isinstance(source, Clustering):
        source = source.require_pruning()
    pruning = source.overview() if isinstance(source, Tree) else source
    # Without "<", nothing in users' text can end the script element that holds it.
    data = json.dumps(payload(pruning) | {"key": _storage_key(pruning)}, separators=(",", ":"))
    data = data.replace("<", "\\u003c")
    parts = {"style": asset("explorer.css"), "script": script("page"), "data": data}
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], asset("page.html"))


def write_page(source: Clustering | Tree | Pruning, path: str | os.PathLike[str]) -> None:
    write_atomically({Path(path): lambda stream: stream.write(render_page(source).encode())})


def _storage_key(pruning: Pruning) -> str:
    """Edits come back only in a page with the same tree, items and opening clusters."""
    opening = json.dumps([pruning.to_dict(), list(map(str, pruning.tree.ids[:1000]))])
    return hashlib.sha256(opening.encode() + pruning.tree.scores.tobytes()).hexdigest()[:16]


def asset(name: str) -> str:
    return (files("simclust.explorer") / "static" / name).read_text(encoding="utf-8")


def script(entry: str) -> str:
    """The source modules as one. Their top-level names are distinct, so imports can just go."""
    return "\n".join(_IMPORT.sub("", asset(f"{name}.js")) for name in [*_SHARED_SCRIPTS, entry])
