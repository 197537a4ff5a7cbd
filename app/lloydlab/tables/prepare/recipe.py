"""A table to the matrix that is clustered, and back: add columns, leave rows out, and scale each feature."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from lloydlab.errors import BadInput
from lloydlab.formatting import date, listed
from lloydlab.settings.clustering import Blanks, Distance, Scale
from lloydlab.tables.cells import Codes, Flags, Floats, Indexes
from lloydlab.tables.metadata import Filter, Rollup
from lloydlab.tables.prepare.derived import Derivation, n_divided_by_zero, with_derived
from lloydlab.tables.prepare.feature import Feature, is_blank
from lloydlab.tables.prepare.filters import meets, not_set_aside
from lloydlab.tables.prepare.inputs import require_columns
from lloydlab.tables.prepare.rollup import roll_up_alike
from lloydlab.tables.table import Table

SET_ASIDE, ALL_ZEROS = "Set aside", "All zeros, so it has no direction"


@dataclass(frozen=True)
class Changes:
    """What preparing did to a table."""

    n_filled: int = 0
    n_clipped: int = 0
    n_rows_left_out: int = 0
    """For any reason: set aside, filtered out, or with a blank."""
    n_unseen: int = 0
    """Cells of a category with a level that the recipe has no place for. They count as equally far from every level."""
    n_set_aside: int = 0
    n_filtered: int = 0
    n_divided_by_zero: int = 0
    """Cells of derived columns that are blank for that reason."""
    n_zero: int = 0
    """Rows that cosine distance leaves out."""

    @property
    def n_with_blanks(self) -> int:
        """Rows that are left out for that."""
        return self.n_rows_left_out - self.n_set_aside - self.n_filtered - self.n_zero


@dataclass(frozen=True)
class Recipe:
    """A preparation fitted to one table. It treats any other table the same way."""

    features: list[Feature]
    scale: Scale
    blanks: Blanks
    changes: Changes = Changes()
    """To the table that it was fitted to."""
    rollup: Rollup | None = None
    derived: list[Derivation] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    exclude_rows: list[int] = field(default_factory=list)
    only_rows: list[int] = field(default_factory=list)
    """Row numbers hold only for the fitted table, so a model has none."""
    distance: Distance = "euclidean"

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

    @property
    def derived_names(self) -> list[str]:
        return [name for each in self.derived for name in each.asked.names]

    @property
    def needed(self) -> list[str]:
        """The columns that a table must have, once it is rolled up."""
        made = set(self.derived_names)
        inputs = [*self.features, *(f.column for f in self.filters), *(i for d in self.derived for i in d.inputs)]
        return list(dict.fromkeys(each.name for each in inputs if each.name not in made))

    @property
    def may_leave_out(self) -> bool:
        is_chosen = bool(self.filters or self.exclude_rows or self.only_rows)
        return is_chosen or self.distance == "cosine" or any(map(self.drops_blanks, self.features))

    def drops_blanks(self, feature: Feature) -> bool:
        return self.blanks == "drop" if feature.drops_blanks is None else feature.drops_blanks

    def shaped(self, table: Table) -> Table:
        """The table as the other methods take it: rolled up if it is not yet, and with the derived columns."""
        if self.rollup and not table.summary.rollup:
            table = roll_up_alike(table, self.rollup, self.needed)
        require_columns(table, self.needed)
        return with_derived(table, self.derived)

    def reasons(self, table: Table) -> tuple[Codes, list[str]]:
        """For each row, the first reason to leave it out, or -1 if it stays; and the reasons."""
        codes, reasons = np.full(table.n_rows, -1, np.int32), list[str]()
        for reason, passes in self._tests(table):
            codes[(codes < 0) & ~passes] = len(reasons)
            reasons.append(reason)
        return codes, reasons

    def _tests(self, table: Table) -> Iterator[tuple[str, Flags]]:
        """Each reason to leave a row out, with the rows that it lets stay."""
        if self.exclude_rows or self.only_rows:
            yield SET_ASIDE, not_set_aside(table.n_rows, self.exclude_rows, self.only_rows)
        for each in self.filters:
            yield f"Does not meet: {each.condition.sentence}", meets(table, each)
        for feature in filter(self.drops_blanks, self.features):
            yield f"No value for {feature.name}", ~is_blank(feature.read(table))
        if self.distance == "cosine":
            lengths = [_lengths(block) for block in self._blocks(table, np.arange(table.n_rows))]
            yield ALL_ZEROS, np.concatenate(lengths) > 0

    def apply(self, table: Table) -> tuple[Floats, Indexes]:
        """The matrix (kept rows, width), and the table's rows that it holds. Columns are matched by name.

        Vectors that need no change are not copied, and so may be float32.
        """
        rows = np.flatnonzero(self.reasons(table)[0] < 0)
        if len(rows) == table.n_rows and self._is_one_plain_vector:
            vectors = self.features[0].read(table)
            if vectors.flags.c_contiguous and not is_blank(vectors).any():
                return vectors, rows
        matrix = self.matrix(table, rows)
        if self.distance == "cosine":
            matrix /= _lengths(matrix)[:, None]
        return matrix, rows

    @property
    def _is_one_plain_vector(self) -> bool:
        first, *others = self.features
        return first.kind == "vector" and first.divisor == 1 and not others and self.distance == "euclidean"

    def matrix(self, table: Table, rows: Indexes) -> Floats:
        """These rows, which are in order, with their columns scaled."""
        matrix = np.empty((len(rows), self.width))
        deque(self._blocks(table, rows, matrix), 0)
        return matrix

    def _blocks(self, table: Table, rows: Indexes, out: Floats | None = None) -> Iterator[Floats]:
        """In blocks that stay in the processor's cache, since a column is written with a stride."""
        columns, spans = [feature.read(table) for feature in self.features], self.spans
        step = max(min(1 << 12, (1 << 18) // max(f.width for f in self.features)), (1 << 17) // self.width, 1)
        for start in range(0, len(rows), step):
            own = slice(start, start + step)
            source = own if len(rows) == table.n_rows else rows[own]
            block = np.empty((len(rows[own]), self.width)) if out is None else out[own]
            for (feature, span), column in zip(spans, columns, strict=True):
                values = column[source].astype(np.float64, copy=False)
                if feature.levels:
                    block[:, span] = (values[:, None] == np.arange(feature.width)) / feature.divisor
                else:
                    block[:, span if feature.fills else span.start] = feature.scaled(values)
            yield block

    def changes_to(self, table: Table) -> Changes:
        codes, reasons = self.reasons(table)
        keep, n_failed = codes < 0, [int(np.count_nonzero(codes == code)) for code in range(len(reasons))]
        n_filled = n_clipped = n_unseen = 0
        for feature in self.features:
            values = feature.read(table)
            n_filled += int(np.count_nonzero(is_blank(values) & keep))
            if feature.levels:
                n_unseen += int(np.count_nonzero((values < 0) & keep))
            elif feature.low is not None:
                logged = feature.logged(feature.filled(values))
                n_clipped += int(np.count_nonzero((feature.clipped(logged) != logged) & keep))
        n_set_aside = n_failed.pop(0) if self.exclude_rows or self.only_rows else 0
        n_filtered, n_by_zero = sum(n_failed[: len(self.filters)]), n_divided_by_zero(table, self.derived, keep)
        n_left_out, n_zero = n_set_aside + sum(n_failed), n_failed[-1] if self.distance == "cosine" else 0
        return Changes(n_filled, n_clipped, n_left_out, n_unseen, n_set_aside, n_filtered, n_by_zero, n_zero)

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


def _lengths(rows: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows)))


def checked_points(points: ArrayLike, names: list[str]) -> Floats:
    """Points that a user gave, as an array with a column for each name."""
    try:
        array = np.asarray(points, np.float64)
    except (ValueError, TypeError):
        array = np.empty(0)
    if array.ndim != 2 or array.shape[1] != len(names) or not np.isfinite(array).all():
        raise BadInput(f"Each centroid needs one finite number for each of {listed(names, 8)}.")
    return array
