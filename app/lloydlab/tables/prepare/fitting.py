"""Fitting a recipe to a table: the fill values, logarithms, bounds and scales that the settings ask for."""

from collections import Counter
from dataclasses import replace
from typing import TypeVar

import numpy as np

from lloydlab.engine.arrays import Floats
from lloydlab.errors import BadInput
from lloydlab.formatting import listed
from lloydlab.settings.clustering import Fill, PreparationSettings
from lloydlab.tables.cells import Indexes, median
from lloydlab.tables.prepare.auto import auto_scaled
from lloydlab.tables.prepare.derived import fit_derived
from lloydlab.tables.prepare.feature import BLANK, OTHER, Feature, is_blank
from lloydlab.tables.prepare.filters import fit_filter, meeting, not_set_aside
from lloydlab.tables.prepare.inputs import input_of
from lloydlab.tables.prepare.recipe import Recipe
from lloydlab.tables.table import Table

MAX_LEVELS = 20
RARE_SHARE = 0.01
SAMPLE_CELLS, SAMPLE_ROWS = 8_000_000, (1000, 20_000)
"""`auto` looks at about so many values, within these numbers of rows."""
EVEN_VARIANCE = 0.5
"""Of the indicators of two equally common levels."""

Preparing = TypeVar("Preparing", bound=PreparationSettings)
Rows = Indexes | slice
Scaled = list[tuple[Feature, float]]
"""Features, each with its variance once scaled."""


def fit_recipe(table: Table, settings: PreparationSettings | None = None) -> Recipe:
    """Measure what the settings need, on the rows that stay. O(rows x features)."""
    settings = settings or PreparationSettings()
    if settings.distance == "cosine" and settings.scale == "auto":
        settings = replace(settings, scale="none")
    derived, table = fit_derived(table, settings.derived)
    names, filters = _checked_features(table, settings), [fit_filter(table, each) for each in settings.where]
    keep = meeting(table, filters, not_set_aside(table.n_rows, settings.exclude_rows, settings.only_rows))
    others = {name: kind for name in names if (kind := table.column(name).kind) in ("category", "vector")}
    for name in (name for name in names if _fill(settings, name) == "drop"):
        if others.get(name) == "category":
            keep &= table.categories(name)[0] >= 0
        else:
            keep &= ~is_blank(table.vectors(name) if name in others else table.numbers(name))
    if not keep.any():
        raise BadInput("Every row has a blank in one of the features. Fill the blanks, or choose fewer columns.")
    rows = slice(None) if keep.all() else np.flatnonzero(keep)

    logged = set(settings.log)
    numbers = [_filled(table, name, rows, settings, name in logged) for name in names if name not in others]
    scaled = (_auto if settings.scale == "auto" and numbers else _stated)(table, numbers, rows, settings)
    fitted = {feature.name: feature for feature, _ in scaled}
    variance = float(np.mean([variance for _, variance in scaled if variance > 0] or [1.0]))
    for name, kind in others.items():
        if kind == "category":
            fitted[name] = _fit_category(table, name, rows, variance, settings)
        else:
            is_scaled = len(names) > 1 and settings.scale != "none"
            fitted[name] = _fit_vector(table, name, rows, variance if is_scaled else None, settings)
    recipe = Recipe(
        [_with_own_settings(fitted[name], settings) for name in names],
        settings.scale,
        settings.blanks,
        rollup=table.summary.rollup,
        derived=derived,
        filters=filters,
        exclude_rows=settings.exclude_rows,
        only_rows=settings.only_rows,
        distance=settings.distance,
    )
    if (changes := recipe.changes_to(table)).n_rows_left_out == table.n_rows:
        raise BadInput("Every row is all zeros, so none has a direction. Use the euclidean distance.")
    return replace(recipe, changes=changes)


def usual_features(table: Table, settings: PreparationSettings) -> list[str]:
    """The selected columns. A derived column takes the place of those that it is made from."""
    used = {name for each in settings.derived for name in each.columns}
    return [name for name in dict.fromkeys([*table.selected, *settings.derived_names]) if name not in used]


def without_columns(table: Table, settings: Preparing, names: list[str]) -> Preparing:
    """The settings with their features spelled out, less these."""
    made = set(settings.derived_names)
    excluded = {name if name in made else table.column(name).name for name in names}
    features = usual_features(table, settings) if settings.features is None else settings.features
    return replace(settings, features=[name for name in features if name not in excluded])


def _checked_features(table: Table, settings: PreparationSettings) -> list[str]:
    names = usual_features(table, settings) if settings.features is None else settings.features
    names = [name for name in names if settings.weights.get(name) != 0]
    for name in [*settings.weights, *settings.no_log]:
        table.column(name)
    if not names:
        causes = "" if table.selected else f" {table.summary.why_not_selected}"
        raise BadInput(f"No column is selected.{causes} Choose at least one as a feature.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise BadInput(f"The features name {listed(repeated)} twice. Name each column once.")
    for column in map(table.column, names):
        if column.mean is None and column.kind != "category" and not column.width:  # A constant does no harm.
            raise BadInput(f"“{column.name}” cannot be a feature. {column.reason} Choose another column.")
    for column in map(table.column, settings.log):
        if column.kind in ("category", "date", "text", "vector"):
            raise BadInput(f"“{column.name}” is not a column of numbers, so it has no logarithm. Leave it as it is.")
    for column in map(table.column, settings.fill):
        if column.kind in ("category", "date", "text", "vector") and isinstance(settings.fill[column.name], float):
            raise BadInput(f"“{column.name}” is not a column of numbers, so no number can fill it. Choose another way.")
    return names


def _fill(settings: PreparationSettings, name: str) -> Fill:
    return settings.fill.get(name, settings.blanks)


def _with_own_settings(feature: Feature, settings: PreparationSettings) -> Feature:
    """Distances are squared in the cost, so a column that counts w times is stretched by the root of w."""
    weight, fill = settings.weights.get(feature.name, 1.0), settings.fill.get(feature.name)
    if weight == 1 and fill is None:
        return feature
    drops_blanks = None if fill is None else fill == "drop"
    return replace(feature, divisor=feature.divisor / weight**0.5, weight=weight, drops_blanks=drops_blanks)


def _present(table: Table, name: str, rows: Rows) -> Floats:
    values = table.numbers(name)[rows]
    return values[~np.isnan(values)] if table.column(name).n_missing else values


def _filled(table: Table, name: str, rows: Rows, settings: PreparationSettings, log: bool) -> Feature:
    """A feature with its value for blanks and, if one is asked for, its logarithm."""
    fitted, present, how = input_of(table, name), _present(table, name, rows), _fill(settings, name)
    if isinstance(how, float):
        fill = how
    elif not len(present) or (how == "zero" and fitted.kind != "date"):  # Day zero would be 1 January 1970.
        fill = 0.0
    else:
        fill = (
            float(present.mean()) if how == "mean" else median(present.copy() if isinstance(rows, slice) else present)
        )
    feature = Feature(**vars(fitted), fill=fill)
    if not log:
        return feature
    sizes = np.abs(present[present != 0])
    return replace(feature, log_unit=float(np.clip(np.quantile(sizes, 0.05), 1e-100, 1)) if len(sizes) else 1.0)


def _clipped(table: Table, feature: Feature, rows: Rows) -> Feature:
    """At Tukey's outer fences or, where the quartiles are equal, at the outer percentiles."""
    logged = feature.logged(_present(table, feature.name, rows))
    if not len(logged):
        return feature
    first, lower, upper, last = np.quantile(logged, [0.01, 0.25, 0.75, 0.99]).tolist()
    low, high = (lower - 3 * (upper - lower), upper + 3 * (upper - lower)) if upper > lower else (first, last)
    return replace(feature, low=low, high=high) if high > low else feature


def _auto(table: Table, features: list[Feature], rows: Rows, settings: PreparationSettings) -> Scaled:
    """Decided on a fixed sample. The ends are those of all the rows that stay, so that no wild value escapes."""
    drawn, n_drawn = np.arange(table.n_rows)[rows], np.clip(SAMPLE_CELLS // len(features), *SAMPLE_ROWS)
    if len(drawn) > n_drawn:
        drawn = np.random.default_rng(0).choice(drawn, n_drawn, replace=False)
    values = np.sort([feature.filled(table.numbers(feature.name)[drawn]) for feature in features]).T
    lows, highs = np.array([_ends(table, feature.name, rows) for feature in features], np.float64).T
    ends = np.array([np.fmin(lows, values[0]), np.fmax(highs, values[-1])])
    features = auto_scaled(features, values, ends, set(settings.no_log))
    features = [_clipped(table, feature, rows) for feature in features] if settings.clip else features
    return list(zip(features, values.var(axis=0).tolist(), strict=True))


def _ends(table: Table, name: str, rows: Rows) -> tuple[float | None, float | None]:
    if isinstance(rows, slice):
        return table.column(name).minimum, table.column(name).maximum
    values = table.numbers(name)[rows]
    return np.fmin.reduce(values), np.fmax.reduce(values)


def _stated(table: Table, features: list[Feature], rows: Rows, settings: PreparationSettings) -> Scaled:
    """Each by itself, on all rows, and only as the settings say."""
    scaled = []
    for unclipped in features:
        feature = _clipped(table, unclipped, rows) if settings.clip else unclipped
        values = feature.clipped(feature.logged(feature.filled(table.numbers(feature.name)[rows])))
        deviation = float(values.std()) if values.min() < values.max() else 0.0
        centre, divisor = 0.0, 1.0
        if settings.scale == "standard":
            centre, divisor = float(values.mean()), deviation
        elif settings.scale == "minmax":
            centre, divisor = float(values.min()), float(np.ptp(values))
        elif settings.scale == "robust":
            lower, centre, upper = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
            divisor = upper - lower if upper - lower > 1e-12 * deviation else deviation
        scaled.append((replace(feature, centre=centre, divisor=divisor or 1.0), (deviation / (divisor or 1.0)) ** 2))
    return scaled


def _fit_category(table: Table, name: str, rows: Rows, variance: float, settings: PreparationSettings) -> Feature:
    """One indicator for each common level, weighted so that together they vary as much as one number feature."""
    codes, levels = table.categories(name)
    counts = np.bincount(codes[rows] + 1, minlength=len(levels) + 1)
    blank, shares = counts[0] / counts.sum(), counts[1:] / counts.sum()
    order = sorted(range(len(levels)), key=lambda code: (-shares[code], levels[code]))[:MAX_LEVELS]
    kept = {levels[code]: shares[code] for code in order if shares[code] >= RARE_SHARE or code in order[:2]}
    for level, share in ((OTHER, 1 - blank - sum(kept.values())), (BLANK, blank)):
        if share > 1e-12:
            kept[level] = kept.get(level, 0) + share
    own = sum(share * (1 - share) for share in kept.values())
    if settings.scale == "auto":  # A rare level is not blown up into a cluster.
        own = max(own, EVEN_VARIANCE)
    divisor, missing_codes = float(np.sqrt(own / variance)) or 1.0, table.column(name).missing_codes
    return Feature(name, "category", divisor=divisor, levels=list(kept), missing_codes=missing_codes)


def _fit_vector(table: Table, name: str, rows: Rows, variance: float | None, settings: PreparationSettings) -> Feature:
    """One divisor keeps its numbers in proportion, and gives them together this variance. With None, it is 1."""
    fills, own = [], 0.0
    for values in table.vectors(name).T:  # One at a time, so that the vectors are never copied.
        kept = values[rows]
        present = kept[~np.isnan(kept)].astype(np.float64)
        fills.append(float(present.mean()) if len(present) and _fill(settings, name) != "zero" else 0.0)
        own += float(present.var()) if variance and len(present) else 0.0
    divisor = (float(np.sqrt(own / variance)) or 1.0) if variance else 1.0
    return Feature(name, "vector", divisor=divisor, fills=fills)
