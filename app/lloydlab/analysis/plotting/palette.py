"""Every colour, of the page, the plots and the report. The page is sent these."""

from typing import Any

# Nine colours against four shapes give 36 marks that differ, and neighbours differ in both.
COLOURS = "#2f6fde", "#e8790c", "#0a9e74", "#d1498f", "#8a5fd6", "#39b0e0", "#c9a400", "#c2362f", "#6b7a8c"
SYMBOLS = "circle", "square", "diamond", "cross"
N_MARKS = len(COLOURS) * len(SYMBOLS)
RISING = "#2f6fde", "#6fb7d9", "#d9c56a", "#e8790c", "#c2362f"
BLANK_COLOUR = "#8b95a3"

_LIGHT_AND_DARK = {
    "page": ("#f4f5f7", "#101419"),
    "card": ("#ffffff", "#191f27"),
    "well": ("#eef0f4", "#232b36"),
    "line": ("#dde1e7", "#2e3845"),
    "edge": ("#aeb6c2", "#566274"),
    "ink": ("#18202b", "#e9edf3"),
    "muted": ("#566171", "#a3aebd"),
    "accent": ("#245cc0", "#85b0ff"),
    "on-accent": ("#ffffff", "#0d1726"),
    "tint": ("#e9f0fd", "#1d2c47"),
    "caution": ("#fdf3dc", "#372e17"),
    "danger": ("#b3261e", "#ff9c94"),
    "danger-tint": ("#fdecea", "#3d1f1e"),
    "low": ("#7fb0ee", "#245a9e"),
    "high": ("#f2a65e", "#9a4f12"),
}
THEMES = {theme: {name: pair[i] for name, pair in _LIGHT_AND_DARK.items()} for i, theme in enumerate(["light", "dark"])}


def colour(cluster: int) -> str:
    return COLOURS[cluster % len(COLOURS)]


def template(theme: str) -> dict[str, Any]:
    """A Plotly template. Figures name no colour but their clusters', so that one figure suits either theme."""
    of = THEMES[theme]
    title = {"standoff": 6, "font": {"size": 12}}
    axis = {"title": title, "gridcolor": of["line"], "zeroline": False, "automargin": True}
    axis_3d = {
        "title": {"font": {"size": 12}},
        "gridcolor": of["edge"],
        "zeroline": False,
        "showspikes": False,
        "nticks": 6,
    }
    layout = {
        "font": {"family": "Inter, system-ui, sans-serif", "size": 11, "color": of["muted"]},
        "paper_bgcolor": of["card"],
        "plot_bgcolor": of["card"],
        "margin": {"l": 8, "r": 10, "t": 8, "b": 8},
        "showlegend": False,
        "hoverlabel": {"bgcolor": of["card"], "bordercolor": of["edge"], "font": {"color": of["ink"], "size": 12}},
        "colorway": [of["accent"], of["ink"]],
        "colorscale": {
            "diverging": [[0, of["low"]], [0.5, of["well"]], [1, of["high"]]],
            "sequential": [[0, of["well"]], [1, of["low"]]],
        },
        "xaxis": axis,
        "yaxis": axis,
        "scene": dict.fromkeys(["xaxis", "yaxis", "zaxis"], axis_3d),
        "shapedefaults": {"line": {"color": of["muted"], "width": 1, "dash": "dot"}},
        "annotationdefaults": {"showarrow": False},
    }
    return {"layout": layout, "data": {"heatmap": [{"textfont": {"color": of["ink"], "size": 11}}]}}
