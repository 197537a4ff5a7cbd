"""Made-up articles on three topics, each with its text and an embedding."""

import numpy as np
import pandas as pd

TOPICS = {
    "sport": ["goal", "coach", "league", "striker"],
    "politics": ["vote", "minister", "election", "party"],
    "art": ["painter", "gallery", "canvas", "sculpture"],
}
COMMON = ["today", "people", "said", "year", "week", "report", "city", "plan"]


def articles(n_rows=150, stretch=False):
    rng = np.random.default_rng(0)
    codes = np.arange(n_rows) % 3
    topics = np.array(list(TOPICS))[codes]
    vectors = rng.normal(size=(3, 64))[codes] + rng.normal(size=(n_rows, 64))
    vectors *= rng.lognormal(0, 1.5, (n_rows, 1)) if stretch else 1
    texts = [" ".join(["the", *rng.choice(TOPICS[topic], 3), *rng.choice(COMMON, 4)]) for topic in topics]
    return pd.DataFrame({"topic": topics, "text": texts, "embedding": list(vectors.astype(np.float32))})
