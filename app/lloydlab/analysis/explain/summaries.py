"""Each cluster's size, a plain line on what sets it apart, and a short name made from that line."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from lloydlab.analysis.clustering import Clustering, Prepared, once, once_a_matrix
from lloydlab.analysis.explain.flags import as_flag
from lloydlab.analysis.explain.images import image
from lloydlab.analysis.explain.readable import coordinates, readable
from lloydlab.analysis.explain.words import wording
from lloydlab.engine.arrays import Floats
from lloydlab.formatting import listed, percent
from lloydlab.tables import Feature, Recipe

NOTABLE, EXTREME = 0.3, 1.5
"""Standard deviations from the overall mean."""
N_TRAITS, N_TIE_BREAKS = 3, 3
_ENDS = ("low", "high"), ("early", "late")
MEASURE_WORDS = {"days_since_last": ("recent", "lapsed"), "count": ("infrequent", "frequent")}
"""For a low and a high value of a roll-up's only measure of that kind."""


@dataclass(frozen=True)
class ClusterSummary:
    cluster: int
    size: int
    share: float
    line: str
    """Such as "high Grocery, low Fresh". No two clusters have the same."""
    suggested_name: str
    words: list[str]
    """Where the table has a column of text, those that are most distinctive of the cluster."""
    typical_texts: list[str]


@dataclass(frozen=True)
class Trait:
    text: str
    brief: str
    """For a name."""


@once
def summaries(clustering: Clustering) -> list[ClusterSummary]:
    """Describe each cluster by its features or, where it was found by coordinates, first by the words of its texts."""
    sizes, plain, hidden = clustering.step.sizes.tolist(), readable(clustering), coordinates(clustering)
    traits, texts = _traits(plain) if plain else [dict[int, Trait]() for _ in sizes], wording(clustering)
    usual = Trait("near the average on every feature", "average")
    if hidden:
        usual = Trait(f"set apart by {'its picture' if image(clustering) else listed(sorted(hidden), 1)}", "group")
    for cluster, (size, own) in enumerate(zip(sizes, texts, strict=True)):
        if size in (0, sum(sizes)):
            traits[cluster] = {-1: Trait("every row", "all") if size else Trait("no rows", "empty")}
        elif hidden and own.words:
            traits[cluster] = {-1: Trait(f"about {', '.join(own.words[:5])}", ", ".join(own.words[:3]))} | traits[
                cluster
            ]
        traits[cluster] = traits[cluster] or {-1: usual}
    described = zip(sizes, _numbered(list(map(_line, traits))), _names(traits), texts, strict=True)
    return [
        ClusterSummary(cluster, size, size / sum(sizes), line, name, own.words, own.typical_texts)
        for cluster, (size, line, name, own) in enumerate(described)
    ]


def _traits(clustering: Clustering) -> list[dict[int, Trait]]:
    """For each centroid, the columns of the matrix on which it is farthest from the mean, and any that break a tie."""
    mean, deviation = moments(clustering)
    scores, columns = (clustering.centroids - mean) / deviation, matrix_columns(clustering.recipe)
    is_level = np.array([level is not None for _, level in columns])
    shares = clustering.centroids * [feature.divisor for feature, _ in columns]
    # A level is worth a word only where most of the cluster has it, and more so than the rest.
    weights = np.where(is_level, scores * (shares > 0.5), np.abs(scores))
    n_traits = min(N_TRAITS, len(columns))
    strongest = np.sort(np.argpartition(-weights, n_traits - 1)[:, :n_traits]).tolist()
    describe, traits = _describer(clustering, columns, scores, shares), []
    for cluster, weight in enumerate(weights):
        notable = sorted((c for c in strongest[cluster] if weight[c] >= NOTABLE), key=lambda c: -round(weight[c], 9))
        traits.append({column: describe(cluster, column, 0) for column in notable})
    filled = np.flatnonzero(clustering.step.sizes)
    for n_digits in range(2, 2 + N_TIE_BREAKS):
        for alike in (filled[places].tolist() for places in _alike([_line(traits[cluster]) for cluster in filled])):
            if (gaps := np.ptp(scores[alike], axis=0)).max() > 0:
                for cluster in alike:
                    traits[cluster][int(gaps.argmax())] = describe(cluster, int(gaps.argmax()), n_digits)
    return traits


def _line(traits: dict[int, Trait]) -> str:
    return ", ".join(trait.text for trait in traits.values())


def _alike(texts: list[str]) -> list[list[int]]:
    places = defaultdict(list)
    for index, text in enumerate(texts):
        places[text].append(index)
    return [alike for alike in places.values() if len(alike) > 1]


def _numbered(texts: list[str]) -> list[str]:
    """The last resort, for clusters that no feature tells apart."""
    counts = Counter(texts)
    return [f"{text} ({index})" if counts[text] > 1 else text for index, text in enumerate(texts, 1)]


def _names(traits: list[dict[int, Trait]]) -> list[str]:
    """The first trait; the first two if that is short; and where names are equal, the first trait that differs."""
    briefs = [[trait.brief.replace("_", " ") for trait in own.values()] for own in traits]
    names = [", ".join(own[:2]) if len(", ".join(own[:2])) <= 32 else own[0] for own in briefs]
    for alike in _alike(names):
        counts = Counter(brief for cluster in alike for brief in briefs[cluster])
        for cluster in alike:
            rarest = min(briefs[cluster], key=counts.__getitem__)
            names[cluster] = ", ".join(dict.fromkeys([briefs[cluster][0], rarest]))
    return _numbered([(name[0].upper() + name[1:])[:190] for name in names])


def _describer(
    clustering: Clustering, columns: list[tuple[Feature, str | None]], scores: Floats, shares: Floats
) -> Callable[[int, int, int], Trait]:
    """A function from a cluster and a column of the matrix to words. With digits, it gives the value too."""
    measures = clustering.recipe.rollup.measures if clustering.recipe.rollup else []
    n_of_kind = Counter(measure.how for measure in measures)
    own_words = {m.title: MEASURE_WORDS[m.how] for m in measures if m.how in MEASURE_WORDS and n_of_kind[m.how] == 1}

    @cache
    def rates(name: str) -> Floats | None:
        if (flags := as_flag(clustering.table, name, or_count=True)) is None:
            return None
        flags = clustering.of_kept(flags)
        n_yes, n_no = (np.bincount(clustering.labels, flags == value, clustering.k) for value in (1, 0))
        return np.asarray(n_yes / np.maximum(n_yes + n_no, 1))

    def describe(cluster: int, column: int, n_digits: int) -> Trait:
        (feature, level), score, share = columns[column], scores[cluster, column], shares[cluster, column]
        name = feature.name
        if (of_each := rates(name)) is not None:
            rate = float(of_each[cluster])
            text = f"{'none' if rate == 0 else 'all' if rate == 1 else percent(rate)} with {name}"
            return Trait(text, f"{'with' if rate >= 0.5 else 'some' if rate > of_each.mean() else 'no'} {name}")
        if level is not None:
            how_many = percent(float(np.clip(share, 0, 1))) if n_digits else "is" if share > 0.9995 else "mostly"
            return Trait(f"{name} {how_many} {level}", level if share > 0.5 else f"not {level}")
        low, high = own_words.get(name) or [f"{word} {name}" for word in _ENDS[feature.kind == "date"]]
        text = f"{'very ' * bool(abs(score) >= EXTREME)}{high if score > 0 else low}"
        if not n_digits:
            return Trait(text, high if score > 0 else low)
        value = clustering.table.column(name).show(
            float(feature.to_units(clustering.centroids[cluster, column])), n_digits
        )
        about = f"{name} about {value}"
        return Trait(f"{text} (about {value})" if abs(score) >= NOTABLE else about, about)

    return describe


def variance_explained(clustering: Clustering) -> float:
    deviations = moments(clustering)[1]
    total = clustering.points.n_rows * float((deviations[np.isfinite(deviations)] ** 2).sum())
    return max(1 - clustering.step.cost / total, 0.0) if total else 0.0


def matrix_columns(recipe: Recipe) -> list[tuple[Feature, str | None]]:
    """The feature behind each column of the matrix and, for a category, the level."""
    return [(f, f.levels[index] if f.levels else None) for f in recipe.in_parts.features for index in range(f.width)]


@once_a_matrix
def moments(prepared: Prepared) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, which is infinite if it is constant."""
    points = prepared.points
    matrix, step = points.matrix, max(16, (1 << 16) // points.n_features)
    sums = np.zeros((2, points.n_features))
    for start in range(0, len(matrix), step):
        block = matrix[start : start + step] - points.centre
        sums += np.einsum("ij->j", block), np.einsum("ij,ij->j", block, block)
    offset, square = sums / len(matrix)
    variance = square - offset**2
    return points.centre[0] + offset, np.sqrt(np.where(variance > 0, variance, np.inf))
