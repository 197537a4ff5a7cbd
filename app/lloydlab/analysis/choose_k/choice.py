"""What `choose_k` answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from lloydlab.formatting import number, percent, score
from lloydlab.settings.clustering import INDICATORS, Indicator
from lloydlab.tabular import Lines, Tabular

Curve = Literal[
    Indicator, "explained", "silhouette", "stability", "smallest", "calinski_harabasz", "davies_bouldin", "bic",
    "gap", "gap_error", "groups", "evidence",
]  # fmt: skip
Verdict = Literal["clear", "weak", "none"]

MAX_K = 1000
MEASURES = {
    "cost": "Cost",
    "explained": "Variance explained",
    "silhouette": "Silhouette",
    "stability": "Stability",
    "smallest": "Smallest cluster",
    **INDICATORS,
    "calinski_harabasz": "Calinski-Harabasz",
    "davies_bouldin": "Davies-Bouldin",
    "bic": "BIC",
    "groups": "Groups seen",
    "gap": "Gap statistic",
}
"""The titles of the curves that are shown."""
FORMATS: dict[str, Callable[[Any], str]] = {
    "explained": percent,
    "silhouette": score,
    "stability": score,
    "smallest": percent,
}
"""The measures that the recommendation rests on, and how each is printed."""


@dataclass(frozen=True)
class Choice(Tabular):
    """The cost and other curves against K, and what they suggest. Until the last K is in, `k` is None."""

    ks: list[int]
    costs: list[float]
    curves: dict[Curve, list[float | None]]
    """One value for each of `ks`; None where it is not defined."""
    estimates: dict[Curve, str]
    """For each curve that is not exact, a sentence that says so."""
    probes: list[int]
    """`ks` in the order in which they were tried."""
    starts: dict[int, list[list[float]]]
    """By K, the centroids behind a cost that is lower than the quick search finds by itself. Nearly always empty."""
    k: int | None = None
    """The number of groups seen, which is 1 where there are none."""
    recommended_k: int | None = None
    """The K to work with."""
    gap_k: int | None = None
    """The gap statistic's own answer, if it was asked for and gives one."""
    verdict: Verdict | None = None
    alternatives: tuple[int, ...] = ()
    headline: str = ""
    reason: str = ""

    @property
    def measures(self) -> dict[str, Sequence[float | None]]:
        """The cost, and those of the other `MEASURES` that were worked out."""
        found = {"cost": self.costs} | {str(name): values for name, values in self.curves.items()}
        return {name: found[name] for name in MEASURES if name in found}

    def texts(self, measure: str) -> list[str]:
        return [FORMATS.get(measure, number)(value) if value is not None else "–" for value in self.measures[measure]]

    def lines(self) -> Lines:
        names = [name for name in self.measures if name == "cost" or name in FORMATS]
        rows = [[str(k), *texts] for k, *texts in zip(self.ks, *map(self.texts, names), strict=True)]
        return Lines([">K", *(f">{MEASURES[name]}" for name in names)], rows, [f"{self.headline}. {self.reason}"])

    def values(self, curve: Curve) -> dict[int, float]:
        """A curve by K, where it is defined."""
        return {k: value for k, value in zip(self.ks, self.curves[curve], strict=True) if value is not None}
