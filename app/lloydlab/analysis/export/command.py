"""The shell command that gives a clustering again."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.export.csv import Dialect
from lloydlab.settings.clustering import FitSettings, PreparationSettings
from lloydlab.settings.fields import IN_WORDS, Checked, declared
from lloydlab.settings.shaping import RollupSettings
from lloydlab.tables import ReadOptions
from lloydlab.tables.prepare.filters import not_set_aside
from lloydlab.tables.prepare.fitting import usual_features

ALWAYS_STATED = "scale", "seed"
MAX_WORD = 20_000  # Characters. Longer lists are split, since a system limits the length of one argument.
MAX_ROW_NUMBERS, ROWS_FILE = 2000, "set-aside.txt"
"""With more, the command takes them from a download of that name."""


def command(clustering: Clustering, file_name: str, options: ReadOptions | None = None) -> str:
    """`lloydlab fit` with every setting that differs from its default, quoted for a POSIX shell."""
    table, step, names, rollup = clustering.table, clustering.step, clustering.given_names, clustering.recipe.rollup
    settings = clustering.settings.only(FitSettings)
    settings = replace(
        settings,
        features=None if settings.features == usual_features(table, settings) else settings.features,
        iteration=None if step.last else step.iteration,
        names=list(names) if any(names) else [],
    )
    stem, rows = file_name.rpartition(".")[0] or file_name, []
    if needs_rows_file(settings):
        settings, rows = replace(settings, exclude_rows=[], only_rows=[]), ["--exclude-rows", f"@{ROWS_FILE}"]
    path = f"./{file_name}" if file_name.startswith("-") else file_name
    parts = options or ReadOptions(), rollup.asked if rollup else RollupSettings(), settings
    flags = [flag for part in parts for flag in _flags(part, table.names)]
    return " ".join(
        map(
            _quoted,
            [
                "lloydlab",
                "fit",
                path,
                *flags,
                *rows,
                "--output",
                f"{stem}-clusters{Dialect.of(table.summary.reading).suffix}",
            ],
        )
    )


def promise(clustering: Clustering) -> str:
    """What the command gives."""
    if clustering.step.search_stopped:
        return "The search was stopped early. This command runs it in full, so its clusters may differ"
    beside = f", with the download {ROWS_FILE} beside the file" * needs_rows_file(clustering.settings)
    return f"This command gives the same clusters{beside}"


def needs_rows_file(settings: PreparationSettings) -> bool:
    return len(settings.exclude_rows) + len(settings.only_rows) > MAX_ROW_NUMBERS


def rows_file(clustering: Clustering) -> list[bytes]:
    """The numbers of the rows that are set aside, from 0, one a line."""
    stays = not_set_aside(clustering.table.n_rows, clustering.recipe.exclude_rows, clustering.recipe.only_rows)
    return ["".join(f"{row}\n" for row in np.flatnonzero(~stays).tolist()).encode()]


def _flags(settings: Checked, column_names: list[str]) -> Iterator[str]:
    for name, setting in declared(type(settings)).items():
        value, flag = getattr(settings, name), setting.flags[-1]
        if value == setting.default and name not in ALWAYS_STATED:
            continue
        if setting.kind == "flag":
            yield flag.split("/")[not value]
            continue
        if setting.kind in IN_WORDS:
            value = setting.to_words(value)
        if setting.kind == "columns":
            listed = ",".join(value)
            is_clear = listed.count(",") == len(value) - 1 and listed not in column_names and len(listed) < MAX_WORD
            value = listed if is_clear else value
        for word in value if isinstance(value, list) else [value]:
            yield from ("--centroid", ",".join(map(repr, word))) if isinstance(word, list) else (flag, str(word))


def _quoted(word: str) -> str:
    """A control character is spelled out, so that the command is one line and is safe to print or paste."""
    if word.isprintable():
        return shlex.quote(word)
    spelled = (
        c
        if c.isprintable() and c not in "\\'!"
        else "".join(f"\\{byte:03o}" for byte in c.encode(errors="surrogateescape"))
        for c in word
    )
    return f"$'{''.join(spelled)}'"
