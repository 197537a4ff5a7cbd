"""A file to a typed table; a table to a matrix and back."""

from lloydlab.settings.reading import ReadOptions
from lloydlab.tables.metadata import Column, Reading, Summary
from lloydlab.tables.prepare.feature import Feature
from lloydlab.tables.prepare.fitting import fit_recipe
from lloydlab.tables.prepare.recipe import Changes, Recipe
from lloydlab.tables.prepare.rollup import roll_up
from lloydlab.tables.read.limits import Limits
from lloydlab.tables.read.reader import from_arrow, from_frame, read_table
from lloydlab.tables.table import Table

__all__ = [
    "Changes", "Column", "Feature", "Limits", "ReadOptions", "Reading", "Recipe", "Summary", "Table",
    "fit_recipe", "from_arrow", "from_frame", "read_table", "roll_up",
]  # fmt: skip
