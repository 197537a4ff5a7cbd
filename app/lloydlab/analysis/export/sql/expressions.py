"""Small pieces of SQL, built as trees so that no name or level is ever read as SQL."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import TypeAlias

from sqlglot import exp, parse_one

Sql: TypeAlias = exp.Expr
MAX_CHAIN = 50
"""SQLite limits how deep an expression is, and how many arguments a function has."""


def sql(template: str, /, **parts: Sql | float | str) -> Sql:
    """One of our own templates, with each `:name` replaced. A string becomes a quoted text."""
    tree = _parsed(template).copy()
    for place in list(tree.find_all(exp.Placeholder)):
        part = value(parts[place.name])
        is_operand = isinstance(place.parent, exp.Binary | exp.Unary | exp.In | exp.Is)
        needs_brackets = (
            is_operand and not isinstance(place.parent, exp.Paren) and isinstance(part, exp.Binary | exp.Neg | exp.Not)
        )
        part = exp.Paren(this=part) if needs_brackets else part
        tree = part if place is tree else tree
        place.replace(part)
    return tree


@cache
def _parsed(template: str) -> Sql:
    tree = parse_one(template)
    for division in tree.find_all(exp.Div):  # Ours are all of floats, and need no cast.
        division.set("typed", True)
    return tree


def value(given: Sql | float | str) -> Sql:
    """A float has an exponent, which makes it a double in databases that would take 0.1 for a decimal."""
    if isinstance(given, str):
        return exp.Literal.string(given)
    if isinstance(given, int):
        return exp.Literal.number(given)
    if isinstance(given, float):
        digits = repr(abs(given))
        literal = exp.Literal(this=digits if "e" in digits else f"{digits.removesuffix('.0')}e0", is_string=False)
        return exp.Neg(this=literal) if given < 0 else literal
    return given.copy()


def column(name: str, table: str | None = None) -> Sql:
    return exp.Column(this=exp.to_identifier(name, quoted=True), table=table and exp.to_identifier(table))


def case(
    branches: Sequence[tuple[Sql | float | str, Sql | float | str]],
    of: Sql | None = None,
    otherwise: Sql | float | None = None,
) -> Sql:
    ifs = [exp.If(this=value(when), true=value(then)) for when, then in branches]
    return exp.Case(this=of and of.copy(), ifs=ifs, default=None if otherwise is None else value(otherwise))


def among(item: Sql, options: Sequence[float | str]) -> Sql:
    return exp.In(
        this=sql("(:x)", x=item) if isinstance(item, exp.Binary) else item.copy(), expressions=list(map(value, options))
    )


def total(terms: Sequence[Sql]) -> Sql:
    return _in_runs(terms, lambda run: exp.Paren(this=reduce(lambda a, b: exp.Add(this=a, expression=b), run)))


def every(tests: Sequence[Sql]) -> Sql:
    return _in_runs(tests, lambda run: exp.and_(*run, copy=False))


def least(terms: Sequence[Sql]) -> Sql:
    return _in_runs(terms, lambda run: exp.Least(this=run[0], expressions=list(run[1:]), ignore_nulls=False))


def _in_runs(items: Sequence[Sql], join: Callable[[Sequence[Sql]], Sql]) -> Sql:
    while len(items) > 1:
        runs = [items[start : start + MAX_CHAIN] for start in range(0, len(items), MAX_CHAIN)]
        items = [join(run) if len(run) > 1 else run[0] for run in runs]
    return items[0]
