"""A clustering without its rows: saved as JSON, and applied to other tables."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from lloydlab import __version__
from lloydlab.analysis.clustering import Clustering, Labelled
from lloydlab.analysis.explain.notes import changes_in_words, rollup_in_words
from lloydlab.analysis.export.columns import unused_names
from lloydlab.analysis.export.rows import rows_for
from lloydlab.engine.arrays import Floats, Integers, Labels
from lloydlab.engine.assignment import assign
from lloydlab.engine.points import Points
from lloydlab.errors import BadInput
from lloydlab.files import write_whole
from lloydlab.formatting import counted, listed, number, percent
from lloydlab.settings.sql import SqlSettings
from lloydlab.tables import Changes, Recipe, Table
from lloydlab.tables.cells import Flags
from lloydlab.tables.prepare.inputs import is_read_alike
from lloydlab.tabular import Lines, Tabular

FORMAT, FORMAT_VERSION = "lloydlab-model", 3
NEW_FIELDS = {
    2: {"order", "missing_codes", "fills", "is_literal"},
    3: {
        "marks", "weight", "is_in_proportion", "drops_blanks",
        "n_set_aside", "n_filtered", "n_divided_by_zero", "n_zero",
        "rollup", "derived", "filters", "exclude_rows", "only_rows", "distance", "added_names",
    },
}  # fmt: skip
"""By the format that added them. An older model takes their defaults; any other field must be there."""
HEADER = "format", "format_version", "written_by"
ADDED = "cluster", "cluster_name"


@dataclass(frozen=True)
class ClusterShare:
    cluster: int
    name: str
    size: int
    share: float
    original_share: float
    n_far: int


@dataclass(frozen=True)
class AssignedSummary(Tabular):
    n_rows: int
    """Those that were left out included."""
    n_far: int
    far_distance: float
    clusters: list[ClusterShare]
    changes: Changes
    warnings: list[str]
    headline: str

    def lines(self) -> Lines:
        rows = [
            [each.name, f"{each.size:,}", percent(each.share), percent(each.original_share), f"{each.n_far:,}"]
            for each in self.clusters
        ]
        far = f"Far from every centroid (over {number(self.far_distance)} after scaling): {self.n_far:,}."
        return Lines(["Cluster", ">Rows", ">Share", ">Originally", ">Far"], rows, [f"{self.headline} {far}"])


@dataclass(frozen=True, eq=False)
class Assigned(Tabular):
    """A new table's rows, each with its nearest centroid."""

    labelled: Labelled
    summary: AssignedSummary

    @property
    def labels(self) -> Labels:
        """One for each row of the table, counted from 0; -1 for a row that was left out."""
        return self.labelled.by_row(self.labelled.labels, -1)

    @property
    def far(self) -> Flags:
        return self.labelled.by_row(self.labelled.distances > self.summary.far_distance, False)

    def lines(self) -> Lines:
        lines = self.summary.lines()
        return lines._replace(notes=[*lines.notes, *self.summary.warnings])

    def save(self, path: Path | str) -> None:
        """Write the labelled rows as .csv, .xlsx or .parquet."""
        write_whole(path, rows_for(path, self.labelled))


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    centroids: list[list[float]]
    """(K, width), in the scaled space, so that no bit is lost. `recipe.to_labels` gives the file's units."""
    names: list[str]
    sizes: list[int]
    far_distance: float
    """A row that is farther than this from every centroid is flagged."""
    added_names: list[str] = field(default_factory=lambda: list(ADDED))
    """Of the columns that its SQL adds: `cluster_2` where the table had a `cluster` of its own."""

    @classmethod
    def of(cls, clustering: Clustering) -> "Model":
        centroids, sizes = clustering.centroids.tolist(), clustering.step.sizes.tolist()
        recipe = replace(clustering.recipe, exclude_rows=[], only_rows=[])
        added = unused_names(list(ADDED), clustering.table.names)
        return cls(recipe, centroids, clustering.names, sizes, far_distance(clustering.distances), added)

    def to_json(self) -> bytes:
        stored = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__, **asdict(self)}
        return json.dumps(stored, indent=1, ensure_ascii=False, allow_nan=False, default=str).encode() + b"\n"

    @classmethod
    def from_json(cls, data: bytes | str) -> "Model":
        """Read a model of this format or an older one. Whatever else the data holds is `BadInput`."""
        from pydantic import TypeAdapter, ValidationError

        try:
            stored = TypeAdapter(object).validate_json(data)
        except ValidationError:
            stored = None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise BadInput("The file is not a Lloydlab model. Choose the JSON file that was saved from a clustering.")
        version = stored.get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise BadInput(
                f"The model has format {version}, and this release reads up to {FORMAT_VERSION}. "
                "It was saved by a newer Lloydlab: upgrade to open it."
            )
        try:
            model = TypeAdapter(cls).validate_python(stored)
            fault: str | None = "format_version"
            if isinstance(version, int) and version >= 1:
                later = {name for since, names in NEW_FIELDS.items() if since > version for name in names}
                fields = {name: value for name, value in stored.items() if name not in HEADER}
                fault = _odd_field(asdict(model), fields, later) or model._fault()
        except ValidationError as error:
            fault = ".".join(map(str, error.errors()[0]["loc"]))
        if fault:
            raise BadInput(f"The model is damaged: “{fault}” is missing or wrong. Save it again from its clustering.")
        return model

    @classmethod
    def load(cls, path: Path | str) -> "Model":
        return cls.from_json(Path(path).read_bytes())

    def save(self, path: Path | str) -> None:
        write_whole(path, [self.to_json()])

    def to_sql(self, table: str, dialect: str = "sqlite") -> str:
        """One SELECT of a database table's columns, with the cluster that `assign` gives each row, and its name."""
        from lloydlab.analysis.export.sql.query import select

        settings = SqlSettings.of({"table": table, "dialect": dialect})
        return select(self.recipe, self.centroids, self.names, self.added_names, settings)

    def assign(self, table: Table) -> Assigned:
        """Prepare a table as the original was, matching columns by name, and give each row its nearest centroid."""
        labelled = self.label(table)
        assert labelled.far is not None
        sizes, n_far = (
            np.bincount(of, minlength=len(self.names)) for of in (labelled.labels, labelled.labels[labelled.far])
        )
        changes, warnings = labelled.recipe.changes_to(labelled.table), self.warnings_about(labelled.table)
        return Assigned(labelled, self.summarise(sizes, n_far, changes, warnings))

    def warnings_about(self, table: Table) -> list[str]:
        """The table's own, and where they do not hold for this model."""
        features = self.recipe.renamed_for(table).features
        names = [f.name for f in features if f.kind == "number" and not is_read_alike(table.column(f.name), f)]
        caveat = (
            f"The model reads {listed(names)} as its own table was read. Codes for missing, and cells with more "
            "than a number, count as they did there."
        )
        rolled = [rollup_in_words(table.summary.rollup, table.n_rows)] if table.summary.rollup else []
        return [*rolled, *table.summary.warnings, *[caveat] * bool(names and table.summary.warnings)]

    def label(self, table: Table) -> Labelled:
        recipe = self.recipe.renamed_for(table)
        table = recipe.shaped(table)
        matrix, kept = recipe.apply(table)
        labels, squares = assign(Points(matrix), self.centroids) if len(kept) else (np.empty(0, np.int32), np.empty(0))
        distances = np.sqrt(squares)
        return Labelled(table, recipe, kept, labels, distances, self.names, distances > self.far_distance)

    def summarise(self, sizes: Integers, n_far: Integers, changes: Changes, warnings: list[str]) -> AssignedSummary:
        """Set the new rows' clusters against the original ones, and say what should give pause."""
        n_kept, all_far = int(sizes.sum()), int(n_far.sum())
        shares, before = (sizes / max(n_kept, 1)).tolist(), np.divide(self.sizes, sum(self.sizes)).tolist()
        columns = zip(self.names, sizes.tolist(), shares, before, n_far.tolist(), strict=True)
        clusters = [ClusterShare(cluster, *fields) for cluster, fields in enumerate(columns)]
        warnings = [*warnings, *changes_in_words(changes)]
        if n_set_aside := self.recipe.changes.n_set_aside:
            warnings.append(
                f"The model was fitted with {counted(n_set_aside, 'row')} set aside by number. "
                "Numbers say nothing of another file, so rows like those are assigned too."
            )
        if all_far > 0.05 * n_kept:
            warnings.append(
                f"{percent(all_far / n_kept)} of the rows are far from every centroid, against at most 1% of the "
                "original ones. Check the columns' units, or cluster this file afresh."
            )
        n_rows = n_kept + changes.n_rows_left_out
        headline = f"{counted(n_rows, 'row')} assigned."
        if n_kept < n_rows:
            headline = f"{n_kept:,} of {counted(n_rows, 'row')} assigned, and {n_rows - n_kept:,} left out."
        return AssignedSummary(n_rows, all_far, self.far_distance, clusters, changes, warnings, headline)

    def _fault(self) -> str | None:
        """The first field whose types are right but whose values cannot be."""
        features, k, width = self.recipe.features, len(self.centroids), self.recipe.width
        is_sound = {
            "recipe.features": 0 < len(features) == len(set(self.recipe.names))
            and all(
                np.isfinite([f.centre, f.divisor, f.fill, f.log_unit or 0, f.low or 0, f.high or 0, *f.fills]).all()
                and min(f.divisor, 1 if f.log_unit is None else f.log_unit) > 0
                and (f.low is None) == (f.high is None)
                and (f.kind == "category") == bool(f.levels)
                and (f.kind == "vector") == bool(f.fills)
                and not (f.fills and f.low is not None)
                and f.notation in ((None, "dmy", "mdy", "unix") if f.kind == "date" else (None, ".", ","))
                for f in features
            ),
            "recipe.rollup": not (rollup := self.recipe.rollup)
            or all(
                {each.column, each.over} <= {*rollup.inputs, None} and each.over in [*rollup.levels, None]
                for each in rollup.measures
            ),
            "recipe.derived": all([i.name for i in d.inputs] == d.asked.columns for d in self.recipe.derived),
            "recipe.filters": all(
                len(f.numbers) == (0 if f.column.kind == "category" else len(f.condition.texts))
                for f in self.recipe.filters
            ),
            "centroids": k > 0 and all(len(row) == width and np.isfinite(row).all() for row in self.centroids),
            "added_names": len(self.added_names) == len(ADDED),
            "names": len(self.names) == k,
            "sizes": len(self.sizes) == k > 0 and min(self.sizes) >= 0 and 0 < sum(self.sizes) < 2**63,
            "far_distance": 0 <= self.far_distance < np.inf,
        }
        return next((name for name, holds in is_sound.items() if not holds), None)


def _odd_field(read: object, stored: object, optional: set[str]) -> str | None:
    """The first field that the file lacks or that we do not know. Either would be passed over in silence."""
    if isinstance(read, list) and isinstance(stored, list) and read and isinstance(read[0], dict):
        read, stored = dict(enumerate(read)), dict(enumerate(stored))
    if not isinstance(read, dict) or not isinstance(stored, dict):
        return None
    for name in [*read, *stored]:
        if name not in read or (name not in stored and name not in optional):
            return str(name)
        if inner := _odd_field(read[name], stored.get(name), optional):
            return f"{name}.{inner}"
    return None


def far_distance(distances: Floats) -> float:
    """Three interquartile ranges above the upper quartile, or the 99th percentile if that is more."""
    lower, upper, last = np.quantile(distances, [0.25, 0.75, 0.99], method="higher").tolist()
    return float(max(upper + 3 * (upper - lower), last))
