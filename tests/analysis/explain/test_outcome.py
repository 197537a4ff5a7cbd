import numpy as np
import pandas as pd
import pytest

from lloydlab import LloydlabError, cluster


@pytest.fixture
def frame(customers):
    churned = np.random.default_rng(0).random(300) < np.where(customers.visits > 30, 0.4, 0.1)
    return customers.rename(columns={"id": "customer_id"}).assign(
        churn=np.where(churned, "Yes", "No"), lost=churned.astype(int), profit=customers.noise - 1
    )


@pytest.fixture
def found(frame):
    return cluster(frame, 3, features=["spend", "visits"], exclude_rows=[0, 1])


def by_cluster(frame, found):
    return frame[found.labels >= 0].groupby(found.labels[found.labels >= 0])


def test_a_number_gives_its_mean_total_and_share(frame, found):
    spend, clusters = by_cluster(frame, found).spend, found.outcome("spend").clusters
    assert [each.mean for each in clusters] == pytest.approx(spend.mean().tolist())
    assert [each.total for each in clusters] == pytest.approx(spend.sum().tolist())
    shares = spend.sum() / spend.sum().sum()
    assert [each.share_of_total for each in clusters] == pytest.approx(shares.tolist())
    assert clusters[0].line == f"{spend.size()[0] / 298:.0%} of customers, {shares[0]:.0%} of spend"


def test_a_total_below_zero_has_no_shares_and_an_age_is_told_by_its_mean(frame):
    found = cluster(frame.assign(profit=frame.spend - 200, age=20 + frame.index % 50), 3, features=["spend", "visits"])
    assert [each.share_of_total for each in found.outcome("profit").clusters] == [None] * 3
    assert ", mean age " in found.outcome("age").clusters[0].line
    assert (bool(found.outcome("spend").caveat), found.outcome("age").caveat) == (True, "")


def test_a_category_gives_the_share_of_each_level(frame, found):
    expected = by_cluster(frame, found).plan.value_counts(normalize=True).unstack(fill_value=0)
    for each, (_, shares) in zip(found.outcome("plan").clusters, expected.iterrows(), strict=True):
        assert each.shares == pytest.approx(shares.to_dict())


@pytest.mark.parametrize(("column", "yes"), [("churn", "Yes"), ("lost", "1")])
def test_a_yes_no_column_gives_its_rate_there_and_in_the_profile(frame, found, column, yes):
    rates, clusters = by_cluster(frame, found).lost.mean().tolist(), found.outcome(column).clusters
    assert [each.mean for each in clusters] == [each.shares[yes] for each in clusters] == pytest.approx(rates)
    assert found.profile.loc[column].loc["share" if yes == "Yes" else "mean"].tolist()[2:] == pytest.approx(rates)


def test_every_interface_gives_it(frame, user, lloydlab, refused):
    frame.to_csv("table.csv", index=False)
    expected = cluster("table.csv", 3).outcome("spend").clusters
    session = user.session(user.upload(frame.to_csv(index=False)))
    assert user.get(f"sessions/{session}/outcome?column=spend")["clusters"] == list(map(vars, expected))
    assert f"{expected[0].total:,.0f}" in lloydlab("fit", "table.csv", "-k", 3, "--outcome", "spend").stdout
    refused(user.ask("GET", f"sessions/{session}/report.html?outcome=spent"), 422, "no column “spent”")
    with pytest.raises(LloydlabError, match="no column “spent”"):
        cluster(frame, 3, outcome="spent")


def test_yes_no_columns_are_described_by_shares_and_rules_by_words():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"car": rng.integers(2, size=400), "teens": rng.choice(3, 400, p=[0.5, 0.47, 0.03])})
    found = cluster(frame, 4, scale="standard")
    traits = {trait for each in found.summaries for trait in each.line.split(", ")}
    assert traits == {"all with car", "none with car", "all with teens", "none with teens"}
    assert {c.text for rule in found.rules().rules for c in rule.conditions} == {
        "no car",
        "with car",
        "no teens",
        "with teens",
    }


@pytest.mark.parametrize(("width", "k"), [(1, 12), (2, 60), (6, 40)])
def test_no_two_clusters_share_a_line_or_a_suggested_name(width, k):
    found = cluster(pd.DataFrame(np.random.default_rng(0).normal(size=(900, width))).add_prefix("x"), k)
    lines = [each.line for each in found.summaries]
    assert len(set(lines)) == len(set(found.named().clustering.names)) == k
    assert not any(line.endswith(f" ({n})") for n, line in enumerate(lines, 1))  # They differ in what they say.
