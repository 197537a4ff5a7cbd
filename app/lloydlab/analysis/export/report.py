"""One HTML file that tells the whole result, and opens offline."""

from collections.abc import Iterator
from dataclasses import dataclass

from lloydlab import __version__, formatting, resources
from lloydlab.analysis.choose_k import Choice
from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain import distribution, notes, profile, rules, summaries
from lloydlab.analysis.export.command import command
from lloydlab.analysis.plotting import figures, palette, scatter
from lloydlab.analysis.validate.silhouette import silhouette
from lloydlab.analysis.validate.stability import Stability
from lloydlab.tables import ReadOptions

N_COLUMNS, N_DISTRIBUTIONS = 60, 4


@dataclass(frozen=True)
class Context:
    """What a report tells beside the clustering, where it is known."""

    file_name: str | None = None
    """Without it, as for a data frame, there is no command to reproduce the result."""
    read: ReadOptions | None = None
    choice: Choice | None = None
    stability: Stability | None = None


def report(clustering: Clustering, context: Context) -> Iterator[bytes]:
    """Plots, profiles, rules and method."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    columns = profile.profile(clustering, limit=N_COLUMNS)
    charts = figures.overview(clustering, context.choice, name_rows=False)
    for i, column in enumerate(columns.columns[:N_DISTRIBUTIONS]):
        charts[f"spread-{i}"] = figures.distribution_chart(
            clustering, distribution.distribution(clustering, column.name)
        )

    loader = FileSystemLoader(resources.folder("templates"))
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"number": formatting.number, "percent": formatting.percent, "score": formatting.score}
    page = environment.get_template("report.html").render(
        title=context.file_name or "Data frame",
        clustering=clustering,
        names=clustering.names,
        summaries=summaries.summaries(clustering),
        profile=columns,
        rules=rules.rules(clustering),
        silhouette=silhouette(clustering),
        stability=context.stability,
        command=context.file_name and command(clustering, context.file_name, context.read),
        changes=[notes.preparation(clustering.recipe), *notes.changes_in_words(clustering.recipe.changes)],
        choice=context.choice,
        stop=notes.STOPS[clustering.step.stop_reason],
        figures={name: chart.figure() for name, chart in charts.items()},
        n_drawn=scatter.N_POINTS,
        colour=palette.colour,
        theme=palette.THEMES["light"],
        version=__version__,
        plotly=resources.plotly_js().read_text("utf-8"),
    )
    return iter([page.encode(errors="replace")])
