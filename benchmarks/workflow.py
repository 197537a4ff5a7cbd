"""The whole job on 250,000 x 8: read, scale, try K from 1 to 10, fit, and write the labelled rows.

The usual script against Lloydlab over HTTP, and against the command line with its start-up.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import blobs, print_header, print_row, timed
from tests.live import Client, Server

N_ROWS, N_FEATURES, K, K_MAX = 250_000, 8, 5, 10
TABLES = {"apart": 10.0, "overlapping": 4.0}

USUAL_SCRIPT = f"""
import json, sys, time
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

start = time.perf_counter()
frame = pd.read_csv(sys.argv[1])
X = StandardScaler().fit_transform(frame)
fits = [KMeans(k, n_init=10, random_state=0).fit(X) for k in range(1, {K_MAX} + 1)]
frame.assign(cluster=fits[{K} - 1].labels_).to_csv(sys.argv[2], index=False)
print(json.dumps([time.perf_counter() - start, [fit.inertia_ for fit in fits]]))
"""


def python(*words: object) -> bytes:
    return subprocess.check_output([sys.executable, *map(str, words)])


def elbow_costs(client: Client, dataset: str, **settings: str) -> list[float]:
    job = client.call("POST", f"datasets/{dataset}/elbow", {"k_max": K_MAX, **settings})
    return client.ended(job["id"])["result"]["costs"]


def over_http(client: Client, table: Path, output: Path) -> str:
    dataset = client.upload(table.read_bytes())
    elbow_costs(client, dataset)
    session = client.call("POST", "sessions", {"dataset_id": dataset, "k": K})["id"]
    output.write_bytes(client.get(f"/api/sessions/{session}/export.csv").content)
    return dataset


def by_commands(table: Path, output: Path) -> None:
    python("-m", "lloydlab", "elbow", table, "--k-max", K_MAX)
    python("-m", "lloydlab", "fit", table, "-k", K, "--output", output)


def compare(name: str, folder: Path, client: Client) -> None:
    table, output = folder / "table.csv", folder / "out.csv"
    values = blobs(N_ROWS, N_FEATURES, K, apart=TABLES[name]) * np.geomspace(1, 1000, N_FEATURES)
    pd.DataFrame(values.round(4)).add_prefix("x").to_csv(table, index=False)
    whole, printed = timed(lambda: python("-c", USUAL_SCRIPT, table, output))
    after_imports, their_costs = json.loads(printed)
    http, dataset = timed(lambda: over_http(client, table, output))
    costs = elbow_costs(client, dataset, scale="standard")  # Costs compare only under the script's scaling.
    exported = output.read_bytes()
    commands, _ = timed(lambda: by_commands(table, output))
    assert output.read_bytes() == exported
    print_row(
        name,
        f"{after_imports:.1f} s",
        f"{http:.2f} s ({after_imports / http:.1f}x)",
        f"{whole:.1f} s",
        f"{commands:.2f} s ({whole / commands:.1f}x)",
        f"{np.max(np.divide(costs, their_costs)) - 1:+.3%}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", choices=TABLES, help="only this table")
    only = parser.parse_args().groups
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data") as server:
        print_header("Groups", "Script, after imports", "HTTP", "Script", "`elbow`, then `fit`", "Worst cost at any K")
        for name in [only] if only else TABLES:
            compare(name, Path(folder), Client(server))
        print(
            f"\n`lloydlab --help`: {min(timed(lambda: python('-m', 'lloydlab', '--help'))[0] for _ in range(5)):.2f} s"
        )


if __name__ == "__main__":
    main()
