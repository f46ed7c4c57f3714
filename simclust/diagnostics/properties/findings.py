"""The reports of `diagnose`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simclust.diagnostics.properties.check import Check
from simclust.diagnostics.report import KeyedReport, Table, percent

ID_COLUMN_WIDTH = 28
COUNTED = ("relaxed_separation", "good_neighborhood", "core_structure")  # margins are in items

# The first property that holds decides: its method, for an asymmetric similarity, and the promise.
ADVICE = {
    "sign_separation": ("components", "components", "it returns the classes, without k"),
    "threshold_separation": ("components", "components", "it returns the classes"),
    "strict_separation": ("single", "mutual_rank", "every class is a node of its tree"),
    "strong_stability": ("average", "boruvka", "every class is a node of its tree"),
    "weak_stability": ("average", None, "every class is a node of its tree"),
    "good_neighborhood": ("robust", "robust", "its tree misplaces at most the noisy items"),
    "relaxed_separation": ("list_refine", None, "its tree misplaces at most the noisy items"),
    "core_structure": ("stable_kmedian", None, "under a metric it errs only outside the cores"),
    "large_subsets": ("large_subsets", None, "a class that it finds survives rival clusters"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(KeyedReport[str, Check]):
    """Maps each property's name to its `Check`.

    Attributes
    ----------
    purity : float
        The mean share of classmates among an item's nearest others, as many as it has classmates.
    """

    similarity: str
    n_items: int
    n_labelled: int
    n_classes: int
    symmetric: bool
    purity: float
    _entries: dict[str, Check]

    @property
    def basis(self) -> str | None:
        """The strongest property that holds and that a method can use."""
        usable = (name for name, advice in ADVICE.items() if self.symmetric or advice[1])
        return next(
            (name for name in usable if self[name].holds and self[name].options is not None), None
        )

    @property
    def method(self) -> str:
        """The method to use."""
        return str(ADVICE[self.basis][not self.symmetric]) if self.basis else "auto"

    @property
    def options(self) -> dict[str, Any]:
        """What to pass to that method, for the labelled items."""
        return dict(self[self.basis].options or {}) if self.basis else {}

    @property
    def advice(self) -> str:
        if self.basis is None:
            share = percent(self["average_attraction"].share)
            lists = " cluster_list offers alternatives." * bool(self["average_attraction"].holds)
            return (
                "Use method='auto': no method's guarantee is known to apply, as is usual on real "
                f"data. {share} of the items prefer their own class on average.{lists}"
            )
        setting = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return (
            f"Use method={self.method!r}{setting}: {self.basis} holds, so {ADVICE[self.basis][2]}."
        )

    def _scope(self) -> str:
        of_all = "" if self.n_labelled == self.n_items else f" (of {self.n_items:,})"
        classes = "1 class" if self.n_classes == 1 else f"{self.n_classes:,} classes"
        return f"{self.n_labelled:,} labelled items{of_all} in {classes}"

    def _blocks(self) -> list[str | Table]:
        table = [["property", "verdict", "margin", "items passing", "worst items"]]
        for name, check in self.items():
            margin = check.interval
            if name in COUNTED and isinstance(check.margin, int):
                margin = " to ".join(dict.fromkeys(map(str, (check.lower, check.upper)))) + " items"
            worst = _first_ids(check.violators or [])
            table.append([name, check.verdict, margin, percent(check.share), worst])
        remarks = [
            f"{name}: {check.remark}."
            for name, check in self.items()
            if check.remark and not check.holds
        ]
        purity = f"Of an item's nearest neighbours, {percent(self.purity)} are in its class."
        title = f"Diagnosis of {self.similarity} on {self._scope()}"
        return [title, f"{self.advice} {purity}", table, *remarks]

    def _fields(self) -> dict[str, Any]:
        properties = {
            name: {"holds": check.holds, "exact": check.exact} | vars(check)
            for name, check in self.items()
        }
        summary = {name: value for name, value in vars(self).items() if name != "_entries"}
        choice = {"method": self.method, "options": self.options, "advice": self.advice}
        return summary | choice | {"properties": properties}


class Ranking(KeyedReport[str, Diagnosis]):
    """Maps each similarity's name to its `Diagnosis`, best first.

    Strict separation ranks first, then strong stability, then the sum of the neighbourhood
    purity and the share of items that prefer their own class. None depends on units.
    """

    def __init__(self, reports: Mapping[str, Diagnosis]) -> None:
        def merit(name: str) -> tuple[bool, bool, float]:
            report = reports[name]
            strict, strong = (
                bool(report[p].holds) for p in ("strict_separation", "strong_stability")
            )
            return strict, strong, report.purity + (report["average_attraction"].share or 0)

        self.ranking = sorted(reports, key=merit, reverse=True)
        self.best = self.ranking[0]
        self._entries = {name: reports[name] for name in self.ranking}

    def _blocks(self) -> list[str | Table]:
        def cell(check: Check) -> str:
            return check.verdict + ("" if check.share is None else f" ({percent(check.share)})")

        best, reports = self[self.best], self.values()
        table = [
            ["", *(f"{place}. {name}" for place, name in enumerate(self, 1))],
            ["neighbours in class", *(percent(report.purity) for report in reports)],
            *([name, *(cell(report[name]) for report in reports)] for name in best),
            ["method", *(report.method for report in reports)],
        ]
        title = f"Similarities ranked on {best._scope()}"
        legend = "In brackets: the share of items that pass."
        return [title, f"The best is {self.best}. {best.advice}", table, legend]

    def _fields(self) -> dict[str, Any]:
        return {"ranking": self.ranking, "reports": self._entries}


def _first_ids(ids: list[Any]) -> str:
    """As many whole IDs as fit the column, and at least one."""
    shown = list(map(str, ids[:5]))
    while len(shown) > 1 and len(", ".join(shown)) > ID_COLUMN_WIDTH:
        shown.pop()
    return ", ".join(shown + ["..."] * (len(ids) > len(shown)))
