"""What is known about a table, in a form that goes straight to JSON."""

import math
from dataclasses import dataclass, field
from typing import Literal

from lloydlab.formatting import counted, date, number
from lloydlab.settings.reading import Mark
from lloydlab.settings.shaping import Condition, Measure, RollupSettings

Kind = Literal["number", "date", "ordinal", "category", "vector", "id", "text", "empty"]
Format = Literal["text", "arff", "workbook", "parquet", "frame"]


@dataclass(frozen=True)
class Column:
    """One column: what it holds, and whether it is a feature by default. Dates count in days since 1970."""

    name: str
    """Unique in its table, and never blank."""
    header: str
    """The name as the file has it."""
    kind: Kind
    selected: bool
    usable: bool
    """Whether it can be a feature."""
    reason: str
    """Why it is not selected. Empty if it is."""
    n_missing: int
    """Cells without a usable value, strays included."""
    mean: float | None = None
    minimum: float | None = None
    maximum: float | None = None
    spread: float | None = None
    """Standard deviation over mean absolute value: free of units, so that columns can be ranked by it."""
    skewed: bool = False
    histogram: list[int] = field(default_factory=list)
    """Counts in equal bins from `minimum` to `maximum`, or of each of `levels`."""
    levels: list[str] = field(default_factory=list)
    """A category's commonest values."""
    n_levels: int | None = None
    n_strays: int = 0
    """Cells of a number or date column that hold something else."""
    strays: list[str] = field(default_factory=list)
    notation: str | None = None
    """The decimal mark, or a date's order, "dmy" or "mdy", or "unix". None where it makes no difference."""
    guessed: bool = False
    """Whether nothing in the file settled the notation."""
    missing_codes: list[str] = field(default_factory=list)
    """Values such as -99 that count as blank."""
    found_codes: bool = False
    """Whether those codes are a guess."""
    is_decorated: bool = False
    """Whether some cells say more than their number does, as <0.5 and 72 kg do."""
    order: list[str] = field(default_factory=list)
    """An ordinal column's levels, lowest first. They count as 1, 2, 3 and so on."""
    width: int | None = None
    """The numbers in each cell of a vector."""
    lower_name: str | None = None
    """Under several rows of names, the name by the lowest row alone."""
    origin: str = ""
    """How it was worked out, if it is not the file's own."""

    @property
    def brief_reason(self) -> str:
        return self.reason.split(". ")[0].rstrip(".")

    @property
    def caption(self) -> str:
        """Why it is not selected, or else its range; and its blanks."""
        facts = [self.brief_reason or self._contents]
        facts += [counted(self.n_missing, "blank")] if self.n_missing else []
        facts += [f"{self.n_strays:,} of them words, such as “{self.strays[0]}”"] if self.strays else []
        return " · ".join(facts)

    @property
    def _contents(self) -> str:
        if self.width:
            return f"Vector of {counted(self.width, 'number')}"
        if self.order:
            return f"In order, {self.order[0]} to {self.order[-1]}"
        if self.n_levels:
            return f"Category, {counted(self.n_levels, 'level')}"
        return f"Number, {self.show(self.minimum)} to {self.show(self.maximum)}"

    def show(self, value: float | None, digits: int = 4) -> str:
        """A value in this column's units. It gets more digits where the column's values share their first ones."""
        if value is None or self.minimum is None or self.maximum is None:
            return number(value, digits)
        if self.kind == "date":
            return date(value)
        size, span = max(-self.minimum, self.maximum), self.maximum - self.minimum
        text = number(value, min(digits + int(math.log10(max(size / span, 1) if span else 1)), 15))
        return text.replace(",", "") if size < 10_000 else text  # It may be a year.


@dataclass(frozen=True)
class LeftOut:
    """A line that is not a row of the table. Lines count from 1, as a spreadsheet would number them."""

    line: int
    text: str
    reason: str


@dataclass(frozen=True)
class Reading:
    """How the file was read."""

    format: Format
    compressed: bool = False
    separator: str | None = None
    encoding: str | None = None
    decimal: Mark | None = None
    """The mark of most columns."""
    header_row: int | None = None
    """0 where there is no header; None where the format names its own columns."""
    transpose: bool = False
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    n_left_out: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    """At most 200 of them. Empty lines are the first to go unlisted."""


@dataclass(frozen=True)
class Input:
    """A column as the fitted table read it, so that the same column of another table is read alike."""

    name: str
    kind: Literal["number", "date", "category", "vector"]
    notation: str | None = None
    order: list[str] = field(default_factory=list)
    """The levels of an ordinal column, which count as 1, 2, 3 and so on."""
    missing_codes: list[str] = field(default_factory=list)
    is_literal: bool = True
    """Whether only plain numbers count, as in format 1: then 1.2K is a blank."""
    marks: str | None = None
    """The currency signs and the like among its numbers, for SQL to drop. None if its numbers are plain."""


@dataclass(frozen=True)
class Filter:
    """A condition, fitted to a table."""

    condition: Condition
    column: Input
    numbers: list[float]
    """Its values, unless the column is compared as text."""


@dataclass(frozen=True)
class Rollup:
    """How a table's rows were made from those of another, and so how to make more."""

    asked: RollupSettings
    key: Input
    measures: list[Measure]
    inputs: dict[str, Input]
    """The columns that they measure or are spread over."""
    levels: dict[str, list[str]]
    """Of each category that a measure is spread over."""
    filters: list[Filter]
    n_rows: int = 0
    """Those that were rolled up."""
    n_days: int | None = None
    """From their first date to their last."""
    last_day: int | None = None
    """The day to which days since the last are counted, in days since 1970."""


@dataclass(frozen=True)
class Summary:
    n_rows: int
    columns: list[Column]
    warnings: list[str]
    reading: Reading
    rollup: Rollup | None = None
    file_name: str | None = None
    """Of an upload, whatever it has been renamed to."""

    @property
    def why_not_selected(self) -> str:
        """Of the first few columns. Vectors come first, since they were most likely meant as the features."""
        columns = sorted(self.columns, key=lambda column: column.kind != "vector")[:4]
        return " ".join(f"“{column.name[:60]}”: {column.brief_reason}." for column in columns)
