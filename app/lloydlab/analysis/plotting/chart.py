"""A Plotly figure with its numbers as a table, and the one way in which text gets into it."""

import html
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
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
    unlabelled: Json = field(default_factory=dict)
    """The titles of the axes that need none on the page."""
    saved: Json = field(default_factory=dict)
    """The layout as a file, which must speak for itself. It follows from the rest."""

    def __post_init__(self) -> None:
        axes = {key: self.layout[key] | {"title": {"text": text}} for key, text in self.unlabelled.items()}
        title = {
            "text": escape_plotly(self.title, 80),
            "font": {"size": 17},
            "yref": "container",
            "y": 1,
            "pad": {"t": 14},
        }
        top = 120 if self.layout.get("xaxis", {}).get("side") == "top" else 56
        object.__setattr__(
            self, "saved", {"title": title | {"yanchor": "top"}, "margin": {"t": top}} | self.layout | axes
        )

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


def wrapped(text: str, width: int, n_lines: int = 3) -> str:
    """Escaped, and broken into lines of so many letters. Only what will not fit on those lines is cut."""
    lines = textwrap.wrap(text[: (width + 1) * (n_lines + 1)], max(width, 2), max_lines=n_lines, placeholder="…")
    return "<br>".join(escape_plotly(line, width + 1) for line in lines)


def named_axis(names: Sequence[str], width: int = 26, places: Sequence[float] | None = None, **more: Any) -> Json:
    """An axis of up to 30 names. They are placed by number, since Plotly would merge equal names and parse dates."""
    step = len(names) // 31 + 1
    texts = [wrapped(name, width) for name in names[::step]]
    return {"tickvals": list(places or range(len(names)))[::step], "ticktext": texts, "showgrid": False, **more}


def guide(x: float) -> Json:
    """A dotted line from the bottom of a plot to its top."""
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
