"""A database's cell as the number, day or text that our reader makes of a file's."""

import re
from dataclasses import dataclass

from sqlglot import exp

from lloydlab.analysis.export.sql.expressions import Sql, among, case, sql, value
from lloydlab.tables.metadata import Input

# Each is in its own dialect. A table that was loaded from a CSV may hold numbers and dates as text.
NUMBER = {
    "sqlite": "CASE WHEN CAST(:c AS REAL) = :c THEN CAST(:c AS REAL) END",  # Equal only if the whole text is a number.
    "duckdb": "NULLIF(TRY_CAST(:c AS DOUBLE), CAST('NaN' AS DOUBLE))",
    "postgres": "CAST(NULLIF(NULLIF(TRIM(CAST(:c AS TEXT)), ''), 'NaN') AS DOUBLE PRECISION)",
    "bigquery": "SAFE_CAST(:c AS FLOAT64)",
}
# `:n` is the cell without its marks. Text that has a digit and is still no number stops the query, and is named.
MARKED_NUMBER = {
    "sqlite": "(SELECT CASE WHEN TYPEOF(c) != 'text' THEN CAST(c AS REAL) "
    "WHEN CAST(n AS REAL) = n THEN CAST(n AS REAL) "
    "WHEN c GLOB '*[0-9]*' THEN JSON_EXTRACT('{}', 'not a number: ' || c) END FROM (SELECT :c AS c, :n AS n))",
    "duckdb": "CASE WHEN TYPEOF(:c) != 'VARCHAR' THEN TRY_CAST(:c AS DOUBLE) "
    "WHEN REGEXP_MATCHES(:n, '[0-9]') THEN CAST(:n AS DOUBLE) END",
    "postgres": "CAST(CASE WHEN CAST(PG_TYPEOF(:c) AS TEXT) NOT IN ('text', 'character varying') "
    "THEN NULLIF(CAST(:c AS TEXT), 'NaN') WHEN :n ~ '[0-9]' THEN :n END AS DOUBLE PRECISION)",
}
DAYS = {
    # As it is; with an hour of one digit; with a zone such as -0500; and last, without its time.
    "sqlite": "(SELECT COALESCE(JULIANDAY(d), JULIANDAY(SUBSTR(d, 1, 11) || '0' || SUBSTR(d, 12)), "
    "JULIANDAY(SUBSTR(d, 1, LENGTH(d) - 2) || ':' || SUBSTR(d, -2)), JULIANDAY(SUBSTR(d, 1, 10)), "
    "CASE WHEN d GLOB '*[1-9]*' THEN JSON_EXTRACT('{}', 'not a date: ' || d) END) - 2440587.5 FROM (SELECT :c AS d))",
    "duckdb": "(EPOCH(CAST(:c AS TIMESTAMP)) / 86400)",
    "postgres": "(CAST(EXTRACT(EPOCH FROM CAST(:c AS TIMESTAMP)) AS DOUBLE PRECISION) / 86400)",
    "mysql": "(TIMESTAMPDIFF(SECOND, '1970-01-01', :c) / 86400e0)",
    "bigquery": "(UNIX_SECONDS(CAST(:c AS TIMESTAMP)) / 86400)",
    "snowflake": "(DATEDIFF(SECOND, CAST('1970-01-01' AS TIMESTAMP), :c) / 86400e0)",
    "tsql": "(DATEDIFF_BIG(SECOND, '1970-01-01', :c) / 86400e0)",
}
ITEM = {
    "sqlite": "JSON_EXTRACT(:c, :path)",
    "duckdb": "LIST_EXTRACT(CAST(:c AS DOUBLE[]), :n)",
    "postgres": "CAST(SPLIT_PART(TRANSLATE(CAST(:c AS TEXT), '[]{}', ''), ',', :n) AS DOUBLE PRECISION)",
    "mysql": "CAST(JSON_EXTRACT(:c, :path) AS DOUBLE)",
    "bigquery": ":c[ORDINAL(:n)]",
    "snowflake": "CAST(GET(:c, :n - 1) AS DOUBLE)",
    "tsql": "CAST(JSON_VALUE(:c, :path) AS FLOAT)",
}
RUN_IN_TESTS = "sqlite", "postgres", "duckdb"
_DIGITS, _MARKS = "0123456789", "-/. "
_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
_SPELLINGS = {"true": ["true", "1"], "false": ["false", "0"]}
_SPELLINGS |= {word: ["true"] for word in ("yes", "y", "t")} | {word: ["false"] for word in ("no", "n", "f")}


@dataclass(frozen=True)
class Reader:
    dialect: str

    def read(self, cell: Sql, fitted: Input) -> Sql:
        """NULL for a blank."""
        if fitted.kind in ("category", "vector"):
            return self.text(cell, fitted)
        if fitted.order:
            lowered = sql("LOWER(:x)", x=self.text(cell, fitted))
            # SQLite lowers only ASCII, so ask it to lower our side too.
            return case([(sql("LOWER(:x)", x=level), rank) for rank, level in enumerate(fitted.order, 1)], lowered)
        if fitted.kind == "date":
            return self.days(cell, fitted)
        found = self.number(cell) if fitted.marks is None else self.marked_number(cell, fitted.marks, fitted.notation)
        for code in filter(_NUMBER.fullmatch, fitted.missing_codes):
            found = sql("NULLIF(:x, :code)", x=found, code=float(code))
        return found

    def number(self, cell: Sql) -> Sql:
        return self._own(NUMBER[self.dialect], c=cell) if self.dialect in NUMBER else sql("CAST(:c AS DOUBLE)", c=cell)

    def marked_number(self, cell: Sql, marks: str, notation: str | None) -> Sql:
        if self.dialect not in MARKED_NUMBER:
            return sql("CAST(:c AS DOUBLE)", c=cell)
        bare = sql("TRIM(CAST(:c AS TEXT))", c=cell)
        swaps = {".": "", ",": "."} if notation == "," else {",": ""}
        for old, new in (dict.fromkeys(marks, "") | swaps).items():
            bare = sql("REPLACE(:x, :old, :new)", x=bare, old=old, new=new)
        return self._own(MARKED_NUMBER[self.dialect], c=cell, n=bare)

    def text(self, cell: Sql, fitted: Input) -> Sql:
        found = sql("TRIM(CAST(:c AS TEXT))", c=cell)
        for code in ["", *fitted.missing_codes]:
            found = sql("NULLIF(:x, :code)", x=found, code=code)
        return found

    def item(self, cell: Sql, index: int) -> Sql:
        return self._own(ITEM[self.dialect], c=cell, n=index + 1, path=f"$[{index}]")

    def is_among(self, text: Sql, levels: list[str], all_levels: list[str]) -> Sql:
        """A database may write the level 1 as 1.0, and Yes as true. No spelling is taken from another level."""
        spellings = [own for level in levels for own in _spellings(level) if own == level or own not in all_levels]
        return among(text, list(dict.fromkeys(spellings)))

    def days(self, cell: Sql, fitted: Input) -> Sql:
        if fitted.notation == "unix":
            ticks = "CASE WHEN :x > 1e17 THEN 1e9 WHEN :x > 1e14 THEN 1e6 WHEN :x > 1e11 THEN 1e3 ELSE 1 END"
            return sql(f":x / (86400 * {ticks})", x=self.number(cell))
        if self.dialect in RUN_IN_TESTS:
            cell = self._in_iso(self.text(cell, fitted), fitted.notation)
        return self._own(DAYS[self.dialect], c=cell)

    def _in_iso(self, text: Sql, notation: str | None) -> Sql:
        """20240305 or, where the fitted table had them, 5/3/2024, as 2024-03-05. A date that is one stays."""
        if notation is None:
            dashed = "SUBSTRING(:x, 1, 4) || '-' || SUBSTRING(:x, 5, 2) || '-' || SUBSTRING(:x, 7, 2)"
            return sql(
                f"CASE WHEN :x LIKE '%-%' THEN :x WHEN :x LIKE '%/%' THEN REPLACE(:x, '/', '-') ELSE {dashed} END",
                x=text,
            )
        parts, rest = [], text
        for _ in range(3):  # Each takes the digits in front, and leaves what follows their mark.
            after = sql("LTRIM(:x, :digits)", x=rest, digits=_DIGITS)
            parts.append(sql("SUBSTRING(:x, 1, LENGTH(:x) - LENGTH(:after))", x=rest, after=after))
            rest = sql("LTRIM(:x, :marks)", x=after, marks=_MARKS)
        day, month = (_two_digits(part) for part in (parts[:2] if notation == "dmy" else parts[1::-1]))
        year = sql("CASE WHEN LENGTH(:y) = 4 THEN :y WHEN :y < '50' THEN '20' || :y ELSE '19' || :y END", y=parts[2])
        template = "CASE WHEN LENGTH(:first) IN (0, 4) THEN :x ELSE :year || '-' || :month || '-' || :day || :time END"
        return sql(template, x=text, first=parts[0], year=year, month=month, day=day, time=after)

    def _own(self, template: str, **parts: Sql | float | str) -> Sql:
        """Written out as it stands, since sqlglot would rewrite some of these."""
        written = {name: value(part).sql(self.dialect) for name, part in parts.items()}
        return exp.Var(this=re.sub(r":(c|n|path)\b", lambda found: written[found[1]], template))


def _two_digits(digits: Sql) -> Sql:
    return sql("SUBSTRING('0' || :x, LENGTH(:x))", x=digits)


def _spellings(level: str) -> list[str]:
    if _NUMBER.fullmatch(level) and float(level).is_integer():
        return [level, f"{float(level):.0f}", f"{float(level):.1f}"]
    return [level, *_SPELLINGS.get(level.lower(), [])]
