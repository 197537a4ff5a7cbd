"""How many published optima `prove` confirms, and how long it takes.

python -m benchmarks.proof --data DIR [SET ...]
"""

import argparse
import csv
from functools import partial
from pathlib import Path

from benchmarks.timing import print_header, print_row, read_matrix, timed
from lloydlab.analysis.precompile import precompile
from lloydlab.engine.bound import prove
from lloydlab.engine.points import Points
from lloydlab.engine.search.driver import best_found


def report(data: Path, name: str) -> None:
    points = Points(read_matrix(data / "optima" / f"{name}.csv"))
    optima = csv.DictReader((data / "optima.csv").read_text().splitlines())
    times, left = [], []
    for k, optimum in ((int(row["k"]), float(row["cost"])) for row in optima if row["dataset"] == name):
        took, proof = timed(partial(prove, points.matrix, best_found(points, k, effort="thorough").centroids))
        assert proof.lower_bound <= optimum * (1 + 1e-5), f"The bound for {name} at K={k} passes the optimum."
        times.append(took)
        if not proof.proved:
            left.append(f"K={k}: {proof.gap:.3%}")
    print_row(name, points.n_rows, f"{len(times) - len(left)} of {len(times)}", f"{max(times):.1f}", ", ".join(left))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["ruspini", "iris", "bavaria1", "gr202"])
    parser.add_argument("--data", type=Path, required=True, help="holds optima.csv and optima/")
    arguments = parser.parse_args()
    precompile()
    print_header("Set", "Rows", "Proved", "Slowest, s", "Gap left where not proved")
    for name in arguments.sets:
        report(arguments.data, name)
