"""The engine as a scikit-learn estimator."""

import warnings
from collections.abc import Iterator
from dataclasses import fields, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted, check_random_state, validate_data

from lloydlab.engine import run
from lloydlab.engine.arrays import Floats, Labels
from lloydlab.engine.assignment import assign, nearest
from lloydlab.engine.plan import Plan, Step
from lloydlab.engine.points import Points
from lloydlab.settings.clustering import Search, StartName


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Exact k-means, followed by a search for a lower cost. Arrays are clustered as given, in float64.

    Parameters
    ----------
    n_clusters : K.
    init : "k-means++", "random", "uniform", "farthest", "hierarchical", "canopy", or centroids of shape (K, d).
    search : "none" for plain Lloyd, "quick" or "thorough". It takes the place of scikit-learn's `n_init`.
    max_iter : The most iterations of Lloyd's algorithm before the search.
    tol : Stop when the cost falls by less than this fraction. At 0, stop when no row changes cluster.
    random_state : A seed, a `RandomState` to draw one from, or None for NumPy's global one.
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
        init: StartName | ArrayLike = "k-means++",
        search: Search = "quick",
        max_iter: int = 300,
        tol: float = 0.0,
        random_state: int | np.random.RandomState | None = 0,
        loose: float | None = None,
        tight: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.search = search
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.loose = loose
        self.tight = tight

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. If fewer than K differ, warn as scikit-learn does, and repeat the last centroid."""
        points, plan = self._points(X, sample_weight, reset=True), self._plan()
        if (n_distinct := points.n_distinct(plan.k)) < plan.k <= points.n_rows:
            message = f"K is {plan.k}, but only {n_distinct} rows differ. The other clusters are left empty."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
            plan = replace(plan, k=n_distinct, init="farthest")
        end = run.fit(points, plan)
        return self._keep(end, np.array(end.labels))

    def _keep(self, end: Step, labels: Any) -> Self:
        self.cluster_centers_ = end.centroids.take(range(self.n_clusters), axis=0, mode="clip")
        self.labels_ = labels
        self.inertia_ = end.cost
        self.n_iter_ = end.iteration
        self._n_features_out = self.n_clusters
        return self

    def steps(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> Iterator[Step]:
        """The iterations that `fit` goes through, one at a time. The estimator is left as it was."""
        return run.steps(Points(check_array(X), sample_weight), self._plan())

    def predict(self, X: ArrayLike) -> Labels:
        """Each row's nearest centroid."""
        return nearest(self._points(X), self.cluster_centers_)

    def transform(self, X: ArrayLike) -> Floats:
        """The distance from each row to each centroid, shape (n, K)."""
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(self._points(X).matrix, self.cluster_centers_))

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The negative of the cost of X."""
        points = self._points(X, sample_weight)
        return -float(points.weighted(assign(points, self.cluster_centers_)[1]).sum())

    def _points(self, X: ArrayLike, weights: ArrayLike | None = None, *, reset: bool = False) -> Points:
        if not reset:
            check_is_fitted(self)
        # Points looks for NaN in the pass that it makes anyway.
        return Points(
            validate_data(self, X, reset=reset, dtype=np.float64, order="C", ensure_all_finite=False), weights
        )

    def _plan(self) -> Plan:
        seed: Any = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        shared = {each.name: vars(self)[each.name] for each in fields(Plan) if each.name in vars(self)}
        return Plan(self.n_clusters, seed=seed, **shared)
