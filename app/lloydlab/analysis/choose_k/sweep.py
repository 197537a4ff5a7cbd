"""With no limit given, try K after K for as long as there are groups to be found."""

from lloydlab.analysis.choose_k.density_gaps import ROWS_PER_CLUSTER
from lloydlab.analysis.choose_k.fits import FitsByK
from lloydlab.analysis.choose_k.suggest import best_silhouette, count_groups
from lloydlab.engine.plan import Plan
from lloydlab.engine.run import fit

# Set by `benchmarks.choose_k known`, `doubling` and `generated`.
FIRST_RANGE = 10  # Ks that are always tried.
OVERSHOOT, EXTRA_KS = 1.2, 2  # The sweep goes on to this many times the groups seen, and this many more.
STEP_DIVISOR = 10  # The step from K is K over this, or 1.
ROUGH_FIRST_K, ROUGH_LAST_K, ROUGH_OVERSHOOT, ROUGH_ITERATIONS = 16, 128, 4, 10
MAX_CLUSTERS_PER_GROUP = 6  # A few small groups among many clusters are not worth a long sweep.


def sweep_open(fits: FitsByK, limit: int) -> None:
    """Every K to 20, then steps of a tenth, until well past the last new group; then halve the steps that matter."""
    fits.probe(range(1, min(FIRST_RANGE, limit) + 1), 0.6)
    n_rough, rough_k = rough_count(fits, limit)
    while True:
        choice = fits.choice()
        k, groups = count_groups(choice), choice.values("groups")
        fullest = max(groups, key=groups.__getitem__)
        towards_rough = min(rough_k, choice.ks[-1] + 1) if k < n_rough else 0
        ks = [1]
        while ks[-1] < min(max(OVERSHOOT * max(k, fullest) + EXTRA_KS, towards_rough), limit):
            ks.append(min(ks[-1] + max(1, ks[-1] // STEP_DIVISOR), limit))
        promising = {k, fullest, best_silhouette(choice, k)}
        if not (fits.probe(ks, 0.15) or fits.bisect(promising, 0.3) or fits.probe([k], 0.3)):
            return


def rough_count(fits: FitsByK, limit: int) -> tuple[int, int]:
    """The most groups that rough fits to the sample show at K = 16, 32, 64 and so on, and at which K.

    Many groups that lie evenly show no dip until K is near their number, so the first few Ks cannot rule them out.
    """
    sample, watch = fits.scorer.sample, fits.spend(0.2)
    limit = sample.n_distinct(min(limit, sample.n_rows // ROWS_PER_CLUSTER))
    k, most, most_at = ROUGH_FIRST_K, 1, 1
    while k <= min(limit, max(ROUGH_LAST_K, ROUGH_OVERSHOOT * most)):
        rough = fit(sample, Plan(k, search="none", max_iter=ROUGH_ITERATIONS), lambda _: watch(0))
        found = int(fits.scorer.groups(rough.centroids, rough.sizes)["groups"] or 1)
        if found > max(most, k / MAX_CLUSTERS_PER_GROUP):
            most, most_at = found, k
        k *= 2
    return most, most_at
