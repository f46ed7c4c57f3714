"""``simclust cluster`` and ``simclust assign``."""

from argparse import Namespace
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from simclust.api import clustering
from simclust.api.request import Request
from simclust.arrays import is_sparse
from simclust.cli import inputs
from simclust.cli.outputs import CHECKPOINT_NAME, print_whole, writable_folder, write_folder
from simclust.io.atomic import write_atomically
from simclust.io.exports import EXPORTS, check_export, tab_separated
from simclust.io.reading import format_by_suffix
from simclust.io.source import suffix_of
from simclust.result import Clustering

SECONDS_TO_CONNECT = 10


def cluster(args: Namespace) -> None:
    options = dict(args.option) | inputs.given(
        k=args.k,
        threshold=args.threshold,
        neighbors=args.neighbors,
        min_cluster_size=args.min_cluster_size,
        reassign=args.reassign,
        symmetrize=args.symmetrize,
        sample=args.sample,
        voters=args.voters,
        approximate=args.approximate,
        random_state=args.seed,
    )
    # Everything that can be refused is, before the long part starts.
    request = Request.parse(args.method, **options)
    if not args.output and (len(args.output_format) > 1 or args.output_format == ["xlsx"]):
        raise ValueError("several output formats, and xlsx, need a folder: give -o DIR")
    dataset = inputs.read_input(args)
    similarity = inputs.choose_similarity(args.similarity, dict(args.param), dataset)
    for name in args.output_format:
        check_export(name, dataset, not request.flat)
    with ExitStack() as stack:
        folder = args.output and stack.enter_context(writable_folder(Path(args.output)))
        if args.checkpoint or (folder and args.checkpoint is None):
            place = Path(args.checkpoint or folder / CHECKPOINT_NAME)
            options["checkpoint"] = stack.enter_context(writable_folder(place))
        if args.scheduler:
            options["client"] = stack.enter_context(_connect(args.scheduler))
        result = clustering.cluster(
            dataset, similarity, method=args.method, **options, **inputs.resources(args)
        )
        if folder:
            write_folder(result, folder, args.output_format)
            for stale in (folder / CHECKPOINT_NAME).glob("*.tiles"):  # from runs on other input
                stale.unlink()
        else:
            print_whole(partial(EXPORTS[(args.output_format or ["tsv"])[0]][1], result))
    inputs.note(args, f"{inputs.describe(dataset)} in {_outcome(result)}")
    inputs.note(args, _choices(result))


def assign(args: Namespace) -> None:
    result = inputs.load_result(args)
    trained_on = result.dataset
    overrides: dict[str, Any] = {}
    if result.similarity.takes_pairs:
        kind = "hits" if trained_on.similarity == "hits" else None
        kind = kind or ("edges" if is_sparse(trained_on.items) else "matrix")
        overrides = {"against": result.ids, "format": args.format or kind}
        overrides["directed"] = args.directed or trained_on.directed
    elif trained_on.similarity == "tfidf":  # sequences from a table may be joined by FASTA
        fasta = format_by_suffix(suffix_of(Path(args.file))) == "fasta"
        overrides = {"format": args.format or ("fasta" if fasta else "text")}
    new = inputs.read_input(args, **overrides)
    labels = result.assign(new, voters=args.voters, **inputs.resources(args))
    heads = [*(result.ids[item] for item in result.representatives.tolist()), ""]
    table = tab_separated(
        [
            ["id", *new.ids],
            ["cluster", *labels.tolist()],
            ["representative", *(heads[label] for label in labels.tolist())],
        ]
    )
    if args.output:
        write_atomically({Path(args.output): lambda stream: stream.write(table)})
    else:
        print_whole(lambda stream: stream.write(table))
    unplaced = int((labels < 0).sum())
    inputs.note(args, f"{inputs.describe(new)} assigned; {unplaced:,} related to no cluster (-1)")


def _connect(address: str) -> Any:
    import asyncio

    try:
        from distributed import Client, Security, comm
    except ImportError:
        raise ValueError("--scheduler needs Dask: pip install 'simclust[dask]'") from None

    async def try_address() -> None:
        credentials = Security().get_connection_args("client")
        await (await comm.connect(address, SECONDS_TO_CONNECT, **credentials)).close()

    # A Client that fails to connect hangs when it is collected, and then prints a traceback.
    asyncio.run(try_address())
    return Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)


def _outcome(result: Clustering) -> str:
    sizes = np.bincount(result.labels + 1, minlength=1)
    least, most = sizes[1:].min(initial=len(result)), sizes[1:].max(initial=0)
    spread = f" of {least:,} to {most:,}" if least < most else f" of {most:,}"
    unplaced = f", and {sizes[0]:,} in none (-1)" if sizes[0] else ""
    plural = "" if result.n_clusters == 1 else "s"
    return f"{result.n_clusters:,} cluster{plural}{spread}{unplaced}"


def _choices(result: Clustering) -> str:
    parts = [f"similarity={result.similarity.name or result.similarity}", f"method={result.method}"]
    sentences = []
    for name, value in result.details.items():
        if name == "exact":
            parts.append("exact" if value else "approximate")
        elif isinstance(value, bool | np.bool_):
            parts += [name.replace("_", " ")] if value else []
        elif isinstance(value, float | np.floating):
            parts.append(f"{name}={value:.4g}")
        elif isinstance(value, str) and value.endswith("."):
            sentences.append(value)
        elif isinstance(value, str | int | np.integer):
            parts.append(f"{name}={value}")
    return ". ".join([", ".join(parts), *sentences])
