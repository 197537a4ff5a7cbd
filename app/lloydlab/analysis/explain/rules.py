"""A few thresholds that approximate the clusters."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

import numpy as np

from lloydlab.analysis.clustering import Clustering, once
from lloydlab.analysis.explain.flags import as_flag
from lloydlab.analysis.explain.readable import readable
from lloydlab.analysis.explain.summaries import matrix_columns, moments
from lloydlab.engine.arrays import Floats
from lloydlab.formatting import percent
from lloydlab.tables import Feature, Table
from lloydlab.tables.cells import Indexes
from lloydlab.tabular import Lines, Tabular

MAX_ROWS, MAX_COLUMNS, MAX_RULES = 10_000, 40, 32
ROUNDING_SHARE = 0.005
"""A threshold is rounded as far as it can be while no more than this share of its rows change sides."""


@dataclass(frozen=True)
class Condition:
    """`above < value <= at_most` in the file's units or, for a category, whether the value is `level`."""

    name: str
    text: str
    above: float | None = None
    at_most: float | None = None
    level: str | None = None
    is_level: bool | None = None


@dataclass(frozen=True)
class Rule:
    cluster: int
    text: str
    conditions: list[Condition]
    n_rows: int
    """That meet the conditions. Each row meets those of exactly one rule."""
    precision: float
    """The share of them that are in the cluster."""
    coverage: float
    """The share of the cluster that they are."""


@dataclass(frozen=True)
class Rules(Tabular):
    rules: list[Rule]
    accuracy: float
    """The share of all rows that the rules, as written, put in the right cluster. A blank counts as it was filled."""
    n_sampled: int | None
    """The rows on which the thresholds were chosen, if not all."""

    def lines(self) -> Lines:
        rows = [[self.name_of(r.cluster), f"{r.n_rows:,}", percent(r.precision), r.text] for r in self.rules]
        note = f"These rules put {percent(self.accuracy)} of all rows in the right cluster."
        return Lines(["Cluster", ">Rows", ">Right", "If"], rows, [note] if rows else [])


Bounds = dict[int, tuple[float | None, float | None]]
"""For some columns of the matrix: above what, and at most what."""


def rules(clustering: Clustering) -> Rules:
    """There are none where every feature is a coordinate."""
    return _rules(plain) if (plain := readable(clustering)) else Rules([], 0.0, None)


@once
def _rules(clustering: Clustering) -> Rules:
    """The leaves of a small decision tree (CART), with its thresholds rounded, and then scored on every row."""
    matrix, labels, sizes = clustering.points.matrix, clustering.labels, clustering.step.sizes
    owners = matrix_columns(clustering.recipe)
    tree, columns, n_sampled = _grow(clustering)
    mean, deviation = moments(clustering)

    def verdicts(node: int) -> set[int]:
        left, right = tree.children_left[node], tree.children_right[node]
        return {tree.value[node].argmax()} if left < 0 else verdicts(left) | verdicts(right)

    def leaves(node: int, rows: Indexes, bounds: Bounds) -> Iterator[tuple[Indexes, Bounds]]:
        if len(verdicts(node)) == 1 or not len(rows):
            yield rows, bounds
            return
        column = columns[tree.feature[node]]
        values, feature = matrix[rows, column], owners[column][0]
        threshold = _rounded(feature, tree.threshold[node] * deviation[column] + mean[column], values)
        is_low = values <= feature.from_units(np.array([threshold]))
        above, at_most = bounds.get(column, (None, None))
        is_split = 0 < is_low.sum() < len(rows)
        low, high = ({column: pair} if is_split else {} for pair in [(above, threshold), (threshold, at_most)])
        yield from leaves(tree.children_left[node], rows[is_low], bounds | low)
        yield from leaves(tree.children_right[node], rows[~is_low], bounds | high)

    found, n_right = [], 0
    for rows, bounds in leaves(0, np.arange(len(matrix)), {}):
        if len(rows):
            counts = np.bincount(labels[rows])
            cluster, n_hits = int(counts.argmax()), int(counts.max())
            conditions = [_condition(clustering.table, *owners[i], *pair) for i, pair in bounds.items()]
            text = " and ".join(condition.text for condition in conditions) or "every row"
            found.append(Rule(cluster, text, conditions, len(rows), n_hits / len(rows), n_hits / int(sizes[cluster])))
            n_right += n_hits
    return Rules(sorted(found, key=lambda rule: (rule.cluster, -rule.n_rows)), n_right / len(matrix), n_sampled)


def _grow(clustering: Clustering) -> tuple[Any, list[int], int | None]:
    """The tree, the columns of the matrix that it was offered, and the size of its sample."""
    from sklearn.tree import DecisionTreeClassifier

    mean, deviation = moments(clustering)
    between = clustering.step.sizes @ ((clustering.centroids - mean) / deviation) ** 2
    columns = np.argsort(-between, kind="stable")[:MAX_COLUMNS]
    rows, weights = clustering.sample(MAX_ROWS)
    # The tree works in float32, so it is given standard scores.
    scores = (clustering.points.matrix[np.ix_(rows, columns)] - mean[columns]) / deviation[columns]
    # With a great many clusters only the largest can have a rule. The rest are one class, which saves time.
    sizes, labels = clustering.step.sizes, clustering.labels[rows]
    classes = np.minimum(np.argsort(np.argsort(-sizes, kind="stable")), 2 * MAX_RULES)[labels]
    # Small clusters count for more, and the tree grows until each has a rule.
    weights = weights / np.sqrt(sizes[labels])
    for n_leaves in sorted({min(clustering.k * halves // 2 + 1, MAX_RULES) for halves in (3, 5, 8)}):
        tree = DecisionTreeClassifier(
            max_leaf_nodes=n_leaves, min_impurity_decrease=5e-3 / clustering.k, random_state=0
        )
        if len(np.unique(tree.fit(scores, classes, weights).predict(scores))) == tree.n_classes_:
            break
    return tree.tree_, columns.tolist(), len(rows) if len(rows) < clustering.points.n_rows else None


def _rounded(feature: Feature, scaled: float, values: Floats) -> float:
    """A threshold in the file's units, with as few digits as will do."""
    exact = float(feature.to_units(np.array(scaled)))
    if feature.levels:
        return 0.5
    if feature.kind == "date":
        return float(np.floor(exact)) + 0.999999  # The end of the day.
    values = values[:: len(values) // MAX_ROWS + 1]
    n_low = np.count_nonzero(values <= scaled)
    for digits in range(15):
        last_place = Decimal(1).scaleb(Decimal(exact).adjusted() + 1 - digits)
        for rounding in ROUND_FLOOR, ROUND_CEILING:
            rounded = float(Decimal(exact).quantize(last_place, rounding))
            n_moved = abs(np.count_nonzero(values <= feature.from_units(np.array([rounded]))) - n_low)
            if n_moved <= ROUNDING_SHARE * min(n_low, len(values) - n_low):
                return rounded
    return exact


def _condition(
    table: Table, feature: Feature, level: str | None, above: float | None, at_most: float | None
) -> Condition:
    name, show = feature.name, table.column(feature.name).show
    if level is not None:
        return Condition(name, f"{name} is {'' if above else 'not '}{level}", level=level, is_level=bool(above))
    low, high = (None if value is None else show(value, 15) for value in (above, at_most))
    text = f"{low} < {name} ≤ {high}" if low and high else f"{name} > {low}" if low else f"{name} ≤ {high}"
    thresholds = [value for value in (above, at_most) if value is not None]
    if feature.kind == "number" and thresholds[1:] == [] and thresholds[0] < 1:
        is_flag = as_flag(table, name, or_count=True) is not None
        text = f"{'no' if above is None else 'with'} {name}" if is_flag else text
    return Condition(name, text, above, at_most)
