"""One declaration of the settings serves every interface."""

from dataclasses import dataclass

import click
import numpy as np
import pytest

from lloydlab import cluster
from lloydlab.cli import options
from lloydlab.errors import BadInput
from lloydlab.settings.clustering import FitSettings, Settings, TableElbowSettings
from lloydlab.settings.fields import declared, setting
from lloydlab.settings.reading import ReadOptions


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("k", 0, "k is 0, but it should be greater than or equal to 1."),
        ("seed", -1, "seed is -1, but it should be greater than or equal to 0."),
        ("tol", -0.5, "tol is -0.5, but it should be greater than or equal to 0."),
        ("k_max", 0, "k_max is 0, but it should be greater than or equal to 1."),
    ],
)
def test_every_interface_refuses_a_value_in_the_same_words(customers, user, refused, lloydlab, name, value, message):
    with pytest.raises(BadInput) as error:
        cluster("customers.csv", **{name: value})
    assert str(error.value) == message
    refused(user.ask("POST", "sessions", {"dataset_id": user.upload(), name: value}), 422, message)
    assert message in lloydlab("fit", "customers.csv", declared(Settings)[name].flags[0], value, code=1).stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"iteration": -1}, "iteration is -1"),
        ({"features": "spend"}, "features is 'spend', but it should be a valid list"),
        ({"names": "ab"}, "names is 'ab'"),
        ({"log": [3]}, "log holds 3"),
        ({"k": True}, "k is True"),
        ({"tol": np.inf}, "finite"),
        ({"scale": "unit"}, "'standard'"),
        ({"init": [[1, "x"]]}, "init holds 'x'"),
        ({"sede": 1}, "no setting named 'sede'. Did you mean seed?"),
    ],
)
def test_python_names_what_is_wrong(customers, settings, message):
    with pytest.raises(BadInput, match=message):
        cluster("customers.csv", **settings)


def test_numpy_and_pandas_values_count_as_plain_ones(customers):
    rows = customers[["visits", "noise"]]
    given = FitSettings.of({"k": np.int32(2), "features": rows.columns, "init": rows[:2], "tol": np.float32(0.5)})
    assert given == FitSettings(k=2, features=["visits", "noise"], init=rows[:2].to_numpy().tolist(), tol=0.5)


def test_a_misspelt_field_is_refused_in_every_part_of_a_request(user, refused):
    session = user.session()
    refused(user.ask("GET", f"sessions/{session}/centroids.csv?iteraton=0"), 422, "'iteraton'", "mean iteration")
    refused(user.ask("GET", f"sessions/{session}/iterations/0?scaled=true"), 422, "'scaled'")
    refused(user.ask("POST", f"sessions/{session}/stability", {"iteration": 0}), 422, "'iteration'")
    refused(user.send("a,b\n1,2\n3,5\n", seperator=";"), 422, "mean separator")
    refused(user.ask("POST", "sessions", {"k": 2}), 422, "dataset_id is missing")


def test_read_options_are_checked_when_they_are_made():
    assert ReadOptions("tab", header_row="2") == ReadOptions("\t", header_row=2)
    with pytest.raises(BadInput, match="header_row is -1"):
        ReadOptions(header_row=-1)


def test_a_clustering_keeps_its_settings(customers):
    found = cluster("customers.csv", 4, init="canopy", tight=1, clip=True).clustering
    assert found.settings == Settings(k=4, init="canopy", tight=1, clip=True, features=["spend", "visits", "noise"])


def test_a_new_setting_becomes_an_option_by_itself():
    @dataclass(frozen=True, kw_only=True)
    class More(Settings):
        n_tries: int = setting(2, "How often to try.", ge=1)

    command = click.command()(options.of(More)(lambda **given: options.take(More, given)))
    assert command(["--n-tries", "5", "--clip"], standalone_mode=False) == More(n_tries=5, clip=True)


@pytest.mark.parametrize(("path", "kind"), [("sessions", Settings), ("datasets/{id}/elbow", TableElbowSettings)])
def test_the_api_documents_every_setting_with_its_help(user, path, kind):
    document = user.get("openapi.json")
    reference = document["paths"][f"/api/{path}"]["post"]["requestBody"]["content"]["application/json"]["schema"][
        "$ref"
    ]
    found = document["components"]["schemas"][reference.rpartition("/")[2]]["properties"]
    assert all(found[name]["description"] == each.help for name, each in declared(kind).items())
