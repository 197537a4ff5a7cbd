"""Choosing K: the cost and other curves against K, the number of groups seen, and the K to work with."""

import math
from collections.abc import Callable
from dataclasses import replace

from lloydlab.analysis.choose_k.choice import MAX_K, Choice
from lloydlab.analysis.choose_k.curves import Scorer
from lloydlab.analysis.choose_k.doubling import find_turn
from lloydlab.analysis.choose_k.fits import FitsByK
from lloydlab.analysis.choose_k.recommend import candidates, recommend
from lloydlab.analysis.choose_k.suggest import count_groups, suggest
from lloydlab.analysis.choose_k.sweep import sweep_open
from lloydlab.analysis.choose_k.whitened import whitened_groups
from lloydlab.engine.points import Points
from lloydlab.errors import BadInput
from lloydlab.progress import ProgressCallback, no_progress
from lloydlab.settings.clustering import ElbowSettings

__all__ = ["Choice", "choose"]


def choose(
    points: Points,
    settings: ElbowSettings,
    watch: ProgressCallback = no_progress,
    earlier: Choice | None = None,
    on_update: Callable[[Choice], None] | None = None,
    k_limit: int = MAX_K,
) -> Choice:
    """Cluster the rows at a range of K, and recommend one. `lloydlab.choose_k` describes the arguments."""
    limit = points.n_distinct(min(settings.k_max or MAX_K, MAX_K, k_limit))
    if (settings.k_min or 1) > limit:
        raise BadInput(f"k_min is {settings.k_min:,}, but K can be at most {limit:,} here. Choose less.")
    scorer = Scorer(points, settings.seed, settings.gap)
    if earlier and not math.isclose(earlier.costs[0], scorer.total_cost):
        raise BadInput("The earlier choice was made for other rows. Leave it out.")
    fits = FitsByK(scorer, earlier, watch, on_update)
    turn = None
    if settings.method == "doubling":
        turn = find_turn(fits, settings.indicator, limit)
        while fits.choice().ks[-1] < min(settings.extend_to or 1, limit):
            fits.probe([min(2 * fits.choice().ks[-1], settings.extend_to or 1, limit)], 0.3)
    elif settings.k_max is None:
        sweep_open(fits, limit)
    else:
        fits.probe(range(1, limit + 1), 0.95)
    n_whitened = min(whitened_groups(scorer, count_groups(fits.choice()), fits.spend(0.8)), limit)
    fits.probe([n_whitened], 1)
    seen = suggest(fits.choice(), points.n_rows, n_whitened, turn)
    ks = candidates(seen.k or 1, settings, limit)
    fits.probe(ks if settings.k_min else ks[:1], 1)  # Only a range that was given is worth fits of its own.
    return recommend(replace(seen, **fits.measured()), ks, points.n_rows)
