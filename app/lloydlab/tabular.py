"""Results that print as a table: in a terminal, a notebook or a workbook."""

import copy
import html
from collections.abc import Sequence
from typing import NamedTuple, Self


class Lines(NamedTuple):
    header: list[str]
    """One that begins with ">" marks a column of figures."""
    rows: list[list[str]]
    notes: Sequence[str] = ()

    def as_html(self) -> str:
        sides = ["right" if header.startswith(">") else "left" for header in self.header]

        def line(tag: str, cells: Sequence[str]) -> str:
            pairs = zip(sides, map(html.escape, cells), strict=True)
            return (
                "<tr>" + "".join(f'<{tag} style="text-align: {side}">{cell}</{tag}>' for side, cell in pairs) + "</tr>"
            )

        head = line("th", [header.removeprefix(">") for header in self.header])
        body = "".join(line("td", row) for row in self.rows)
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        # Those classes keep a notebook from reading what lies between two dollar signs as TeX.
        return f'<div class="tex2jax_ignore mathjax_ignore"><table>{head}{body}</table>{notes}</div>'


class Tabular:
    """A result whose `lines` a notebook shows. It knows clusters by number, until it is given their names."""

    __slots__ = ("_names",)

    def lines(self) -> Lines:
        raise NotImplementedError

    def with_names(self, names: Sequence[str]) -> Self:
        named = copy.copy(self)
        object.__setattr__(named, "_names", names)
        return named

    def name_of(self, cluster: int) -> str:
        return str(self._names[cluster]) if hasattr(self, "_names") else default_name(cluster)

    def __getstate__(self) -> object:
        """Without the names, which could not be put back into a frozen dataclass."""
        return vars(self)

    def _repr_html_(self) -> str:
        return self.lines().as_html()


def default_name(cluster: int) -> str:
    return f"Cluster {cluster + 1}"
