"""One HTML file that tells the whole result, and opens offline. Its first page can stand alone."""

from collections.abc import Iterator

from lloydlab import formatting, resources
from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain import distribution, profile, rules, summaries
from lloydlab.analysis.explain.images import pictures
from lloydlab.analysis.export import method
from lloydlab.analysis.export.command import command, promise
from lloydlab.analysis.export.context import Context
from lloydlab.analysis.plotting import figures, palette, scatter, slide
from lloydlab.analysis.validate.silhouette import silhouette
from lloydlab.analysis.validate.stability import stability
from lloydlab.tables.prepare.repeats import row_noun

N_COLUMNS, N_DISTRIBUTIONS = 60, 4


def report(clustering: Clustering, context: Context) -> Iterator[bytes]:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    worth, columns = context.outcome_of(clustering), profile.profile(clustering, limit=N_COLUMNS)
    choice, stable = context.choice_for(clustering), stability(clustering, context.watch)
    view = context.axes_of(clustering)
    charts = figures.overview(clustering, choice, context.title, worth, view, name_rows=False)
    for i, column in enumerate(columns.columns[:N_DISTRIBUTIONS]):
        found = distribution.distribution(clustering, column.name)
        charts[f"spread-{i}"] = figures.distribution_chart(clustering, found)
    paragraph = method.paragraph(clustering, choice, stable)

    loader = FileSystemLoader(resources.folder("templates"))
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"number": formatting.number, "percent": formatting.percent, "score": formatting.score}
    page = environment.get_template("report.html").render(
        title=context.title,
        headline=slide.headline(clustering),
        noun=row_noun(clustering.table),
        clustering=clustering,
        names=clustering.names,
        summaries=summaries.summaries(clustering),
        outcome=worth,
        pictures=pictures(clustering, clustering.centroids),
        caveat=scatter.caveat(view) if view else "",
        choice=choice,
        explained=summaries.variance_explained(clustering),
        silhouette=silhouette(clustering),
        stability=stable,
        paragraph=paragraph,
        references=method.references(paragraph),
        facts=method.facts(clustering),
        command=context.file_name and command(clustering, context.file_name, context.read),
        promise=promise(clustering),
        profile=columns,
        rules=rules.rules(clustering),
        figures={name: chart.figure() | {"saved": chart.saved} for name, chart in charts.items()},
        n_drawn=scatter.N_POINTS,
        colour=palette.colour,
        theme=palette.THEMES["light"],
        plotly=resources.plotly_js().read_text("utf-8"),
    )
    return iter([page.encode(errors="replace")])
