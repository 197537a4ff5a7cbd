"""The query: each row's values, those scaled, its distance to each centroid, and the nearest."""

import math
from collections.abc import Iterator, Sequence

from sqlglot import exp

from lloydlab.analysis.export.sql.cells import Reader
from lloydlab.analysis.export.sql.expressions import Sql, case, column, every, least, sql, total, value
from lloydlab.analysis.export.sql.shaping import ROW, Row, rolled_up
from lloydlab.errors import OverLimit
from lloydlab.settings.sql import SqlSettings
from lloydlab.tables import Feature, Recipe
from lloydlab.tables.prepare.feature import BLANK, OTHER

MAX_COLUMNS, MAX_TERMS = 1600, 50_000
"""PostgreSQL takes no more columns."""
WITH_EXCEPT = "duckdb", "bigquery", "snowflake"
"""These can drop our working columns from `*`. The others hide them in a subquery for each row."""

Layer = dict[str, Sql]
Text = list[str]
"""Lines. We lay them out, one expression to a line, since sqlglot would spread each over many."""


def select(
    recipe: Recipe, centroids: Sequence[Sequence[float]], names: list[str], added: list[str], settings: SqlSettings
) -> str:
    k, width = len(centroids), recipe.width
    if max(k, width) > MAX_COLUMNS or k * width > MAX_TERMS:
        raise OverLimit(f"{k:,} clusters of {width:,} values are too many for one query. Use `lloydlab assign`.")
    dialect, row = settings.dialect, Row(Reader(settings.dialect))
    source = [".".join(column(part).sql(dialect) for part in settings.table.split(".")) + f" AS {ROW}"]
    if recipe.rollup:
        columns, test = rolled_up(recipe.rollup, row.reader)
        key = column(recipe.rollup.key.name, ROW).sql(dialect)
        rolled = [*_select([key, *_written(columns, dialect)], source), f"WHERE {test.sql(dialect)}", f"GROUP BY {key}"]
        source = _bracketed(rolled, ROW)
        row.made.update({name: column(name, ROW) for name in columns})
    for derivation in recipe.derived:
        row.derive(derivation)

    layers, (cluster, cluster_name) = _layers(recipe, centroids, row), (column(n).sql(dialect) for n in added)
    nearest = case([(column(name), n) for n, name in enumerate(layers[-1], 1)], least(list(map(column, layers[-1]))))
    tests = list(map(row.meets, recipe.filters))
    tests += [sql("NOT :x IS NULL", x=row.value(f)) for f in recipe.features if recipe.drops_blanks(f)]
    nearest = case([(every(tests), nearest)]) if tests else nearest
    if dialect in WITH_EXCEPT:
        for layer in layers:
            source = _bracketed(_select(["*", *_written(layer, dialect)], source), ROW)
        star = exp.Star(except_=[column(name) for layer in layers for name in layer]).sql(dialect)
        labelled = _select([star, f"{nearest.sql(dialect)} AS {cluster}"], source)
    else:
        inner: Text = []
        for layer in layers:  # Without the offset, PostgreSQL would work a value out again wherever it is used.
            inner = _bracketed(_select(_written(layer, dialect), inner) + ["OFFSET 0"] * (dialect == "postgres"), "s")
        first, *rest = _bracketed(_select([nearest.sql(dialect)], inner), cluster)
        labelled = [f"SELECT *, {first}", *rest, f"FROM {source[0]}", *source[1:]]
    name_of = case(list(enumerate(names, 1)), column(added[0])).sql(dialect)
    return "\n".join(_select(["*", f"{name_of} AS {cluster_name}"], _bracketed(labelled, "labelled"))) + "\n"


def _layers(recipe: Recipe, centroids: Sequence[Sequence[float]], row: Row) -> list[Layer]:
    """Each names its columns, and uses those of the one before."""
    values: Layer = {}
    scaled: list[Sql] = []
    for feature in recipe.features:
        cells = _items(row, feature) if feature.fills else [row.value(feature)]
        for part, cell in zip(feature.parts, cells, strict=True):
            name = f"_value_{len(values) + 1}"
            values[name] = cell if part.levels else sql("COALESCE(:x, :fill)", x=cell, fill=part.fill)
            scaled += _indicators(row, part, column(name)) if part.levels else [_scaled(part, column(name))]
    coordinates = {f"_scaled_{n}": each for n, each in enumerate(scaled, 1)}
    names = [column(name).sql(row.reader.dialect) for name in coordinates]
    if recipe.distance == "euclidean":
        distances = {f"_distance_{n}": total(list(map(_square, names, own))) for n, own in enumerate(centroids, 1)}
        return [values, coordinates, distances]
    # At length 1, a row's own square is the same for every centroid. A row of zeros has no length, and gets NULL.
    products = {f"_product_{n}": total(list(map(_product, names, own))) for n, own in enumerate(centroids, 1)}
    length = sql("NULLIF(SQRT(:x), 0)", x=total([_square(name, 0.0) for name in names]))
    distances = {
        f"_distance_{n}": sql(
            ":c - 2 * :p / :length", c=math.fsum(c * c for c in own), p=column(name), length=column("_length")
        )
        for n, (name, own) in enumerate(zip(products, centroids, strict=True), 1)
    }
    return [values, coordinates, products | {"_length": length}, distances]


def _square(coordinate: str, of_centroid: float) -> Sql:
    """As text, since there are K times as many of these as of anything else."""
    return exp.Var(this=f"POWER({coordinate} {'+' if of_centroid < 0 else '-'} {value(abs(of_centroid)).name}, 2)")


def _product(coordinate: str, of_centroid: float) -> Sql:
    return exp.Var(this=f"{coordinate} * {value(of_centroid).sql()}")


def _items(row: Row, feature: Feature) -> list[Sql]:
    return [row.reader.item(column(feature.name, ROW), index) for index in range(feature.width)]


def _scaled(feature: Feature, x: Sql) -> Sql:
    if feature.log_unit is not None:
        x = sql("SIGN(:x) * LN(1 + ABS(:x) / :unit)", x=x, unit=feature.log_unit)
    if feature.low is not None and feature.high is not None:
        template = "CASE WHEN :x < :low THEN :low WHEN :x > :high THEN :high ELSE :x END"
        x = sql(template, x=x, low=feature.low, high=feature.high)
    return sql("(:x - :centre) / :divisor", x=x, centre=feature.centre, divisor=feature.divisor)


def _indicators(row: Row, feature: Feature, text: Sql) -> Iterator[Sql]:
    own = [level for level in feature.levels if level not in (OTHER, BLANK)]
    for level in feature.levels:
        if level == BLANK:
            test = sql(":x IS NULL", x=text)
        elif level == OTHER:
            test = sql("NOT :x", x=row.reader.is_among(text, own or [""], own))
        else:
            test = row.reader.is_among(text, [level], own)
        yield case([(test, 1 / feature.divisor)], otherwise=0.0)


def _written(layer: Layer, dialect: str) -> list[str]:
    return [f"{each.sql(dialect, copy=False)} AS {column(name).sql(dialect)}" for name, each in layer.items()]


def _select(items: list[str], source: Text) -> Text:
    lines = ["SELECT", *(f"  {item}," for item in items[:-1]), f"  {items[-1]}"]
    return [*lines, f"FROM {source[0]}", *source[1:]] if source else lines


def _bracketed(lines: Text, alias: str) -> Text:
    return ["(", *(f"  {line}" for line in lines), f") AS {alias}"]
