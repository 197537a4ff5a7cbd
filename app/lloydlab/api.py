"""What a notebook uses: one call from a file or a data frame to clusters, or from an array to a K."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lloydlab.analysis import pipeline
from lloydlab.analysis.choose_k import Choice, choose
from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.downloads import DOWNLOADS, rows_download
from lloydlab.analysis.explain import distribution, notes, rules
from lloydlab.analysis.explain.outcome import Outcome, outcome
from lloydlab.analysis.explain.profile import column_profiles
from lloydlab.analysis.explain.rows import Examples, examples, naming_column
from lloydlab.analysis.explain.rules import Rules
from lloydlab.analysis.explain.summaries import ClusterSummary, summaries
from lloydlab.analysis.export.columns import added_columns
from lloydlab.analysis.export.context import Context
from lloydlab.analysis.model import Assigned, Model
from lloydlab.analysis.plotting import figures
from lloydlab.analysis.plotting.axes import display_axes
from lloydlab.analysis.plotting.chart import Chart
from lloydlab.analysis.plotting.scatter import scatter_chart
from lloydlab.analysis.plotting.tsne import map_axes, map_of
from lloydlab.analysis.validate import crosstab, silhouette, stability
from lloydlab.distributed.workers import is_dask
from lloydlab.engine.arrays import Labels
from lloydlab.engine.points import Points
from lloydlab.errors import BadInput
from lloydlab.files import write_whole
from lloydlab.formatting import SECONDS_A_DAY, counted, percent
from lloydlab.progress import ProgressCallback, no_progress, portion
from lloydlab.settings.clustering import ElbowSettings, FitSettings
from lloydlab.settings.fields import declared
from lloydlab.settings.shaping import RollupSettings
from lloydlab.tables import ReadOptions, Table, from_frame, read_table, roll_up
from lloydlab.tables.prepare.fitting import without_columns
from lloydlab.tables.read.limits import OWN_FILE
from lloydlab.tabular import Lines, Tabular

Data = Any
"""A path or a pandas data frame."""


def cluster(
    source: Data,
    k: int | None = None,
    *,
    per: str | None = None,
    exclude: str | Iterable[str] = (),
    read: ReadOptions | None = None,
    watch: ProgressCallback = no_progress,
    **settings: Any,
) -> "Result":
    """Read, prepare and cluster a table, as the page does. `watch` is called with the share of the work that is done.

    `per` rolls the table up to one row for each value of a column. `exclude` names columns not to cluster on.
    The other keywords are the options of `lloydlab fit`:
    """
    own = {name: settings.pop(name) for name in declared(RollupSettings) if name in settings}
    rollup, checked = RollupSettings.of({"by": per, **own}), FitSettings.of({"k": k, **settings})
    table = roll_up(_as_table(source, read, need_numbers=not rollup.by, watch=portion(watch, 0, 0.2)), rollup)
    checked = without_columns(table, checked, [exclude] if isinstance(exclude, str) else list(exclude))
    clustering, choice = pipeline.cluster(pipeline.Source(table), checked, portion(watch, 0.2, 1))
    is_file = isinstance(source, str | Path)
    context = Context.of_fit(Path(source).name if is_file else None, read, choice, checked)
    return Result(clustering, context, None if is_file or rollup.by else source.index)


cluster.__doc__ = f"{cluster.__doc__}" + "".join(
    f"\n    {name}={setting.default!r}: {setting.help}"
    for name, setting in (declared(FitSettings) | declared(RollupSettings)).items()
    if name != "by"
)


def assign(model: Model | Path | str, source: Data, read: ReadOptions | None = None) -> Assigned:
    """Give each row of a file or a data frame to its nearest centroid in a saved model."""
    loaded = model if isinstance(model, Model) else Model.load(model)
    return loaded.assign(_as_table(source, read, need_numbers=False))


def choose_k(
    X: Any,
    k_max: int | None = None,
    random_state: int = 0,
    *,
    earlier: Choice | None = None,
    watch: ProgressCallback = no_progress,
    on_update: Callable[[Choice], None] | None = None,
    **settings: Any,
) -> Choice:
    """Cluster the rows of an array or a Dask collection, unscaled, at a range of K, and recommend one.

    The other keywords are the options of `lloydlab elbow`. An `earlier` choice for the same X and seed, finished or
    not, saves fitting its Ks again. `on_update` gets the unfinished choice after each K.
    """
    checked = ElbowSettings.of({"k_max": k_max, "seed": random_state, **settings})
    if not is_dask(X):
        return choose(Points(X, keep_float32=True), checked, watch, earlier, on_update)
    from lloydlab.distributed.partitions import Partitions, blocks_of, scaled_up

    rows = Partitions(blocks_of(X))
    sample = rows.sample(checked.seed)
    return scaled_up(choose(sample, checked, watch, earlier, on_update), sample.n_rows, rows.n_rows)


def _as_table(source: Data, read: ReadOptions | None, **options: Any) -> Table:
    if isinstance(source, str | Path):
        return read_table(Path(source).expanduser(), read, OWN_FILE, **options)
    if not hasattr(source, "iloc"):
        raise BadInput(f"The data is a {type(source).__name__}. Give a path or a pandas data frame, or use KMeans.")
    return from_frame(source)


@dataclass(frozen=True, repr=False)
class Result(Tabular):
    """A clustering, with what a notebook wants of it."""

    clustering: Clustering
    context: Context
    index: Any = None
    """That of the data frame."""

    @property
    def choice(self) -> Choice | None:
        """How K was chosen, if it was not given."""
        return self.context.choice

    @property
    def k(self) -> int:
        return self.clustering.k

    @property
    def cost(self) -> float:
        return self.clustering.step.cost

    @property
    def labels(self) -> Labels:
        """One for each row of the table, counted from 0; -1 for a row that was left out."""
        return self.clustering.labelled.by_row(self.clustering.labels, -1)

    @property
    def rows(self) -> Any:
        """A data frame of each row's cluster (from 1), name and distance, under the frame's index or the file's IDs."""
        import pandas as pd

        table, added = self.clustering.table, added_columns(self.clustering.labelled)
        name = naming_column(table) if self.index is None else None
        index = pd.Index(table.cells(name).to_pandas(), name=name) if name else self.index
        return (
            pa.table(added)
            .to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
            .set_axis(pd.RangeIndex(table.n_rows) if index is None else index)
        )

    @property
    def summaries(self) -> list[ClusterSummary]:
        return summaries(self.clustering)

    @property
    def preparation(self) -> str:
        return notes.preparation(self.clustering.recipe)

    @property
    def warnings(self) -> list[str]:
        return notes.notes(self.clustering.table, self.clustering.recipe, self.clustering.step.sizes.tolist())

    @property
    def centroids(self) -> Any:
        """A data frame with a row for each cluster, in the file's units."""
        import pandas as pd

        recipe = self.clustering.recipe
        return pd.DataFrame(recipe.to_labels(self.clustering.centroids), self.clustering.names, recipe.in_parts.names)

    @cached_property
    def profile(self) -> Any:
        """A data frame of the columns, most telling first: means and medians, or commonest levels and their shares."""
        import pandas as pd

        lines = {}
        for column in column_profiles(self.clustering):
            for statistic in ("level", "share") if column.kind == "category" else ("mean", "median"):
                values = [getattr(cell, statistic) for cell in [column.overall, *column.clusters]]
                if column.kind == "date":
                    values = list(pd.to_datetime((np.array(values, float) * SECONDS_A_DAY).astype("M8[s]")))
                lines[column.name, statistic] = [column.separation, *values]
        index = pd.MultiIndex.from_tuples(list(lines), names=["column", "statistic"])
        return pd.DataFrame(list(lines.values()), index, ["separation", "all rows", *self.clustering.names])

    @cached_property
    def model(self) -> Model:
        return Model.of(self.clustering)

    def named(self, *names: str) -> "Result":
        """A copy with these names or, without any, the suggested ones."""
        return replace(self, clustering=self.clustering.named(names or [s.suggested_name for s in self.summaries]))

    def outcome(self, column: str) -> Outcome:
        return outcome(self.clustering, column).with_names(self.clustering.names)

    def rules(self) -> Rules:
        return rules.rules(self.clustering).with_names(self.clustering.names)

    def examples(self, n: int = 3) -> Examples:
        return examples(self.clustering, n).with_names(self.clustering.names)

    def silhouette(self) -> silhouette.Silhouette:
        return silhouette.silhouette(self.clustering).with_names(self.clustering.names)

    def stability(self, watch: ProgressCallback = no_progress) -> stability.Stability:
        return stability.stability(self.clustering, watch).with_names(self.clustering.names)

    def cross_table(self, other: "str | Result") -> crosstab.CrossTable:
        found = crosstab.cross_table(self.clustering, other if isinstance(other, str) else other.clustering)
        return found.with_names(self.clustering.names)

    @cached_property
    def figures(self) -> dict[str, Any]:
        """Plotly figures: "scatter", "slide", "heat_map", "silhouette", "history" and, without a K, "elbow"."""
        clustering, about = self.clustering, self.context
        charts = figures.overview(
            clustering, self.choice, about.title, about.outcome_of(clustering), about.axes_of(clustering)
        )
        return {name: _plotly(chart) for name, chart in charts.items()}

    def scatter(self, *axes: str) -> Any:
        """The scatter on up to three features or components of your choice."""
        return _plotly(scatter_chart(self.clustering, display_axes(self.clustering, axes or None)))

    def map(self) -> Any:
        """The scatter as a t-SNE map of up to 5,000 rows. Its distances are not the ones that were clustered."""
        return _plotly(scatter_chart(self.clustering, map_axes(self.clustering, map_of(self.clustering))))

    def distribution(self, column: str) -> Any:
        return _plotly(figures.distribution_chart(self.clustering, distribution.distribution(self.clustering, column)))

    def save(self, path: Path | str) -> None:
        """Write the labelled rows (.csv, .xlsx or .parquet), the report (.html) or the model (.json)."""
        download = {".html": "report.html", ".json": "model.json"}.get(Path(path).suffix.lower())
        write_whole(path, self.download(download) if download else rows_download(path, self.clustering, self.context))

    def download(self, name: str) -> Iterable[bytes]:
        """The content of one of the page's downloads, such as "centroids.csv"."""
        return DOWNLOADS[name].write(self.clustering, self.context)

    def lines(self) -> Lines:
        header, names = ["Cluster", ">Rows", ">Share"], self.clustering.names
        lines = [[names[each.cluster], f"{each.size:,}", percent(each.share)] for each in self.summaries]
        if self.context.outcome is not None:
            header, lines, _ = self.outcome(self.context.outcome).lines()
        lines = [[*line, each.line] for line, each in zip(lines, self.summaries, strict=False)]
        return Lines([*header, "What sets it apart"], lines, [self.preparation, *self.warnings])

    def __repr__(self) -> str:
        names = self.clustering.names
        lines = [f"{names[s.cluster]}: {counted(s.size, 'row')} ({percent(s.share)}), {s.line}" for s in self.summaries]
        return "\n".join([*lines, self.preparation, *(f"Note: {warning}" for warning in self.warnings)])


def _plotly(chart: Chart) -> Any:
    from plotly.graph_objects import Figure

    return Figure(chart.figure())
