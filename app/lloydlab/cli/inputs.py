"""What FILE stands for: one file, which is read here, or the parts of a table, which Dask's workers read."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from lloydlab.cli.terminal import progress
from lloydlab.distributed.workers import workers
from lloydlab.settings.reading import ReadOptions
from lloydlab.settings.shaping import RollupSettings

if TYPE_CHECKING:
    from lloydlab.analysis.pipeline import Source
    from lloydlab.tables import Table


@dataclass(frozen=True)
class Input:
    given: list[Path]
    paths: list[Path]
    scheduler: str | None = None

    @classmethod
    def find(cls, given: Sequence[Path], scheduler: str | None = None) -> "Input":
        """A folder gives every file in it or below it, but for hidden ones and those such as _SUCCESS."""
        paths = []
        for path in given:
            matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
            if not (found := [file for match in matches for file in _files(match) if file == path or _is_data(file)]):
                fault = "holds no files" if path.exists() else "does not exist"
                raise click.BadParameter(f"{str(path)!r} {fault}.", param_hint="FILE")
            paths += found
        return cls(list(given), list({path.resolve(): path for path in paths}.values()), scheduler)

    @property
    def is_parts(self) -> bool:
        return self.scheduler is not None or self.paths != self.given or len(self.paths) > 1

    def check_outputs(self, rows: Path | None, others: Sequence[Path | None], as_json: bool, *kept: Path) -> None:
        """Refuse, before any work, outputs that would destroy an input, `kept` or each other, or that have no place."""
        outputs, taken = [path for path in [rows, *others] if path], [*self.paths, *kept]
        if outputs.count(Path("-")) + as_json > 1:
            raise click.UsageError("Only one of the outputs, --json included, can be printed. Give the others a file.")
        if rows and self.is_parts and (str(rows) == "-" or rows.is_file() or any(rows.glob("*"))):
            raise click.UsageError(f"The rows go to a folder, a file for each part. Name a new one, not {str(rows)!r}.")
        for path in (path for path in outputs if str(path) != "-"):
            name, place = repr(str(path)), path.resolve()
            if any(path.samefile(p) if path.exists() and p.exists() else place == p.resolve() for p in taken):
                raise click.UsageError(f"Writing {name} would overwrite an input or another output. Name a new file.")
            if any(place.is_relative_to(folder.resolve()) for folder in self.given if folder.is_dir()):
                raise click.UsageError(f"{name} would become a part of the table. Write outside the table's folder.")
            if path.is_dir() and not (self.is_parts and path is rows):
                raise click.UsageError(f"{name} is a folder. Name a file.")
            if not path.parent.is_dir():
                raise click.UsageError(f"The folder {str(path.parent)!r} does not exist. Make it, or choose another.")
            taken.append(path)

    @contextmanager
    def opened(self, options: ReadOptions, rollup: RollupSettings, seed: int) -> Iterator["Source"]:
        from lloydlab.analysis.pipeline import Source
        from lloydlab.tables import roll_up

        if not self.is_parts:
            yield Source(roll_up(read(self.paths[0], options, need_numbers=not rollup.by), rollup))
            return
        if rollup.by:
            raise click.UsageError("--per needs the table in memory. Give one file, or leave it out.")
        with workers(self.scheduler):
            from lloydlab.distributed.parts import Parts

            with progress("Reading", is_measured=False):
                parts = Parts(self.paths, options, seed)
            yield parts


def read(path: Path, options: ReadOptions, *, need_numbers: bool = True) -> "Table":
    from lloydlab.tables import read_table
    from lloydlab.tables.read.limits import OWN_FILE

    with ExitStack() as stack, progress("Reading") as watch:
        if not path.is_file():  # A pipe, but reading goes back and forth.
            piped, path = path.read_bytes(), Path(stack.enter_context(TemporaryDirectory())) / "piped"
            path.write_bytes(piped)
        return read_table(path, options, OWN_FILE, need_numbers=need_numbers, watch=watch)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [file for child in sorted(path.iterdir()) if _is_data(child) for file in _files(child)]


def _is_data(path: Path) -> bool:
    return not path.name.startswith((".", "_"))
