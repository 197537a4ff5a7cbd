"""The commands that run and look after a server."""

import sys
import threading
import webbrowser
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from lloydlab.workspace.store import Store

data_dir_option = click.option(
    "--data-dir", type=click.Path(file_okay=False, path_type=Path), help="Where work is stored. [default: yours]"
)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--workers", type=click.IntRange(1), default=2, show_default=True, help="Server processes, on Linux.")
@data_dir_option
@click.option("--no-browser", is_flag=True, help="Do not open the page.")
def serve(host: str, port: int, workers: int, data_dir: Path | None, no_browser: bool) -> None:
    """Run the web app."""
    from lloydlab.web import create_app, server
    from lloydlab.workspace.config import load
    from lloydlab.workspace.owners import local_token

    listener = server.listen(host, port)
    click.echo("Starting. The first start compiles the engine, which can take a minute.", err=True)
    app = create_app(load(data_dir))
    store: Store = app.extensions["lloydlab"]
    name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = str(store.config.url or f"http://{name}:{listener.getsockname()[1]}").rstrip("/")
    link = f"{address}/sign-in?token={local_token(store)}"
    click.echo(f"Lloydlab is at {address}/ and stores its work in {store.root}")
    if sys.stdout.isatty():  # A log may have other readers.
        click.echo(f"This link opens your own work in any browser, so keep it private: {link}")
    if not no_browser:
        threading.Timer(0.3, webbrowser.open, [link]).start()
    server.run(app, listener, workers)


@click.command("compile")
def compile_kernels() -> None:
    """Compile the engine now, so that no later start waits for it."""
    from lloydlab.analysis.precompile import precompile, precompile_in_memory

    precompile()
    precompile_in_memory()


@click.command()
@data_dir_option
def owners(data_dir: Path | None) -> None:
    """List who owns which dataset on a server."""
    from lloydlab.workspace.owners import holdings

    for row in holdings(_open(data_dir)):
        used = datetime.fromtimestamp(row["used_at"])
        click.echo(f"{row['owner']:32}  {used:%Y-%m-%d %H:%M}  {row['n_rows']:>11,} rows  {row['name']!r}")


@click.command()
@click.argument("owner", required=False)
@click.option("--revoke", is_flag=True, help="First revoke every token that was issued for them.")
@data_dir_option
def token(owner: str | None, revoke: bool, data_dir: Path | None) -> None:
    """Print a token for OWNER's work, or your own. Opening /sign-in?token=... gives it to a browser."""
    from lloydlab.workspace import owners

    store = _open(data_dir)
    if revoke:
        owners.revoke(store, owner or owners.LOCAL)
    click.echo(owners.recover(store, owner) if owner else owners.local_token(store))


def _open(data_dir: Path | None) -> "Store":
    from lloydlab.workspace.config import load
    from lloydlab.workspace.store import Store

    return Store(load(data_dir))
