"""The K to work with.

Where the groups are clear, it is their number. Otherwise it is the K with the best product of silhouette, stability and
the fourth root of the variance explained, from the number of groups seen (at least 2) up to 10. A K with a cluster
under 2% of the rows, or under 5 rows, is passed over, unless it is the number seen.
"""

from dataclasses import replace
from itertools import pairwise

from lloydlab.analysis.choose_k.choice import Choice
from lloydlab.analysis.choose_k.density_gaps import SMALLEST_GROUP
from lloydlab.analysis.choose_k.resamples import STABILITY_WORDS
from lloydlab.analysis.choose_k.sweep import FIRST_RANGE
from lloydlab.formatting import band, percent
from lloydlab.settings.clustering import KRange

# Set by `benchmarks.real_tables`.
EXPLAINED_POWER = 0.25
SMALLEST_SHARE = 0.02


def candidates(n_groups: int, wanted: KRange, limit: int) -> range:
    """A range that the user gave takes the place of ours. `limit` is the largest K that can be tried."""
    least = min(wanted.k_min if wanted.k_min and wanted.k_min > 2 else max(n_groups, 2), limit)
    return range(least, (limit if wanted.k_min and wanted.k_max else min(max(FIRST_RANGE, least, n_groups), limit)) + 1)


def recommend(choice: Choice, ks: range, n_rows: int) -> Choice:
    """The choice with the best of those `ks` that were tried, and a reason that ends by naming it."""
    explained, silhouettes = choice.values("explained"), choice.values("silhouette")
    stability, smallest = choice.values("stability"), choice.values("smallest")
    least = max(SMALLEST_SHARE, SMALLEST_GROUP / n_rows)

    def merit(k: int) -> tuple[bool, float, float]:
        product = silhouettes.get(k, 0) * stability.get(k, 1) * max(explained[k], 0) ** EXPLAINED_POWER
        size = least if k == choice.k else min(smallest[k], least)  # Where all are too small, the largest wins.
        return k == choice.k and choice.verdict == "clear", size, product

    best = max((k for k in choice.ks if k in ks), key=merit)
    opening = "As a way to slice the rows, use" if choice.verdict == "none" else "Use"
    opening = "Within the range given, use" if choice.verdict == "clear" and best != choice.k else opening
    is_stable = best in stability and band(stability[best], STABILITY_WORDS) in ("highly stable", "stable")
    merits = f"{'is stable and ' * is_stable}explains {percent(explained[best])} of the variance"
    advice = f"{opening} K = {best}, which {merits}." if best > 1 else "Only K = 1 is possible here."
    return replace(choice, recommended_k=best, gap_k=_gap_k(choice), reason=f"{choice.reason} {advice}")


def _gap_k(choice: Choice) -> int | None:
    """The smallest K whose gap is within one standard error of the next K's (Tibshirani et al. 2001)."""
    if "gap" not in choice.curves:
        return None
    gaps, errors = choice.values("gap"), choice.values("gap_error")
    return next((k for k, following in pairwise(gaps) if gaps[k] >= gaps[following] - errors[following]), None)
