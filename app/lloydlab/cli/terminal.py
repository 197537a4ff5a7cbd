"""What goes to the terminal: text that cannot control it, tables, JSON and progress."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from lloydlab.formatting import plain
from lloydlab.progress import ProgressCallback, no_progress
from lloydlab.tabular import Lines


def harmless(text: str) -> str:
    """Spell out control characters, and those that reorder a line."""
    controls = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(controls, lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "", *, bold: bool = False) -> None:
    click.echo(click.style(harmless(text), bold=True) if bold else harmless(text))


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        click.secho(f"Note: {harmless(message)}", fg="yellow", err=True)


def print_json(value: object) -> None:
    """Dataclasses become objects. The output is ASCII, so it too is harmless."""
    click.echo(json.dumps(value, default=plain, indent=2, allow_nan=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A header that begins with ">" marks a column of figures, which is set flush right. Nothing is cut or wrapped."""
    from rich.cells import cell_len

    lines = [[harmless(cell) for cell in row] for row in [[header.removeprefix(">") for header in headers], *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    say()
    for index, line in enumerate(lines):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            gap + cell if h.startswith(">") else cell + gap for h, cell, gap in zip(headers, line, gaps, strict=True)
        ]
        say("  ".join(cells).rstrip(), bold=index == 0)


def print_lines(lines: Lines) -> None:
    print_table(lines.header, lines.rows)
    for note in lines.notes:
        say(note)


@contextmanager
def progress(label: str, *, is_measured: bool = True) -> Iterator[ProgressCallback]:
    """A bar on standard error, if that is a terminal. It is gone when the work ends."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=1 if is_measured else None)
        yield lambda done: bar.update(task, completed=done)


def write(path: Path, chunks: Iterable[bytes]) -> None:
    """To a file or, for "-", to standard output: as it is for a pipe, and with no control character for a terminal."""
    from lloydlab.files import write_whole

    if str(path) != "-":
        write_whole(path, chunks)
    elif sys.stdout.isatty():
        for line in (line for chunk in chunks for line in chunk.splitlines()):
            click.echo("\t".join(map(harmless, line.decode(errors="replace").split("\t"))))
    else:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
