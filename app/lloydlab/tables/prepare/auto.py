"""`scale="auto"`: a logarithm for long tails, clipping for wild values, and one divisor for columns of one unit.

Every function takes a sample of the rows, (n, columns), with each column sorted. A column's *body* is its range
without its few outermost values.
"""

from dataclasses import replace

import numpy as np

from lloydlab.tables.cells import Flags, Floats
from lloydlab.tables.prepare.feature import Feature

# Set by `benchmarks.real_tables`.
TAIL_SHARE, TAIL_ROWS, ROWS_PER_OUTLIER = 0.005, 4, 40  # What lies outside the body at each end: see `_body`.
LONG_TAIL = 1.5  # The skewness of the body above which a column is logged.
LOG_UNIT_QUANTILE = 0.05  # Of the positive values.
CLIP_MARGIN = 0.5  # In widths of the body.
NORMAL_SPLIT, SHARPEST_SPLIT = 0.36, 0.1  # The variance left by the best cut in two: of a normal, and at least.
FEW_VALUES = 20  # With no more, the gaps between values say nothing of groups.
MIN_SHARED, MOST, MIN_OVERLAP = 8, 0.75, 0.5  # So many bodies, and that share of all, overlap the median one by this.
MAX_WIDTH_RATIO, MANY_SHARED, MANY_COUNTS = 5, 30, 100


def auto_scaled(features: list[Feature], values: Floats, ends: Floats, no_log: set[str]) -> list[Feature]:
    """The features with their logarithms, bounds, centres and divisors. A logarithm that was asked for is kept.

    `values` is overwritten with the scaled sample. `ends` (2, columns) holds the least and greatest of all rows.
    """

    def take_logs(units: list[float | None]) -> None:
        for j in (j for j, unit in enumerate(units) if unit):
            features[j] = replace(features[j], log_unit=units[j])
            values[:, j], ends[:, j] = features[j].logged(values[:, j]), features[j].logged(ends[:, j])

    features = list(features)
    take_logs([feature.log_unit for feature in features])
    is_number = np.array([feature.kind == "number" for feature in features])
    shared = _shared_unit(values) & is_number
    may_log = is_number & (ends[0] >= 0) & np.array([f.log_unit is None and f.name not in no_log for f in features])
    take_logs(_log_units(values, may_log, shared))

    low, high = _body(values)
    low[shared], high[shared] = low[shared].min(initial=np.inf), high[shared].max(initial=-np.inf)
    low, high = low - CLIP_MARGIN * (high - low), high + CLIP_MARGIN * (high - low)
    is_clipped = (low < high) & ((ends[0] < low) | (ends[1] > high))
    np.clip(values, np.where(is_clipped, low, -np.inf), np.where(is_clipped, high, np.inf), out=values)

    centres, divisors = values.mean(axis=0), _divisors(values)
    if shared.any():
        divisors[shared] = np.sqrt(np.mean(divisors[shared] ** 2))
    divisors = np.select([divisors > 0, ends[1] > ends[0]], [divisors, ends[1] - ends[0]], 1.0)
    values -= centres
    values /= divisors
    bounds = np.where(is_clipped, [low, high], None).T.tolist()  # type: ignore[call-overload]
    fitted = zip(features, centres.tolist(), divisors.tolist(), bounds, shared.tolist(), strict=True)
    return [
        replace(f, centre=centre, divisor=divisor, low=own[0], high=own[1], is_in_proportion=is_shared)
        for f, centre, divisor, own, is_shared in fitted
    ]


def _body(values: Floats) -> tuple[Floats, Floats]:
    """Fewer than five rows are no group, so four may be outliers; in a small table, one row in forty."""
    n_outside = max(int(TAIL_SHARE * len(values)), min(TAIL_ROWS, int(len(values) / ROWS_PER_OUTLIER + 0.5)))
    return values[n_outside].copy(), values[-1 - n_outside].copy()


def _shared_unit(values: Floats) -> Flags:
    """The columns that stay in proportion: those of a wide table of counts, or most columns with much the same body.

    Columns up to five times as wide or as narrow join these. Among many, so does any narrower one, like a dark pixel.
    """
    low, high = _body(values)
    are_counts = (values[0] >= 0) & (values == np.rint(values)).all(axis=0)
    if np.count_nonzero(are_counts & (values[-1] > 1)) >= max(MANY_COUNTS, MOST * len(low)):
        return np.asarray(are_counts)
    start, stop = np.median(low), np.median(high)
    both, either = np.minimum(high, stop) - np.maximum(low, start), np.maximum(high, stop) - np.minimum(low, start)
    n_alike = np.count_nonzero((both >= MIN_OVERLAP * either) & (both > 0))
    is_wide_enough = (MAX_WIDTH_RATIO * (high - low) >= stop - start) | (n_alike >= MANY_SHARED)
    are_most_alike = n_alike >= max(MIN_SHARED, MOST * np.count_nonzero(high > low))
    return np.asarray((either <= MAX_WIDTH_RATIO * (stop - start)) & is_wide_enough & are_most_alike)


def _log_units(values: Floats, may_log: Flags, shared: Flags) -> list[float | None]:
    """A unit for each column with a long tail. Columns that share a unit are judged together."""
    body, units = np.clip(values, *_body(values)), np.full(values.shape[1], None)
    for j in np.flatnonzero(may_log & ~shared & (_n_steps(values) > 1) & (_skewness(body) > LONG_TAIL)):
        units[j] = float(np.quantile(values[values[:, j] > 0, j], LOG_UNIT_QUANTILE))
    pooled = body[(body > 0) & shared]
    if len(pooled) and may_log[shared].all() and _skewness(pooled) > LONG_TAIL:
        units[shared] = float(np.quantile(pooled, LOG_UNIT_QUANTILE))
    return list(units)


def _divisors(values: Floats) -> Floats:
    """The spread left by a column's best cut in two, in proportion to a normal's. Zero for a constant.

    So a normal column gets its standard deviation, one with two humps counts for more, and one with heavy tails for
    less. It is at least half a step between values, so that a rare flag counts no more than an even one would.
    """
    n, width, n_steps = len(values), values[-1] - values[0], _n_steps(values)
    n_below = np.arange(1, n)[:, None]
    between = (np.cumsum(_standard(values), axis=0)[:-1] ** 2 / (n_below * (n - n_below))).max(axis=0, initial=0)
    left = np.maximum(1 - between, np.where(n_steps < FEW_VALUES, NORMAL_SPLIT, SHARPEST_SPLIT))
    is_nearly_constant = values[n // 10] == values[-1 - n // 10]  # A rare flag, whatever its other values are.
    step = width / np.where(is_nearly_constant, 1, np.maximum(n_steps, 1))
    return np.where(width > 0, np.maximum(values.std(axis=0) * np.sqrt(left / NORMAL_SPLIT), step / 2), 0)


def _n_steps(values: Floats) -> Floats:
    return np.asarray((values[1:] > values[:-1]).sum(axis=0))


def _standard(values: Floats) -> Floats:
    deviations = values.std(axis=0)
    return np.asarray((values - values.mean(axis=0)) / np.where(deviations > 0, deviations, np.inf))


def _skewness(values: Floats) -> Floats:
    scores = _standard(values)
    return np.asarray((scores * scores * scores).mean(axis=0))
