"""The engine as a scikit-learn estimator."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import psutil
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted, check_random_state, validate_data

from lloydlab.engine import run
from lloydlab.engine.arrays import Floats, Labels
from lloydlab.engine.assignment import assign, nearest
from lloydlab.engine.metrics.pairwise import distances_to
from lloydlab.engine.plan import Plan, Step
from lloydlab.engine.points import Points
from lloydlab.engine.search.brief import CELLS_FOR_ONE_FIT, brief_start
from lloydlab.engine.search.evident import evident_groups
from lloydlab.engine.search.exact_1d import solve_1d
from lloydlab.engine.search.race import MAX_ITER
from lloydlab.errors import BadInput, OverLimit
from lloydlab.settings.clustering import Search, StartName

BRIEF_VALUES = 2_000_000  # From here on, "auto" is the brief search. Set by `benchmarks.defaults fit`.
N_CALLED = 10  # The starts that n_init="auto" takes from a function, as in scikit-learn.
# Points looks for NaN in the pass that it makes anyway.
CHECKS = {"accept_sparse": "csr", "dtype": [np.float64, np.float32], "ensure_all_finite": False}


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Exact k-means, with a search for a lower cost. Arrays are clustered as given, in float64.

    Parameters
    ----------
    n_clusters : K.
    init : "k-means++", "random", "uniform", "farthest", "hierarchical", "canopy", centroids of shape (K, d), or a
        function `init(X, n_clusters, random_state)` that returns them.
    n_init : The number of starts, of which the best is kept. "auto" is 1, or 10 for a function.
    search : "none" for plain Lloyd, "quick" or "thorough". "auto" is "none" for centroids or a function, and where
        `n_init` is given with a lowered `max_iter`. Otherwise it is "quick", except that from 2,000,000 values on a
        brief search takes the place of the k-means++ start.
    max_iter : The most iterations of Lloyd's algorithm before the search.
    tol : Stop when the cost falls by less than this fraction. At 0, stop when no row changes cluster.
    verbose : Print each iteration's cost.
    random_state : A seed, a `RandomState` to draw one from, or None for NumPy's global one.
    copy_x, algorithm : As in scikit-learn, and without effect: X is never changed, and the pruning suits its shape.
    loose, tight : The canopy start's thresholds. None: found automatically.

    Attributes
    ----------
    cluster_centers_ : Shape (K, d).
    labels_ : Shape (n,). Each row's nearest centroid, counted from 0.
    inertia_ : The cost: the weighted sum of squared distances from each row to its centroid.
    n_iter_ : The number of the last iteration. A search that lowers the cost counts as one.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: StartName | ArrayLike | Callable[..., ArrayLike] = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        search: Search | Literal["auto"] = "auto",
        max_iter: int = 300,
        tol: float = 0.0,
        verbose: int = 0,
        random_state: int | np.random.RandomState | None = 0,
        copy_x: bool = True,
        algorithm: Literal["lloyd", "elkan"] = "lloyd",
        loose: float | None = None,
        tight: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.search = search
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.loose = loose
        self.tight = tight

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. If fewer than K differ, warn as scikit-learn does, and repeat the last centroid."""
        points, plan = self._points(X, sample_weight, reset=True), self._plan()
        if (n_distinct := points.n_distinct(plan.k)) < plan.k <= points.n_rows:
            message = f"K is {plan.k}, but only {n_distinct} rows differ. The other clusters are left empty."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
            plan = replace(plan, k=n_distinct, init="farthest")
        ends = (self._finish(points, self._briefer(points, each)) for each in self._starts(points, plan))
        end = min(ends, key=lambda step: step.cost)
        return self._keep(end, np.array(end.labels))

    def _finish(self, points: Points, plan: Plan) -> Step:
        if not self.verbose:
            return run.fit(points, plan)
        for step in run.steps(points, plan):
            print(f"Iteration {step.iteration}, inertia {step.cost}{f': {step.stop_reason}' * bool(step.stop_reason)}.")
        return step

    def _keep(self, end: Step, labels: Any) -> Self:
        self.cluster_centers_ = end.centroids.take(range(self.n_clusters), axis=0, mode="clip")
        self.labels_ = labels
        self.inertia_ = end.cost
        self.n_iter_ = end.iteration
        self._n_features_out = self.n_clusters
        return self

    def steps(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> Iterator[Step]:
        """The iterations that `fit` goes through, one at a time. The estimator is left as it was."""
        points = _dense_points(check_array(X, **CHECKS), sample_weight)
        plans = [self._briefer(points, plan) for plan in self._starts(points, self._plan())]
        return run.steps(points, self._best_start(points, plans))

    def predict(self, X: ArrayLike) -> Labels:
        """Each row's nearest centroid."""
        return nearest(self._points(X), self.cluster_centers_)

    def transform(self, X: ArrayLike) -> Floats:
        """The distance from each row to each centroid, shape (n, K)."""
        points = self._points(X)
        return distances_to(points, points.checked_centroids(self.cluster_centers_))

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The negative of the cost of X."""
        points = self._points(X, sample_weight)
        return -float(points.weighted(assign(points, self.cluster_centers_)[1]).sum())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _points(self, X: ArrayLike, weights: ArrayLike | None = None, *, reset: bool = False) -> Points:
        if not reset:
            check_is_fitted(self)
        return _dense_points(validate_data(self, X, reset=reset, **CHECKS), weights)

    def _plan(self) -> Plan:
        if self.algorithm not in ("lloyd", "elkan"):
            raise BadInput(f"algorithm is {self.algorithm!r}. Choose 'lloyd' or 'elkan', or leave it out.")
        if self.n_init != "auto" and not (isinstance(self.n_init, Integral) and self.n_init >= 1):
            raise BadInput(f"n_init is {self.n_init!r}. Give 'auto', or a whole number from 1.")
        seed: Any = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        shared = {each.name: vars(self)[each.name] for each in fields(Plan) if each.name in vars(self)}
        if self.search != "auto":
            return Plan(self.n_clusters, seed=seed, **shared)
        del shared["search"]
        plan = Plan(self.n_clusters, seed=seed, **shared)
        is_plain = not isinstance(self.init, str) or (self.n_init != "auto" and plan.max_iter < Plan.max_iter)
        return replace(plan, search="none") if is_plain else plan

    def _starts(self, points: Points, plan: Plan) -> list[Plan]:
        """A plan for each start. The search does not depend on the start, so only the first has it."""
        n_starts = self.n_init if self.n_init != "auto" else N_CALLED if callable(plan.init) else 1
        if n_starts > 1 and not isinstance(plan.init, str) and not callable(plan.init):
            message = f"n_init is {n_starts}, but the centroids are given, so there is one start."
            warnings.warn(message, RuntimeWarning, stacklevel=3)
            return [plan]
        seeds = np.random.default_rng([plan.seed, 3]).integers(2**31, size=n_starts - 1).tolist()
        plans = [plan, *(replace(plan, seed=seed, search="none") for seed in seeds)]
        if not callable(plan.init):
            return plans
        state = np.random.RandomState(plan.seed % 2**32)
        return [replace(each, init=plan.init(points.matrix, plan.k, random_state=state)) for each in plans]

    def _best_start(self, points: Points, plans: list[Plan]) -> Plan:
        return min(plans, key=lambda plan: run.fit(points, plan).cost) if len(plans) > 1 else plans[0]

    def _briefer(self, points: Points, plan: Plan) -> Plan:
        """On a large table, "auto" searches first, and so runs Lloyd's algorithm to its end only once."""
        is_default = self.search == "auto" and plan.search == "quick" and plan.init == "k-means++"
        if not is_default or points.matrix.size < BRIEF_VALUES:
            return plan
        points.check_k(plan.k)
        if points.n_features == 1:
            start = solve_1d(points.matrix, points.weights, plan.k)
        elif (evident := evident_groups(points, plan.k, plan.seed)) is not None:
            start = evident
        else:
            start = brief_start(points, plan.k, plan.seed, CELLS_FOR_ONE_FIT)
        return replace(plan, init=start, search="none", max_iter=MAX_ITER, tol=0.0)


def _dense_points(matrix: Any, weights: ArrayLike | None) -> Points:
    if issparse(matrix):
        n_bytes = 2 * 8 * matrix.shape[0] * matrix.shape[1]  # The engine may add as much again.
        if n_bytes > psutil.virtual_memory().available:
            raise OverLimit(
                f"Made dense, this sparse matrix needs about {n_bytes / 1e9:,.0f} GB, which is more than is free. "
                "Reduce its columns first, as with scikit-learn's TruncatedSVD."
            )
        matrix = matrix.toarray()
    return Points(matrix, weights, keep_float32=True)
