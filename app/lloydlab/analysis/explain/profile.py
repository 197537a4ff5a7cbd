"""What each column says about the clusters, most telling first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lloydlab.analysis.clustering import Clustering, once
from lloydlab.analysis.explain.flags import as_flag, yes_level
from lloydlab.analysis.explain.levels import level_codes
from lloydlab.analysis.explain.readable import coordinates
from lloydlab.analysis.explain.words import text_column
from lloydlab.engine.arrays import Floats
from lloydlab.engine.metrics.contingency import contingency
from lloydlab.formatting import counted, percent
from lloydlab.tables import Column, Feature
from lloydlab.tables.cells import Indexes, median
from lloydlab.tabular import Lines, Tabular

MAX_CELLS = 20_000
"""Of columns times clusters, in one answer."""


@dataclass(frozen=True)
class Typical:
    """A column in one cluster, or overall. Blanks are ignored; where all are blank, every field is None."""

    mean: float | None = None
    median: float | None = None
    """In the file's units. Dates are days since 1970."""
    level: str | None = None
    """The commonest value of a category or text column; of a yes/no column, always the yes."""
    share: float | None = None
    """Of the rows that have that value."""
    text: str = "–"
    """The mean, or the level with its share, for people."""
    median_text: str = ""
    heat: float | None = None
    """Standard deviations from the overall mean, after any log and clipping; or from the level's overall share."""


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    kind: Literal["number", "date", "category"]
    is_feature: bool
    separation: float
    """The share of the column's variance that lies between the clusters, from 0 to 1."""
    overall: Typical
    clusters: list[Typical]


@dataclass(frozen=True)
class Profile(Tabular):
    n_columns: int
    """On all pages together."""
    offset: int
    columns: list[ColumnProfile]

    def lines(self) -> Lines:
        names = map(self.name_of, range(len(self.columns[0].clusters) if self.columns else 0))
        rows = [
            [c.name, percent(c.separation), *(cell.text for cell in [c.overall, *c.clusters])] for c in self.columns
        ]
        note = f"Means, shares and commonest values of {len(rows)} of {counted(self.n_columns, 'column')}."
        return Lines(["Column", *(f">{header}" for header in ["Separation", "All rows", *names])], rows, [note])


def profile(
    clustering: Clustering, offset: int = 0, limit: int = 30, features_only: bool = False, search: str = ""
) -> Profile:
    """A page of the columns whose name holds `search`, ranked by separation, without IDs, prose and coordinates."""
    features = set(clustering.recipe.names)
    found = [
        (column, separation)
        for column, separation in ranking(clustering)
        if search.casefold() in column.name.casefold() and (column.name in features or not features_only)
    ]
    page = found[offset : offset + min(limit, max(1, MAX_CELLS // clustering.k))]
    return Profile(len(found), offset, list(column_profiles(clustering, page)))


def column_profiles(
    clustering: Clustering, ranked: list[tuple[Column, float]] | None = None
) -> Iterator[ColumnProfile]:
    """Those of a part of the ranking, or of all of it."""
    features = {feature.name: feature for feature in clustering.recipe.features}
    for column, separation in ranking(clustering) if ranked is None else ranked:
        if column.mean is None:
            overall, *clusters = _typical_levels(clustering, column.name)
        else:
            overall, *clusters = _typical_numbers(clustering, column.name, features.get(column.name))
        yield ColumnProfile(column.name, kind_of(column), column.name in features, separation, overall, clusters)


def kind_of(column: Column) -> Literal["number", "date", "category"]:
    return "category" if column.mean is None else "date" if column.kind == "date" else "number"


@once
def ranking(clustering: Clustering) -> list[tuple[Column, float]]:
    """The columns with their separation, greatest first. O(rows x columns)."""
    features = {feature.name: feature for feature in clustering.recipe.features}
    ranked, hidden = [], coordinates(clustering) | ({text_column(clustering.table)} - features.keys())
    for column in clustering.table.summary.columns:
        if (
            column.kind == "vector"
            or column.name in hidden
            or (column.kind in ("id", "empty") and column.name not in features)
        ):
            continue
        if column.mean is None:
            separation = _level_separation(clustering, column.name)
        else:
            counts, heat = _heat(clustering, column.name, features.get(column.name))
            separation = float(counts @ heat**2 / max(counts.sum(), 1))
        ranked.append((column, float(np.clip(separation, 0, 1))))
    return sorted(ranked, key=lambda pair: -round(pair[1], 12))


def present_by_cluster(clustering: Clustering, name: str) -> list[Floats]:
    """Each cluster's values in a column, without the blanks. They are copies."""
    values = clustering.of_kept(clustering.table.numbers(name))
    groups = [values[members] for members in clustering.members]
    return [group[~np.isnan(group)] for group in groups] if clustering.table.column(name).n_missing else groups


def _heat(clustering: Clustering, name: str, feature: Feature | None) -> tuple[Floats, Floats]:
    """How many values each cluster has, and the standard score of their mean."""
    values, labels = clustering.of_kept(clustering.table.numbers(name)), clustering.labels
    counts = clustering.step.sizes
    if clustering.table.column(name).n_missing:
        present = ~np.isnan(values)
        values, labels = values[present], labels[present]
        counts = np.bincount(labels, minlength=clustering.k)
    if feature:
        values = feature.clipped(feature.logged(values))
    if not len(values) or not (span := np.ptp(values)):
        return counts.astype(np.float64), np.zeros(clustering.k)
    gaps = values - values.mean()
    gaps /= span  # Squares of the gaps themselves could overflow.
    deviation = np.sqrt(np.einsum("i,i", gaps, gaps) / len(gaps))
    return counts.astype(np.float64), np.bincount(labels, gaps, clustering.k) / np.maximum(counts, 1) / deviation


def _typical_numbers(clustering: Clustering, name: str, feature: Feature | None) -> list[Typical]:
    groups = present_by_cluster(clustering, name)
    heats = [0.0, *_heat(clustering, name, feature)[1].tolist()]
    show, is_flag = clustering.table.column(name).show, as_flag(clustering.table, name) is not None

    def described(group: Floats, heat: float) -> Typical:
        mean, middle = float(group.mean()), median(group)
        if is_flag:
            return Typical(mean, middle, text=percent(mean), heat=heat)
        return Typical(mean, middle, text=show(mean), median_text=show(middle), heat=heat)

    pairs = zip([np.concatenate(groups), *groups], heats, strict=True)
    return [described(group, heat) if len(group) else Typical() for group, heat in pairs]


def _level_separation(clustering: Clustering, name: str) -> float:
    """Goodman and Kruskal's tau: the same share of variance, taken over one indicator for each level."""
    clusters, levels, counts = contingency(clustering.labels, level_codes(clustering, name)[0])
    if len(np.unique(levels)) < 2:
        return 0.0
    chance = ((np.bincount(levels, counts) / counts.sum()) ** 2).sum()
    within = (counts**2 / np.bincount(clusters, counts)[clusters]).sum() / counts.sum()
    return float((within - chance) / (1 - chance))


def _typical_levels(clustering: Clustering, name: str) -> list[Typical]:
    codes, names = level_codes(clustering, name)
    clusters, levels, counts = contingency(clustering.labels, codes)
    typical = [Typical()] * (clustering.k + 1)
    if not len(counts):
        return typical
    overall, yes = np.bincount(levels, counts, len(names)) / counts.sum(), yes_level(clustering.table.column(name))

    def described(level: int, share: float) -> Typical:
        deviation = np.sqrt(overall[level] * (1 - overall[level])) or 1.0
        heat = float((share - overall[level]) / deviation)
        text = names[level].as_py()[:100]
        return Typical(
            level=text, share=float(share), text=percent(share) if yes else f"{text} ({percent(share)})", heat=heat
        )

    def of(levels: Indexes, counts: Floats) -> Typical:
        level = names.to_pylist().index(yes) if yes else int(levels[counts.argmax()])
        return described(level, counts[levels == level].sum() / counts.sum())

    typical[0] = of(np.arange(len(overall)), overall)
    for run in np.split(np.arange(len(counts)), np.flatnonzero(np.diff(clusters)) + 1):
        typical[clusters[run[0]] + 1] = of(levels[run], counts[run].astype(np.float64))
    return typical
