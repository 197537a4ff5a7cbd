"""The rows with their clusters, the centroids and the history, as CSV that a spreadsheet opens rightly."""

import codecs
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.analysis.clustering import Clustering, Labelled
from lloydlab.analysis.explain.distances import distances_at, names_of_rows, step_name
from lloydlab.analysis.export.columns import blocks, joined, sheet, unused_names
from lloydlab.engine.assignment import nearest
from lloydlab.tables import Reading, Recipe
from lloydlab.tables.cells import Cells, Flags, Floats, as_typed, bytes_of, from_numpy, from_texts, is_text

_SIGNS = r"=+\-@＝＋－＠"
_FORMULA = rf"^(\s*[{_SIGNS}]|[\t\r])"
_HARMLESS = r"^ *(-+|[+-][0-9.,]*[0-9]([eE][+-]?[0-9]+)?%?) *$"
_INNER_FORMULA = rf"[=＝]|[{_SIGNS}][^,;\t\r\n]*[(|!]|[+＋][0-9]+[-+*/][0-9]"
"""Within a cell: an equals sign, or another sign that goes on to call, link or reckon."""


class Dialect(NamedTuple):
    separator: str
    mark: str

    @classmethod
    def of(cls, reading: Reading, suffix: str = "") -> "Dialect":
        """The upload's own, unless the file's name says otherwise."""
        mark = reading.decimal or ("," if reading.separator == ";" else ".")
        own = "\t" if suffix == ".tsv" else (reading.separator or "").strip(" \t" if suffix == ".csv" else " ")
        return cls(own or (";" if mark == "," else ","), mark)

    @property
    def suffix(self) -> str:
        return ".tsv" if self.separator == "\t" else ".csv"


def rows_csv(labelled: Labelled, suffix: str = "") -> Iterator[bytes]:
    """Every row in order and every cell as it was typed, then the added columns."""
    table, dialect = labelled.table, Dialect.of(labelled.table.summary.reading, suffix)
    headers, columns = sheet(labelled)
    for index, column in enumerate(table.summary.columns):
        if not is_text(cells := columns[index]):
            continue
        if column.mean is None or column.order:
            columns[index] = _disarmed(cells, dialect)
        elif column.n_missing > cells.null_count or column.is_decorated:
            suspects = np.isnan(table.numbers(column.name))
            columns[index] = _disarmed(cells, dialect, suspects)
    return _csv(headers, columns, dialect)


def centroids_csv(clustering: Clustering) -> Iterator[bytes]:
    """A line for each cluster, in the file's units."""
    own = [np.arange(1, clustering.k + 1), clustering.names, clustering.step.sizes]
    features = _in_units(clustering.recipe, clustering.centroids)
    names = clustering.recipe.names
    return _small_csv(
        clustering, [*unused_names(["cluster", "cluster_name", "size"], names), *names], [*own, *features]
    )


def history_csv(clustering: Clustering) -> Iterator[bytes]:
    """A line for each cluster at each iteration up to this one."""
    steps, k, names = clustering.history, clustering.k, clustering.recipe.names
    own = {
        "iteration": np.repeat([step.iteration for step in steps], k),
        "cost": np.repeat([step.cost for step in steps], k),
        "n_changed": np.repeat([step.n_changed for step in steps], k),
        "cluster": np.tile(np.arange(1, k + 1), len(steps)),
        "cluster_name": clustering.names * len(steps),
        "size": np.concatenate([step.sizes for step in steps]),
    }
    features = _in_units(clustering.recipe, np.concatenate([step.centroids for step in steps]))
    return _small_csv(clustering, [*unused_names(list(own), names), *names], [*own.values(), *features])


def distances_csv(clustering: Clustering) -> Iterator[bytes]:
    """A line for each row at each iteration up to this one, with its distance to every centroid."""
    steps, names = clustering.history, names_of_rows(clustering)
    found = np.concatenate([distances_at(clustering, step) for step in steps])
    labels = np.concatenate([nearest(clustering.points, step.centroids) for step in steps])
    headers = ["step", "row", *(f"distance to {name}" for name in clustering.names), "cluster"]
    titles = [step_name(step) for step in steps for _ in names]
    return _small_csv(clustering, headers, [titles, names * len(steps), *found.T, labels + 1])


def _disarmed(text: Cells, dialect: Dialect, suspects: Flags | None = None) -> Cells:
    """An apostrophe before whatever a spreadsheet would run as a formula. Signed numbers and dashes are left alone.

    A spreadsheet that expects another separator ignores our quotes, so a cell also begins after that, or a line break.
    """
    breaks = "".join(each for each in ",;\t\r\n" if each != dialect.separator)
    inner = rf'([{breaks}][ "]*)({_INNER_FORMULA})'
    while pc.any(pc.match_substring_regex(text, inner)).as_py():
        text = pc.replace_substring_regex(text, inner, r"\1'\2")
    risky = pc.match_substring_regex(text, _FORMULA)
    if suspects is not None:
        risky = pc.and_(risky, from_numpy(suspects.view(np.uint8)).cast(pa.bool_()))
    if not pc.any(risky).as_py():
        return text
    return pc.if_else(pc.and_not(risky, pc.match_substring_regex(text, _HARMLESS)), joined(["'", text]), text)


def _in_units(recipe: Recipe, centroids: Floats) -> Iterator[Sequence[Any]]:
    """A column for each feature, without the noise that scaling and unscaling leave in the last digits."""
    columns = zip(*recipe.to_labels(centroids), strict=True)
    for feature in recipe.features:
        noise = 1e-15 * abs(feature.centre) * (feature.log_unit or 1)
        parts = [
            [v if isinstance(v, str) else float(f"{v:.12g}") if abs(v) > noise else 0.0 for v in values]
            for values in islice(columns, len(feature.parts))
        ]
        yield [str(list(vector)) for vector in zip(*parts, strict=True)] if feature.fills else parts[0]


def _small_csv(clustering: Clustering, headers: list[str], values: list[Any]) -> Iterator[bytes]:
    dialect = Dialect.of(clustering.table.summary.reading)
    columns = [
        _disarmed(from_texts(column), dialect)
        if isinstance(column[0], str)
        else pa.chunked_array([from_numpy(np.array(column))])
        for column in values
    ]
    return _csv(headers, columns, dialect)


def _csv(headers: list[str], columns: list[Cells], dialect: Dialect) -> Iterator[bytes]:
    """UTF-8 text. Columns of plain text come already disarmed."""
    separator, mark = dialect

    def quoted(text: pa.Array) -> pa.Array:
        data = bytes_of(text)
        if not any(special in data for special in (separator.encode(), b'"', b"\n", b"\r")):
            return text
        needs_quotes = pc.match_substring_regex(text, rf'["\r\n\x{ord(separator):02x}]')
        return pc.if_else(needs_quotes, joined(['"', pc.replace_substring(text, '"', '""'), '"']), text)

    def written(cells: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(cells.type):
            return quoted(_disarmed(cells.dictionary, dialect)).take(cells.indices)
        has_mark = pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type)
        return quoted(pc.replace_substring(as_typed(cells), ".", ",") if has_mark and mark == "," else as_typed(cells))

    def lines(block: list[pa.Array]) -> bytes:
        *others, last = map(written, block)
        return bytes_of(joined([*others, joined([last, "\r\n"])], separator))

    first, *rest = (text or "" for text in quoted(_disarmed(from_texts(headers), dialect).combine_chunks()).to_pylist())
    # Excel takes a file that begins with ID for another format, and one without a byte order mark for the local code.
    header = separator.join([f'"{first}"' if first.startswith("ID") else first, *rest]).encode() + b"\r\n"
    is_ascii = header.isascii() and all(_is_ascii(chunk) for cells in columns for chunk in cells.chunks)
    return chain([header if is_ascii else codecs.BOM_UTF8 + header], map(lines, blocks(columns)))


def _is_ascii(cells: pa.Array) -> bool:
    text = cells.dictionary if pa.types.is_dictionary(cells.type) else cells
    return not is_text(text) or bytes_of(text).isascii()
