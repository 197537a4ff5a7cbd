"""Filters, rows set aside, a column's own settings and derived columns, each against pandas."""

import io

import numpy as np
import pandas as pd
import pytest

from lloydlab import LloydlabError, Model, assign, cluster
from lloydlab.settings.shaping import Condition, Derived, Measure


@pytest.fixture
def frame(customers):
    return customers.assign(
        plan=customers.plan.mask(customers.index % 50 == 7),
        seen=customers.joined + pd.to_timedelta(customers.index % 24, "h"),
        channel=1 + customers.index % 3,
        size=np.array(["Low", "Medium", "High"])[customers.index % 3],
        is_new=customers.index % 4 == 0,
        small=(customers.visits / 10).astype("float32"),
    )


def exported(result):
    return pd.read_csv(io.BytesIO(b"".join(result.download("export.csv"))))


FILTERS = {
    "spend < 400": lambda f: f.spend < 400,
    "spend >= 1,000": lambda f: f.spend >= 1000,
    "visits = 8": lambda f: f.visits == 8,
    "spend != 100": lambda f: f.spend != 100,
    "visits in 7, 8, 40": lambda f: f.visits.isin([7, 8, 40]),
    "small <= 0.8": lambda f: f.small <= 0.8,
    "spend is not blank": lambda f: f.spend.notna(),
    "plan blank": lambda f: f.plan.isna(),
    "plan == 'gold'": lambda f: f.plan == "gold",
    "plan not in [free, gold]": lambda f: ~f.plan.isin(["free", "gold"]),
    "joined > 2021-03-01": lambda f: f.joined > "2021-03-01",
    "seen <= 2020-02-01": lambda f: f.seen.dt.normalize() <= "2020-02-01",
    "seen < 2020-02-01 12:00": lambda f: f.seen < "2020-02-01 12:00",
    "channel > 1": lambda f: f.channel > 1,
    "size >= medium": lambda f: f["size"] != "Low",
    "is_new == true": lambda f: f.is_new,
    "id in 00003,4,5": lambda f: f.index.isin([3, 4, 5]),
}


@pytest.mark.parametrize("where", FILTERS)
def test_a_filter_keeps_the_rows_that_pandas_does_and_scales_by_them(frame, where):
    kept, settings = np.asarray(FILTERS[where](frame)), {"features": ["noise", "visits"]}
    result = cluster(frame, 2, where=[where], **settings)
    assert np.array_equal(result.labels >= 0, kept)
    assert result.cost == pytest.approx(cluster(frame[kept], 2, **settings).cost)
    assert np.array_equal(assign(Model.from_json(result.model.to_json()), frame).labels, result.labels)


def test_a_wild_value_that_is_filtered_out_has_no_say_in_the_scaling():
    frame = pd.DataFrame({"x": [-1, *np.random.default_rng(0).lognormal(0, 1.5, 500)]})
    assert (
        cluster(frame, 2, where="x > 0").clustering.recipe.features == cluster(frame[1:], 2).clustering.recipe.features
    )


def test_every_row_stays_in_the_download_with_its_reason(frame):
    result = cluster(frame, 3, where=["visits < 45"], exclude_rows=[0, 3], fill={"spend": "drop"})
    rows, is_high = exported(result), frame.visits >= 45
    expected = np.select(
        [frame.index.isin([0, 3]), is_high, frame.spend.isna()],
        ["Set aside", "Does not meet: visits < 45", "No value for spend"],
        "",
    )
    assert rows.left_out.fillna("").tolist() == expected.tolist()
    assert np.array_equal(rows.cluster.isna(), expected != "")
    n_filtered = np.count_nonzero(np.char.startswith(expected, "Does"))
    assert {"Set aside 2 rows.", f"Filtered out {n_filtered} rows."} <= set(result.warnings)


def test_one_cluster_can_be_split_further_and_its_model_knows_no_row_numbers(frame):
    rows = np.flatnonzero(cluster(frame, 3).labels == 0)
    result = cluster(frame, 2, only_rows=rows)
    assert np.array_equal(
        result.labels[rows], cluster(frame.iloc[rows], 2, features=["spend", "visits", "noise", "small"]).labels
    )
    assigned = assign(result.model, frame[:5])
    assert (assigned.labels >= 0).all()
    assert "set aside" in " ".join(assigned.summary.warnings)


@pytest.mark.parametrize("scale", ["auto", "standard", "none"])
def test_a_column_of_weight_three_counts_as_three_copies(frame, scale):
    weighted = cluster(frame, 4, features=["noise", "visits"], weights={"visits": 3}, scale=scale)
    copied = cluster(
        frame.assign(a=frame.visits, b=frame.visits), 4, features=["noise", "visits", "a", "b"], scale=scale
    )
    assert weighted.cost == pytest.approx(copied.cost, rel=1e-3)
    means = frame.visits.groupby(weighted.labels).mean()
    assert weighted.centroids.visits.tolist() == pytest.approx(means.tolist())


def test_a_category_takes_a_weight_too_and_no_weight_leaves_a_column_out(frame):
    plain, heavy = (cluster(frame, 1, features=["plan", "noise"], weights={"plan": w, "noise": 0}) for w in (1, 4))
    assert (heavy.cost, list(heavy.centroids)) == (pytest.approx(4 * plain.cost), ["plan"])


@pytest.mark.parametrize("how", ["median", "mean", "zero", 7.5])
def test_a_column_fills_its_blanks_its_own_way(frame, how):
    result = cluster(frame, 2, features=["spend"], scale="none", blanks="drop", fill={"spend": how})
    value = {"median": frame.spend.median(), "mean": frame.spend.mean(), "zero": 0}.get(how, how)
    assert result.clustering.points.matrix.ravel().tolist() == pytest.approx(frame.spend.fillna(value).tolist())


def test_a_logarithm_can_be_asked_for_or_ruled_out_column_by_column():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.lognormal(0, 2, 400), "b": rng.lognormal(0, 2, 400), "c": rng.random(400)})
    features = cluster(frame, 2, no_log=["b"], log=["c"]).clustering.recipe.features
    assert [feature.log_unit is not None for feature in features] == [True, False, True]


DERIVED = {
    "sum(spend,visits)": lambda f: f[["spend", "visits"]].sum(axis=1),
    "mean(spend,visits,noise)": lambda f: f[["spend", "visits", "noise"]].mean(axis=1),
    "ratio(spend,visits)": lambda f: (f.spend / f.visits).replace(np.inf, np.nan),
    "shares(spend,visits)": lambda f: f[["spend", "visits"]].div(f[["spend", "visits"]].sum(axis=1), axis=0),
    "years_since(joined) on 2025-01-01": lambda f: (pd.Timestamp("2025-01-01") - f.joined).dt.days / 365.25,
    "years_since(born) on 2025-06-01": lambda f: 2025 - f.born,
}


@pytest.mark.parametrize("formula", DERIVED)
def test_a_derived_column_equals_pandas_in_the_download_and_for_new_rows(frame, formula, tmp_path):
    frame = frame.assign(visits=frame.visits.mask(frame.index < 4, 0), born=1950 + frame.index % 50)
    result, made = cluster(frame, 3, derived=[formula]), Derived.given(formula)
    np.testing.assert_allclose(exported(result)[made.names], pd.DataFrame(DERIVED[formula](frame)), rtol=1e-11)
    assert set(made.names) <= set(result.centroids) and not set(made.columns) & set(result.centroids)
    model = Model.from_json(result.model.to_json())
    assert np.array_equal(assign(model, frame[10:12]).labels, result.labels[10:12])
    result.save(tmp_path / "rows.csv")  # It has the derived columns already.
    assert np.array_equal(assign(model, tmp_path / "rows.csv").labels, result.labels)


def test_a_division_by_zero_is_a_counted_blank_that_can_be_filtered(frame):
    frame = frame.assign(visits=frame.visits.mask(frame.index < 3, 0))
    derived = [{"how": "ratio", "columns": ["spend", "visits"], "name": "each"}]
    assert "A division by zero left 3 cells blank." in cluster(frame, 2, derived=derived).warnings
    assert (cluster(frame, 2, derived=derived, where=["each not_blank"]).labels < 0).sum() == 6


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"where": ["income < 5"]}, "no column “income”"),
        ({"where": ["visits"]}, "Write it like this: Income < 200000"),
        ({"where": [{"column": "visits", "op": "~", "value": 1}]}, "op is '~'"),
        ({"where": [{"column": "visits", "op": "<"}]}, "needs one value"),
        ({"where": ["plan != gold and visits < 5"]}, "more than one condition"),
        ({"where": ["visits < many"]}, "“many”, but that column holds numbers"),
        ({"where": ["joined < 5"]}, "holds dates"),
        ({"where": ["plan < gold"]}, "“plan” holds text"),
        ({"where": ["plan == Gold"]}, "No row meets the filter “plan is Gold”"),
        ({"where": ["id < 2"]}, "K is 3, but only 2 of 300 rows are left after the filter “id < 2”"),
        ({"exclude_rows": [300]}, "no row 300"),
        ({"exclude_rows": [-1]}, "no row -1"),
        ({"exclude_rows": [1], "only_rows": [1]}, "Every row is set aside"),
        ({"weights": {"spend": -1}}, "“spend”, -1, is negative"),
        ({"weights": {"spent": 1}}, "no column “spent”"),
        ({"fill": {"plan": 3}}, "no number can fill it"),
        ({"log": ["spend"], "no_log": ["spend"]}, "in both"),
        ({"derived": ["sum(spend,plan)"]}, "“plan” is not a column of numbers"),
        ({"derived": ["ratio(spend)"]}, "choose 2 different columns"),
        ({"derived": ["years_since(visits)"]}, "neither dates nor years"),
        ({"derived": ["noise=sum(spend,visits)"]}, "a column “noise” already"),
        ({"derived": ["__import__('os')"]}, "how is"),
    ],
)
def test_a_mistake_is_named(frame, settings, message):
    with pytest.raises(LloydlabError, match=message):
        cluster(frame, 3, **settings)


@pytest.mark.parametrize(
    "record",
    [
        Condition("a <= b", "in", ["x,y", " 'z'"]),
        Condition("made in", "==", "is blank"),
        Condition("{x}", "not_blank"),
        Derived("ratio", ["a,b", "c)"], "d=e"),
        Measure("sum", "a (b)", "", "c over d"),
    ],
    ids=str,
)
def test_any_name_survives_being_written_as_a_word(record):
    assert type(record).given(str(record)) == record


def test_a_value_that_no_row_has_or_that_could_be_read_two_ways_is_named(frame, tmp_path):
    assert "No row has “Basic” in “plan”." in cluster(frame, 2, where=["plan in gold,Basic"]).warnings
    frame.to_csv(path := tmp_path / "german.csv", sep=";", decimal=",", index=False)
    with pytest.raises(LloydlabError, match="Write 1000 or 1,0000"):
        cluster(path, 2, where=["spend < 1.000"])
    assert (cluster(path, 2, where=[str(Condition("noise", "<", 1.234))]).labels >= 0).sum() == (
        frame.noise < 1.234
    ).sum()
