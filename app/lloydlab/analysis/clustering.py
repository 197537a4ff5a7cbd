"""The one result from which every table, figure and download is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from itertools import islice
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from lloydlab.engine import run
from lloydlab.engine.arrays import Floats, Labels
from lloydlab.engine.assignment import assign
from lloydlab.engine.plan import Plan, Step
from lloydlab.engine.points import Points
from lloydlab.errors import BadInput
from lloydlab.formatting import listed
from lloydlab.settings.clustering import Settings
from lloydlab.tables import Recipe, Table
from lloydlab.tables.cells import Flags, Indexes
from lloydlab.tabular import default_name

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Labelled:
    """A table with a cluster for each row that its recipe keeps. This is all that an export needs."""

    table: Table
    recipe: Recipe
    kept: Indexes
    labels: Labels
    distances: Floats
    names: Sequence[str]
    far: Flags | None = None
    """Which rows lie far from every centroid. Only rows assigned by a saved model are judged."""

    def by_row(self, values: np.typing.NDArray[Any], blank: float) -> np.typing.NDArray[Any]:
        """One value for each kept row, spread over all the table's rows."""
        if len(self.kept) == self.table.n_rows:
            return values
        spread = np.full(self.table.n_rows, blank, values.dtype)
        spread[self.kept] = values
        return spread


def once(work: Callable[["Clustering"], T]) -> Callable[["Clustering"], T]:
    """Keep the answer with the clustering. Two threads may both work it out, which does no harm."""

    @wraps(work)
    def remembered(clustering: "Clustering") -> T:
        if remembered not in clustering.memo:
            clustering.memo[remembered] = work(clustering)
        return clustering.memo[remembered]  # type: ignore[no-any-return]

    return remembered


def once_a_matrix(work: Callable[["Prepared"], T]) -> Callable[["Prepared"], T]:
    """Keep the answer for as long as the matrix lives, so that every run and iteration on it shares one."""
    answers: WeakKeyDictionary[Points, T] = WeakKeyDictionary()

    @wraps(work)
    def remembered(prepared: "Prepared") -> T:
        if prepared.points not in answers:
            answers[prepared.points] = work(prepared)
        return answers[prepared.points]

    return remembered


@dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    """A table as the matrix that is clustered. Row i of `points` is row `kept[i]` of the table."""

    table: Table
    recipe: Recipe
    points: Points
    kept: Indexes

    @staticmethod
    def of(table: Table, recipe: Recipe) -> "Prepared":
        table = recipe.shaped(table)
        matrix, kept = recipe.apply(table)
        return Prepared(table, recipe, Points(matrix, keep_float32=True), kept)

    def plan(self, settings: Settings) -> Plan:
        """The engine's share of the settings, with any given centroids in the scaled space."""
        plan = settings.only(Plan)
        if self.recipe.changes.n_rows_left_out and len(self.kept) < plan.k:
            filters = listed([each.condition.sentence for each in self.recipe.filters])
            cause = f"after the filter {filters}" if filters else "once the others are left out"
            raise BadInput(
                f"K is {plan.k}, but only {len(self.kept):,} of {self.table.n_rows:,} rows are left {cause}. "
                "Keep more rows, or choose a smaller K."
            )
        if isinstance(plan.init, str):
            return plan
        scaled = plan.init if settings.scaled else self.recipe.from_units(plan.init)
        return replace(plan, init=self.points.checked_centroids(scaled))


@dataclass(frozen=True, eq=False, repr=False)
class Clustering(Prepared):
    """One iteration of one run on one table. Building it costs nothing: rows are labelled when first needed."""

    settings: Settings
    steps: Sequence[Step]
    """The iterations so far, or only the one to describe, which comes last."""
    given_names: Sequence[str] = ()
    memo: dict[object, Any] = field(default_factory=dict)

    @property
    def step(self) -> Step:
        return self.steps[-1]

    @property
    def centroids(self) -> Floats:
        """(K, width), in the scaled space."""
        return self.step.centroids

    @property
    def k(self) -> int:
        return len(self.centroids)

    @property
    def names(self) -> list[str]:
        given = dict(enumerate(self.given_names))
        return [given.get(cluster) or default_name(cluster) for cluster in range(self.k)]

    def named(self, names: Sequence[str]) -> Self:
        """The same clustering under other names, with all that has been worked out. A blank name means the default."""
        check_names(names, self.k)
        return replace(self, given_names=list(names))

    @property
    def labels(self) -> Labels:
        return _assigned(self)[0]

    @property
    def distances(self) -> Floats:
        """From each row to its centroid, in the scaled space. Their squares add up to the cost."""
        return _assigned(self)[1]

    @property
    def labelled(self) -> Labelled:
        return Labelled(self.table, self.recipe, self.kept, self.labels, self.distances, self.names)

    @property
    def members(self) -> list[Indexes]:
        """Each cluster's rows, in order."""
        return _members(self)

    @property
    def history(self) -> Sequence[Step]:
        """Every iteration up to this one. Those that were not given are run again."""
        return self.steps if len(self.steps) > self.step.iteration else _replayed(self)

    def sample(self, limit: int) -> tuple[Indexes, Floats]:
        """About `limit` seeded rows, grouped by cluster, and how many rows each stands for.

        Small clusters get more than their share, so that none is missed.
        """
        rng, n_rows, rows, weights = np.random.default_rng(0), self.points.n_rows, [], []
        for members in filter(len, self.members):
            n = max(len(members) * limit // n_rows, limit // (4 * self.k), 2)
            rows.append(members if n >= len(members) else rng.choice(members, n, replace=False))
            weights.append(np.full(len(rows[-1]), len(members) / len(rows[-1])))
        return np.concatenate(rows), np.concatenate(weights)

    def seen_through(self, recipe: Recipe) -> "Clustering":
        """The same clusters of the same rows, with other columns. Each centroid is the mean of its rows there."""
        matrix = recipe.matrix(self.table, self.kept)
        sums = np.column_stack([np.bincount(self.labels, column, self.k) for column in matrix.T])
        step = replace(self.step, centroids=sums / np.maximum(self.step.sizes, 1)[:, None])
        memo: dict[object, Any] = {_assigned: _assigned(self)}
        return replace(self, recipe=recipe, points=Points(matrix), steps=[step], memo=memo)

    def of_kept(self, column: np.typing.NDArray[Any]) -> np.typing.NDArray[Any]:
        """A column of the table, without the rows that were left out."""
        return column if len(self.kept) == len(column) else column[self.kept]


def check_cluster(cluster: int, k: int) -> None:
    if not 0 <= cluster < k:
        raise BadInput(f"There is no cluster {cluster}. They count from 0 to {k - 1}.")


def check_names(names: Sequence[str], k: int) -> None:
    if len(names) > k:
        raise BadInput(f"There are {len(names)} names, but K is {k}. Give at most one for each cluster.")


@once
def _assigned(clustering: Clustering) -> tuple[Labels, Floats]:
    labels, squares = assign(clustering.points, clustering.centroids)
    return labels, np.sqrt(squares, out=squares)


@once
def _members(clustering: Clustering) -> list[Indexes]:
    small = clustering.labels.astype(np.min_scalar_type(clustering.k))  # NumPy sorts small integers in linear time.
    return np.split(np.argsort(small, kind="stable"), np.bincount(small, minlength=clustering.k).cumsum()[:-1])


@once
def _replayed(clustering: Clustering) -> list[Step]:
    # Only the last iteration can come from the search, and that one is at hand.
    plan = replace(clustering.plan(clustering.settings), search="none")
    before = islice(run.steps(clustering.points, plan), clustering.step.iteration)
    return [*(replace(step, labels=None) for step in before), clustering.step]
