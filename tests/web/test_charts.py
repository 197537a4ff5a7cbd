"""The page's charts are those of the report and of notebooks."""

import pytest

from lloydlab import cluster
from lloydlab.resources import folder


def test_the_page_and_a_notebook_get_the_same_figures(user):
    session, result = user.session(), cluster(folder("datasets") / "iris.csv", 3)
    pairs = [
        ("profile", result.figures["heat_map"]),
        ("silhouette", result.figures["silhouette"]),
        ("distribution?column=petal_width", result.distribution("petal_width")),
    ]
    for path, figure in pairs:
        chart = user.get(f"sessions/{session}/charts/{path}")["chart"]
        assert type(figure)(chart["data"]).data == figure.data
        assert {len(row) for row in chart["rows"]} == {len(chart["header"])}
    assert user.get(f"sessions/{session}/charts/cost")["data"][0]["y"] == list(result.figures["history"].data[0].y)


def test_a_jobs_chart_shows_the_measure_that_is_named(user, refused):
    job = user.ended(user.post(f"datasets/{user.upload()}/elbow", {"k_max": 5}))
    curve, ring = user.get(f"jobs/{job['id']}/chart?measure=silhouette&k=3")["data"]
    assert (curve["y"], ring["y"]) == (job["result"]["curves"]["silhouette"], [curve["y"][2]])
    refused(user.ask("GET", f"jobs/{job['id']}/chart?measure=luck"), 422, "luck")


@pytest.mark.parametrize("values", [[0, 3, 70, 5000, 200_000], [1010, 1030, 1050, 1090], [-900, -3, 0, 40]])
def test_a_log_axis_has_several_ticks_within_its_range(user, values):
    dataset = user.upload("x\n" + "".join(f"{value}.0\n" for value in values))
    (axis,) = user.get(f"sessions/{user.session(dataset, log=['x'])}/scene")["axes"]
    ticks = [float(text.replace(",", "")) for text in axis["layout"]["ticktext"]]
    assert len(ticks) >= 3
    assert min(values) <= min(ticks) < max(ticks) <= max(values)
