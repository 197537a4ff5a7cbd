"""Getting every kernel ready, so that no user's click waits for the compiler."""

import numpy as np

from lloydlab.analysis.choose_k import choose
from lloydlab.engine import precompile as engine
from lloydlab.engine.bound import prove
from lloydlab.engine.points import Points
from lloydlab.settings.clustering import ElbowSettings


def precompile() -> None:
    engine.precompile()
    rows = np.arange(24.0).reshape(12, 2)
    choose(Points(rows), ElbowSettings(k_max=2))
    prove(rows[:4], rows[:2])
