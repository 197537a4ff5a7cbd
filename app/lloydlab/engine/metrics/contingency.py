"""How two groupings of the same rows share them."""

import numpy as np

from lloydlab.engine.arrays import Integers, Labels


def contingency(labels: Labels, codes: Integers | Labels) -> tuple[Integers, Integers, Integers]:
    """Each pair of a cluster and a code that occurs, in order, with its number of rows. Code -1 is skipped."""
    width = max(int(codes.max()) + 1, 1)
    pairs, counts = np.unique((labels.astype(np.int64) * width + codes)[codes >= 0], return_counts=True)
    return pairs // width, pairs % width, counts
