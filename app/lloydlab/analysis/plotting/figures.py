"""The charts that describe clusters."""

import numpy as np

from lloydlab.analysis.choose_k import Choice
from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain.distribution import Distribution
from lloydlab.analysis.explain.outcome import Outcome
from lloydlab.analysis.explain.profile import ColumnProfile, Profile, profile
from lloydlab.analysis.plotting.axes import Axes
from lloydlab.analysis.plotting.chart import Chart, Json, escape_plotly, guide, named_axis, wrapped
from lloydlab.analysis.plotting.curves import cost_chart, elbow_chart
from lloydlab.analysis.plotting.palette import colour
from lloydlab.analysis.plotting.scatter import scatter_chart
from lloydlab.analysis.plotting.slide import slide_chart
from lloydlab.analysis.validate.silhouette import Silhouette, silhouette
from lloydlab.formatting import SECONDS_A_DAY, percent, score

PAPER_WIDTH = 670
CLUSTERS_DOWN = {"yaxis": "Cluster"}
BOX_FIELDS = "minimum", "q1", "median", "q3", "maximum"


def overview(
    clustering: Clustering,
    choice: Choice | None,
    title: str,
    found: Outcome | None,
    view: Axes | None,
    *,
    name_rows: bool = True,
) -> dict[str, Chart]:
    """The charts that need no choice of column, by name."""
    return {
        "scatter": scatter_chart(clustering, name_rows=name_rows),
        "slide": slide_chart(clustering, title, found, view),
        "heat_map": heat_map(clustering, profile(clustering, limit=20), PAPER_WIDTH),
        "silhouette": silhouette_chart(clustering, silhouette(clustering)),
        "history": cost_chart(clustering.history),
    } | ({"elbow": elbow_chart(choice, clustering.k)} if choice else {})


def heat_map(clustering: Clustering, page: Profile, width: int = 960) -> Chart:
    """Colours in standard deviations, and as much text in the file's units as fits in so many pixels."""
    names, columns, is_narrow = clustering.names, page.columns, width < 480
    letters = int((width - (110 if is_narrow else 240)) / len(names) / 6.5)
    hover = "<b>{}</b><br>{}: {}<br>Overall: {}".format

    def hovers(column: ColumnProfile) -> list[str]:
        cells = zip(names, column.clusters, strict=True)
        return [hover(*map(escape_plotly, [column.name, name, cell.text, column.overall.text])) for name, cell in cells]

    ends = {"tickvals": [-1.8, 0, 1.8], "ticktext": ["low", "usual", "high"]}
    trace = _cells([[cell.heat for cell in column.clusters] for column in columns], zmin=-2, zmax=2) | {
        "text": [[wrapped(cell.text, letters, 2) for cell in column.clusters] for column in columns],
        "texttemplate": "%{text}" if letters >= 6 else "",
        "hovertext": list(map(hovers, columns)),
        "hoverinfo": "text",
        "colorbar": {"thickness": 8, "outlinewidth": 0, "len": 140, "lenmode": "pixels", **ends},
        "showscale": not is_narrow,
    }
    titles = [column.name if column.is_feature else f"({column.name})" for column in columns]
    down = named_axis(titles, 16 if is_narrow else 30, autorange="reversed")
    layout = {
        "xaxis": named_axis(names, max(letters, 14), side="top", tickangle=0 if letters >= 14 else -60),
        "yaxis": down,
    }
    rows = [
        [c.name, percent(c.separation)]
        + [f"{cell.text} ({cell.median_text})" if cell.median_text else cell.text for cell in [c.overall, *c.clusters]]
        for c in columns
    ]
    header = ["Column: mean (median)", "Separation", "Overall", *names]
    return Chart(
        "Means by cluster",
        [trace],
        layout,
        header,
        rows,
        90 + 34 * len(columns),
        {"xaxis": "Cluster", "yaxis": "Column"},
    )


def distribution_chart(clustering: Clustering, found: Distribution) -> Chart:
    """One column in each cluster: boxes for numbers and dates, and each level's share for a category."""
    names, show = clustering.names, clustering.table.column(found.name).show
    across: Json = {"title": {"text": escape_plotly(found.name, 60)}}
    if found.kind == "category":
        shares = found.counts / np.maximum(np.sum(found.counts, axis=1, keepdims=True), 1)
        texts = {"text": [list(map(percent, row)) for row in shares], "texttemplate": "%{text}", "hoverinfo": "skip"}
        data = [_cells(shares.tolist(), zmin=0, zmax=1, showscale=False, **texts)]
        across |= named_axis(found.levels, 14)
        header, cells = found.levels, [[f"{n:,}" for n in counts] for counts in found.counts]
    else:
        unit = 1000 * SECONDS_A_DAY if found.kind == "date" else 1
        parts = "lower_fence", "q1", "median", "q3", "upper_fence"
        data = [
            {"type": "box", "orientation": "h", "y": [i], "marker": {"color": colour(i)}, "hoverinfo": "x"}
            | {part.replace("_", ""): [getattr(box, part) * unit] for part in parts}
            for i, box in enumerate(found.boxes)
            if box
        ]
        across["type"] = "date" if found.kind == "date" else "log" if found.log else "linear"
        header, cells = list(BOX_FIELDS), [[show(getattr(box, f, None)) for f in BOX_FIELDS] for box in found.boxes]
    layout = {"xaxis": across, "yaxis": named_axis(names, range=[len(names) - 0.5, -0.5])}
    rows = [[name, *own] for name, own in zip(names, cells, strict=True)]
    return Chart(
        f"{found.name} by cluster",
        data,
        layout,
        ["Cluster", *header],
        rows,
        min(900, 90 + 40 * len(names)),
        CLUSTERS_DOWN,
    )


def silhouette_chart(clustering: Clustering, found: Silhouette) -> Chart:
    """Each cluster's rows from the best placed to the worst. The dotted line is the mean."""
    data, middles, top, names = [], [], 0.0, clustering.names
    gap = sum(len(each.values) for each in found.clusters) / 40
    for each in found.clusters:
        edges = top + np.arange(len(each.values) + 1)
        outline = {"x": [0, *np.repeat(each.values, 2).tolist(), 0], "y": edges.repeat(2).tolist()}
        data.append(
            outline | {"mode": "none", "fill": "toself", "fillcolor": colour(each.cluster), "hoverinfo": "skip"}
        )
        middles.append(float(edges.mean()))
        top = edges[-1] + gap
    layout = {
        "xaxis": {"title": {"text": "Silhouette"}},
        "yaxis": named_axis(names, places=middles, autorange="reversed"),
        "shapes": [] if found.mean is None else [guide(found.mean)],
    }
    header, rows = ["Cluster", "Mean silhouette", "Rows below 0"], found.with_names(names).lines().rows
    return Chart(f"Silhouette {score(found.mean)}: {found.word}", data, layout, header, rows, 360, CLUSTERS_DOWN)


def _cells(z: list[list[float | None]], **more: object) -> Json:
    return {"type": "heatmap", "z": z, "autocolorscale": True, "xgap": 2, "ygap": 2, **more}
