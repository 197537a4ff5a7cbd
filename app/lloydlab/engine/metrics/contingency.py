"""How two groupings of the same rows share them."""

import numpy as np

from lloydlab.engine.arrays import Floats, Integers, Labels


def contingency(labels: Labels, codes: Integers | Labels) -> tuple[Integers, Integers, Integers]:
    """Each pair of a cluster and a code that occurs, in order, with its number of rows. Code -1 is skipped."""
    width = max(int(codes.max()) + 1, 1)
    pairs, counts = np.unique((labels.astype(np.int64) * width + codes)[codes >= 0], return_counts=True)
    return pairs // width, pairs % width, counts


def best_jaccards(labels: Labels, others: Labels, k: int) -> Floats:
    """Each cluster's Jaccard overlap with the most similar of the other clusters. NaN for one without rows."""
    own, other, n_shared = contingency(labels, others)
    n_either = np.bincount(labels)[own] + np.bincount(others)[other] - n_shared
    best = np.full(k, np.nan)
    np.fmax.at(best, own, n_shared / n_either)
    return best
