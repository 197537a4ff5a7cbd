"""A clustering as a person can read it: without coordinates, and in the file's own units."""

import re
from collections import Counter
from dataclasses import replace

from lloydlab.analysis.clustering import Clustering, Prepared, once, once_a_matrix
from lloydlab.analysis.explain.images import image
from lloydlab.analysis.explain.words import text_column

MIN_UNPACKED = 64


@once_a_matrix
def coordinates(prepared: Prepared) -> frozenset[str]:
    """The features that mean nothing one at a time: vectors, pixels and, beside their text, unpacked embeddings."""
    table, features = prepared.table, prepared.recipe.features
    found = {feature.name for feature in features if feature.fills}
    if pixels := image(prepared):
        found.update(pixels.names)
    stems = {f.name: re.sub(r"\d+", "", f.name) for f in features if (table.column(f.name).minimum or 0) < 0}
    long = {stem for stem, n in Counter(stems.values()).items() if n >= MIN_UNPACKED}
    if long and text_column(table):
        found.update(name for name, stem in stems.items() if stem in long)
    return frozenset(found)


def readable(clustering: Clustering) -> Clustering | None:
    """None where no feature is left."""
    is_plain = not coordinates(clustering) and clustering.recipe.distance == "euclidean"
    return clustering if is_plain else _without_coordinates(clustering)


@once
def _without_coordinates(clustering: Clustering) -> Clustering | None:
    features = [feature for feature in clustering.recipe.features if feature.name not in coordinates(clustering)]
    recipe = replace(clustering.recipe, features=features, distance="euclidean")
    return clustering.seen_through(recipe) if features else None
