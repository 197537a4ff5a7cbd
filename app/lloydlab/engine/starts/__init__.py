"""Where the centroids begin: one method a file."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lloydlab.engine.arrays import Floats
from lloydlab.engine.plan import Plan
from lloydlab.engine.points import Points
from lloydlab.engine.starts.canopy import canopy
from lloydlab.engine.starts.farthest import farthest_first
from lloydlab.engine.starts.hierarchical import ward
from lloydlab.engine.starts.plus_plus import plus_plus
from lloydlab.engine.starts.random import random_rows
from lloydlab.engine.starts.uniform import uniform
from lloydlab.errors import BadInput
from lloydlab.progress import ProgressCallback, no_progress


def start(points: Points, plan: Plan, watch: ProgressCallback = no_progress) -> Floats:
    """The centroids (K, d) of iteration 0."""
    points.check_k(plan.k)
    if not isinstance(plan.init, str):
        centroids = points.checked_centroids(plan.init)
        if len(centroids) != plan.k:
            raise BadInput(f"K is {plan.k}, but the start has {len(centroids)} centroids. Make the two agree.")
        return centroids
    methods: dict[str, Callable[[Points, int, np.random.Generator, ProgressCallback], Floats]] = {
        "k-means++": plus_plus,
        "random": random_rows,
        "uniform": uniform,
        "farthest": farthest_first,
        "hierarchical": ward,
        "canopy": partial(canopy, loose=plan.loose, tight=plan.tight),
    }
    if plan.init not in methods:
        raise BadInput(f"There is no start named {plan.init!r}. Choose {', '.join(methods)}, or give centroids.")
    return methods[plan.init](points, plan.k, np.random.default_rng(plan.seed), watch)


def check_start(points: Points, plan: Plan) -> None:
    """Refuse now what `start` would refuse later. Only given centroids and canopies need trying, and both are quick."""
    points.check_k(plan.k)
    if not isinstance(plan.init, str) or plan.init == "canopy":
        start(points, plan)
