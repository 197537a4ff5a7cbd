"""Getting every kernel ready, so that no user's click waits for the compiler."""

from itertools import product

import numpy as np

from lloydlab.analysis.choose_k import choose
from lloydlab.engine.bound import prove
from lloydlab.engine.metrics.pairwise import distances_to
from lloydlab.engine.plan import STARTS, Plan
from lloydlab.engine.points import WIDE, Points
from lloydlab.engine.pruning import MANY_CLUSTERS
from lloydlab.engine.run import fit
from lloydlab.settings.clustering import ElbowSettings


def precompile() -> None:
    """Run each path once on a tiny table. For float64 a kernel has one signature, so that is all it takes."""
    points = Points(rows := np.arange(2.0 * MANY_CLUSTERS).reshape(-1, 2) ** 2)
    fit(Points(rows.repeat(WIDE, axis=1)), Plan(MANY_CLUSTERS, search="none"))
    for name in STARTS:
        fit(points, Plan(3, name, search="none"))
    fit(Points(rows[:, :1]), Plan(3))
    fit(points, Plan(2, np.zeros((2, 2))))  # The second cluster begins empty.
    choose(points, ElbowSettings(k_max=2))
    prove(rows[:4], rows[:2])


def precompile_in_memory() -> None:
    """What the server never runs: `transform`, and wide float32 rows in place."""
    for dtype, k in product((np.float64, np.float32), (2, MANY_CLUSTERS)):
        points = Points(np.eye(MANY_CLUSTERS, WIDE, dtype=dtype), keep_float32=True)
        distances_to(points, fit(points, Plan(k)).centroids)
        choose(points, ElbowSettings(k_max=2))
