"""Rolling orders up against pandas' groupby, and changing a filter against starting a session without one."""

import io
import itertools
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import best_time, blobs, main, milliseconds, print_header, print_row, timed
from lloydlab.settings.shaping import RollupSettings
from lloydlab.tables import from_frame, roll_up
from lloydlab.web import create_app
from lloydlab.workspace.config import Config

KEYS = {"whole numbers": lambda n: n + 10_000, "long numbers": lambda n: n * 7919 + 10**9, "text": "C{:07}".format}


def orders(n_rows: int, kind: str, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    keys = np.array([KEYS[kind](n) for n in range(n_rows // 8)])
    return pd.DataFrame(
        {
            "customer_id": keys[(len(keys) * rng.random(n_rows) ** 2).astype(int)],
            "date": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(730, size=n_rows), "D"),
            "items": 1 + rng.poisson(2, n_rows),
            "amount": rng.lognormal(3, 1, n_rows).round(2),
        }
    )


def with_pandas(frame: pd.DataFrame) -> pd.DataFrame:
    amounts = {f"{how} {name}": (name, how) for name in ("items", "amount") for how in ("sum", "mean")}
    found = frame.groupby("customer_id").agg(last=("date", "max"), count=("date", "size"), **amounts)
    return found.assign(last=(found["last"].max() - found["last"]).dt.days)


def rollups(_: Path | None, seed: int) -> None:
    print_header("Orders", "Key", "Ours, ms", "pandas, ms", "Ratio", "Our NumPy memory, MB")
    for n_rows, kind in itertools.product([200_000, 2_000_000, 20_000_000], KEYS):
        frame = orders(n_rows, kind, seed)
        ours = partial(roll_up, from_frame(frame), RollupSettings(by="customer_id"))
        (seconds, table), (theirs, expected) = best_time(ours, 2), best_time(partial(with_pandas, frame), 2)
        np.testing.assert_allclose(np.column_stack(list(map(table.numbers, table.selected))), expected)
        tracemalloc.start()
        ours()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print_row(f"{n_rows:,}", kind, *map(milliseconds, (seconds, theirs)), f"{theirs / seconds:.1f}x", peak >> 20)


def filters(_: Path | None, seed: int) -> None:
    print_header("Rows x 8", "A new session, ms", "With a filter that keeps 99%", "Keeps half", "Counting the rows")
    for n_rows in 100_000, 1_000_000:
        frame = pd.DataFrame(blobs(n_rows, 8, 5, seed).round(3)).add_prefix("x")
        with tempfile.TemporaryDirectory() as folder:
            client = create_app(Config(data_dir=Path(folder))).test_client()
            file = io.BytesIO(frame.to_csv(index=False).encode()), "table.csv"
            times = filter_times(client, client.post("/api/datasets", data={"file": file}).json["id"], frame)
        print_row(f"{n_rows:,}", *map(milliseconds, times))


def filter_times(client, dataset_id: str, frame: pd.DataFrame) -> np.ndarray:
    """The median of several tries, each with a recipe that has not been fitted before."""
    times = []
    for n in range(1, 8):
        where = [[], *([{"column": "x0", "op": "<", "value": frame.x0.quantile(q - n / 1e4)}] for q in (0.99, 0.5))]
        body = {"dataset_id": dataset_id, "k": 5, "weights": {"x1": 1 + n / 1e4}}
        runs = [timed(partial(client.post, "/api/sessions", json=body | {"where": each})) for each in where]
        count = timed(
            partial(client.post, f"/api/sessions/{runs[0][1].json['id']}/row-count", json={"where": where[2]})
        )
        assert all(answer.status_code < 300 for _, answer in [*runs, count])
        times.append([seconds for seconds, _ in [*runs, count]])
    return np.median(times, axis=0)


if __name__ == "__main__":
    main(__doc__, rollups, filters)
