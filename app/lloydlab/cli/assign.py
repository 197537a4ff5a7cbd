"""`lloydlab assign`."""

from pathlib import Path
from typing import Any

import click

from lloydlab.cli import inputs, options
from lloydlab.cli.terminal import print_json, print_lines, progress, warn, write
from lloydlab.distributed.workers import workers
from lloydlab.settings.reading import ReadOptions


@click.command()
@click.argument("model", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.files
@options.rows_output
@options.as_json
@options.of(ReadOptions)
@options.scheduler
def assign(model: Path, files: list[Path], output: Path | None, as_json: bool, **given: Any) -> None:
    """Give each row of FILE to a cluster of a saved MODEL. FILE may be a folder or a glob."""
    source = inputs.Input.find(files, given["scheduler"])
    source.check_outputs(output, [], as_json, model)

    from lloydlab.analysis.export.rows import rows_for
    from lloydlab.analysis.model import Model

    loaded, read = Model.load(model), options.take(ReadOptions, given)
    if source.is_parts:
        with workers(source.scheduler), progress("Labelling", is_measured=False):
            from lloydlab.distributed.parts import assign_parts

            summary = assign_parts(loaded, source.paths, read, output)
    else:
        assigned = loaded.assign(inputs.read(source.paths[0], read, need_numbers=False))
        summary = assigned.summary
        if output:
            write(output, rows_for(output, assigned.labelled))
    if as_json:
        print_json(summary)
        return
    if output != Path("-"):
        print_lines(summary.lines())
    warn(summary.warnings)
