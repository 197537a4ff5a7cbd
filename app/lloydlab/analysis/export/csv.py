"""The rows with their clusters, the centroids and the history, as CSV that a spreadsheet opens rightly."""

import codecs
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.analysis.clustering import Clustering, Labelled
from lloydlab.analysis.export.columns import blocks, joined, sheet, unused_names
from lloydlab.tables import Reading, Recipe
from lloydlab.tables.cells import Cells, Flags, Floats, as_typed, bytes_of, from_numpy, from_texts, is_text

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_HARMLESS = r"^ *(-+|[+-][0-9.,]*[0-9]([eE][+-]?[0-9]+)?%?) *$"


def rows_csv(labelled: Labelled) -> Iterator[bytes]:
    """Every row in order and every cell as it was typed, then the added columns."""
    table = labelled.table
    headers, columns = sheet(labelled)
    for index, column in enumerate(table.summary.columns):
        if not is_text(cells := columns[index]):
            continue
        if column.mean is None or column.order:
            columns[index] = _disarmed(cells)
        elif column.n_missing > cells.null_count:
            columns[index] = _disarmed(cells, np.isnan(table.numbers(column.name)))
    return _csv(headers, columns, table.summary.reading)


def centroids_csv(clustering: Clustering) -> Iterator[bytes]:
    """A line for each cluster, in the file's units."""
    own = [np.arange(1, clustering.k + 1), clustering.names, clustering.step.sizes]
    features = _in_units(clustering.recipe, clustering.centroids)
    names = clustering.recipe.in_parts.names
    return _small_csv(
        clustering, [*unused_names(["cluster", "cluster_name", "size"], names), *names], [*own, *features]
    )


def history_csv(clustering: Clustering) -> Iterator[bytes]:
    """A line for each cluster at each iteration up to this one."""
    steps, k, names = clustering.history, clustering.k, clustering.recipe.in_parts.names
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


def _disarmed(text: Cells, suspects: Flags | None = None) -> Cells:
    """An apostrophe before whatever a spreadsheet would run as a formula. Signed numbers and dashes are left alone."""
    risky = pc.match_substring_regex(text, _FORMULA)
    if suspects is not None:
        risky = pc.and_(risky, from_numpy(suspects.view(np.uint8)).cast(pa.bool_()))
    if not pc.any(risky).as_py():
        return text
    return pc.if_else(pc.and_not(risky, pc.match_substring_regex(text, _HARMLESS)), joined(["'", text]), text)


def _in_units(recipe: Recipe, centroids: Floats) -> Iterator[Sequence[Any]]:
    """A column for each feature, without the noise that scaling and unscaling leave in the last digits."""
    for feature, values in zip(recipe.in_parts.features, zip(*recipe.to_labels(centroids), strict=True), strict=True):
        noise = 1e-15 * abs(feature.centre) * (feature.log_unit or 1)
        yield [v if isinstance(v, str) else float(f"{v:.12g}") if abs(v) > noise else 0.0 for v in values]


def _small_csv(clustering: Clustering, headers: list[str], values: list[Any]) -> Iterator[bytes]:
    columns = [
        _disarmed(from_texts(column))
        if isinstance(column[0], str)
        else pa.chunked_array([from_numpy(np.array(column))])
        for column in values
    ]
    return _csv(headers, columns, clustering.table.summary.reading)


def _csv(headers: list[str], columns: list[Cells], reading: Reading) -> Iterator[bytes]:
    """UTF-8 in the upload's separator and decimal mark. Columns of plain text come already disarmed."""
    mark = reading.decimal or ("," if reading.separator == ";" else ".")
    separator = (reading.separator or "").strip(" ") or (";" if mark == "," else ",")

    def quoted(text: pa.Array) -> pa.Array:
        data = bytes_of(text)
        if not any(special in data for special in (separator.encode(), b'"', b"\n", b"\r")):
            return text
        needs_quotes = pc.match_substring_regex(text, rf'["\r\n\x{ord(separator):02x}]')
        return pc.if_else(needs_quotes, joined(['"', pc.replace_substring(text, '"', '""'), '"']), text)

    def written(cells: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(cells.type):
            return quoted(_disarmed(cells.dictionary)).take(cells.indices)
        has_mark = pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type)
        return quoted(pc.replace_substring(as_typed(cells), ".", ",") if has_mark and mark == "," else as_typed(cells))

    def lines(block: list[pa.Array]) -> bytes:
        *others, last = map(written, block)
        return bytes_of(joined([*others, joined([last, "\r\n"])], separator))

    first, *rest = (text or "" for text in quoted(_disarmed(from_texts(headers)).combine_chunks()).to_pylist())
    # Excel takes a file that begins with ID for another format, and one without a byte order mark for the local code.
    header = separator.join([f'"{first}"' if first.startswith("ID") else first, *rest]).encode() + b"\r\n"
    is_ascii = header.isascii() and all(_is_ascii(chunk) for cells in columns for chunk in cells.chunks)
    return chain([header if is_ascii else codecs.BOM_UTF8 + header], map(lines, blocks(columns)))


def _is_ascii(cells: pa.Array) -> bool:
    text = cells.dictionary if pa.types.is_dictionary(cells.type) else cells
    return not is_text(text) or bytes_of(text).isascii()
