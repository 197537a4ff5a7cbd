"""Names that follow their rows from one clustering of a table to another."""

from collections.abc import Sequence

import numpy as np

from lloydlab.analysis.clustering import Clustering
from lloydlab.engine.metrics.contingency import contingency


def followed(names: Sequence[str], old: Clustering, new: Clustering) -> list[str]:
    """A name goes to the cluster that has over half of its rows. Of several, the one with most rows there wins."""
    olds, news, n_shared = contingency(old.labels, old.of_kept(new.labelled.by_row(new.labels, -1)))
    found = [""] * new.k
    for pair in np.argsort(n_shared, kind="stable").tolist():
        if names[olds[pair]] and 2 * n_shared[pair] > old.step.sizes[olds[pair]]:
            found[news[pair]] = names[olds[pair]]
    return found
