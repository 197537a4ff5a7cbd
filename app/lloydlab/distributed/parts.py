"""One table in many files. Dask's workers read them, a file at a time, with the reader that reads any other."""

import secrets
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace
from functools import partial
from os.path import commonpath
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from dask.delayed import delayed

from lloydlab.analysis.choose_k.choice import Choice
from lloydlab.analysis.clustering import Prepared
from lloydlab.analysis.export.csv import Dialect, rows_csv
from lloydlab.analysis.export.parquet import one_schema, rows_parquet
from lloydlab.analysis.model import AssignedSummary, Model
from lloydlab.analysis.pipeline import Source
from lloydlab.distributed.file_samples import FileSample, even_sample
from lloydlab.distributed.partitions import Partitions, each, scaled_up
from lloydlab.engine.arrays import Floats
from lloydlab.engine.plan import Plan, Step
from lloydlab.errors import BadInput, LloydlabError
from lloydlab.files import rename_folder, write_whole
from lloydlab.formatting import listed
from lloydlab.progress import ProgressCallback
from lloydlab.settings.clustering import ElbowSettings, PreparationSettings
from lloydlab.tables import Changes, Column, ReadOptions, Recipe, Table, from_arrow, read_table
from lloydlab.tables.metadata import Filter
from lloydlab.tables.prepare.filters import fit_filter
from lloydlab.tables.prepare.fitting import without_columns
from lloydlab.tables.read.grid import NoRows
from lloydlab.tables.read.limits import OWN_FILE

N_NOTES = 5

T = TypeVar("T")


class LabelledPart(NamedTuple):
    path: Path
    target: Path | None
    suffix: str
    names: list[str]
    summary: AssignedSummary


class Parts(Source):
    """The files, and as `table` a seeded sample of their rows, which serves wherever one is enough."""

    def __init__(self, paths: Sequence[Path], options: ReadOptions, seed: int = 0) -> None:
        self.paths, self.options, self.seed = [path.absolute() for path in paths], options, seed
        self.n_rows = self._draw([])

    def _draw(self, filters: list[Filter]) -> int:
        """Sample the rows that meet the filters, and count them."""
        sizes = np.array([path.stat().st_size for path in self.paths]) + 1
        # Rows are not counted yet. Each file gives twice what its bytes suggest, and the excess is dropped.
        shares = np.maximum(2 * sizes / sizes.sum(), 1 / len(sizes)).tolist()
        seeds = [[self.seed, index] for index in range(len(sizes))]
        parts = self._each(partial(FileSample.of, filters=filters), shares, seeds)
        _check_columns({part.path: list(part.columns) for part in parts})
        warnings = _notes(self.paths, {part.path: part.summary.warnings for part in parts})
        if not (parts := [part for part in parts if part.summary.n_rows]):
            met = listed([each.condition.sentence for each in filters])
            raise BadInput(f"No row meets the filter {met}. Change it, or remove it.")
        self.table = from_arrow(even_sample(parts), self.options)
        # Only consecutive rows show that a column numbers them.
        largest = max(parts, key=lambda part: part.summary.n_rows).columns
        columns = [
            _with_ends(replace(c, selected=False) if largest[c.name].kind == "id" else c, parts)
            for c in self.table.summary.columns
        ]
        self.table.summary = replace(self.table.summary, columns=columns, warnings=warnings)
        return sum(part.summary.n_rows for part in parts)

    def recipe(self, settings: PreparationSettings) -> Recipe:
        """The sample's recipe with the means, deviations, ranges and counts of all rows. Its quantiles stay."""
        _refuse_on_dask(derived=settings.derived, exclude_rows=settings.exclude_rows, only_rows=settings.only_rows)
        if settings.where and self.table.n_rows < self.n_rows:
            settings = without_columns(self.table, settings, [])  # The usual features are those of all rows.
            self._draw([fit_filter(self.table, condition) for condition in settings.where])
        recipe = super().recipe(settings)
        if self.table.n_rows == self.n_rows:
            return recipe
        changes, counts, moments = zip(*self._each(partial(_measure, recipe=recipe)), strict=True)
        means, variances, lows, highs = np.stack(moments, axis=1)
        mean, low, high = np.average(means, 0, counts), lows.min(0), highs.max(0)
        deviation = np.sqrt(np.average(variances + (means - mean) ** 2, 0, counts))
        features = []
        for feature, span in recipe.spans:
            if recipe.scale in ("standard", "minmax") and feature.kind in ("number", "date") and low[span] < high[span]:
                centre, divisor = (mean, deviation) if recipe.scale == "standard" else (low, high - low)
                feature = replace(
                    feature,
                    centre=feature.centre + feature.divisor * centre[span].item(),
                    divisor=feature.divisor * divisor[span].item() / feature.weight**0.5,
                )
            features.append(feature)
        return replace(recipe, features=features, changes=_total(changes))

    def choose(self, prepared: Prepared, settings: ElbowSettings, watch: ProgressCallback) -> Choice:
        n_kept = self.n_rows - prepared.recipe.changes.n_rows_left_out
        return scaled_up(super().choose(prepared, settings, watch), prepared.points.n_rows, n_kept)

    def fit(self, prepared: Prepared, plan: Plan, watch: ProgressCallback) -> Step:
        """The centroids, sizes and cost of all rows."""
        rows = Partitions([delayed(_matrix)(path, self.options, prepared.recipe) for path in self.paths])
        return rows.fit(plan, prepared.points, watch)

    def _each(self, work: Callable[..., T], *arguments: Sequence[object]) -> list[T]:
        return _each_table(work, self.paths, self.options, *arguments)


def assign_parts(model: Model, paths: Sequence[Path], options: ReadOptions, folder: Path | None) -> AssignedSummary:
    """Label every file. The folder gets one for each, as Parquet or else CSV, and appears only when it is whole."""
    _refuse_on_dask(per=model.recipe.rollup, derived=model.recipe.derived)
    paths = [path.absolute() for path in paths]
    hidden = folder and folder.absolute().with_name(f".{secrets.token_hex(8)}.partial")
    try:
        targets, schema = [hidden and hidden / f".{index}" for index in range(len(paths))], None
        if hidden:  # Made here, so that a task that outlives a failure cannot make it again.
            hidden.mkdir()
            schemas = [
                schema for schema in each(partial(_with_table, _schema, options), _parquet_files(paths)) if schema
            ]
            schema = one_schema(schemas) if schemas else None
        found = _each_table(partial(_label, model=model, schema=schema), paths, options, targets)
        _check_columns({part.path: part.names for part in found})
        if hidden and folder:
            for remnant in list(hidden.rglob(".*.partial")):  # Of a worker that died while it wrote.
                remnant.unlink()
            _name_outputs(found, hidden, Path(commonpath([path.parent for path in paths])))
            rename_folder(hidden, folder)
    finally:
        if hidden:
            shutil.rmtree(hidden, ignore_errors=True)
    summaries = [part.summary for part in found]
    sizes, n_far = np.sum([[(each.size, each.n_far) for each in summary.clusters] for summary in summaries], axis=0).T
    warnings = _notes(paths, {part.path: part.summary.warnings for part in found})
    return model.summarise(sizes, n_far, _total(summary.changes for summary in summaries), warnings)


def _refuse_on_dask(**settings: object) -> None:
    if used := [name for name, value in settings.items() if value]:
        raise BadInput(f"{listed(used)} cannot be used on a table in many files. Give one file, or do without.")


def _with_ends(column: Column, parts: list[FileSample]) -> Column:
    """A column of the sample, with the least and the greatest value of all the files."""
    owns = [column, *(part.columns[column.name] for part in parts)]
    ends = [end for own in owns if own.kind == column.kind for end in (own.minimum, own.maximum) if end is not None]
    return column if column.mean is None else replace(column, minimum=min(ends), maximum=max(ends))


def _each_table(
    work: Callable[..., T], paths: Sequence[Path], options: ReadOptions, *arguments: Sequence[object]
) -> list[T]:
    """`work(path, table, ...)` for each file that has rows."""
    found = [one for one in each(partial(_with_table, work, options), paths, *arguments) if one is not None]
    if not found:
        raise BadInput("None of the files has any rows. Choose files that hold a table.")
    return found


def _with_table(work: Callable[..., T], options: ReadOptions, path: Path, *arguments: object) -> T | None:
    try:
        table = read_table(path, options, OWN_FILE, need_numbers=False)
        table.is_part = True
        return work(path, table, *arguments)
    except NoRows:
        return None
    except LloydlabError as error:
        raise BadInput(f"{path}: {error}") from error
    finally:
        # Arrow keeps what it has freed. Dask would count that against the worker's limit, and pause it for good.
        pa.default_memory_pool().release_unused()


def _check_columns(names: dict[Path, list[str]]) -> None:
    """Their order may differ. The file to blame is one that differs from most."""
    ((usual, _),) = Counter(map(frozenset, names.values())).most_common(1)
    for path, own in names.items():
        lacking, extra = sorted(usual.difference(own)), sorted(set(own) - usual)
        if faults := [f"{verb} {listed(found)}" for verb, found in (("lacks", lacking), ("adds", extra)) if found]:
            raise BadInput(
                f"{path} has other columns than the rest: it {' and '.join(faults)}. Mend it or move it out."
            )


def _measure(path: Path, table: Table, recipe: Recipe) -> tuple[Changes, int, Floats]:
    matrix = recipe.matrix(table, np.flatnonzero(recipe.reasons(table)[0] < 0))
    moments = np.outer([0, 0, np.inf, -np.inf], np.ones(recipe.width))
    if len(matrix):
        moments = np.array([matrix.mean(0), matrix.var(0), matrix.min(0), matrix.max(0)])
    return recipe.changes_to(table), len(matrix), moments


def _matrix(path: Path, options: ReadOptions, recipe: Recipe) -> Floats:
    matrix = _with_table(lambda _, table: recipe.apply(table)[0], options, path)
    return np.empty((0, recipe.width)) if matrix is None else matrix.astype(np.float64, copy=False)


def _parquet_files(paths: Sequence[Path]) -> list[Path]:
    def is_parquet(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"PAR1"

    return list(filter(is_parquet, paths))


def _schema(path: Path, table: Table) -> pa.Schema:
    """A column without values has no say in the type."""
    columns = map(table.cells, table.names)
    return pa.schema(zip(table.names, (c.type if c.null_count < len(c) else pa.null() for c in columns), strict=True))


def _label(path: Path, table: Table, target: Path | None, model: Model, schema: pa.Schema | None) -> LabelledPart:
    assigned, reading = model.assign(table), table.summary.reading
    is_parquet = reading.format == "parquet"
    if target:
        is_alike = schema is not None and set(schema.names) == set(table.names)  # If not, it is refused by name later.
        rows = assigned.labelled
        write_whole(target, rows_parquet(rows, schema if is_alike else None) if is_parquet else rows_csv(rows))
    summary = replace(assigned.summary, warnings=model.warnings_about(table))
    return LabelledPart(path, target, ".parquet" if is_parquet else Dialect.of(reading).suffix, table.names, summary)


def _name_outputs(parts: list[LabelledPart], folder: Path, root: Path) -> None:
    """A part's name gains its output's suffix, unless it has it, and again while another part has that name."""
    for part in sorted(parts, key=lambda part: part.path.suffix != part.suffix):
        name = folder / part.path.relative_to(root)
        while name.suffix != part.suffix or name.exists():
            name = name.with_name(name.name + part.suffix)
        name.parent.mkdir(parents=True, exist_ok=True)
        assert part.target
        part.target.rename(name)


def _notes(paths: Sequence[Path], warnings: dict[Path, list[str]]) -> list[str]:
    """Which files had no rows, and the first few warnings of those that had."""
    empty = [path.name for path in paths if path not in warnings]
    notes = [f"Found no rows in {listed(empty)}."] if empty else []
    notes += [f"{path.name}: {warning}" for path, own in warnings.items() for warning in own]
    return notes[:N_NOTES] + [f"There are {len(notes) - N_NOTES:,} more such notes."] * (len(notes) > N_NOTES)


def _total(changes: Iterable[Changes]) -> Changes:
    return Changes(*map(sum, zip(*map(astuple, changes), strict=True)))
