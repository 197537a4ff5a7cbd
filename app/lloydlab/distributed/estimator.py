"""The estimator that `lloydlab` exports: the engine's, which here learns to take Dask arrays and data frames."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from lloydlab.distributed.workers import is_dask
from lloydlab.engine import estimator
from lloydlab.errors import BadInput


class KMeans(estimator.KMeans):
    __doc__ = estimator.KMeans.__doc__

    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        if not is_dask(X):
            return super().fit(X, y, sample_weight)
        from lloydlab.distributed.partitions import Partitions, blocks_of, lazy_labels

        if sample_weight is not None:
            raise BadInput("Rows in Dask cannot be weighted. Leave the weights out.")
        plan, rows = self._plan(), Partitions(blocks_of(X))
        self._check_columns(X, reset=True)
        sample = rows.sample(plan.seed)
        end = rows.fit(self._best_start(sample, self._starts(sample, plan)), sample)
        return self._keep(end, lazy_labels(X, end.centroids))

    def predict(self, X: Any) -> Any:
        """Each row's nearest centroid. For a Dask collection, as a lazy Dask array."""
        if not is_dask(X):
            return super().predict(X)
        from lloydlab.distributed.partitions import lazy_labels

        check_is_fitted(self)
        self._check_columns(X, reset=False)
        return lazy_labels(X, self.cluster_centers_)

    def __getstate__(self) -> dict[str, Any]:
        """Lazy labels are left out: their graph holds the table, or the way to it. `predict` gives them again."""
        return {
            name: value for name, value in super().__getstate__().items() if name != "labels_" or not is_dask(value)
        }

    def _check_columns(self, X: Any, *, reset: bool) -> None:
        """Note or compare the names and the number of the columns, without computing a row."""
        empty = X._meta if hasattr(X, "columns") else np.empty((0, *X.shape[1:]))
        validate_data(self, empty, reset=reset, dtype=None, ensure_min_samples=0)
