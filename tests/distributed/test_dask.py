"""Dask, on a real cluster of two worker processes on loopback."""

import json
import os
import signal
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client

from lloydlab import KMeans, Model, assign, choose_k, cluster
from lloydlab.cli import inputs
from lloydlab.distributed import partitions, parts, workers
from lloydlab.distributed.partitions import Partitions, blocks_of
from lloydlab.engine import run
from lloydlab.engine.plan import Plan
from lloydlab.engine.points import Points
from lloydlab.errors import BadInput

rng = np.random.default_rng(0)
X = rng.normal(size=(6000, 3)) + 7 * np.eye(4, 3)[np.sort(rng.integers(4, size=6000))] + [1e6, 0, 0]
CHUNKS = (2500, 0, 1, 3499), (2, 1)


@pytest.fixture(scope="module")
def client():
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as client:
        yield client


@pytest.fixture
def small_samples(client, monkeypatch):
    """So that these tables count as large."""
    monkeypatch.setattr(partitions, "SAMPLE_ROWS", 1000)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The rows in `whole.csv`, and in `parts/` as they might arrive: mixed formats, a subfolder, empty files."""
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(seq=range(len(X)), day=pd.Timestamp("2024-01-13"))
    frame.loc[::2, "day"] += pd.Timedelta(days=2)
    frame.to_csv("whole.csv", index=False)
    Path("parts/more").mkdir(parents=True)
    frame[:2500].to_parquet("parts/1.parquet", index=False)
    frame[:0].to_parquet("parts/2.parquet", index=False)
    frame[2500:2501].to_csv("parts/3.csv", index=False)
    frame[2501:][frame.columns[::-1]].to_csv(
        "parts/more/1.csv.gz", index=False, sep=";", decimal=",", date_format="%d.%m.%Y"
    )
    for empty in "parts/4.csv", "parts/_SUCCESS":
        Path(empty).touch()
    return frame


@pytest.fixture
def on_cluster(lloydlab, client, small_samples):
    return lambda words, **options: lloydlab(*words.split(), "--scheduler", client.scheduler.address, **options)


@pytest.mark.parametrize("options", [{}, {"tol": 0.01}, {"max_iter": 2}], ids=str)
def test_the_same_start_gives_the_same_bits_as_in_memory(small_samples, options):
    start = np.vstack([X[:4], [0, 0, 0]])  # The last gets no rows, and has to be moved.
    here, there = (KMeans(5, init=start, search="none", **options).fit(x) for x in (X, da.from_array(X, CHUNKS)))
    assert np.array_equal(there.cluster_centers_, here.cluster_centers_)
    assert (there.n_iter_, there.inertia_) == (here.n_iter_, pytest.approx(here.inertia_, rel=1e-12))
    assert np.array_equal(there.labels_.compute(), here.labels_)


def test_a_data_frame_is_searched_on_a_sample_and_finished_on_every_row(small_samples):
    frame = dd.from_pandas(pd.DataFrame(X, columns=["a", "b", "c"]), npartitions=3)
    model = KMeans(4).fit(frame)
    assert model.inertia_ == pytest.approx(KMeans(4).fit(X).inertia_)
    assert np.array_equal(model.predict(frame).compute(), model.predict(frame.compute()))
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["c", "b", "a"]])
    choice = choose_k(frame, 6)
    assert (choice.k, choice.costs[3]) == (4, pytest.approx(model.inertia_, rel=0.1))
    assert "sample of 1,000 of the 6,000 rows" in choice.reason


def test_a_bad_partition_is_named(client):
    good = pd.DataFrame({"a": [1.0, 2], "b": [3.0, 5]})
    for bad, message in [
        (good.rename(columns={"b": "c"}), "Partition 1 has other columns"),
        (good.assign(b=np.nan), "Partition 1: The data holds NaN"),
        (good.assign(b="word"), "Partition 1 holds more than numbers"),
    ]:
        with pytest.raises(BadInput, match=message):
            KMeans(2).fit(dd.from_map(lambda part: part, [good, bad], meta=good, enforce_metadata=False))


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_a_folder_gives_the_model_and_labels_of_the_whole_file(on_cluster, folder, scale):
    start = X[:4].tolist()
    words = " ".join(f"--centroid {a},{b},{c}" for a, b, c in start)
    on_cluster(f"fit parts -f a,b,c {words} --search none --scale {scale} -o out --model m.json")
    whole, model = cluster("whole.csv", init=start, search="none", scale=scale), Model.load("m.json")
    assert np.abs(model.centroids - whole.clustering.centroids).max() < 1e-9
    assert assign(model, "whole.csv").labels.tolist() == whole.labels.tolist()
    written = [
        pd.read_parquet("out/1.parquet"),
        pd.read_csv("out/3.csv"),
        pd.read_csv("out/more/1.csv.gz.csv", sep=";", decimal=","),
    ]
    assert (pd.concat(written).cluster - 1).tolist() == whole.labels.tolist()
    summary = json.loads(on_cluster("assign m.json parts/**/*.* --json").stdout)
    assert [each["size"] for each in summary["clusters"]] == model.sizes == np.bincount(whole.labels).tolist()


def test_the_features_and_k_of_a_folder_are_those_of_the_whole_file(on_cluster, folder):
    for command in "elbow", "fit":
        found = json.loads(on_cluster(f"{command} parts --k-max 6 --json").stdout)
        assert (found["features"], found["k"]) == (["a", "b", "c"], 4)
        assert found["warnings"] == ["Found no rows in “2.parquet”, “4.csv”."]


def test_the_sample_takes_the_same_share_of_every_file(small_samples, folder):
    found = parts.Parts(inputs.Input.find([Path("parts")]).paths, parts.ReadOptions())
    assert found.n_rows == 6000
    assert set(found.table.numbers("day")) == {19735, 19737}
    assert (found.table.numbers("seq") < 2500).mean() == pytest.approx(2500 / 6000, abs=0.002)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b,c,seq,day,d\n1,2,3,4,,5\n", "bad.csv has other columns than the rest: it adds “d”"),
        (b"PAR1\x15\x04\x00\x00 torn", "bad.csv: "),
    ],
    ids=["other columns", "unreadable"],
)
def test_a_bad_file_is_named_and_leaves_no_output(on_cluster, folder, content, message):
    cluster("whole.csv", 4).save("m.json")
    Path("parts/bad.csv").write_bytes(content)
    for command in "fit parts -k 4 --model new.json", "assign m.json parts":
        assert message in on_cluster(f"{command} -o out", code=1).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["m.json", "parts", "whole.csv"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-o parts/out", "would become a part"),
        ("-o whole.csv", "Name a new one"),
        ("-o .", "Name a new one"),
        ("--report r.html", "need the table in memory"),
    ],
)
def test_what_a_folder_cannot_give_is_refused_at_once(lloydlab, folder, words, message):
    assert message in lloydlab("fit", "parts", *words.split(), code=2).stderr


def test_without_dask_the_error_says_what_to_install(lloydlab, folder, monkeypatch):
    monkeypatch.setattr(workers, "find_spec", lambda name: None)
    assert "pip install 'lloydlab[dask]'" in lloydlab("fit", "parts", code=1).stderr


def test_a_worker_killed_in_the_middle_of_a_fit_changes_nothing(client):
    plan, killed = Plan(6, X[:6], search="none"), []
    rows = Partitions(blocks_of(da.from_array(X, (1000, 3))))

    def watch(done):
        if done > 0.27 and not killed:
            holder = max(client.has_what().items(), key=lambda held: len(held[1]))[0]
            killed.append(client.run(os.getpid)[holder])
            os.kill(killed[0], signal.SIGKILL)

    end, expected = rows.fit(plan, rows.sample(0), watch), run.fit(Points(X), plan)
    assert killed
    assert (end.iteration, end.centroids.tolist()) == (expected.iteration, expected.centroids.tolist())


def test_a_wild_value_that_the_sample_misses_is_clipped(on_cluster, folder):
    folder[:1].assign(b=1e9).to_csv("parts/5.csv", index=False)
    found = json.loads(on_cluster("fit parts -f a,b,c -k 4 --json").stdout)
    assert min(found["sizes"]) > 1000
    assert "1 column clipped" in found["preparation"]


@pytest.mark.parametrize("where", ["b < 5", "seq >= 5700"], ids=["most rows", "too few for a plain sample"])
def test_filters_and_weights_give_what_they_do_in_memory(folder, on_cluster, lloydlab, where):
    words = f"-k 3 -f a,b,c --scale standard --weights c=4 --where {where.replace(' ', '')} --json"
    there, here = (
        json.loads(on_cluster(f"fit parts {words} -o out").stdout),
        json.loads(lloydlab("fit", "whole.csv", *words.split()).stdout),
    )
    assert (there["n_rows"], there["cost"]) == (len(folder.query(where)), pytest.approx(here["cost"], rel=1e-6))
    assert pd.read_parquet("out/1.parquet").left_out.notna().tolist() == (~folder[:2500].eval(where)).tolist()


@pytest.mark.parametrize(
    ("words", "name"),
    [("--per seq", "--per"), ("--derived sum(a,b)", "derived"), ("--exclude-rows 1", "exclude_rows")],
)
def test_what_dask_cannot_do_is_refused_by_name(folder, on_cluster, words, name):
    assert name in on_cluster(f"fit parts -k 2 {words}", code=2 if name == "--per" else 1).stderr


def test_cosine_gives_what_it_does_in_memory(folder, on_cluster, lloydlab):
    words = "-k 4 -f a,b,c --scale standard --distance cosine --json"
    there, here = on_cluster(f"fit parts {words}"), lloydlab("fit", "whole.csv", *words.split())
    assert json.loads(there.stdout)["cost"] == pytest.approx(json.loads(here.stdout)["cost"], rel=1e-6)


def test_parts_keep_every_cell_and_get_one_schema_and_names_of_their_own(on_cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "typed", "named":
        Path(name).mkdir()
    frame = pd.DataFrame({"x": np.arange(9.0) ** 2, "y": np.arange(9) % 4})
    codes = ["12", "B2", "C3", "7", "8", "9", "10", "11", "12"]
    frame.assign(code=codes, note="a").to_parquet("typed/1.parquet")
    frame.assign(code=range(9), note=None, y=frame.y / 2)[["y", "x", "note", "code"]].to_parquet("typed/2.parquet")
    on_cluster("fit typed -k 2 -f x,y -o out")
    rows = pd.read_parquet("out")
    assert rows.code.tolist() == [*codes, *map(str, range(9))]
    assert rows.y.tolist() == [*frame.y, *frame.y / 2]

    frame.to_csv("named/a.tsv", index=False)
    frame.assign(y="unknown").to_csv("named/a.tsv.csv", index=False)
    frame.to_csv("named/b.txt", index=False, sep="\t")
    assert "Filled 9 blank cells." in on_cluster("fit named -k 2 -f x,y -o named-out").stderr
    assert sorted(path.name for path in Path("named-out").iterdir()) == ["a.tsv.csv", "a.tsv.csv.csv", "b.txt.tsv"]
    assert pd.read_csv("named-out/a.tsv.csv").y.tolist() == ["unknown"] * 9
