"""Lloydlab: watch k-means run on your own table, choose K, and take the segments away."""

from importlib import import_module
from typing import TYPE_CHECKING

from lloydlab.errors import LloydlabError

__version__ = "0.2.0"
__all__ = [
    "KMeans", "LloydlabError", "Model", "ReadOptions", "Result", "assign", "choose_k", "cluster", "silhouette_samples",
]  # fmt: skip

if TYPE_CHECKING:
    from lloydlab.analysis.model import Model
    from lloydlab.api import Result, assign, choose_k, cluster
    from lloydlab.distributed.estimator import KMeans
    from lloydlab.engine.metrics.silhouette import silhouette_samples
    from lloydlab.settings.reading import ReadOptions
else:
    # Each name is imported on first use, so that `lloydlab --help` does not wait for NumPy.
    _MODULES = {"KMeans": "distributed.estimator", "silhouette_samples": "engine.metrics.silhouette"}

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'lloydlab' has no attribute {name!r}")
        return getattr(import_module(f"lloydlab.{_MODULES.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
