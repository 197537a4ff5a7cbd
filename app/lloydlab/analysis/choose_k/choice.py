"""What `choose_k` answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lloydlab.settings.clustering import INDICATORS, Indicator

Curve = Literal[Indicator, "silhouette", "calinski_harabasz", "davies_bouldin", "bic", "gap", "groups", "evidence"]
Verdict = Literal["clear", "weak", "none"]

MAX_K = 1000
MEASURES = {
    "cost": "Cost",
    **INDICATORS,
    "silhouette": "Silhouette",
    "calinski_harabasz": "Calinski-Harabasz",
    "davies_bouldin": "Davies-Bouldin",
    "bic": "BIC",
    "groups": "Groups seen",
    "gap": "Gap statistic",
}
"""The titles of the curves that are shown."""


@dataclass(frozen=True)
class Choice:
    """The cost and other curves against K, and the K that they suggest. Until the last K is in, `k` is None."""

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
    verdict: Verdict | None = None
    alternatives: tuple[int, ...] = ()
    headline: str = ""
    reason: str = ""

    @property
    def measures(self) -> dict[str, Sequence[float | None]]:
        """The cost, and those of the other `MEASURES` that were worked out."""
        found = {"cost": self.costs} | {str(name): values for name, values in self.curves.items()}
        return {name: found[name] for name in MEASURES if name in found}

    def values(self, curve: Curve) -> dict[int, float]:
        """A curve by K, where it is defined."""
        return {k: value for k, value in zip(self.ks, self.curves[curve], strict=True) if value is not None}
