"""Where the columns are the pixels of a square image: each centroid as a picture."""

import base64
import math
import re
import struct
import zlib
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from lloydlab.analysis.clustering import Prepared, once_a_matrix
from lloydlab.engine.arrays import Floats

MIN_SIDE, MAX_SIDE, MAX_PICTURES, N_SAMPLED = 6, 128, 100, 200
MIN_LIKENESS = 0.25
"""The correlation of a pixel with the one beside it, and with the one below it."""


@dataclass(frozen=True)
class Image:
    names: list[str]
    """A column for each pixel, row by row; or one vector."""
    side: int
    means: Floats
    """These stand for the pixels that are not features."""


@once_a_matrix
def image(prepared: Prepared) -> Image | None:
    """A square number of columns with one stem to their names, or a vector, whose neighbours are alike both ways."""
    table, rows = prepared.table, prepared.kept[:: len(prepared.kept) // N_SAMPLED + 1]
    series, features = defaultdict(list), set(prepared.recipe.names)
    for column in table.summary.columns:
        if column.width or column.mean is not None:
            series[column.name if column.width else re.sub(r"\d+", "", column.name)].append(column.name)
    # Without a header, a label in the first or the last column has the same stem.
    for names in (own[part] for own in series.values() for part in (slice(None), slice(-1), slice(1, None))):
        n_pixels = sum(table.column(name).width or 1 for name in names)
        side = math.isqrt(n_pixels)
        if side * side != n_pixels or not MIN_SIDE <= side <= MAX_SIDE or 2 * len(features & {*names}) < len(names):
            continue
        is_vector = len(names) == 1
        pixels = (
            table.vectors(names[0])[rows] if is_vector else np.column_stack([table.numbers(n)[rows] for n in names])
        )
        pixels = np.nan_to_num(pixels.astype(np.float64))
        if _is_smooth(pixels.reshape(-1, side, side)):
            return Image(names, side, pixels.mean(axis=0))
    return None


def _is_smooth(images: Floats) -> bool:
    """Pixels below are alike, and more so than those half a row along, as they would not be in a curve or a survey."""
    gaps = (images - images.mean(axis=0)).reshape(len(images), -1)
    side, total = images.shape[1], float((gaps * gaps).sum()) or np.inf
    beside, along, below = (float((gaps[:, lag:] * gaps[:, :-lag]).sum()) / total for lag in (1, side // 2, side))
    return min(beside, below - max(along, 0) / 2) >= MIN_LIKENESS and below > along + MIN_LIKENESS / 2


def pictures(prepared: Prepared, centroids: Floats) -> list[str]:
    """Each as the address of a PNG, dark where the values are high. None unless the rows are images."""
    if len(centroids) > MAX_PICTURES or not (found := image(prepared)):
        return []
    recipe, pixels = prepared.recipe, np.tile(found.means, (len(centroids), 1))
    places = {name: place for place, name in enumerate(found.names)}
    if recipe.distance == "cosine":
        pixels /= np.linalg.norm(found.means) or 1
    for feature, span in (pair for pair in recipe.spans if pair[0].name in places):
        start = places[feature.name]
        pixels[:, start : start + feature.width] = feature.to_units(centroids[:, span])
    shades = 255 - np.rint(255 * (pixels - pixels.min()) / (np.ptp(pixels) or 1)).astype(np.uint8)
    return [_png(each.reshape(found.side, found.side)) for each in shades]


def _png(grey: Floats) -> str:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    lines = zlib.compress(b"".join(b"\0" + line.tobytes() for line in grey))
    chunks = (
        chunk(b"IHDR", struct.pack(">II5B", *grey.shape, 8, 0, 0, 0, 0)),
        chunk(b"IDAT", lines),
        chunk(b"IEND", b""),
    )
    return "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(chunks)).decode()
