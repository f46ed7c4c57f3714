"""The reports of `clusterability`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simclust.arrays import Array
from simclust.diagnostics.measures.estimate import Estimate
from simclust.diagnostics.measures.structure import Gap, suggest
from simclust.diagnostics.report import KeyedReport, Report, Table, number, percent

# Each measure's column heading, and which way is better.
MEASURES = {
    "variance_ratio": ("variance ratio", "high"),
    "separability": ("separability", "low"),
    "worst_pair_ratio": ("worst pair", "high"),
    "epter_ratio": ("Epter", "high"),
    "perturbation_loss": ("pert. loss", "low"),
    "perturbation_distance": ("pert. distance", "low"),
}
FEW_ITEMS = 30
TOO_FEW = "Among so few items, even clear groups can be hard to tell from chance."
DISTANCES_ONLY = "The other measures need Euclidean vectors, and this is a plain distance."


@dataclass(frozen=True, eq=False, repr=False)
class Clusterability(Report):
    """The measures for one k. Those that need vectors are None for a plain distance.

    Attributes
    ----------
    loss : Estimate
        The optimal k-means loss.
    labels : ndarray
        The best k-means clustering found.
    shift : float
        How far the centres are perturbed: epsilon times the radius of the data.
    gap : Gap or None
        The comparison with a structureless reference.
    """

    k: int
    n_items: int
    epter_ratio: Estimate
    gap: Gap | None = None
    variance_ratio: Estimate | None = None
    separability: Estimate | None = None
    worst_pair_ratio: Estimate | None = None
    perturbation_loss: Estimate | None = None
    perturbation_distance: Estimate | None = None
    loss: Estimate | None = None
    shift: float | None = None
    labels: Array | None = None

    @property
    def measures(self) -> dict[str, Estimate]:
        return {name: value for name in MEASURES if (value := getattr(self, name)) is not None}

    def _blocks(self) -> list[str | Table]:
        table = [["measure", "value", "lower", "upper", "status", "better"]]
        for name, found in self.measures.items():
            status = "exact" if found.exact else "estimate"
            numbers = map(number, (found.value, found.lower, found.upper))
            table.append([name, *numbers, status, MEASURES[name][1]])
        blocks: list[str | Table] = [f"Clusterability of {self.n_items:,} items for k = {self.k}"]
        if self.gap:
            verdict = "Cluster structure" if self.gap.significant else "No cluster structure"
            blocks.append(f"{verdict} found at this k: {_contrast(self.k, self.gap)}.")
        return [*blocks, table, *_notes([self])]

    def _fields(self) -> dict[str, Any]:
        return {
            name: vars(value) if isinstance(value, Estimate | Gap) else value
            for name, value in vars(self).items()
            if name != "labels"
        }


class Profile(KeyedReport[int, Clusterability]):
    """Maps each k to its `Clusterability`. ``profile.separability`` and the like map k to that.

    Attributes
    ----------
    suggested_k : int or None
        None if no cluster structure was found.
    best_epter_k, best_epter_ratio
        The best split over width among all clusterings with 2 to n − 1 clusters.
    """

    def __init__(
        self, reports: dict[int, Clusterability], best_epter: tuple[int, Estimate]
    ) -> None:
        self._entries, self._first = reports, next(iter(reports.values()))
        self.gaps = {k: report.gap for k, report in reports.items() if report.gap}
        self.best_epter_k, self.best_epter_ratio = best_epter
        # Where no reference can be drawn, a split above the width still shows clusters.
        separated = [k for k in reports if reports[k].epter_ratio.lower > 1]
        self.suggested_k = suggest(self.gaps) if self.gaps else min(separated, default=None)
        for name in MEASURES:
            setattr(self, name, {k: getattr(report, name) for k, report in reports.items()})

    @property
    def verdict(self) -> str:
        k = self.suggested_k
        if not self.gaps:
            found = f"Suggested k: {k}, where" if k else "At no k is it shown that"
            return (
                f"{found} all distances within clusters are below all across. With absent "
                "distances there is no reference to compare with."
            )
        if k is None:
            return (
                f"No cluster structure found for k from {min(self)} to {max(self)}: k-means does "
                "not fit these items clearly better than a structureless reference."
            )
        more = " That is the largest k tried, so try larger ones too." * (k == max(self))
        labels = self[k].labels
        if labels is not None and (least := np.bincount(labels).min()) <= len(labels) / 100:
            more += f" The smallest cluster has only {least:,} of the items: look for outliers."
        return f"Suggested k: {k}. Cluster structure found: {_contrast(k, self.gaps[k])}.{more}"

    def plot(self, ax: Any = None) -> Any:
        """Draw the variance left by each k, beside the reference's; returns the Axes."""
        try:
            from matplotlib import pyplot, ticker
        except ImportError as error:
            raise ImportError("plots need matplotlib: pip install 'simclust[plot]'") from error
        if not self.gaps:
            raise ValueError("with absent distances there is no reference to plot")

        ax = ax or pyplot.subplots(layout="constrained")[1]
        ks = list(self.gaps)
        own, reference, needed = np.array(
            [(gap.unexplained, gap.reference, gap.needed) for gap in self.gaps.values()]
        ).T
        band = reference * np.exp(-needed), reference * np.exp(needed)
        ax.fill_between(ks, *band, color="0.88", label="within chance")
        ax.plot(ks, reference, "--", color="0.4", label="structureless reference")
        ax.plot(ks, own, "o-", label="data")
        k = self.suggested_k
        if k is not None:
            ax.axvline(k, color="C1", linewidth=1, zorder=1)
        title = "No cluster structure found" if k is None else f"Suggested k: {k}"
        ax.set(xlabel="number of clusters, k", ylabel="share of variance left", title=title)
        ax.set_ylim(bottom=0)
        ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
        ax.legend()
        return ax

    def _blocks(self) -> list[str | Table]:
        names = list(self._first.measures)
        table = [["k", "gap", *(MEASURES[name][0] for name in names)]]
        for k, report in self.items():
            gap = f"{report.gap.gap:.2f}{' *' * report.gap.significant}" if report.gap else "-"
            mark = " <" * (k == self.suggested_k)
            table.append([f"{k}{mark}", gap, *map(str, report.measures.values())])
        table.append(["better", "high", *(MEASURES[name][1] for name in names)])
        legend = (
            "* beats the reference by more than chance. ~ is an estimate; the report for one k "
            "gives its bounds."
        )
        title = f"Clusterability of {self._first.n_items:,} items"
        return [title, self.verdict, table, legend, *_notes(list(self.values()))]

    def _fields(self) -> dict[str, Any]:
        return {
            "n_items": self._first.n_items,
            "suggested_k": self.suggested_k,
            "verdict": self.verdict,
            "best_epter_k": self.best_epter_k,
            "best_epter_ratio": vars(self.best_epter_ratio),
            "by_k": self._entries,
        }


def _contrast(k: int, gap: Gap) -> str:
    return (
        f"{k} clusters leave {percent(gap.unexplained)} of the variance on the leading axes, "
        f"against {percent(gap.reference)} in a structureless reference of the same size and spread"
    )


def _notes(reports: list[Clusterability]) -> list[str]:
    notes: dict[str, dict[str, None]] = {}
    for report in reports:
        for name, found in report.measures.items():
            if found.note:
                notes.setdefault(found.note, {})[name] = None
    lines = [f"{', '.join(names)}: {note}." for note, names in notes.items()]
    chance = reports[0].n_items < FEW_ITEMS and not any(
        r.gap and r.gap.significant for r in reports
    )
    return lines + [DISTANCES_ONLY] * (reports[0].loss is None) + [TOO_FEW] * chance
