"""A Plotly figure with its numbers as a table, and the one way in which text gets into it."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lloydlab.analysis.plotting.palette import template

Json = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    title: str
    data: list[Json]
    layout: Json
    header: Sequence[str] = ()
    rows: Sequence[list[str]] = ()
    height: int = 320
    """In pixels, where nothing else decides it."""

    def figure(self) -> Json:
        """For the report and notebooks. The page adds the template of its own theme."""
        return {"data": self.data, "layout": {"template": template("light"), "height": self.height, **self.layout}}


def escape_plotly(text: str, limit: int = 40, *, webgl: bool = False) -> str:
    """Plotly reads tags, %{templates} and, in a notebook, $TeX$ in any text. This leaves it none of them.

    The axes of a 3-D plot are drawn by WebGL, which shows an entity as it is written. They need only tags broken up.
    """
    short = text if len(text) <= limit else f"{text[: limit - 1]}…"
    if webgl:
        return short.replace("<", "<\u2060")
    return re.sub(r"\$|%(?=\w*{)", lambda found: f"&#{ord(found[0])};", html.escape(short, quote=False))


def named_axis(names: Sequence[str], limit: int = 18, places: Sequence[float] | None = None, **more: Any) -> Json:
    """An axis of up to 30 names. They are placed by number, since Plotly would merge equal names and parse dates."""
    step = len(names) // 31 + 1
    texts = [escape_plotly(name, limit) for name in names[::step]]
    return {"tickvals": list(places or range(len(names)))[::step], "ticktext": texts, "showgrid": False, **more}


def guide(x: float) -> Json:
    """A dotted line from the bottom of a plot to its top."""
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
