"""A picture of the segments that can stand alone on a slide: flat, titled, with names and sizes."""

import numpy as np

from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain.outcome import Outcome
from lloydlab.analysis.plotting.axes import Axes, flat_axes
from lloydlab.analysis.plotting.chart import Chart, Json, escape_plotly, wrapped
from lloydlab.analysis.plotting.palette import THEMES, colour
from lloydlab.analysis.plotting.scatter import caveat, scatter_chart
from lloydlab.formatting import counted, percent
from lloydlab.tables.prepare.repeats import row_noun

MAX_NAMED_ON_PLOT = 8
HEIGHT = 720
TAG = 0.2, 0.1
"""The room that a name takes, as shares of the plot's width and height."""


def headline(clustering: Clustering) -> str:
    return f"{counted(clustering.k, 'segment')} of {clustering.points.n_rows:,} {row_noun(clustering.table)}"


def slide_chart(clustering: Clustering, source: str, outcome: Outcome | None = None, view: Axes | None = None) -> Chart:
    """On these flat axes, or the first two of the usual ones."""
    view = view or flat_axes(clustering)
    chart = scatter_chart(clustering, view, name_rows=False)
    *marks, centroids = chart.data
    noun, ink, layout = row_noun(clustering.table), THEMES["light"]["ink"], dict(chart.layout)
    names, sizes = clustering.names, clustering.step.sizes.tolist()
    for cluster, mark in enumerate(marks):
        facts = f"{sizes[cluster]:,} {noun} ({percent(sizes[cluster] / sum(sizes))})"
        worth = [wrapped(outcome.clusters[cluster].line.partition(", ")[2], 36, 2)] if outcome else []
        mark["name"] = "<br>".join([f"<b>{wrapped(names[cluster], 30)}</b>", facts, *worth])
        mark["marker"] |= {"opacity": 0.75}
        mark["legendgroup"] = str(cluster)
    for key, axis in zip(["xaxis", "yaxis"], view.axes, strict=False):
        title = wrapped(f"{axis.name}: {axis.meaning}", 52, 2) if axis.meaning else layout[key]["title"]["text"]
        layout[key] = layout[key] | {"title": {"text": title, "font": {"size": 14}, "standoff": 10}}
    subtitle = {
        "text": f"{escape_plotly(source, 60)}. {caveat(view)}",
        "font": {"size": 14, "color": THEMES["light"]["muted"]},
    }
    heading = headline(clustering)
    title = {"text": f"<b>{heading}</b>", "subtitle": subtitle, "font": {"size": 24, "color": ink}}
    is_few = clustering.k <= MAX_NAMED_ON_PLOT
    legend = {"font": {"size": 14 if is_few else 10, "color": ink}, "valign": "top", "tracegroupgap": 10 * is_few}
    label = {"font": {"size": 13, "color": ink}, "bgcolor": "rgba(255,255,255,0.85)", "borderpad": 3, "borderwidth": 2}
    places = list(zip(centroids["x"], centroids["y"], strict=True)) if is_few else []
    layout |= {
        "title": title | {"x": 0.03, "y": 0.95},
        "margin": {"l": 110, "r": 30, "t": 115, "b": 70},
        "font": {"size": 13},
        "legend": layout["legend"] | legend,
        "annotations": [
            label | {"x": x, "y": y, "text": wrapped(names[cluster], 20), "bordercolor": colour(cluster)}
            for cluster, (x, y) in enumerate(_apart(places, marks))
        ],
    }
    return Chart(heading, marks, layout, height=HEIGHT)


def _apart(places: list[tuple[float, float]], marks: list[Json]) -> list[tuple[float, float]]:
    """Each place, moved up or down as far as it must be for its name to clear those before it."""
    width, height = (
        share * np.ptp([v for mark in marks for v in mark[axis]]) for axis, share in zip("xy", TAG, strict=True)
    )
    taken: list[tuple[float, float]] = []
    for x, y in places:
        tries = [y + step * float(height) for step in (0, 1, -1, 2, -2)]
        free = (at for at in tries if all(abs(x - a) >= width or abs(at - b) >= 0.99 * height for a, b in taken))
        taken.append((x, next(free, y)))
    return taken
