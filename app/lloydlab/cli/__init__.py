"""The commands: parse, one call, print. Each imports what it needs when it runs, so that `--help` is quick."""

import gc
import io
import sys
from typing import Any

import click

from lloydlab import __version__
from lloydlab.cli import assign, elbow, fit, inspect, server, sql
from lloydlab.cli.terminal import harmless
from lloydlab.errors import LloydlabError

GC_THRESHOLD = 100_000
"""New objects between collections. At Python's own setting, a fifth of the time of the imports goes to collecting."""


class _Group(click.Group):
    def invoke(self, context: click.Context) -> Any:
        """The one place where an error becomes a message and an exit code."""
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # The reader has seen enough. Click ends quietly.
        except OSError as error:
            message = f"{error.filename}: {error.strerror}." if error.filename else error.strerror or str(error)
            raise click.ClickException(harmless(message)) from error
        except LloydlabError as error:
            raise click.ClickException(harmless(str(error))) from error
        except KeyboardInterrupt:
            context.exit(130)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="lloydlab")
def main() -> None:
    """Watch k-means run on your own table, choose K, and take the segments away."""
    gc.set_threshold(GC_THRESHOLD)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A legacy code page lacks our bars, and perhaps the file's letters.


for command in inspect.inspect, fit.fit, elbow.elbow, assign.assign, sql.sql:
    main.add_command(command)
for command in server.serve, server.owners, server.token, server.compile_kernels:
    main.add_command(command)
