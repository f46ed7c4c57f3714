"""``simclust explore``."""

import sys
import webbrowser
from argparse import Namespace
from functools import partial
from pathlib import Path

from simclust.cli import inputs
from simclust.cli.outputs import PAGE_NAME, write_page
from simclust.io.atomic import write_atomically


def explore(args: Namespace) -> None:
    result, saved = inputs.load_result(args), inputs.saved_path(args)
    usual = saved.name == inputs.SAVED_NAME
    beside = saved.with_name(PAGE_NAME if usual else f"{saved.name.removesuffix('.simclust')}.html")
    page = Path(args.output or beside)
    write_atomically({page: partial(write_page, result)})
    print(page, flush=True)
    if not args.no_open and sys.stdout.isatty() and not webbrowser.open(page.resolve().as_uri()):
        inputs.note(args, "no browser was found; the page works wherever it is copied")
