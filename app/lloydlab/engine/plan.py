"""What a run is asked to do, and what it reports at each iteration."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from lloydlab.engine.arrays import Floats, Integers, Labels
from lloydlab.settings.clustering import RunSettings, StartName
from lloydlab.settings.fields import setting

StopReason = Literal["converged", "max_iter", "tol", "search"]

STARTS: dict[StartName, str] = {
    "k-means++": "Rows drawn one by one, each more likely the farther it is from those already drawn.",
    "random": "K different rows, drawn at random.",
    "uniform": "K points anywhere in the box that holds the data. Some may land far from every row.",
    "farthest": "A random row, then always the row farthest from its nearest chosen one.",
    "hierarchical": "The centres of the K groups left by merging the closest groups (Ward's method).",
    "canopy": "The centres of overlapping circles that cover the data, sized so that there are K.",
}


@dataclass(frozen=True)
class Plan(RunSettings):
    """The settings of a run on arrays. With the table, they decide every bit of it."""

    k: int = setting(1, "The number of clusters.", ge=1, strict=True)
    init: Any = "k-means++"
    """A start's name, or centroids in the space that is clustered. `start` checks it against the table."""


@dataclass(frozen=True, kw_only=True, eq=False)
class StepFacts:
    """What is stored and sent of an iteration, beside its centroids and sizes."""

    iteration: int
    cost: float
    n_changed: int = 0
    """Rows whose cluster differs from the iteration before. 0 at the start."""
    moved_cost: float | None = None
    """The cost after the centroids moved, but before any row followed. None at the start and after the search."""
    emptied: Sequence[int] = ()
    """Clusters that had no rows, and took the rows farthest from their centroids."""
    jumped: Sequence[int] = ()
    """Centroids that the search took out of their own cluster."""
    stop_reason: StopReason | None = None
    last: bool = False
    search_stopped: bool = False
    """On the last iteration: the thorough search was stopped early, so the same settings may give other clusters."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Step(StepFacts):
    """One iteration. Its cost, sizes and labels belong to its own centroids."""

    centroids: Floats
    sizes: Integers
    labels: Labels | None = field(default=None, repr=False)
    """Not needed to resume, so not worth storing."""

    def facts(self) -> dict[str, Any]:
        """The facts and the sizes, in plain types."""
        return {each.name: getattr(self, each.name) for each in fields(StepFacts)} | {"sizes": self.sizes.tolist()}
