import os

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from lloydlab import cluster
from lloydlab.cli import main
from lloydlab.web import create_app
from lloydlab.workspace.config import Config
from tests.user import User


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture
def customers(tmp_path, monkeypatch):
    """Three groups in `customers.csv`, in the working folder, with an ID, a date, a category and a few blanks."""
    rng = np.random.default_rng(0)
    group = rng.permutation(np.repeat([0, 1, 2], [150, 100, 50]))
    frame = pd.DataFrame(
        {
            "id": [f"{number:05}" for number in range(300)],
            "spend": (np.array([100, 400, 900])[group] * rng.lognormal(0, 0.15, 300)).round(2),
            "visits": rng.poisson(np.array([40, 8, 20])[group]),
            "noise": rng.normal(size=300).round(3),
            "joined": (pd.Timestamp("2020-01-01") + pd.to_timedelta(400 * group + rng.integers(99, size=300), "D")),
            "plan": np.array(["free", "basic", "gold"])[np.where(rng.random(300) < 0.9, group, 0)],
        }
    )
    frame.loc[[3, 30, 200], "spend"] = np.nan
    monkeypatch.chdir(tmp_path)
    frame.to_csv("customers.csv", index=False)
    return frame


@pytest.fixture
def result(customers):
    return cluster("customers.csv", 3, features=["spend", "visits"], blanks="drop")


@pytest.fixture
def lloydlab():
    """Run a command, and require its exit code."""

    def run(*words, code=0):
        ran = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        assert ran.exit_code == code, ran.output
        return ran

    return run


@pytest.fixture
def open_app(tmp_path):
    """Makes a user of a new app. Every app of one test has the same data folder."""
    return lambda **settings: User(create_app(Config(data_dir=tmp_path / "data", **settings)))


@pytest.fixture
def user(open_app):
    return open_app()


@pytest.fixture
def refused():
    def check(response, status, *words):
        assert (response.status_code, response.mimetype) == (status, "application/problem+json"), response.text
        assert response.json["status"] == status
        for word in words:
            assert word in response.json["detail"]

    return check


@pytest.fixture
def labelled(customers, result):
    return customers.assign(cluster=result.labels).query("cluster >= 0")
