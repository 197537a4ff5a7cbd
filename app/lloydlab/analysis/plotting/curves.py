"""The charts of cost: against K, by iteration, and by start."""

from collections.abc import Sequence

from lloydlab.analysis.choose_k.choice import MEASURES, Choice
from lloydlab.analysis.explain.distances import step_name
from lloydlab.analysis.plotting.chart import Chart, Json, guide, named_axis
from lloydlab.analysis.plotting.palette import colour
from lloydlab.analysis.validate.compare_starts import Comparison
from lloydlab.engine.plan import Step
from lloydlab.formatting import number, percent

N_LABELS_ACROSS = 10
NO_LOG = {"text": "No log: some values are not above 0", "xref": "paper", "yref": "paper", "x": 1, "y": 0.85}


def elbow_chart(choice: Choice, k: int, measure: str = "cost", log: bool = False, numbered: bool = False) -> Chart:
    """One of the `MEASURES` against K, with `k` ringed. `numbered` shows the order in which the Ks were tried."""
    ks, measures = choice.ks, choice.measures
    values = measures.get(measure, [None] * len(ks))
    texts = {name: choice.texts(name) for name in measures}
    hovers = [f"K = {each}: {text}" for each, text in zip(ks, texts.get(measure, []), strict=False)]
    data = _curve(MEASURES[measure], ks, values, hovers, k)
    if numbered:
        data[0] |= {"mode": "lines+markers+text", "text": _order_labels(choice), "textposition": "top right"}
        data[0]["hovertext"] = [
            f"{text} (#{choice.probes.index(each) + 1})" for each, text in zip(ks, hovers, strict=False)
        ]
    is_log = log and all(value is None or value > 0 for value in values)
    if is_gap := measure == "gap":
        data[0]["error_y"] = {"array": choice.curves.get("gap_error", []), "thickness": 1}
    marked = list(filter(None, [choice.gap_k if is_gap else choice.recommended_k]))
    label = {
        "text": "the gap's K" if is_gap else "recommended",
        "xanchor": "left",
        "yanchor": "top",
        "xshift": 2,
        "yref": "paper",
        "y": 1,
    }
    layout = {
        "xaxis": _whole_axis("K", 1, max(ks[-1], 2)),
        "yaxis": {"title": {"text": MEASURES[measure]}, "type": "log" if is_log else "linear", "rangemode": "tozero"},
        "shapes": list(map(guide, marked)),
        "annotations": [label | {"x": x} for x in marked] + [NO_LOG] * (log and not is_log),
        "hovermode": "x",
    }
    rows = [[str(each), *own] for each, *own in zip(ks, *texts.values(), strict=True)]
    return Chart(f"{MEASURES[measure]} against K", data, layout, ["K", *(MEASURES[name] for name in measures)], rows)


def _order_labels(choice: Choice) -> list[str]:
    """The order in which each K was tried, unless its label would run into that of an earlier one."""
    labels: dict[int, str] = {}
    for place, k in enumerate(choice.probes, 1):
        if all(abs(k - other) * N_LABELS_ACROSS >= choice.ks[-1] for other in labels):
            labels[k] = f"#{place}"
    return [labels.get(k, "") for k in choice.ks]


def cost_chart(steps: Sequence[Step], halves: bool = False, midway: bool = False) -> Chart:
    """With `halves`, also the cost after each move of the centroids; `midway` leaves out the last assignment."""
    points: list[tuple[float, float, str]] = []
    for step in steps:
        if halves and step.moved_cost is not None and step.stop_reason != "search":
            points.append((step.iteration - 0.5, step.moved_cost, "Centroids moved"))
        points.append((step.iteration, step.cost, step_name(step)))
    points = points[:-1] if midway else points
    places, costs = [point[0] for point in points], [point[1] for point in points]
    data = _curve(
        "Cost", places, costs, [f"{text}: {number(cost)}" for _, cost, text in points], max(places, default=0)
    )
    layout: Json = {
        "xaxis": _whole_axis("Iteration", 0, max(steps[-1].iteration, 5)),
        "yaxis": {"title": {"text": "Cost"}, "rangemode": "normal" if len(points) > 1 else "tozero"},
        "hovermode": "x",
    }
    rows = [[str(s.iteration), number(s.moved_cost), number(s.cost), number(s.n_changed)] for s in steps]
    if midway:
        rows[-1][2:] = "–", "–"
    elif steps[-1].stop_reason == "search":
        rows[-1][:2] = "Search", "–"
        data[0] |= {"x": places[:-1], "y": costs[:-1]}
        jump = {"name": "Search", "x": places[-2:], "y": costs[-2:], "mode": "lines+markers", "line": {"dash": "dot"}}
        data.append(jump | {"hovertext": data[0]["hovertext"][-2:], "hoverinfo": "text"})
        data[-1]["marker"] = {"color": colour(1), "size": [0, 7]}
        layout["annotations"] = [{"x": places[-1], "y": costs[-1], "text": "Search", "xanchor": "right", "xshift": -10}]
    return Chart("Cost by iteration", data, layout, ["Iteration", "After moving centroids", "Cost", "Rows moved"], rows)


def starts_chart(found: Comparison) -> Chart:
    runs, starts = found.runs, list(dict.fromkeys(run.init for run in found.runs))
    dots = {
        "x": [run.cost for run in runs],
        "y": [starts.index(run.init) + 0.7 * ((run.seed + 0.5) * len(starts) / len(runs) - 0.5) for run in runs],
        "hovertext": [f"{run.init}, seed {run.seed}: cost {number(run.cost)}" for run in runs],
        "hoverinfo": "text",
        "mode": "markers",
        "marker": {"size": 8, "opacity": 0.65},
    }
    layout = {
        "xaxis": {"title": {"text": "Final cost (the dotted line is the best found)"}},
        "yaxis": named_axis(starts, autorange="reversed"),
        "shapes": [guide(found.best_cost)],
        "hovermode": "closest",
    }
    excess = (run.cost / found.best_cost - 1 if found.best_cost else 0 for run in runs)
    rows = [[r.init, str(r.seed), number(r.cost), percent(next(excess)), str(r.n_iterations)] for r in runs]
    header = ["Start", "Seed", "Cost", "Above the best", "Iterations"]
    return Chart("Where plain Lloyd ends, by start", [dots], layout, header, rows, 360, {"yaxis": "Start"})


def _curve(name: str, x: Sequence[float], y: Sequence[float | None], hovers: list[str], ringed: float) -> list[Json]:
    line = {"name": name, "x": x, "y": y, "mode": "lines+markers", "marker": {"size": 4 if len(x) > 40 else 7}}
    ring = {"x": [ringed], "y": [value for at, value in zip(x, y, strict=True) if at == ringed], "mode": "markers"}
    marker = {"size": 15, "symbol": "circle-open", "line": {"width": 2}}
    return [line | {"hovertext": hovers, "hoverinfo": "text"}, ring | {"marker": marker, "hoverinfo": "skip"}]


def _whole_axis(title: str, first: int, last: int) -> Json:
    ticks = {"tickformat": "d", "dtick": 1 if last <= 12 else None}
    return {"title": {"text": title}, "range": [first - last / 25, last + last / 25], "showgrid": False, **ticks}
