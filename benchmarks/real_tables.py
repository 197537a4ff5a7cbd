"""How well the answer with no option given agrees with the known groups of real tables, against the usual scripts."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import main, print_header, print_row
from lloydlab import cluster
from lloydlab.engine.arrays import Floats, Labels

KS = range(2, 11)


def peers(frame: pd.DataFrame, true_k: int, seed: int) -> dict[str, Labels]:
    """Blanks get the median, then `StandardScaler`. k-means has ten restarts."""
    X = StandardScaler().fit_transform(frame.fillna(frame.median()))
    fits = {k: KMeans(k, n_init=10, random_state=seed).fit(X) for k in {1, *KS, true_k}}
    covariance = "full" if X.shape[1] <= 100 else "diag"
    mixtures = [GaussianMixture(k, covariance_type=covariance, random_state=seed).fit(X) for k in KS]
    return {
        "Best silhouette": fits[max(KS, key=lambda k: silhouette_score(X, fits[k].labels_))].labels_,
        "Knee": fits[knee(np.array([fits[k].inertia_ for k in (1, *KS)]))].labels_,
        "Mixture by BIC": min(mixtures, key=lambda mixture: mixture.bic(X)).predict(X),
        "K = 3": fits[3].labels_,
        "Told the true K": fits[true_k].labels_,
    }


def knee(costs: Floats) -> int:
    """The K, from 1, whose cost lies farthest below the line between the first and the last."""
    return int(np.argmax(np.linspace(costs[0], costs[-1], len(costs)) - costs)) + 1


def agreement(data: Path | None, seed: int) -> None:
    assert data, "Give --data."
    scores = []
    for path in sorted(data.glob("labelled/*.csv")):
        frame = pd.read_csv(path)
        truth = frame.pop("label")
        ours = cluster(frame, seed=seed)
        answers = {"Lloydlab": ours.labels} | peers(frame, truth.nunique(), seed)
        if not scores:
            print_header("Table", "True K", "Our K", *answers)
        scores.append([adjusted_rand_score(truth, labels) for labels in answers.values()])
        print_row(path.stem, truth.nunique(), ours.k, *(f"{score:.2f}" for score in scores[-1]))
    leads = np.array(scores)[:, :1] - scores
    print_row(f"Mean of {len(scores)}", "", "", *(f"{mean:.3f}" for mean in np.mean(scores, axis=0)))
    errors = leads.std(axis=0, ddof=1) / np.sqrt(len(leads))
    print_row(
        "Our lead", "", "", *(f"{lead:+.3f} ± {error:.3f}" for lead, error in zip(leads.mean(0), errors, strict=True))
    )


def customers(data: Path | None, seed: int) -> None:
    assert data, "Give --data."
    print_header("Table", "Smallest cluster at K = 3 to 6", 'With `scale="standard"`', "Recommended K, over 10 seeds")
    for path in sorted((data / "real").glob("*.csv")):
        smallest = [
            min(each.share for k in range(3, 7) for each in cluster(path, k, scale=scale, seed=seed).summaries)
            for scale in ("auto", "standard")
        ]
        ks = sorted({cluster(path, seed=seed + n).k for n in range(10)})
        print_row(path.stem, *(f"{share:.1%}" for share in smallest), " or ".join(map(str, ks)))


if __name__ == "__main__":
    main(__doc__, agreement, customers)
