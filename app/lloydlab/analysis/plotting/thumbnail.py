"""A small picture of a table's rows, as SVG."""

import numpy as np

from lloydlab.analysis.clustering import Prepared
from lloydlab.analysis.plotting.axes import flat_axes
from lloydlab.analysis.plotting.downsample import display_sample
from lloydlab.analysis.plotting.palette import colour

N_POINTS, SIDE, MARGIN = 400, 100, 9


def thumbnail(prepared: Prepared) -> str:
    """In the scaled space, along the first two of the usual axes."""
    matrix = prepared.points.matrix[display_sample(prepared.points, N_POINTS)]
    places = matrix @ flat_axes(prepared).directions.T
    places = MARGIN + (SIDE - 2 * MARGIN) * (places - places.min(axis=0)) / np.ptp(places, axis=0)
    dots = "".join(f"M{x:.1f} {SIDE - y:.1f}h0" for x, y in places.tolist())
    pen = f'stroke="{colour(0)}" stroke-width="{6 if len(places) < 50 else 2.5}" stroke-linecap="round"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIDE} {SIDE}"><path d="{dots}" {pen}/></svg>'
