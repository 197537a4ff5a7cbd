"""The clusterings tried so far, in whatever order, as curves whose cost never rises with K."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from lloydlab.analysis.choose_k.choice import Choice
from lloydlab.analysis.choose_k.curves import Scorer, Values
from lloydlab.engine.assignment import assign
from lloydlab.engine.plan import Step
from lloydlab.engine.search.driver import best_found
from lloydlab.engine.search.race import converge
from lloydlab.progress import ProgressCallback, portion


class FitsByK:
    """Serves one call of `choose_k`. What an `earlier` choice already holds is copied, not fitted again."""

    def __init__(
        self,
        scorer: Scorer,
        earlier: Choice | None,
        watch: ProgressCallback,
        on_update: Callable[[Choice], None] | None,
    ) -> None:
        self.scorer, self.points, self.seed = scorer, scorer.points, scorer.seed
        self._watch, self._on_update = watch, on_update
        self._earlier = earlier if earlier and ("gap" in earlier.curves) == bool(scorer.references) else None
        self._costs: dict[int, float] = {}
        self._values: dict[int, Values] = {}
        self._starts: dict[int, list[list[float]]] = {}
        self._done = 0.0

    def choice(self) -> Choice:
        return Choice(**self.measured())

    def measured(self) -> dict[str, Any]:
        """The fields of a `Choice` that come before its verdict."""
        ks = sorted(self._costs)
        curves = {curve: [self._values[k][curve] for k in ks] for curve in self._values[1]}
        costs = [self._costs[k] for k in ks]
        rest = {"estimates": dict(self.scorer.estimates), "probes": list(self._costs), "starts": dict(self._starts)}
        return {"ks": ks, "costs": costs, "curves": curves, **rest}

    def spend(self, share: float) -> ProgressCallback:
        """A callback for work that takes this share of the progress that is left."""
        start, self._done = self._done, self._done + share * (1 - self._done)
        return portion(self._watch, start, self._done)

    def probe(self, ks: Iterable[int], share: float) -> bool:
        """Try those of `ks` that are new, and say whether there were any. They take `share` of the progress left."""
        new = [k for k in dict.fromkeys(ks) if k not in self._costs]
        if not new:
            return False
        watch, marks = self.spend(share), np.cumsum([0, *new]) / sum(new)
        for k, (start, end) in zip(new, pairwise(marks.tolist()), strict=True):
            self._try(k, portion(watch, start, end))
            if self._on_update:
                self._on_update(self.choice())
        return True

    def bisect(self, ks: set[int], share: float) -> bool:
        """Halve the steps on each side of these Ks. False once their neighbours have all been tried."""
        return self.probe([(a + b) // 2 for a, b in pairwise(sorted(self._costs)) if {a, b} & ks], share)

    def _try(self, k: int, watch: ProgressCallback) -> None:
        watch(0)
        earlier = self._earlier
        if earlier and k in earlier.ks and k not in earlier.starts:
            place = earlier.ks.index(k)
            self._costs[k] = earlier.costs[place]
            self._values[k] = {curve: values[place] for curve, values in earlier.curves.items()}
            self.scorer.estimates |= earlier.estimates
        else:
            self._record(best_found(self.points, k, self.seed, "quick", portion(watch, 0, 0.7)), portion(watch, 0.7, 1))
        for fewer, more in pairwise(sorted(self._costs)):
            if self._costs[more] > self._costs[fewer]:
                self._repair(fewer, more, portion(watch, 1, 1))

    def _record(self, fit: Step, watch: ProgressCallback) -> None:
        self._costs[len(fit.centroids)] = fit.cost
        self._values[len(fit.centroids)] = self.scorer.measure(fit.centroids, watch)

    def _repair(self, fewer: int, more: int, watch: ProgressCallback) -> None:
        """The search did worse with more clusters. Adding the farthest rows to the smaller solution cannot."""
        smaller = self._starts.get(fewer) or best_found(self.points, fewer, self.seed, watch=watch).centroids
        centroids = np.array(smaller)
        while len(centroids) < more:
            watch(1)
            centroids = np.vstack((centroids, self.points.matrix[assign(self.points, centroids)[1].argmax()]))
        fit = converge(self.points, centroids, watch)
        self._starts[more] = fit.centroids.tolist()
        self._record(fit, watch)
