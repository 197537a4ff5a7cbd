"""`lloydlab sql`."""

from pathlib import Path
from typing import Any

import click

from lloydlab.cli import options
from lloydlab.cli.terminal import write
from lloydlab.settings.sql import SqlSettings


@click.command()
@click.argument("model", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.of(SqlSettings)
def sql(model: Path, **given: Any) -> None:
    """Print one SELECT that gives each row of a database table its cluster in a saved MODEL."""
    from lloydlab.analysis.model import Model

    write(Path("-"), [Model.load(model).to_sql(**given).encode()])
