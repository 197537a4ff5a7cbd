"""Filters, derived columns and roll-ups, as a caller asks for them. Their short forms are matched, never evaluated."""

import csv
import datetime
import re
from dataclasses import dataclass
from typing import Any, Literal

from lloydlab.errors import BadInput
from lloydlab.settings.fields import Checked, Record, setting

Op = Literal["==", "!=", "<", "<=", ">", ">=", "in", "not_in", "blank", "not_blank"]
Formula = Literal["sum", "mean", "ratio", "shares", "years_since"]
Aggregate = Literal["count", "sum", "mean", "min", "max", "n_distinct", "days_since_last", "first"]
Value = str | bool | int | float

OPS = {
    "==": "is", "!=": "is not", "<": "<", "<=": "≤", ">": ">", ">=": "≥",
    "in": "is one of", "not_in": "is none of", "blank": "is blank", "not_blank": "is not blank",
}  # fmt: skip
FORMULAS = {
    "sum": "Sum", "mean": "Mean", "ratio": "Ratio", "shares": "Each as a share of their sum",
    "years_since": "Years since",
}  # fmt: skip
AGGREGATES = {
    "count": "Count", "sum": "Sum", "mean": "Mean", "min": "Least", "max": "Greatest",
    "n_distinct": "Number of different", "days_since_last": "Days since last", "first": "First",
}  # fmt: skip

_COLUMN = r"""(?P<column>"[^"]*"|'[^']*'|`[^`]*`|.+?)"""
_CONDITIONS = (
    rf"{_COLUMN}(?P<op>==?|!=|<=?|>=?)(?P<value>.+)",
    rf"{_COLUMN} (?:is )?(?P<op>(?:not[ _])?blank)",
    rf"{_COLUMN} (?P<op>(?:not[ _])?in) (?P<value>.+)",
)
_DOUBTFUL = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_CALL = r"(?:(?P<name>[^=]+)= *)?(?P<how>\w+)(?:\((?P<inside>.*?)\))?"


@dataclass(frozen=True)
class Condition(Record):
    """A test of one column. A blank cell meets only `blank`, `!=` and `not_in`, as in pandas."""

    column: str
    op: Op
    value: Value | list[Value] | None = None
    """A list for `in` and `not_in`. A date is written 2024-03-05."""

    EXAMPLE = "Income < 200000"

    def __post_init__(self) -> None:
        super().__post_init__()
        is_list = self.op in ("in", "not_in")
        if self.op in ("blank", "not_blank"):
            object.__setattr__(self, "value", None)
        elif self.value in (None, "", []) or (isinstance(self.value, list) and not is_list):
            wanted = "a list of values" if is_list else "one value"
            raise BadInput(f"The filter on “{self.column[:60]}” needs {wanted} after {self.op}. Give it {wanted}.")
        elif is_list and not isinstance(self.value, list):
            object.__setattr__(self, "value", [self.value])

    @property
    def texts(self) -> list[str]:
        """The values as a cell would hold them."""
        values = [] if self.value is None else self.value if isinstance(self.value, list) else [self.value]
        return [each.strip() if isinstance(each, str) else str(each).lower().removesuffix(".0") for each in values]

    @property
    def doubtful_text(self) -> str | None:
        """A value such as 1.000, given as text, which is a thousand where the decimal mark is a comma."""
        values = self.value if isinstance(self.value, list) else [self.value]
        return next((each for each in values if isinstance(each, str) and _DOUBTFUL.fullmatch(each.strip())), None)

    @property
    def sentence(self) -> str:
        rest = f" and {len(self.texts) - 8:,} more" * (len(self.texts) > 8)
        return f"{self.column} {OPS[self.op]} {', '.join(self.texts[:8])}{rest}".strip()

    @classmethod
    def _fields_in(cls, word: str) -> dict[str, Any] | None:
        found = next(filter(None, (re.fullmatch(pattern, word) for pattern in _CONDITIONS)), None)
        if not found:
            return None
        op, value = {"=": "=="}.get(found["op"], found["op"].replace(" ", "_")), found.groupdict().get("value", "")
        if re.search(r"(?i) (and|or|&&?|\|\|?) .*([<>]|[=!]=| in )", value) and _unquoted(value) == value.strip():
            raise BadInput(f"{word[:60]!a} is more than one condition. Give each by itself: a row must meet them all.")
        values = _items(re.sub(r"^ *[\[(](.*)[\])]$", r"\1", value)) if op.endswith("in") else _unquoted(value)
        return {"column": _unquoted(found["column"]), "op": op, "value": values}

    def _short(self) -> str:
        is_doubtful = self.doubtful_text is None and any(map(_DOUBTFUL.fullmatch, self.texts))
        return "" if is_doubtful else f"{self.column} {self.op} {','.join(self.texts)}".strip()

    def _meaning(self) -> object:
        return self.column, self.op, self.texts


@dataclass(frozen=True)
class Derived(Record):
    """A column that is worked out from others. `shares` gives one for each of them."""

    how: Formula
    columns: list[str]
    name: str = ""
    """For `shares`, what follows each column's own name."""
    as_of: datetime.date | None = None
    """The day to which `years_since` counts. By default, today."""

    EXAMPLE = "Spend=sum(Wine,Meat)"

    def __post_init__(self) -> None:
        super().__post_init__()
        n, n_needed = len(self.columns), {"ratio": 2, "years_since": 1}.get(self.how)
        if n != (n_needed or max(n, 2)) or len(set(self.columns)) < n:
            wanted = "one column" if n_needed == 1 else f"{n_needed or '2 or more'} different columns"
            raise BadInput(f"{FORMULAS[self.how]}: choose {wanted}.")
        day = (self.as_of or datetime.date.today()) if self.how == "years_since" else None
        object.__setattr__(self, "as_of", day)

    @property
    def names(self) -> list[str]:
        """Of the columns that it adds."""
        given, first = self.name.strip(), self.columns[0]
        if self.how == "shares":
            return [f"{column} {given or 'share'}" for column in self.columns]
        usual = {"ratio": f"{first} per {self.columns[-1]}", "years_since": f"years since {first}"}
        others = self.columns[1] if len(self.columns) == 2 else f"{len(self.columns) - 1} more"
        return [given or usual.get(self.how) or f"{self.how} of {first} and {others}"]

    @classmethod
    def _fields_in(cls, word: str) -> dict[str, Any] | None:
        found = re.fullmatch(rf"{_CALL}(?: on (?P<as_of>[\d-]+))?", word)
        return found and {
            "how": found["how"],
            "columns": _items(found["inside"] or ""),
            "name": (found["name"] or "").strip(),
            "as_of": found["as_of"],
        }

    def _short(self) -> str:
        day = f" on {self.as_of}" if self.as_of else ""
        return f"{self.name}{'=' * bool(self.name)}{self.how}({','.join(self.columns)}){day}"


@dataclass(frozen=True)
class Measure(Record):
    """A column of a roll-up."""

    how: Aggregate
    column: str | None = None
    """`count` needs none. With one, it counts the cells that are not blank."""
    name: str = ""
    over: str | None = None
    """A category. The measure then has a column for each of its commonest levels."""

    EXAMPLE = "spend=sum(amount)"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.column is None and self.how != "count":
            raise BadInput(f"The measure {self.how} has no column. Name one.")
        if self.over is not None and self.how == "first":
            raise BadInput(f"The first of “{self.column}” cannot be spread over a category. Choose another measure.")

    @property
    def title(self) -> str:
        words = {"sum": "total", "n_distinct": "different", "days_since_last": "days since last", "first": ""}
        return self.name.strip() or f"{words.get(self.how, self.how)} {self.column or ''}".strip()

    @classmethod
    def _fields_in(cls, word: str) -> dict[str, Any] | None:
        found = re.fullmatch(rf"{_CALL}(?: over (?P<over>.+))?", word)
        return found and {
            "how": found["how"],
            "column": _unquoted(found["inside"] or "") or None,
            "name": (found["name"] or "").strip(),
            "over": found["over"] and _unquoted(found["over"]),
        }

    def _short(self) -> str:
        over = f" over {self.over}" if self.over else ""
        return f"{self.name}{'=' * bool(self.name)}{self.how}({self.column or ''}){over}"


@dataclass(frozen=True, kw_only=True)
class RollupSettings(Checked):
    """How many rows, such as orders, become one, such as a customer."""

    by: str | None = setting(None, "Cluster one row for each value of this column.", flags=("--per",), metavar="COLUMN")
    measures: list[Measure] = setting(
        [],
        "A column of those rows, such as 'spend=sum(amount)' or 'sum(amount) over department'. By default, the days "
        "since the last date, the count, and each amount's sum and mean.",
        flags=("--measure",),
        metavar="MEASURE",
    )
    where_before: list[Condition] = setting([], "Roll up only the rows that meet this.", metavar="CONDITION")
    exclude_before: list[int] = setting([], "Rows not to roll up, counted from 0.", kind="numbers", metavar="3,7")
    as_of: datetime.date | None = setting(
        None, "The day to which days since the last are counted. By default, the latest date.", metavar="DATE"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.by is None and (self.measures or self.where_before or self.exclude_before or self.as_of):
            raise BadInput("A roll-up needs the column whose values become the rows, such as a customer's ID. Name it.")


def _unquoted(text: str) -> str:
    return re.sub(r"""^(["'`])(.*)\1$""", r"\2", text.strip())


def _items(text: str) -> list[str]:
    return [_unquoted(item) for row in csv.reader(text.splitlines(), skipinitialspace=True) for item in row]
