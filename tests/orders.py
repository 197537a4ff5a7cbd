"""Made-up orders, as a shop would export them."""

import numpy as np
import pandas as pd


def orders(n_rows=2000, n_customers=300, seed=0, start="2023-01-01"):
    rng = np.random.default_rng(seed)
    customer = (n_customers * rng.random(n_rows) ** 2).astype(int)
    frame = pd.DataFrame(
        {
            "customer_id": [f"{number:05}" for number in customer],
            "date": pd.Timestamp(start) + pd.to_timedelta(rng.integers(365, size=n_rows), "D"),
            "items": 1 + rng.poisson(1 + customer % 3),
            "amount": rng.lognormal(3 + customer % 2, 0.5).round(2),
            "department": rng.choice(["Food", "Toys", "Home & garden"], n_rows),
            "country": np.array(["UK", "US", "Côte d'Ivoire"])[customer % 3],
        }
    )
    frame.loc[rng.random(n_rows) < 0.05, "amount"] = np.nan
    return frame
