"""One column's way into the matrix and back: fill, log, clip, scale."""

from dataclasses import dataclass, field, replace

import numpy as np

from lloydlab.errors import BadInput
from lloydlab.tables.cells import Flags, Floats
from lloydlab.tables.metadata import Input
from lloydlab.tables.prepare.inputs import codes_of, numbers_of, vectors_of
from lloydlab.tables.table import Table

OTHER, BLANK = "(other)", "(blank)"


@dataclass(frozen=True)
class Feature(Input):
    """How one column of the table becomes one column of the matrix or, for a category or a vector, several."""

    centre: float = 0.0
    divisor: float = 1.0
    """It includes the weight."""
    fill: float = 0.0
    log_unit: float | None = None
    """If set, x becomes sign(x) log(1 + |x| / log_unit), which is defined for zero and below."""
    low: float | None = None
    high: float | None = None
    """The bounds of clipping, after the logarithm."""
    levels: list[str] = field(default_factory=list)
    fills: list[float] = field(default_factory=list)
    """The vector that stands in for a blank one."""
    weight: float = 1.0
    is_in_proportion: bool = False
    """Whether it shares its divisor with other columns of its unit."""
    drops_blanks: bool | None = None
    """Whether a blank leaves its row out. None where the recipe decides."""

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

    def read(self, table: Table) -> Floats:
        """Its numbers, vectors or levels' indexes: NaN for a blank, and -1 for a level that has no place."""
        if not self.levels:
            return vectors_of(table, self.name, self.width) if self.fills else numbers_of(table, self)
        codes, levels = codes_of(table, self)
        places = {level: index for index, level in enumerate(self.levels)}
        indexes = [places.get(level, places.get(OTHER, -1)) for level in levels.to_pylist()]
        return np.array([*indexes, places.get(BLANK, np.nan)], np.float64)[codes]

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


def is_blank(values: Floats) -> Flags:
    """For each row. A vector is blank if any of its numbers is."""
    return np.asarray(np.isnan(values).any(axis=1)) if values.ndim > 1 else np.isnan(values)
