"""The options that follow from the declared settings, and those that several commands share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from lloydlab.settings.clustering import PreparationSettings
from lloydlab.settings.fields import IN_WORDS, Checked, Declared, Part, declared

if TYPE_CHECKING:
    from lloydlab.tables import Table

Command = TypeVar("Command", bound=Callable[..., None])
Preparing = TypeVar("Preparing", bound=PreparationSettings)


def of(kind: type[Checked]) -> Callable[[Command], Command]:
    """An option for each of the declared settings."""

    def decorate(command: Command) -> Command:
        for setting in reversed(declared(kind).values()):
            command = click.option(*setting.flags, setting.name, **_option(setting))(command)
        return command

    return decorate


def _option(setting: Declared) -> dict[str, Any]:
    if setting.kind == "flag":
        return {"is_flag": True, "default": setting.default, "help": setting.help}
    if setting.kind in IN_WORDS:
        return {
            "multiple": True,
            "callback": lambda _context, _option, words: setting.from_words(_spelled_out(setting, words)),
            "metavar": setting.metavar,
            "help": setting.help,
        }
    if setting.kind in ("list", "columns"):
        metavar = "A,B" if setting.kind == "columns" else setting.metavar
        return {"multiple": True, "metavar": metavar, "help": setting.help}
    kind = click.Choice(setting.choices) if setting.choices else {"whole": int, "number": float}.get(setting.kind)
    return {
        "type": kind,
        "default": setting.default,
        "show_default": True,
        "metavar": setting.metavar,
        "help": setting.help,
    }


def _spelled_out(setting: Declared, words: Sequence[str]) -> list[str]:
    """Among numbers, @FILE stands for that file's."""
    is_file = [setting.kind == "numbers" and word.startswith("@") for word in words]
    return [Path(w[1:]).read_text("utf-8-sig", "replace") if own else w for w, own in zip(words, is_file, strict=True)]


def output(*flags: str, help: str) -> Callable[[Command], Command]:
    return click.option(*flags, type=click.Path(allow_dash=True, path_type=Path), metavar="PATH", help=help)


files = click.argument("files", metavar="FILE", nargs=-1, required=True, type=click.Path(path_type=Path))
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="The Dask cluster that reads a folder. [default: local]"
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON in place of tables.")
rows_output = output("-o", "--output", help="Write the rows with their clusters: CSV, .xlsx, .parquet, or - to print.")
exclude = click.option("-x", "--exclude", metavar="A,B", multiple=True, help="Columns not to cluster on.")


def take(kind: type[Part], given: dict[str, Any]) -> Part:
    """The settings of one kind among a command's options, checked."""
    return kind.of({name: None if given[name] == () else given[name] for name in declared(kind)})


def with_columns(settings: Preparing, exclude: Sequence[str], table: "Table") -> Preparing:
    """The settings with their lists of columns split at commas, `--exclude` applied, and `--log '*'` spelled out."""
    from lloydlab.tables.prepare.fitting import without_columns

    made = set(settings.derived_names)
    known = {*table.names, *made}
    names = [name for name, setting in declared(type(settings)).items() if setting.kind == "columns"]
    lists: dict[str, Any] = {name: _columns(given, known) for name in names if (given := getattr(settings, name))}
    settings = without_columns(table, replace(settings, **lists), _columns(exclude, known))
    if settings.log != ["*"] or "*" in known:
        return settings
    logged = [name for name in settings.features or [] if name in made or table.column(name).kind == "number"]
    return replace(settings, log=[name for name in logged if name not in settings.no_log])


def _columns(values: Sequence[str], known: set[str]) -> list[str]:
    """A value is one column's name if it can be, and otherwise a list of names."""
    return [name for value in values for name in ([value] if value in known else map(str.strip, value.split(",")))]
