"""The commands and their options. Nothing heavy is imported, so help is instant."""

import argparse
import ast
import re
from typing import Any, NoReturn

import simclust

FORMATS = ("fasta", "text", "vectors", "matrix", "edges", "hits")
OUTPUTS = ("tsv", "csv", "xlsx", "json", "mmseqs", "clstr", "fasta", "graphml", "newick")
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None, "inf": float("inf")}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"simclust: error: {message} (see {self.prog} --help)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        print(f"simclust {simclust.__version__}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="simclust", description="Cluster anything that has a similarity.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.set_defaults(command=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, target: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        sub.set_defaults(command=target)
        sub.add_argument("-q", "--quiet", action="store_true", help="only warnings and errors")
        sub.add_argument("--debug", action="store_true", help="show an error's traceback")
        return sub

    _cluster(command("cluster", "clustering:cluster", "cluster the items of a file"))
    _assign(command("assign", "clustering:assign", "place new items in saved clusters"))
    _explore(command("explore", "explore:explore", "open a saved result's tree in a browser"))
    _diagnose(command("diagnose", "reports:diagnose", "check similarities against known classes"))
    _clusterability(
        command("clusterability", "reports:clusterability", "measure how well data can cluster")
    )
    command("plugins", "plugins:plugins", "list the installed similarities")
    demo = command("demo", "demo:demo", "cluster sample text and simulated proteins")
    demo.add_argument("-o", "--output", metavar="DIR", help="keep the inputs and results here")
    _resources(demo)
    return parser


def _cluster(parser: argparse.ArgumentParser) -> None:
    _input(parser)
    _similarity(parser)
    add = parser.add_argument_group("clustering").add_argument
    add("-k", "--k", type=int, metavar="N", help="the number of clusters (default: chosen)")
    add("--threshold", type=float, metavar="T", help="or keep merges at or past this value")
    add("--method", default="auto", type=str.lower, metavar="NAME", help="default: auto")
    _settings(add, "--option", "one of the method's own options")
    add("--neighbors", type=int, metavar="N", help="keep only each item's N best neighbours")
    add("--min-cluster-size", type=int, metavar="N", help="pass over smaller branches")
    add("--reassign", nargs="?", const="mean", choices=("mean", "median"),
        help="move each item once to its best cluster")  # fmt: skip
    add("--symmetrize", choices=("max", "min", "mean"), help="combine the two directions")
    add("--sample", type=_count_or_share, metavar="N", help="build on N items, or a share")
    add("--voters", type=int, metavar="N", help="neighbours that place an unsampled item")
    add("--approximate", action="store_const", const=True, help="force the approximate search")
    add("--exact", action="store_const", const=False, dest="approximate", help="forbid it")
    _seed(add)
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="DIR",
        help="write clusters.tsv, tree.nwk, tree.html and result.simclust here")  # fmt: skip
    add("--output-format", action="append", default=[], type=str.lower, choices=OUTPUTS,
        metavar="NAME", help=f"print this, or with -o add it: {', '.join(OUTPUTS)}")  # fmt: skip
    add = _resources(parser)
    add("--scheduler", metavar="ADDRESS", help="compare items on this Dask scheduler's workers")
    add("--checkpoint", metavar="DIR", help="keep finished work here (default: under -o)")
    add("--no-checkpoint", action="store_const", const="", dest="checkpoint", help="keep none")


def _assign(parser: argparse.ArgumentParser) -> None:
    _saved(parser)
    _input(parser)
    parser.add_argument("--voters", type=int, metavar="N", help="old items that vote (default 5)")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the table here")
    _resources(parser)


def _explore(parser: argparse.ArgumentParser) -> None:
    _saved(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="write the page here (default: tree.html beside it)")
    add("--no-open", "--no-browser", action="store_true", help="do not start a browser")
    add("--memory-limit", metavar="SIZE", help="such as 8GB (default: what is free)")


def _diagnose(parser: argparse.ArgumentParser) -> None:
    _input(parser)
    _similarity(parser, several=True)
    add = parser.add_argument
    add("--labels", metavar="FILE", help="rows of ID and label (default: the data's own labels)")
    _settings(add, "--option", "an option of simclust.diagnose, such as noise=0.05")
    add("--json", action="store_true", help="print JSON")
    _resources(parser)


def _clusterability(parser: argparse.ArgumentParser) -> None:
    _input(parser)
    _similarity(parser)
    add = parser.add_argument
    add("-k", "--k", type=_count_or_range, metavar="N", help="a number or a range (default 2-10)")
    add("--epsilon", type=float, metavar="E", help="a share of the data's radius (default 0.05)")
    _settings(add, "--option", "another option of simclust.clusterability")
    _seed(add)
    add("--json", action="store_true", help="print JSON")
    add("--plot", metavar="FILE", help="draw a range's profile as .png, .svg or .pdf")
    _resources(parser)


def _input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file, compressed or not, a folder, or -")
    add = parser.add_argument_group("input").add_argument
    add("--format", type=str.lower, choices=FORMATS, help="default: told from the file")
    add("--encoding", metavar="NAME", help="default: UTF-8")
    for role in ("id", "text", "label"):
        add(f"--{role}-column", metavar="NAME", help="a name, or a number from 1")
    add("--ignore-column", action="append", default=[], dest="ignore_columns", metavar="NAME",
        help="leave a column out; repeatable")  # fmt: skip
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row is names")
    add("--delimiter", type=_delimiter, metavar="CHAR", help="such as ';' or tab")
    add("--decimal", choices=(".", ","), metavar="CHAR", help="the decimal mark")
    add("--sheet", metavar="NAME", help="a workbook's sheet")
    add("--directed", action="store_true", help="take edges one way only")
    add("--ids", metavar="FILE", help="all IDs for edges or hits: one a line, or FASTA")


def _similarity(parser: argparse.ArgumentParser, several: bool = False) -> None:
    add = parser.add_argument_group("similarity").add_argument
    add("-s", "--similarity", action="append" if several else "store", metavar="NAME",
        help="a name from 'simclust plugins', or file.py:function"
        + ("; repeat it to compare several" if several else ""))  # fmt: skip
    _settings(add, "--param", "a parameter of the similarity")


def _saved(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("result", metavar="RESULT", help="result.simclust, or the folder that holds it")
    add("-s", "--similarity", metavar="NAME", help="the file.py:function that it was made with")
    _settings(add, "--param", "a parameter of that similarity")


def _resources(parser: argparse.ArgumentParser) -> Any:
    add = parser.add_argument_group("resources").add_argument
    add("-j", "--jobs", type=int, metavar="N", help="threads (default: all allowed CPUs)")
    add("--memory-limit", metavar="SIZE", help="such as 8GB (default: what is free)")
    add("--progress", action=argparse.BooleanOptionalAction, help="default: on in a terminal")
    return add


def _seed(add: Any) -> None:
    add("--seed", type=int, metavar="N", help="for random draws (default: fixed)")


def _settings(add: Any, flag: str, meaning: str) -> None:
    add(flag, action="append", default=[], type=_setting, metavar="KEY=VALUE", help=meaning)


def _setting(text: str) -> tuple[str, Any]:
    """The value is a Python literal, such as 0.5 or 1,2, or else text."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    key = key.replace("-", "_")
    if value.lower() in _CONSTANTS:
        return key, _CONSTANTS[value.lower()]
    try:
        return key, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return key, value


def _delimiter(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text.lower(), text)


def _count_or_share(text: str) -> int | float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a count or a share, not {text!r}") from None


def _count_or_range(text: str) -> int | range:
    if not (match := re.fullmatch(r"(\d+)(?:(?:-|:|\.\.)(\d+))?", text)):
        raise argparse.ArgumentTypeError(f"expected a number or a range such as 2-10, not {text!r}")
    return range(int(match[1]), int(match[2]) + 1) if match[2] else int(match[1])
