"""Double K until an indicator stops falling much, then bisect the bracket that holds the turn. O(log K) fits.

Even without groups an indicator falls like K^(-1/d), so no fixed threshold marks the turn. We work on log-log axes,
and judge each slope against the one before it.
"""

import numpy as np

from lloydlab.analysis.choose_k.fits import FitsByK
from lloydlab.analysis.choose_k.suggest import count_groups, most_groups
from lloydlab.analysis.choose_k.sweep import FIRST_RANGE, rough_count
from lloydlab.settings.clustering import Indicator

# Set by `benchmarks.choose_k doubling`.
OVERSHOOT = 1.25  # Doubling goes on to at least this many times the groups seen.
SPAN = 1.1  # The slopes on each side of a K are taken over this factor.


def find_turn(fits: FitsByK, indicator: Indicator, limit: int) -> int | None:
    """The K at which the indicator flattens most, or None if there are no groups for it to find.

    Groups that lie evenly, or in bunches, bend the curve at smaller K too. So the bracket starts at the number of
    groups that have been seen, and ends at twice that. Each round halves the steps beside the sharpest bend in it,
    and beside the K that showed the most groups.
    """
    fits.probe([1], 0.01)
    n_rough, _ = rough_count(fits, limit)
    while True:
        choice = fits.choice()
        top, curve, groups = choice.ks[-1], choice.values(indicator), choice.values("groups")
        seen = max(n_rough, most_groups(choice))
        too_soon = top < max(FIRST_RANGE, 2 * n_rough, OVERSHOOT * seen)
        still_falling = 1 < top < 2 * seen and _bend(curve, top / 2, 2) <= 0
        if (too_soon or still_falling) and fits.probe([min(2 * top, limit)], 0.1):
            continue
        if seen == 1 and (seen := count_groups(choice)) == 1:
            return None
        bracket = [k for k in choice.ks[:-1] if seen <= k < 2 * seen]
        turn = max(bracket, key=lambda k: _bend(curve, k, SPAN), default=top)
        fullest = max(groups, key=groups.__getitem__)
        if not fits.bisect({turn, fullest}, 0.2):
            return turn


def _bend(curve: dict[int, float], k: float, span: float) -> float:
    """How much steeper the curve is from k / span to k than from k to k * span, or to its end."""
    logs, reach = np.log(np.maximum(list(curve.values()), 1e-6 * curve[1])), min(span, max(curve) / k)
    before, at, after = np.interp(np.log([k / span, k, k * reach]), np.log(list(curve)), logs)
    return float((before - at) / np.log(span) - ((at - after) / np.log(reach) if reach > 1 else 0))
