"""``simclust diagnose`` and ``simclust clusterability``."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import simclust
from simclust.cli import inputs
from simclust.io.atomic import write_atomically
from simclust.io.labels import read_labels


def diagnose(args: Namespace) -> None:
    dataset = inputs.read_input(args)
    labels = read_labels(args.labels, dataset.ids, args.encoding) if args.labels else dataset.labels
    if labels is None:
        raise ValueError(f"{args.file} has no labels; give --labels FILE or --label-column NAME")
    names = args.similarity or [None]
    if len(names) > 1 and args.param:
        raise ValueError("--param applies to one similarity; give one --similarity with it")
    chosen = [inputs.choose_similarity(name, dict(args.param), dataset) for name in names]
    options = dict(args.option) | inputs.resources(args)
    similarity = chosen if len(chosen) > 1 else chosen[0]
    _show(simclust.diagnose(dataset, similarity, labels=labels, **options), args)


def clusterability(args: Namespace) -> None:
    if args.plot and isinstance(args.k, int):
        raise ValueError("--plot draws a range of k, such as -k 2-10")
    dataset = inputs.read_input(args)
    similarity = inputs.choose_similarity(args.similarity, dict(args.param), dataset)
    options = dict(args.option) | inputs.resources(args)
    options |= inputs.given(k=args.k, epsilon=args.epsilon, random_state=args.seed)
    report = simclust.clusterability(dataset, similarity or dataset.similarity, **options)
    if args.plot:
        figure, path = report.plot().figure, Path(args.plot)
        kind = path.suffix[1:].lower() or "png"
        write_atomically(
            {path: lambda file: figure.savefig(file, format=kind, bbox_inches="tight")}
        )
    _show(report, args)


def _show(report: Any, args: Namespace) -> None:
    print(report.to_json() if args.json else report)
