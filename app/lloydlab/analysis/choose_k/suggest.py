"""From the dips in density at each K to the number of groups seen, with a verdict and its reason."""

import math
from dataclasses import replace

import numpy as np

from lloydlab.analysis.choose_k.choice import Choice, Curve
from lloydlab.engine.arrays import Floats
from lloydlab.formatting import score

# Set by `benchmarks.choose_k known` and `generated`.
SIGNIFICANT = 2.75  # Standard errors, for one dip by itself.
JOINTLY = 2.5  # For all the dips at one K together.
LARGE_SAVING = 0.3  # One more cluster is worth a mention if it saves this share of the cost.
SHARP_ELBOW = 3.5  # A clear K cuts the log cost this many times as much as the next K does,
SLIGHT_CUT = 0.03  # or else the next cuts it by no more than this.
TIGHT = 0.5  # A lower silhouette beside "clear" needs a word of explanation.
FEW_ROWS = 30
STRONG = 0.7  # With few rows no dip can be significant, and a silhouette above this has to do.


def tally(depths: Floats, k: int) -> dict[Curve, float | None]:
    """The number of groups separated by a significant dip, and the dips' joint depth if every border has one."""
    all_parted = len(depths) == k - 1 > 0 and depths.min() > 0
    return {
        "groups": 1 + int((depths > SIGNIFICANT).sum()),
        "evidence": float(depths.sum() / math.sqrt(len(depths))) if all_parted else None,
    }


def most_groups(choice: Choice) -> int:
    return int(max(choice.values("groups").values()))


def count_groups(choice: Choice) -> int:
    """The most groups seen at any K, or the larger K of the best silhouette if its faint dips add up."""
    sure = most_groups(choice)
    best = best_silhouette(choice, sure)
    return best if choice.values("evidence").get(best, 0) > JOINTLY else sure


def best_silhouette(choice: Choice, least: int = 2) -> int:
    silhouettes = {k: value for k, value in choice.values("silhouette").items() if k >= least}
    return max(silhouettes, key=silhouettes.__getitem__, default=1)


def suggest(choice: Choice, n_rows: int, n_whitened: int, turn: int | None) -> Choice:
    """The choice with its verdict.

    `n_whitened` counts the groups after whitening; `turn` is the doubling method's answer.
    """
    k, groups = count_groups(choice), choice.values("groups")
    if n_whitened > max(k, turn or 1):
        reason = "Some groups are long and thin. k-means seeks round ones, so it will misplace some rows."
        return _weak(choice, n_whitened, k, reason)
    if k == 1 and n_rows < FEW_ROWS and choice.values("silhouette").get(best := best_silhouette(choice), 0) > STRONG:
        k = best if best in choice.values("evidence") else 1
    if k == 1:
        return _no_groups(choice, n_rows)
    if turn and turn != k:
        return _weak(choice, turn, k, f"The curve turns at {turn}, but the rows thin out between {k} groups.")
    if groups.get(k) == k == choice.ks[-1] and choice.costs[-1] > 0:
        return _weak(choice, k, k, f"The {k} clusters stand apart, but no larger K was tried: there may be more.")
    if groups.get(k) == k:
        return _separated(choice, k)
    if needed := min((tried for tried, found in groups.items() if found >= k), default=0):
        return _weak(choice, k, needed, f"Outliers or uneven shapes hide the gaps until K = {needed}.")
    if n_rows < FEW_ROWS:
        return _weak(choice, k, k, f"The rows thin out between {k} groups, but {n_rows} rows are too few to be sure.")
    return _weak(choice, k, most_groups(choice), f"The rows thin out between {k} groups, but in places only slightly.")


def _no_groups(choice: Choice, n_rows: int) -> Choice:
    headline, reason = (
        "No gaps between groups",
        f"Up to K = {choice.ks[-1]}, the rows do not thin out between clusters.",
    )
    if n_rows < FEW_ROWS:
        headline, reason = "Too few rows to tell", "With so few rows, only very distinct groups stand out from chance."
    best = best_silhouette(choice)
    alternatives = (best,) if 1 < best < choice.ks[-1] - 1 else ()  # At the end of the range, it is no peak.
    return replace(choice, k=1, verdict="none", alternatives=alternatives, headline=headline, reason=reason)


def _separated(choice: Choice, k: int) -> Choice:
    """Every cluster stands apart. That is clear only at an elbow: one may hold groups that overlap."""
    place, reason = choice.ks.index(k), f"The rows thin out between the {k} clusters"
    ks, costs = choice.ks[place - 1 : place + 2], choice.costs[place - 1 : place + 2]
    cuts = -np.diff(np.log(np.maximum(costs, 1e-300))) / np.diff(ks)
    other = k + 1 if ks[-1] == k + 1 and costs[-1] < (1 - LARGE_SAVING) * costs[1] else k
    if len(cuts) > 1 and cuts[1] > max(cuts[0] / SHARP_ELBOW, SLIGHT_CUT):
        return _weak(choice, k, other, f"{reason}, but the cost has no sharp elbow there: one may hold several groups.")
    reason += ", and no larger K tried finds another group."
    if (silhouette := choice.values("silhouette").get(k, 1)) < TIGHT:
        reason += f" Each is wide for the distance to the next, so the silhouette is only {score(silhouette)}."
    return replace(_weak(choice, k, other, reason), verdict="clear", headline=f"{k} groups: clear")


def _weak(choice: Choice, k: int, other: int, reason: str) -> Choice:
    alternatives = () if other in (1, k) else (other,)
    return replace(choice, k=k, verdict="weak", alternatives=alternatives, headline=f"{k} groups: weak", reason=reason)
