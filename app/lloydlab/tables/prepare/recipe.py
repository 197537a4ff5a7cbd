"""A table to the matrix that is clustered, and back: fill, log, clip, scale."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from lloydlab.errors import BadInput
from lloydlab.formatting import date, listed
from lloydlab.settings.clustering import Blanks, Scale
from lloydlab.tables.cells import Cells, Flags, Floats, Indexes, levels_of, without
from lloydlab.tables.metadata import Column
from lloydlab.tables.parse.missing_codes import blanked
from lloydlab.tables.parse.numbers import parse_numbers
from lloydlab.tables.parse.scales import parse_ranks
from lloydlab.tables.parse.values import parse_as
from lloydlab.tables.table import Table

OTHER, BLANK = "(other)", "(blank)"


@dataclass(frozen=True)
class Feature:
    """How one column of the table becomes one column of the matrix or, for a category or a vector, several."""

    name: str
    kind: Literal["number", "date", "category", "vector"]
    centre: float = 0.0
    divisor: float = 1.0
    fill: float = 0.0
    log_unit: float | None = None
    """If set, x becomes sign(x) log(1 + |x| / log_unit), which is defined for zero and below."""
    low: float | None = None
    high: float | None = None
    """The bounds of clipping, after the logarithm."""
    levels: list[str] = field(default_factory=list)
    notation: str | None = None
    order: list[str] = field(default_factory=list)
    """The levels of an ordinal column, which count as 1, 2, 3 and so on."""
    missing_codes: list[str] = field(default_factory=list)
    fills: list[float] = field(default_factory=list)
    """The vector that stands in for a blank one."""
    is_literal: bool = True
    """Whether only plain numbers count, as in format 1: then 1.2K is a blank."""

    def __post_init__(self) -> None:
        if not self.divisor > 0 or not (self.log_unit is None or self.log_unit > 0):
            raise BadInput(f"The recipe for “{self.name}” divides by a number that is not above 0. Fit it again.")

    @property
    def width(self) -> int:
        return len(self.levels or self.fills) or 1

    @property
    def parts(self) -> list["Feature"]:
        """What has a value of its own in the file's units: each number of a vector, or else the feature itself."""
        numbers = enumerate(self.fills, 1)
        return [replace(self, name=f"{self.name}[{n}]", fill=fill, fills=[]) for n, fill in numbers] or [self]

    def filled(self, values: Floats) -> Floats:
        blank = np.isnan(values)
        return np.where(blank, self.fills or self.fill, values) if blank.any() else values

    def logged(self, values: Floats) -> Floats:
        return values if self.log_unit is None else np.sign(values) * np.log1p(np.abs(values) / self.log_unit)

    def clipped(self, logged: Floats) -> Floats:
        return logged if self.low is None else np.clip(logged, self.low, self.high)

    def scaled(self, values: Floats) -> Floats:
        return (self.clipped(self.logged(self.filled(values))) - self.centre) / self.divisor

    def from_units(self, values: Floats) -> Floats:
        return (self.logged(values) - self.centre) / self.divisor

    def to_units(self, scaled: Floats) -> Floats:
        values = scaled * self.divisor + self.centre
        return values if self.log_unit is None else np.sign(values) * np.expm1(np.abs(values)) * self.log_unit


@dataclass(frozen=True)
class Changes:
    """What preparing did to a table."""

    n_filled: int = 0
    n_clipped: int = 0
    n_rows_left_out: int = 0
    n_unseen: int = 0
    """Cells of a category with a level that the recipe has no place for. They count as equally far from every level."""


@dataclass(frozen=True)
class Recipe:
    """A preparation fitted to one table. It treats any other table the same way."""

    features: list[Feature]
    scale: Scale
    blanks: Blanks
    changes: Changes = Changes()
    """To the table that it was fitted to."""

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def width(self) -> int:
        return sum(feature.width for feature in self.features)

    @property
    def in_parts(self) -> "Recipe":
        """With a feature for each number of a vector. Centroids in the file's units have a value for each of these."""
        return replace(self, features=[part for feature in self.features for part in feature.parts])

    @property
    def matrix_names(self) -> list[str]:
        return [
            name for f in self.in_parts.features for name in [f"{f.name} = {level}" for level in f.levels] or [f.name]
        ]

    @property
    def spans(self) -> list[tuple[Feature, slice]]:
        """Each feature with its columns of the matrix."""
        ends = np.cumsum([feature.width for feature in self.features]).tolist()
        return [(feature, slice(end - feature.width, end)) for feature, end in zip(self.features, ends, strict=True)]

    def apply(self, table: Table) -> tuple[Floats, Indexes]:
        """The matrix (kept rows, width), and the table's rows that it holds. Columns are matched by name."""
        columns, keep = self._read(table)
        rows = np.flatnonzero(keep)
        matrix = np.empty((len(rows), self.width))
        spans = self.spans
        step = max(1 << 12, (1 << 17) // self.width)  # Rows in blocks, since a column is written with a stride.
        for start in range(0, len(rows), step):
            block = slice(start, start + step)
            source = block if len(rows) == len(keep) else rows[block]
            for (feature, span), column in zip(spans, columns, strict=True):
                values = column[source]
                if feature.levels:
                    matrix[block, span] = (values[:, None] == np.arange(feature.width)) / feature.divisor
                else:
                    matrix[block, span if feature.fills else span.start] = feature.scaled(
                        values.astype(np.float64, copy=False)
                    )
        return matrix, rows

    def changes_to(self, table: Table) -> Changes:
        columns, keep = self._read(table)
        n_filled = n_clipped = n_unseen = 0
        for feature, column in zip(self.features, columns, strict=True):
            values = column if keep.all() else column[keep]
            n_filled += int(is_blank(values).sum())
            if feature.levels:
                n_unseen += int((values < 0).sum())
            elif feature.low is not None:
                logged = feature.logged(feature.filled(values))
                n_clipped += int((feature.clipped(logged) != logged).sum())
        return Changes(n_filled, n_clipped, int((~keep).sum()), n_unseen)

    def to_units(self, centroids: ArrayLike) -> Floats:
        """(K, width) to (K, features) in the file's units. A category gives the index of its commonest level."""
        points = np.asarray(centroids, np.float64)
        columns = [
            points[:, span].argmax(1) if f.levels else f.to_units(points[:, span.start])
            for f, span in self.in_parts.spans
        ]
        return np.column_stack(columns).astype(np.float64)

    def from_units(self, centroids: ArrayLike) -> Floats:
        """The inverse of `to_units`. Nothing is clipped: a centroid stays where it was put."""
        parts, columns = self.in_parts, []
        points = checked_points(centroids, parts.names)
        for feature, values in zip(parts.features, points.T, strict=True):
            if not feature.levels:
                columns.append(feature.from_units(values))
            elif np.isin(values, range(feature.width)).all():
                columns.append((values[:, None] == np.arange(feature.width)) / feature.divisor)
            else:
                raise BadInput(f"“{feature.name}” is a category. Give a level's number, from 0 to {feature.width - 1}.")
        return np.column_stack(columns)

    def to_labels(self, centroids: ArrayLike) -> list[list[float | str]]:
        """As `to_units`, for people: a category gives its level's name, and a date reads 2024-03-05."""
        parts = self.in_parts.features
        return [
            [
                f.levels[int(value)] if f.levels else date(value) if f.kind == "date" else value
                for f, value in zip(parts, row, strict=True)
            ]
            for row in self.to_units(centroids).tolist()
        ]

    def renamed_for(self, table: Table) -> "Recipe":
        """Where the table's names were joined from several rows, a feature may have the name of the lowest alone."""
        joined = {column.lower_name: column.name for column in table.summary.columns if column.lower_name}
        if not joined or set(self.names) <= set(table.names):
            return self
        return replace(self, features=[replace(f, name=joined.get(f.name, f.name)) for f in self.features])

    def _read(self, table: Table) -> tuple[list[Floats], Flags]:
        """Each feature's numbers or level indexes, NaN for a blank; and which rows stay."""
        present = set(table.names)
        if missing := [name for name in self.names if name not in present]:
            noun = "column" if len(missing) == 1 else "columns"
            raise BadInput(f"The table lacks the {noun} {listed(missing, 8)}. It has {listed(table.names, 12)}.")
        columns = [(_level_indexes if f.levels else _vectors if f.fills else _values)(table, f) for f in self.features]
        keep = np.ones(table.n_rows, np.bool_)
        for values in columns if self.blanks == "drop" else []:
            keep &= ~is_blank(values)
        return columns, keep


def is_blank(values: Floats) -> Flags:
    """For each row. A vector is blank if any of its numbers is."""
    return np.asarray(np.isnan(values).any(axis=1)) if values.ndim > 1 else np.isnan(values)


def checked_points(points: ArrayLike, names: list[str]) -> Floats:
    """Points that a user gave, as an array with a column for each name."""
    try:
        array = np.asarray(points, np.float64)
    except (ValueError, TypeError):
        array = np.empty(0)
    if array.ndim != 2 or array.shape[1] != len(names) or not np.isfinite(array).all():
        raise BadInput(f"Each centroid needs one finite number for each of {listed(names, 8)}.")
    return array


def _cells(table: Table, feature: Feature) -> tuple[Cells, list[str]]:
    """The cells, and their codes for missing: the fitted table's and the caller's, but no new guess."""
    column = table.column(feature.name)
    codes = feature.missing_codes + ([] if column.found_codes else column.missing_codes)
    return without(table.cells(feature.name), codes), codes


def is_read_alike(column: Column, feature: Feature) -> bool:
    """Whether a column's codes for missing and decorated numbers count as they did in the fitted table."""
    own, fitted = set(column.missing_codes), set(feature.missing_codes)
    return (own == fitted if column.found_codes else own >= fitted) and not (feature.is_literal and column.is_decorated)


def _values(table: Table, feature: Feature) -> Floats:
    """A few new rows may not show their kind, notation or codes. Then they are read as the fitted table was."""
    column, is_date = table.column(feature.name), feature.kind == "date"
    if column.kind == "empty":
        return np.full(table.n_rows, np.nan)
    is_in_doubt = column.guessed and feature.notation not in (None, column.notation)
    is_same_kind = column.mean is not None and (column.kind == "date") == is_date and column.order == feature.order
    if is_same_kind and not is_in_doubt and is_read_alike(column, feature):
        return table.numbers(feature.name)
    cells, codes = _cells(table, feature)
    if cells.null_count == len(cells):
        return np.full(table.n_rows, np.nan)
    if feature.order:
        return parse_ranks(cells, feature.order).values
    notation: Any = feature.notation if column.guessed else column.notation if is_same_kind else None
    parsed = parse_as(feature.name, cells, "date" if is_date else "number", notation)
    if feature.is_literal and parsed.is_decorated:
        parsed = parse_numbers(cells, notation, decorations="none") or replace(parsed, values=parsed.values * np.nan)
    return blanked(parsed, codes).values.astype(np.float64, copy=False)


def _vectors(table: Table, feature: Feature) -> Floats:
    column, cells = table.column(feature.name), table.cells(feature.name)
    if cells.null_count == len(cells):
        return np.full((table.n_rows, feature.width), np.nan)
    vectors = table.vectors(feature.name) if column.width else parse_as(feature.name, cells, "vector").values.T
    if vectors.shape[1] != feature.width:
        raise BadInput(
            f"“{feature.name}” should hold {feature.width:,} numbers a cell, but holds {vectors.shape[1]:,}."
        )
    return vectors


def _level_indexes(table: Table, feature: Feature) -> Floats:
    codes, levels = levels_of(_cells(table, feature)[0])
    places = {level: index for index, level in enumerate(feature.levels)}
    indexes = [places.get(level, places.get(OTHER, -1)) for level in levels.to_pylist()]
    return np.array([*indexes, places.get(BLANK, np.nan)], np.float64)[codes]
