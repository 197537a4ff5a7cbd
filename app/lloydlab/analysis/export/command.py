"""The shell command that gives a clustering again."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from lloydlab.analysis.clustering import Clustering
from lloydlab.settings.clustering import FitSettings
from lloydlab.settings.fields import IN_WORDS, Checked, declared
from lloydlab.tables import ReadOptions

ALWAYS_STATED = "scale", "seed"
MAX_WORD = 20_000  # Characters. Longer lists are split, since a system limits the length of one argument.


def command(clustering: Clustering, file_name: str, options: ReadOptions | None = None) -> str:
    """`lloydlab fit` with every setting that differs from its default, quoted for a POSIX shell."""
    table, step, names = clustering.table, clustering.step, clustering.given_names
    settings = replace(
        clustering.settings.only(FitSettings),
        features=None if clustering.recipe.names == table.selected else clustering.recipe.names,
        iteration=None if step.last else step.iteration,
        names=list(names) if any(names) else [],
    )
    path = f"./{file_name}" if file_name.startswith("-") else file_name
    flags = [*_flags(options or ReadOptions(), table.names), *_flags(settings, table.names)]
    output = f"{file_name.rpartition('.')[0] or file_name}-clusters.csv"
    return " ".join(map(_quoted, ["lloydlab", "fit", path, *flags, "--output", output]))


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
