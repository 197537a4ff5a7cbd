"""Getting every kernel ready, so that no user's click waits for the compiler."""

import numpy as np

from lloydlab.analysis.choose_k import choose
from lloydlab.engine.bound import prove
from lloydlab.engine.plan import STARTS, Plan
from lloydlab.engine.points import Points
from lloydlab.engine.run import fit
from lloydlab.settings.clustering import ElbowSettings


def precompile() -> None:
    """Run each path once on a tiny table. A kernel has one signature, so that is all it takes."""
    points = Points(rows := np.arange(24.0).reshape(12, 2) ** 2)
    for name in STARTS:
        fit(points, Plan(3, name, search="none"))
    fit(Points(rows[:, :1]), Plan(3))
    fit(points, Plan(2, np.zeros((2, 2))))  # The second cluster begins empty.
    choose(points, ElbowSettings(k_max=2))
    prove(rows[:4], rows[:2])
