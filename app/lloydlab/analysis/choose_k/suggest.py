"""From the dips in density at each K to one suggestion, with its reason."""

import math
from dataclasses import replace

from lloydlab.analysis.choose_k.choice import Choice, Curve
from lloydlab.engine.arrays import Floats

# Set by `benchmarks.choose_k known` and `generated`.
SIGNIFICANT = 2.75  # Standard errors, for one dip by itself.
JOINTLY = 2.5  # For all the dips at one K together.
LARGE_SAVING = 0.3  # One more cluster is worth a mention if it saves this share of the cost.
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
    """The finished choice. `n_whitened` counts the groups after whitening; `turn` is the doubling method's answer."""
    k, groups = count_groups(choice), choice.values("groups")
    if n_whitened > max(k, turn or 1):
        reason = f"There are {n_whitened} groups, some long and thin. k-means seeks round ones and may cut across them."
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
        return _clear(choice, k)
    if needed := min((tried for tried, found in groups.items() if found >= k), default=0):
        return _weak(choice, k, needed, f"There are {k} groups, but k-means needs K = {needed} to part them all.")
    if n_rows < FEW_ROWS:
        return _weak(choice, k, k, f"The rows thin out between {k} groups, but {n_rows} rows are too few to be sure.")
    return _weak(choice, k, most_groups(choice), f"The rows thin out between {k} groups, but in places only slightly.")


def _no_groups(choice: Choice, n_rows: int) -> Choice:
    headline = "No real groups: any K is only a way to slice the data"
    reason = f"Up to K = {choice.ks[-1]}, the rows do not thin out between clusters."
    if n_rows < FEW_ROWS:
        headline, reason = "Too few rows to tell", "With so few rows, only very distinct groups stand out from chance."
    none = replace(choice, k=1, verdict="none", headline=headline, reason=reason)
    if 1 < (best := best_silhouette(choice)) < choice.ks[-1] - 1:  # At the end of the range, it is no peak.
        return replace(none, alternatives=(best,), reason=f"{reason} K = {best} has the best silhouette.")
    return none


def _clear(choice: Choice, k: int) -> Choice:
    costs, reason = dict(zip(choice.ks, choice.costs, strict=True)), f"The rows thin out between the {k} clusters"
    clear = replace(choice, k=k, verdict="clear", headline=f"{k} groups: clear")
    if costs.get(k + 1, math.inf) < (1 - LARGE_SAVING) * costs[k]:
        reason += f". K = {k + 1} costs {1 - costs[k + 1] / costs[k]:.0%} less, but finds no further gap."
        return replace(clear, alternatives=(k + 1,), reason=reason)
    return replace(clear, reason=f"{reason}, and no larger K tried finds another group.")


def _weak(choice: Choice, k: int, other: int, reason: str) -> Choice:
    alternatives = () if other in (1, k) else (other,)
    headline = f"{k} or {other}: weak" if alternatives else f"{k} groups: weak"
    return replace(choice, k=k, verdict="weak", alternatives=alternatives, headline=headline, reason=reason)
