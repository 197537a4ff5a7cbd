"""A recipe's roll-up, derived columns and filters in SQL."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lloydlab.analysis.export.sql.cells import Reader
from lloydlab.analysis.export.sql.expressions import Sql, among, case, column, every, sql, total
from lloydlab.settings.shaping import Measure
from lloydlab.tables.metadata import Filter, Input, Rollup
from lloydlab.tables.prepare.derived import DAYS_A_YEAR, Derivation
from lloydlab.tables.prepare.feature import OTHER
from lloydlab.tables.prepare.filters import COMPARISONS, NEGATIONS, is_by_day, spellings

ROW = "t"
AGGREGATES = {
    "count": "COUNT(:x)", "sum": "COALESCE(SUM(:x), 0)", "mean": "AVG(:x)", "min": "MIN(:x)", "max": "MAX(:x)",
    "n_distinct": "COUNT(DISTINCT :x)", "days_since_last": ":day - FLOOR(MAX(:x))", "first": "MIN(:x)",
}  # fmt: skip


@dataclass(frozen=True)
class Row:
    """The values of one row of the table that is read."""

    reader: Reader
    made: dict[str, Sql] = field(default_factory=dict)
    """Those that need no reading, since the query has worked them out."""

    def value(self, fitted: Input) -> Sql:
        if fitted.name in self.made and fitted.kind != "category":
            return self.made[fitted.name].copy()
        return self.reader.read(column(fitted.name, ROW), fitted)

    def derive(self, derivation: Derivation) -> None:
        how, terms = derivation.asked.how, list(map(self.value, derivation.inputs))
        summed = total([sql("COALESCE(:x, 0)", x=term) for term in terms])
        n_present = total([sql("CASE WHEN :x IS NULL THEN 0 ELSE 1 END", x=term) for term in terms])
        if how == "years_since":
            length = DAYS_A_YEAR if derivation.inputs[0].kind == "date" else 1.0
            made = [sql("(:until - :x) / :length", until=derivation.until, x=terms[0], length=length)]
        elif how == "sum":
            made = [sql("CASE WHEN :n > 0 THEN :sum END", n=n_present, sum=summed)]
        else:
            above, below = {"mean": ([summed], n_present), "ratio": (terms[:1], terms[-1])}.get(how, (terms, summed))
            made = [sql("1e0 * :x / NULLIF(:y, 0)", x=term, y=below) for term in above]
        self.made.update(zip(derivation.asked.names, made, strict=True))

    def meets(self, fitted: Filter) -> Sql:
        cell, op, texts = self.value(fitted.column), fitted.condition.op, spellings(fitted.condition)
        cell = sql("FLOOR(:x)", x=cell) if is_by_day(fitted) else cell
        if op in COMPARISONS:
            return sql(f":x {op} :y", x=cell, y=fitted.numbers[0])
        if not texts:
            return sql(":x IS NULL" if op == "blank" else "NOT :x IS NULL", x=cell)
        found = among(cell, fitted.numbers) if fitted.numbers else self.reader.is_among(cell, texts, [])
        return sql("(:x IS NULL OR NOT :found)", x=cell, found=found) if op in NEGATIONS else found


def rolled_up(rollup: Rollup, reader: Reader) -> tuple[dict[str, Sql], Sql]:
    """The aggregates by name, of which dates are days since 1970; and the test of the rows that they are taken over."""
    row, key = Row(reader), column(rollup.key.name, ROW)
    dates = dict.fromkeys(each.column or "" for each in rollup.measures if each.how == "days_since_last")
    day: Sql | int = rollup.last_day or 0
    for name in dates:
        latest = sql("MAX(FLOOR(MAX(:x))) OVER ()", x=row.value(rollup.inputs[name]))
        day = sql("CASE WHEN :latest > :day THEN :latest ELSE :day END", latest=latest, day=day)
    columns = {
        name: sql(AGGREGATES[measure.how], x=cell, day=day)
        for measure in rollup.measures
        for name, cell in _measured(row, rollup, measure)
    }
    has_key = sql("NOT :x IS NULL", x=reader.text(key, rollup.key))
    return columns, every([has_key, *map(row.meets, rollup.filters)])


def _measured(row: Row, rollup: Rollup, measure: Measure) -> Iterator[tuple[str, Sql]]:
    """Each of a measure's columns, with the cell that it is taken over."""
    cell = sql("1") if measure.column is None else row.value(rollup.inputs[measure.column])
    if measure.over is None:
        yield measure.title, cell
        return
    levels, text = rollup.levels[measure.over], row.reader.text(column(measure.over, ROW), rollup.inputs[measure.over])
    named_levels = [level for level in levels if level != OTHER]
    for level in levels:
        if level == OTHER:
            own = case([(row.reader.is_among(text, named_levels or [""], levels), sql("NULL"))], otherwise=cell)
        else:
            own = case([(row.reader.is_among(text, [level], levels), cell)])
        yield f"{measure.title}: {level}", own
