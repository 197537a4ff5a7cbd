"""The columns of a roll-up: which are usual, and how each is worked out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from lloydlab.errors import BadInput
from lloydlab.formatting import date
from lloydlab.settings.reading import GivenKind
from lloydlab.settings.shaping import Measure
from lloydlab.tables.cells import Floats, Indexes, from_numpy, levels_of, take, to_numpy
from lloydlab.tables.metadata import Input, Rollup
from lloydlab.tables.parse.column_kinds import Source, describe
from lloydlab.tables.parse.numbers import Parsed
from lloydlab.tables.prepare.feature import OTHER
from lloydlab.tables.prepare.groups import Groups
from lloydlab.tables.prepare.inputs import codes_of, numbers_of
from lloydlab.tables.prepare.made import Made, made_numbers
from lloydlab.tables.table import Table

MAX_LEVELS = 20
N_GROUPS_CHECKED = 2000
"""A column that is constant within so many groups is taken to describe the group, as a customer's age does."""
KINDS = {
    "days_since_last": ["date"], "sum": ["number"], "mean": ["number"],
    "min": ["number", "date"], "max": ["number", "date"],
}  # fmt: skip


def usual_measures(table: Table, key: str, groups: Groups) -> list[Measure]:
    """Recency, frequency and each amount. What never varies within a group is carried over as it is."""
    is_checked = np.arange(groups.n) % max(groups.n // N_GROUPS_CHECKED, 1) == 0
    picks = np.flatnonzero(is_checked[groups.codes])
    picks = picks[np.argsort(groups.codes[picks], kind="stable")]
    rows = picks if isinstance(groups.rows, slice) else groups.rows[picks]
    dates, amounts, constants = [], [], []
    for column in table.summary.columns:
        if column.name == key or column.kind in ("vector", "empty"):
            continue
        is_fee = column.kind == "number" and not column.usable and column.n_missing  # One price, or none.
        if not is_fee and _is_constant_within(table, column.name, rows, groups.codes[picks]):
            constants.append(Measure("first", column.name))
        elif column.kind == "date":
            dates.append(Measure("days_since_last", column.name))
        elif column.selected and column.mean is not None:
            amounts += [Measure("sum", column.name)] * (not column.order) + [Measure("mean", column.name)]
        elif is_fee or (column.kind == "number" and 2 * column.n_missing >= table.n_rows):
            amounts.append(Measure("sum", column.name))
    taken = {each.title for each in constants} | {key}
    count = next(name for name in ("count", "number of rows", f"rows per {key}") if name not in taken)
    return [*dates[:1], Measure("count", name=count * (count != "count")), *amounts, *constants]


def _is_constant_within(table: Table, name: str, rows: Indexes, codes: Indexes) -> bool:
    """Whether some groups have several values, and none has two that differ. The rows are in their groups' order."""
    if table.column(name).mean is None:
        values = levels_of(take(table.cells(name), rows))[0].astype(np.float64)
        values[values < 0] = np.nan
    else:
        values = table.numbers(name)[rows]
    has_value = ~np.isnan(values)
    is_same_group = np.diff(codes[has_value]) == 0
    return bool(is_same_group.any() and not np.diff(values[has_value])[is_same_group].any())


def check_measure(measure: Measure, inputs: dict[str, Input]) -> None:
    kinds = KINDS.get(measure.how, ["number", "date", "category"])
    if measure.column is not None and inputs[measure.column].kind not in kinds:
        raise BadInput(f"“{measure.column}” holds no {kinds[0]}s, so it has no {measure.how}. Choose another column.")


def levels_to_spread(table: Table, category: Input, groups: Groups) -> list[str]:
    codes, levels = codes_of(table, category)
    counts = np.bincount(codes[groups.rows] + 1, minlength=len(levels) + 1)
    commonest = np.argsort(-counts[1:], kind="stable")[: min(MAX_LEVELS, np.count_nonzero(counts[1:]))]
    names = sorted(levels[code].as_py() for code in commonest)
    return names + [OTHER] * bool(counts[1:][commonest].sum() < counts.sum() and OTHER not in names)


def first_cells(table: Table, fitted: Input, name: str, groups: Groups, is_key: bool = False) -> Made:
    """Each group's first cell that is not blank, as it was typed."""
    column, has_value = table.column(fitted.name), None
    if column.n_missing and not is_key:
        has_value = (
            codes_of(table, fitted)[0] >= 0 if fitted.kind == "category" else ~np.isnan(numbers_of(table, fitted))
        )
    firsts = groups.firsts(table.n_rows, has_value)
    cells = take(table.cells(fitted.name), firsts)
    if is_key or fitted.kind == "category":
        kind: GivenKind | None = "id" if is_key else "category" if column.kind == "category" else None
        described = describe(Source(name, name, is_key, cells, kind, []), None).column
        reason = "It names the rows." if is_key else described.reason
        return Made(replace(described, reason=reason, missing_codes=column.missing_codes), cells, None)
    values = numbers_of(table, fitted)[firsts]
    parsed = Parsed(values, column.notation, is_date=fitted.kind == "date", order=fitted.order)
    kind = "id" if column.kind == "id" else "date" if fitted.kind == "date" else "number"
    described = describe(Source(name, name, False, cells, kind, fitted.missing_codes), parsed).column
    described = replace(described, is_decorated=column.is_decorated, n_strays=0)
    if described.selected and not column.selected:
        described = replace(described, selected=False, reason=column.reason)
    return Made(described, cells, None if described.mean is None else values)


def measured(table: Table, rollup: Rollup, measure: Measure, groups: Groups) -> Iterator[Made]:
    """One column or, where the measure is spread over a category, one for each level."""
    column = rollup.inputs[measure.column] if measure.column is not None else None
    levels, values = rollup.levels[measure.over] if measure.over else [""], None
    if column and column.kind == "category":
        codes = codes_of(table, column)[0][groups.rows]
        values = np.where(codes < 0, np.nan, codes)
    elif column:
        values = numbers_of(table, column)[groups.rows]
    bins, n_bins = groups.codes, groups.n * len(levels)
    if measure.over:
        codes, own = codes_of(table, rollup.inputs[measure.over])
        places, other = {level: index for index, level in enumerate(levels)}, len(levels)
        other = places.get(OTHER, other)  # A level that has no place lands past the end.
        place = np.array([*(places.get(level, other) for level in own.to_pylist()), other])[codes[groups.rows]]
        bins, n_bins = place * groups.n + bins, n_bins + groups.n
    found = _aggregate(measure, values, bins, n_bins, groups.memo)
    if measure.how == "days_since_last":
        found = (rollup.last_day or 0) - np.floor(found)
    is_date = measure.how in ("min", "max") and column is not None and column.kind == "date"
    for index, level in enumerate(levels):
        name = f"{measure.title}: {level}" if measure.over else measure.title
        origin = _origin(measure, rollup) + f", where “{measure.over}” is {level}" * bool(measure.over)
        yield made_numbers(name, origin, found[index * groups.n : (index + 1) * groups.n], is_date)


def _aggregate(measure: Measure, values: Floats | None, bins: Indexes, n: int, memo: dict[object, Floats]) -> Floats:
    """Blanks are skipped, as in pandas."""
    is_whole = values is None or not np.isnan(values.max())
    if values is not None and not is_whole:
        bins, values = bins[is_present := ~np.isnan(values)], values[is_present]

    def total(column: str | None, weights: Floats | None) -> Floats:
        key = column, weights is None, measure.over
        if key not in memo:
            memo[key] = np.bincount(bins, weights, n).astype(np.float64, copy=False)
        return memo[key]

    if values is None or measure.how == "count":
        return total(None if is_whole else measure.column, None)
    if measure.how == "sum":
        return total(measure.column, values)
    if measure.how == "mean":
        with np.errstate(invalid="ignore"):
            return total(measure.column, values) / total(None if is_whole else measure.column, None)
    if measure.how == "n_distinct":
        pairs = pa.table([from_numpy(bins), from_numpy(values)], ["bin", "value"])
        distinct = to_numpy(pairs.group_by(["bin", "value"]).aggregate([])["bin"])
        return np.bincount(distinct, minlength=n).astype(np.float64)
    found = np.full(n, np.inf if measure.how == "min" else -np.inf)
    (np.minimum if measure.how == "min" else np.maximum).at(found, bins, values)
    return np.where(np.isinf(found), np.nan, found)


def _origin(measure: Measure, rollup: Rollup) -> str:
    if measure.how == "days_since_last":
        return f"the days from the last “{measure.column}” to {date(rollup.last_day or 0)}"
    words = {"min": "least", "max": "greatest", "n_distinct": "number of different values", "count": "number of values"}
    return (
        f"the {words.get(measure.how, measure.how)} of “{measure.column}”" if measure.column else "the number of rows"
    )
