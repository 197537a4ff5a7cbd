"""The hierarchical start."""

from numpy.random import Generator

from lloydlab.engine.arrays import Floats
from lloydlab.engine.kernels.ward import merge_down
from lloydlab.engine.points import Points
from lloydlab.engine.starts.random import sample
from lloydlab.progress import ProgressCallback

N_ROWS = 3000


def ward(points: Points, k: int, rng: Generator, watch: ProgressCallback) -> Floats:
    """The means of Ward's K clusters, on a sample of m rows. O(m²d)."""
    return merge_down(*sample(points, N_ROWS, k, rng), k, watch)
