"""Many rows, such as orders, to one for each value of a key, such as a customer. O(rows x measures)."""

import datetime
from dataclasses import replace

import numpy as np

from lloydlab.errors import BadInput
from lloydlab.formatting import counted, date
from lloydlab.settings.shaping import RollupSettings
from lloydlab.tables.metadata import Rollup
from lloydlab.tables.prepare.filters import fit_filter
from lloydlab.tables.prepare.groups import Groups, group
from lloydlab.tables.prepare.inputs import input_of, numbers_of, require_columns
from lloydlab.tables.prepare.made import made_table
from lloydlab.tables.prepare.measures import check_measure, first_cells, levels_to_spread, measured, usual_measures
from lloydlab.tables.read.limits import OWN_FILE, Limits
from lloydlab.tables.table import Table


def roll_up(table: Table, asked: RollupSettings, limits: Limits = OWN_FILE) -> Table:
    """The table as it is, if no key is named."""
    if asked.by is None:
        return table
    key = input_of(table, asked.by)
    if key.kind == "vector" or table.column(asked.by).kind == "empty":
        raise BadInput(f"“{asked.by}” has no values that could name a row. Choose a column such as a customer's ID.")
    filters = [fit_filter(table, condition) for condition in asked.where_before]
    rollup = Rollup(asked, key, [], {}, {}, filters)
    groups, warnings = group(table, rollup, asked.exclude_before)
    measures = asked.measures or usual_measures(table, key.name, groups)
    inputs = {name: input_of(table, name) for each in measures for name in (each.column, each.over) if name is not None}
    for each in measures:
        check_measure(each, inputs)
    levels = {each.over: levels_to_spread(table, inputs[each.over], groups) for each in measures if each.over}
    n_columns = sum(len(levels[each.over]) if each.over else 1 for each in measures)
    limits.check_columns(n_columns)
    limits.check_bytes(8 * groups.n * n_columns, "The roll-up")
    rollup = replace(rollup, measures=measures, inputs=inputs, levels=levels)
    rollup = _with_days(table, rollup, groups)
    if asked.as_of and rollup.last_day is not None:
        if (day := (asked.as_of - datetime.date(1970, 1, 1)).days) < rollup.last_day:
            raise BadInput(
                f"Days are to be counted to {asked.as_of}, but the dates run to {date(rollup.last_day)}. "
                "Choose a later day, or filter the later rows out first."
            )
        rollup = replace(rollup, last_day=day)
    return _rolled(table, rollup, groups, warnings)


def roll_up_alike(table: Table, fitted: Rollup, needed: list[str]) -> Table:
    """New rows, rolled up as the fitted ones were. A table that has only the `needed` columns is rolled up already.

    Days are counted to the latest date, or to the fitted day if that is later.
    """
    names = [fitted.key.name, *fitted.inputs, *(each.column.name for each in fitted.filters)]
    if set(needed) <= set(table.names) and not set(names) <= set(table.names):
        return table
    require_columns(table, names)
    groups, warnings = group(table, fitted, [])
    rollup = _with_days(table, fitted, groups)
    n_days, n_before = rollup.n_days, fitted.n_days
    if n_days and n_before and not n_before / 2 <= n_days <= n_before * 2:
        warnings.append(
            f"These rows cover {counted(n_days, 'day')}, and the model's covered {n_before:,}, so their counts and "
            "sums are not alike. Give as long a history."
        )
    last_day = max((each.last_day for each in (rollup, fitted) if each.last_day is not None), default=None)
    return _rolled(table, replace(rollup, last_day=last_day), groups, warnings)


def _rolled(table: Table, rollup: Rollup, groups: Groups, warnings: list[str]) -> Table:
    made = [first_cells(table, rollup.key, rollup.key.name, groups, is_key=True)]
    for each in rollup.measures:
        if each.how == "first":
            made.append(first_cells(table, rollup.inputs[each.column or ""], each.title, groups))
        else:
            made += measured(table, rollup, each, groups)
    summary = replace(
        table.summary, warnings=[*table.summary.warnings, *warnings], rollup=replace(rollup, n_rows=len(groups.codes))
    )
    return made_table(made, summary)


def _with_days(table: Table, rollup: Rollup, groups: Groups) -> Rollup:
    """The span and the last day of the dates that are counted from."""
    columns = {each.column or "" for each in rollup.measures if each.how == "days_since_last"}
    days = [numbers_of(table, rollup.inputs[name])[groups.rows] for name in columns]
    ends = np.array([end.reduce(values) for values in days for end in (np.fmin, np.fmax)])
    ends = np.floor(ends[~np.isnan(ends)])
    return replace(rollup, n_days=int(np.ptp(ends)) + 1, last_day=int(ends.max())) if len(ends) else rollup
