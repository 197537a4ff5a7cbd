"""What a scatter draws. The page makes its live plot of a `Scene`; the report and notebooks get a still one."""

import re
from dataclasses import dataclass

import numpy as np

from lloydlab.analysis.clustering import Clustering, Prepared
from lloydlab.analysis.explain.rows import point_labels, row_names
from lloydlab.analysis.plotting.axes import Axes, Axis, display_axes
from lloydlab.analysis.plotting.chart import Chart, Json, escape_plotly, named_axis
from lloydlab.analysis.plotting.downsample import display_sample
from lloydlab.analysis.plotting.palette import N_MARKS, SYMBOLS, THEMES, colour
from lloydlab.analysis.plotting.tsne import CAVEAT, MapAxes
from lloydlab.engine.arrays import Floats
from lloydlab.formatting import date, number, percent
from lloydlab.tables import Feature, Table
from lloydlab.tables.cells import Indexes

N_POINTS, MAX_LABELLED, FEW_ROWS = 5000, 400, 30
ROUND_NUMBERS = [1], [5, 2], range(1, 10), np.arange(1, 10, 0.1), np.arange(1, 10, 0.01)
"""What a power of ten is multiplied by for a tick on a log axis, the roundest first."""


@dataclass(frozen=True, kw_only=True)
class DrawnAxis(Axis):
    values: list[float]
    range: list[float]
    log_unit: float | None
    """If set, x is drawn at sign(x) log(1 + |x| / log_unit), where it was clustered."""
    layout: Json
    """Plotly's title and ticks."""


@dataclass(frozen=True)
class Scene:
    axes: list[DrawnAxis]
    choices: list[str]
    n_rows: int
    """How many are clustered."""
    rows: list[int]
    """Those that are drawn."""
    names: list[str]
    hover_texts: list[str]
    """For Plotly. They give the file's own values, where those that are drawn may be filled or clipped."""
    caveat: str
    """What the axes do not show."""
    labels: list[str]
    """For Plotly: the rows' own names, where they are few enough for some to fit."""


def scene_of(prepared: Prepared, view: Axes, sample: Indexes) -> Scene:
    rows, table = prepared.kept[sample], prepared.table
    names = row_names(table, rows)
    axes, lines = [], [[f"<b>{escape_plotly(name, 80)}</b>" for name in names]]
    for axis, feature, exact in zip(
        view.axes, view.features, view.project(prepared.points.matrix[sample]).T, strict=True
    ):
        # Scaling and back turns a 0 into 4e-16.
        values = exact.round(13 - int(np.log10(max(np.abs(exact).max(), 1e-200))))
        ends, unit = [float(values.min()), float(values.max())], feature.log_unit if feature else None
        title = escape_plotly(axis.title, 30, webgl=len(view.axes) == 3) + " (log)" * axis.log
        layout = {"title": {"text": title}} | (_ticks(feature, *ends) if feature else {})
        axes.append(DrawnAxis(**vars(axis), values=values.tolist(), range=ends, log_unit=unit, layout=layout))
        own = table.numbers(feature.name)[rows] if feature and feature.kind in ("number", "date") else values
        label = escape_plotly(axis.name)
        lines.append([f"{label}: {text}" for text in coordinate_texts(prepared, feature, own)])
    hover_texts = list(map("<br>".join, zip(*lines, strict=True)))
    labels = [escape_plotly(label, 30) for label in _labels(table, rows)]
    return Scene(axes, view.choices, prepared.points.n_rows, rows.tolist(), names, hover_texts, caveat(view), labels)


def caveat(view: Axes) -> str:
    shares = [axis.variance_share for axis in view.axes if axis.variance_share is not None]
    if isinstance(view, MapAxes):
        return CAVEAT
    return f"These principal components show {percent(sum(shares))} of the variance." if shares else ""


def _labels(table: Table, rows: Indexes) -> list[str]:
    """Numbers and codes are worth writing only on a very small plot."""
    labels = point_labels(table, rows) if len(rows) <= MAX_LABELLED else []
    if len(rows) <= FEW_ROWS:
        return labels or [str(row + 1) for row in rows.tolist()]
    return labels if 2 * sum(bool(re.search(r"\d", label)) for label in labels) < len(labels) else []


def coordinate_texts(prepared: Prepared, feature: Feature | None, values: Floats) -> list[str]:
    """Coordinates along a feature's axis, or along a component's."""
    show = prepared.table.column(feature.name).show if feature and feature.kind in ("number", "date") else number
    distinct, places = np.unique(values, return_inverse=True)
    texts = ["blank" if value != value else show(value) for value in distinct.tolist()]
    return [texts[place] for place in places.tolist()]


def _ticks(feature: Feature, low: float, high: float) -> Json:
    """For dates and logs. Plotly's own log axis has no room for zero and below."""
    if feature.kind == "date":
        days = np.floor(np.interp([0.15, 0.5, 0.85], [0, 1], [low, high])).tolist()
        return {"tickvals": days, "ticktext": list(map(date, days))}
    if feature.log_unit is None:
        return {}
    powers = 10.0 ** np.arange(np.floor(np.log10(feature.log_unit)) - 2, np.log10(max(-low, high, 1e-200)) + 1)[::-1]
    candidates = np.concatenate([[0], *(np.outer(powers, np.outer(each, [1, -1])).ravel() for each in ROUND_NUMBERS)])
    candidates = candidates[(low <= candidates) & (candidates <= high)]
    room, ticks = np.ptp(feature.logged(np.array([low, high]))) / 8, dict[float, str]()
    for place, value in zip(feature.logged(candidates).tolist(), candidates.tolist(), strict=True):
        if all(abs(place - other) > room for other in ticks):
            ticks[place] = number(value)
    return {"tickvals": list(ticks), "ticktext": list(ticks.values())}


def scatter_chart(clustering: Clustering, view: Axes | None = None, *, name_rows: bool = True) -> Chart:
    """Up to 5,000 rows by cluster, with the centroids as X marks. One axis is drawn against the clusters."""
    matrix, names = clustering.points.matrix, [escape_plotly(name) for name in clustering.names]
    view = view or display_axes(clustering)
    sample = display_sample(clustering.points, N_POINTS) if view.sample is None else view.sample
    scene, labels, is_3d = scene_of(clustering, view, sample), clustering.labels[sample], len(view.axes) == 3

    def placed(points: Floats, heights: Floats) -> Json:
        columns = [f.logged(x) if f else x for f, x in zip(view.features, view.project(points).T, strict=True)]
        coordinates = {name: x.tolist() for name, x in zip("xyz", [*columns, heights][: 2 + is_3d], strict=False)}
        return coordinates | {"type": "scatter3d" if is_3d else "scatter", "hoverinfo": "text"}

    hovers = np.array(names, object)[labels] + ([f"<br>{text}" for text in scene.hover_texts] if name_rows else "")
    heights = labels + np.random.default_rng(0).uniform(-0.3, 0.3, len(labels))
    size, data = (3.5 if is_3d else 7) * (1 if len(sample) < 1500 else 0.65), []
    for mark in range(min(clustering.k, N_MARKS)):  # Clusters that look alike share a trace.
        own = labels % N_MARKS == mark
        marker = {"color": colour(mark), "symbol": SYMBOLS[mark % len(SYMBOLS)], "size": size}
        style = {"mode": "markers", "marker": marker, "name": names[mark], "hovertext": hovers[own].tolist()}
        data.append(placed(matrix[sample[own]], heights[own]) | style)
    # A letter, because in 3-D Plotly's own X is an emoji, which not every machine has a font for.
    font = {"color": THEMES["light"]["ink"], "size": 22, "weight": "bold"}
    centroids = placed(clustering.centroids, np.arange(float(clustering.k)))
    centroids |= {"mode": "text", "text": "X", "textfont": font, "hovertext": names, "showlegend": False}
    titled = [*(axis.layout for axis in scene.axes), named_axis(clustering.names)][: 2 + is_3d]
    layout: Json = dict(zip(["xaxis", "yaxis", "zaxis"], titled, strict=False))
    if is_3d:
        layout |= {"aspectmode": "cube", "camera": {"eye": {"x": 0.7, "y": -1.65, "z": 0.95}, "center": {"z": -0.2}}}
        if clustering.k <= N_MARKS:  # A centroid lies inside its cloud. Annotations are drawn in front of it.
            centroids["text"], label = "", {"text": "X", "font": font | {"shadow": "auto"}, "showarrow": False}
            places = zip(*(centroids[name] for name in "xyz"), strict=True)
            layout["annotations"] = [dict(zip("xyz", place, strict=True)) | label for place in places]
        layout = {"scene": layout}
    legend = {"showlegend": clustering.k <= N_MARKS, "legend": {"itemsizing": "constant", "y": 0.5}}
    return Chart("Clusters", [*data, centroids | {"textposition": "middle center"}], layout | legend, height=560)
