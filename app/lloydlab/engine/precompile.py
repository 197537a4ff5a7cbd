"""Compile every kernel, or load it from disk, before anyone waits for it."""

import numpy as np

from lloydlab.engine.plan import STARTS, Plan
from lloydlab.engine.points import Points
from lloydlab.engine.run import fit


def precompile() -> None:
    """Run each path once on a tiny table. A kernel has one signature, so that is all it takes."""
    points = Points(np.random.default_rng(0).random((12, 2)))
    for name in STARTS:
        fit(points, Plan(3, name, search="none"))
    fit(Points(points.matrix[:, :1]), Plan(3))
    fit(points, Plan(2, np.zeros((2, 2))))  # The second cluster begins empty.
