"""The drawn rows, grouped by any column so that they can be coloured by it."""

from dataclasses import dataclass

import numpy as np

from lloydlab.analysis.plotting.chart import escape_plotly
from lloydlab.analysis.plotting.palette import BLANK_COLOUR, COLOURS, RISING
from lloydlab.errors import BadInput
from lloydlab.tables import Table
from lloydlab.tables.cells import Indexes, levels_of, take, without


@dataclass(frozen=True)
class Colouring:
    names: list[str]
    plot_names: list[str]
    """The same, escaped for Plotly."""
    colours: list[str]
    groups: list[int]
    """Of each row."""


def colouring(table: Table, name: str, rows: Indexes) -> Colouring:
    """A category by its commonest levels. Numbers by their values if those are few, and otherwise in fifths."""
    column = table.column(name)
    if column.kind == "vector":
        raise BadInput(f"“{name}” holds vectors, which have no one colour. Choose another column.")
    if column.mean is None:
        codes, levels = levels_of(without(take(table.cells(name), rows), column.missing_codes))
        commonest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[: len(COLOURS) - 1]
        places = np.full(len(levels) + 1, len(commonest))
        places[commonest] = range(len(commonest))
        names, colours, groups = [levels[code].as_py()[:60] for code in commonest], list(COLOURS), places[codes]
        rest = "(other)" if len(levels) > len(commonest) else "(blank)"
    else:
        values = table.numbers(name)[rows]
        present = values[~np.isnan(values)]
        tops = np.unique(present)
        if len(tops) > len(RISING):
            tops = np.unique(np.quantile(present, np.linspace(0, 1, len(RISING) + 1)[1:], method="lower"))
        groups, rest = tops.searchsorted(values), "(blank)"
        show = (lambda value: column.order[int(value) - 1]) if column.order else column.show
        ends = ((float(values[groups == group].min()), top) for group, top in enumerate(tops.tolist()))
        names = [show(top) if low == top else f"{show(low)} to {show(top)}" for low, top in ends]
        colours = [RISING[round(place)] for place in np.linspace(0, len(RISING) - 1, len(tops)).tolist()]
    has_rest = bool((groups == len(names)).any())
    names, colours = names + [rest] * has_rest, colours[: len(names)] + [BLANK_COLOUR] * has_rest
    return Colouring(names, list(map(escape_plotly, names)), colours, groups.tolist())
