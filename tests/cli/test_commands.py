import json
import os
import re
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lloydlab import KMeans, ReadOptions, cluster
from lloydlab.analysis.export.command import command
from lloydlab.cli import main
from lloydlab.tables import read_table


def test_inspect_tells_how_the_file_was_read(lloydlab, tmp_path):
    (path := tmp_path / "sales.csv").write_text("Sales in May\n\nshop;sum\na;1,5\nb;2,5\nc;5,0\nTotal;9,0\n")
    assert json.loads(lloydlab("inspect", path, "--json").stdout) == asdict(read_table(path).summary)
    printed = lloydlab("inspect", path).stdout
    assert "separated by semicolons, decimal comma, header on line 3" in printed
    assert re.search(r"sum +number +yes +0 +3 ", printed)
    assert re.search(r"7 +totals", printed)


def test_fit_equals_the_estimator_on_scaled_columns(lloydlab, customers):
    printed = lloydlab(
        "fit", "customers.csv", "-k", 3, "-x", "spend", "--scale", "standard", "-o", "out.csv", "--json"
    ).stdout
    values = customers[["visits", "noise"]].to_numpy()
    expected = KMeans(3).fit((values - values.mean(0)) / values.std(0))
    assert json.loads(printed)["cost"] == pytest.approx(expected.inertia_)
    assert (pd.read_csv("out.csv").cluster - 1).tolist() == expected.labels_.tolist()


def test_fit_without_k_takes_what_elbow_suggests(lloydlab, customers):
    words = "customers.csv", "--features", "visits,joined"
    choice = json.loads(lloydlab("elbow", *words, "--k-max", 6, "--json").stdout)
    assert (choice["k"], choice["ks"]) == (3, [1, 2, 3, 4, 5, 6])
    assert json.loads(lloydlab("fit", *words, "--json").stdout)["cost"] == pytest.approx(choice["costs"][2])
    assert "→ 3" in lloydlab("elbow", *words).stdout


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_fit_writes_every_download_and_assign_agrees(lloydlab, customers):
    outputs = "-o rows.xlsx --model m.json --report r.html --centroids c.csv --history h.csv"
    words = f"fit customers.csv -k 3 --name Loyal --explain --check --compare plan {outputs}".split()
    printed = lloydlab(*words).stdout
    assert all(text in printed for text in ("Loyal", "Separation", "These rules", "outlying", "Jaccard", "Rand index"))
    assert all("Loyal" in Path(name).read_text() for name in ("m.json", "r.html", "c.csv", "h.csv"))
    assert {"profile", "rules", "stability", "cross_table"} < set(json.loads(lloydlab(*words, "--json").stdout))
    assert "Originally" in lloydlab("assign", "m.json", "customers.csv", "-o", "rows.parquet").stdout
    fitted, assigned = pd.read_excel("rows.xlsx", engine="calamine"), pd.read_parquet("rows.parquet")
    assert fitted.cluster_name.tolist() == assigned.cluster_name.tolist()
    assert assigned.id.tolist() == customers.id.tolist()
    assert lloydlab("assign", "m.json", "customers.csv", "-o", "-").stdout.count("\n") == 301


SESSIONS = [
    {"k": 5, "seed": 7, "init": "uniform", "search": "none", "max_iter": 2, "scale": "minmax", "blanks": "zero"},
    {"k": 4, "features": ["plan", "spend"], "log": ["spend"], "clip": True, "blanks": "drop", "search": "thorough"},
    {"k": 4, "init": "canopy", "loose": 2.5, "tight": 1.0, "tol": 0.05, "search": "none"},
    {"k": 6, "init": "random", "iteration": 1, "names": ["", "it's $(echo x) `y`", "-k", "two\nlines\x1b!é"]},
    {"init": [[100, 40], [-5.5, 3]], "features": ["spend", "visits"], "search": "none", "max_iter": 1},
    {"init": [[0.1 / 3, 1, 0, 0], [-1, 0, 0.5, 0.5]], "scaled": True, "features": ["noise", "plan"], "iteration": 0},
    {"k": 3, "features": ["a,b", "a", "b"], "read": ReadOptions(",", "utf-8", ".", 1, day_first=False)},
    {"k": 3, "features": ["a", "b"], "read": ReadOptions(day_first=True)},
]


@pytest.mark.parametrize("settings", SESSIONS, ids=range(len(SESSIONS)))
def test_the_command_reproduces_the_session_through_a_shell(lloydlab, customers, settings):
    name = "-my $HOME's.csv"
    customers.assign(**{"a": customers.noise**2, "b": customers.visits % 5, "a,b": customers.noise}).to_csv(name)
    found = cluster(name, **settings)
    found.save("expected.csv")
    line = command(found.clustering, name, settings.get("read"))
    assert line.isprintable()
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {line}"]).decode().split("\0")[1:-1]
    lloydlab(*words)
    assert Path(words[-1]).read_bytes() == Path("expected.csv").read_bytes()


def test_every_option_is_documented():
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text("utf-8")
    flags = {
        flag
        for name in ("inspect", "fit", "elbow", "assign", "sql")
        for p in main.commands[name].params
        for flag in p.opts
    }
    assert {flag for flag in flags if flag.startswith("-") and not re.search(rf"`{flag}[` ]", manual)} == set()


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("fit absent.csv", 2, "does not exist"),
        ("fit customers.csv -k 999", 1, "K is 999, but only 300 rows differ"),
        ("fit customers.csv -f spent", 1, "no column “spent”"),
        ("fit customers.csv --centroid 1,2", 1, "one finite number for each"),
        ("fit customers.csv --centroid one", 2, "Give numbers"),
        ("fit customers.csv -k 1 --name a --name b", 1, "2 names, but K is 1"),
        ("fit customers.csv -o ./customers.csv", 2, "would overwrite"),
        ("fit customers.csv -o link.csv", 2, "would overwrite"),
        ("fit customers.csv -o a --model a", 2, "would overwrite"),
        ("fit customers.csv -o absent/out.csv", 2, "does not exist"),
        ("fit customers.csv -o - --json", 2, "Only one"),
        ("assign customers.csv customers.csv -o out.csv", 1, "not a Lloydlab model"),
    ],
)
def test_a_mistake_gets_a_message_and_an_exit_code_and_writes_nothing(lloydlab, customers, words, code, message):
    Path("link.csv").symlink_to("customers.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    ran = lloydlab(*words.split(), code=code)
    assert message in ran.stderr
    assert (ran.stdout, {path: path.read_bytes() for path in Path().iterdir()}) == ("", before)


def test_control_characters_never_reach_the_terminal(lloydlab, tmp_path):
    lines = [f"{n},{n % 3},{'a' if n % 2 else 'b'}\x9b2J\u202e" for n in np.arange(40) ** 2]
    (path := tmp_path / "table.csv").write_text("\n".join(["x\x1b]0;title\x07,y,z", *lines]), "utf-8")
    for words, code in (["inspect"], 0), (["fit", "-k2", "--explain", "--compare=z"], 0), (["fit", "-f", "w"], 1):
        printed = lloydlab(*words, path, code=code).output
        assert r"x\x1b]0;title\x07" in printed
        assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [("fit --help", {"numpy", "rich"}), ("fit customers.csv -o out.csv --model m.json", {"pandas", "sklearn"})],
)
def test_commands_import_only_what_they_use(customers, words, unwanted):
    ran = subprocess.run([sys.executable, "-X", "importtime", "-m", "lloydlab", *words.split()], capture_output=True)
    imported = set(re.findall(r"\| +(\w+)$", ran.stderr.decode(), re.MULTILINE))
    assert (ran.returncode, "click" in imported) == (0, True)
    assert not imported & {"flask", "dask", "plotly", *unwanted}


def test_a_file_can_be_piped_in_and_printed_to_a_legacy_code_page():
    words = [sys.executable, "-m", "lloydlab", "inspect", "/dev/stdin"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output(words, input="größe,重さ\n1,2\n3,5\n".encode(), env=environment).decode("cp1252")
    assert "2 rows, 2 columns" in printed
    assert "größe" in printed
