"""Each panel against pandas, scikit-learn or a case worked by hand."""

import json

import numpy as np
import pandas as pd
import pytest

from lloydlab import cluster
from lloydlab.analysis.explain.distribution import distribution
from lloydlab.analysis.explain.profile import profile
from lloydlab.analysis.explain.rows import row_names, rows
from lloydlab.analysis.validate.crosstab import cross_table


def test_four_rows_by_hand():
    found = cluster(pd.DataFrame({"a": [0, 2, 10, 12], "b": [5, 5, 1, 1]}), init=[[0, 5], [12, 1]], scale="none")
    assert [(s.size, s.share, s.line) for s in found.summaries] == [
        (2, 0.5, "high b, low a"),
        (2, 0.5, "low b, high a"),
    ]
    b, a = profile(found.clustering).columns
    assert (b.separation, a.separation) == pytest.approx((1, 25 / 26))
    assert [(cell.mean, cell.median) for cell in [a.overall, *a.clusters]] == [(6, 6), (1, 1), (11, 11)]
    assert found.clustering.distances.tolist() == [1, 1, 1, 1]


def test_lines_speak_of_dates_and_levels(customers):
    def lines(*features):
        return {summary.line for summary in cluster("customers.csv", 3, features=features).summaries}

    assert lines("plan") == {"plan is free", "plan is basic", "plan is gold"}
    assert lines("joined") == {"early joined", "late joined", "very late joined"}


def test_profile_equals_pandas(labelled, result):
    columns = {column.name: column for column in profile(result.clustering).columns}
    assert "id" not in columns
    assert list(columns)[-1] == "noise"
    groups = labelled.groupby("cluster")
    for name in "spend", "visits", "noise":
        column, values = columns[name], labelled[name]
        assert [cell.mean for cell in column.clusters] == pytest.approx(groups[name].mean().tolist())
        assert [cell.median for cell in column.clusters] == groups[name].median().tolist()
        assert (column.overall.mean, column.overall.median) == pytest.approx((values.mean(), values.median()))
        assert column.separation == pytest.approx(groups[name].transform("mean").var() / values.var())
        heat = (groups[name].mean() - values.mean()) / values.std(ddof=0)
        assert [cell.heat for cell in column.clusters] == pytest.approx(heat.tolist())
    shares = pd.crosstab(labelled.cluster, labelled.plan, normalize="index")
    assert [cell.level for cell in columns["plan"].clusters] == shares.idxmax(axis=1).tolist()
    assert [cell.share for cell in columns["plan"].clusters] == pytest.approx(shares.max(axis=1).tolist())
    levels = pd.get_dummies(labelled.plan).astype(float)
    between = levels.groupby(labelled.cluster).transform("mean").var().sum()
    assert columns["plan"].separation == pytest.approx(between / levels.var().sum())


def test_profile_ignores_blanks_that_were_filled(customers):
    found = cluster("customers.csv", 3)
    (spend,) = profile(found.clustering, search="SPEND").columns
    assert [cell.mean for cell in spend.clusters] == pytest.approx(
        customers.spend.groupby(found.labels).mean().tolist()
    )


def test_profile_of_a_wide_table_leads_with_the_columns_that_matter():
    values = np.random.default_rng(0).normal(size=(60, 400))
    values[:30, 100:140] += 4
    clustering = cluster(pd.DataFrame(values).add_prefix("g"), 2).clustering
    first, second = profile(clustering), profile(clustering, offset=30, limit=10)
    assert first.n_columns == 400
    assert {column.name for column in first.columns + second.columns} == {f"g{index}" for index in range(100, 140)}


def test_distribution_equals_numpy(labelled, result):
    for name in "spend", "visits":
        found = distribution(result.clustering, name)
        for index, values in labelled.groupby("cluster")[name]:
            box = found.boxes[index]
            assert found.counts[index] == np.histogram(values, found.edges)[0].tolist()
            assert [box.minimum, box.q1, box.median, box.q3, box.maximum] == pytest.approx(
                np.percentile(values, [0, 25, 50, 75, 100])
            )
    found = distribution(result.clustering, "plan")
    assert found.counts == pd.crosstab(labelled.cluster, labelled.plan)[found.levels].to_numpy().tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"features": ["spend", "visits"]},
        {"features": ["spend", "visits", "noise"], "log": ["spend"], "clip": True, "scale": "robust"},
        {"features": ["joined", "plan"]},
    ],
)
def test_rules_as_written_get_the_stated_share_right(customers, options):
    found = cluster("customers.csv", 4, blanks="drop", **options)
    table = customers.assign(joined=(customers.joined - pd.Timestamp(0)).dt.days)[found.labels >= 0]
    verdicts, n_met = np.full(len(table), -1), np.zeros(len(table))
    for rule in found.rules().rules:
        meets = np.ones(len(table), bool)
        for condition in rule.conditions:
            values = table[condition.name].to_numpy()
            if condition.level is not None:
                meets &= (values == condition.level) == condition.is_level
            if condition.above is not None:
                meets &= values > condition.above
            if condition.at_most is not None:
                meets &= values <= condition.at_most
        assert meets.sum() == rule.n_rows
        verdicts[meets] = rule.cluster
        n_met += meets
    assert (n_met == 1).all()
    assert found.rules().accuracy == (verdicts == found.clustering.labels).mean() > 0.85


def test_rules_use_round_thresholds_and_reach_a_small_cluster():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"n": [*rng.integers(1, 8, 3000), *rng.integers(40, 48, 9)], "flag": 3008 * [0] + [1e-9]})
    found = cluster(frame, features=["n"], init=[[4], [44]], scale="standard").rules()
    assert [rule.text for rule in found.rules] == ["n ≤ 20", "n > 20"]


def test_examples_are_the_nearest_and_farthest_rows(labelled, result):
    distances = labelled.assign(distance=result.clustering.distances).groupby("cluster").distance
    found = result.examples()
    for each in found.clusters:
        assert [row.row for row in each.typical] == distances.get_group(each.cluster).nsmallest(3).index.tolist()
        assert [row.row for row in each.outlying] == distances.get_group(each.cluster).nlargest(3).index.tolist()
        assert each.typical[0].cells[found.columns.index("id")] == f"{each.typical[0].row:05}"


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("column", ["spend", "plan", "joined"])
def test_pages_of_rows_follow_the_sort_with_blanks_last(customers, result, column, descending):
    pages = [rows(result.clustering, offset, 120, column=column, descending=descending) for offset in (0, 120, 240)]
    expected = customers.sort_values(column, ascending=not descending, kind="stable").index
    assert [row.row for page in pages for row in page.rows] == expected.tolist()


def test_rows_that_were_left_out_stay_in_the_table(result):
    shown = rows(result.clustering, limit=300).rows
    assert [-1 if row.cluster is None else row.cluster for row in shown] == result.labels.tolist()
    assert [row.row for row in rows(result.clustering, 297, sort="distance", descending=True).rows] == [3, 30, 200]
    own = rows(result.clustering, limit=300, cluster=1).rows
    assert [row.row for row in own] == np.flatnonzero(result.labels == 1).tolist()
    assert rows(result.clustering, offset=300).rows == []
    assert row_names(result.clustering.table, np.array([7])) == ["00007 (row 8)"]


AWKWARD = pd.DataFrame(
    {
        "x": [1.0, 2, 3, 50, 51, np.nan],
        "huge": [1e149, -1e149, 0, 1, 2, 3],
        "tiny": [1e-200, 2e-200, 0, 0, 1e-200, 0],
        "same": 7,
        "nothing": np.nan,
        "sparse": [1, 2, np.nan, np.nan, np.nan, np.nan],
        "only where left out": [None, None, None, None, None, "word"],
        "flag": [True, False, True, True, False, True],
        "when": pd.date_range("2024-02-28", periods=6, freq="13h"),
    }
)


@pytest.mark.parametrize(
    "options", [{"k": 1}, {"k": 2}, {"k": 5}, {"init": [[1], [50], [999]], "iteration": 0}], ids=str
)
def test_every_panel_survives_awkward_columns_and_clusters(options):
    found = cluster(AWKWARD, features=["x"], blanks="drop", **options)
    clustering = found.clustering
    panels = [found.summaries, profile(clustering), found.rules(), found.examples(), found.silhouette()]
    panels += [found.stability(), cross_table(clustering, "flag"), cross_table(clustering, clustering)]
    for name in AWKWARD:
        spread = distribution(clustering, name)
        assert (np.sum(spread.counts, axis=1) + spread.n_missing).tolist() == clustering.step.sizes.tolist()
        panels += [spread, rows(clustering, column=name), found.distribution(name).to_json()]
    assert json.dumps(panels, default=vars, allow_nan=False)
    assert b"</html>" in b"".join(found.download("report.html"))
