"""The bundled samples and lessons, as datasets/samples.toml lists them."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

from lloydlab.analysis.clustering import Prepared
from lloydlab.analysis.plotting.thumbnail import thumbnail
from lloydlab.errors import NotFound
from lloydlab.resources import folder
from lloydlab.tables import fit_recipe, read_table


@dataclass(frozen=True)
class Sample:
    name: str
    file: str
    kind: Literal["data", "lesson", "shape"]
    title: str
    line: str
    credit: str | None = None
    start: dict[str, int | str] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        return folder("datasets") / f"{self.file}.csv"


@cache
def catalogue() -> dict[str, Sample]:
    entries = tomllib.loads((folder("datasets") / "samples.toml").read_text(encoding="utf-8"))
    return {name: Sample(**{"name": name, "file": name, **entry}) for name, entry in entries.items()}


def find(name: str) -> Sample:
    if name not in catalogue():
        raise NotFound(f"No sample has that name. Choose from: {', '.join(catalogue())}.")
    return catalogue()[name]


@cache
def picture(path: Path) -> str:
    table = read_table(path)
    return thumbnail(Prepared.of(table, fit_recipe(table)))
