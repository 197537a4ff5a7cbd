"""What is said about the preparation."""

import numpy as np
import pandas as pd

from lloydlab import cluster
from lloydlab.analysis.explain.notes import treatments

SKEWED = pd.DataFrame(np.random.default_rng(0).lognormal([0, 5, 0], [1.5, 1.5, 0.1], (500, 3)), columns=["a", "b", "c"])


def test_one_line_says_what_was_done():
    wild = SKEWED.assign(c=[1e6, *SKEWED.c[1:]])
    result = cluster(wild, 2)
    assert result.preparation == "Scaled automatically: 2 columns on a log scale, 1 column clipped."
    assert treatments(result.clustering.recipe) == {"a": ["log"], "b": ["log"], "c": ["clipped"]}
    assert cluster(wild, 2, scale="standard").preparation == "Standardised."


def test_automatic_scaling_is_offered_only_where_it_is_off_and_would_help():
    (advice,) = cluster(SKEWED[["a", "b"]], 2, scale="standard").warnings
    assert all(words in advice for words in ("dominate “a”, “b”", "One cluster holds", "Try automatic scaling"))
    assert cluster(SKEWED, 2).warnings == cluster(SKEWED, 2, scale="standard", log=["a", "b"]).warnings == []
