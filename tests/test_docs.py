"""Every program in the README and in docs/ runs as it is written. Only addresses are replaced, by the test's own."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import requests
from distributed import Client

from tests import live
from tests.orders import orders

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]}
INSTALLERS = "make", "pip", "docker"
"""These set a machine up, so they cannot run inside a test."""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.fixture(scope="module")
def addresses(tmp_path_factory):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "set_as_default": False}
    with live.Server(tmp_path_factory.mktemp("data"), workers=1) as server, Client(n_workers=1, **local) as dask:
        live.Client(server).upload(live.table_of_noise(9))
        yield server, {"http://127.0.0.1:8000": server.url, "tcp://scheduler:8786": dask.scheduler.address}


@pytest.fixture
def runnable(addresses, customers, monkeypatch):
    """Lays out the files that the docs speak of, and gives a function that puts our addresses into a program."""
    server, replacements = addresses
    Path("datasets").symlink_to(ROOT / "datasets")
    shutil.copy("customers.csv", "next-month.csv")
    orders().to_csv("orders.csv", index=False)
    for folder in map(Path, ["events", "june", "backup"]):
        folder.mkdir()
        if folder.name != "backup":
            customers.dropna().to_parquet(folder / "1.parquet")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LLOYDLAB_DATA_DIR", str(server.data_dir))
    monkeypatch.setenv("OWNER", subprocess.check_output(["lloydlab", "owners"], text=True).split()[0])
    return lambda program: re.sub("|".join(map(re.escape, replacements)), lambda found: replacements[found[0]], program)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_python_examples_run(runnable, page):
    names = {}
    try:
        for example in blocks(page, "python"):
            exec(runnable(example), names)
    finally:
        for client in (value for value in names.values() if isinstance(value, Client)):
            client.close()
    if page == "python.md":
        assert (len(pd.read_csv("labelled.csv")), names["model"].inertia_) == (344, pytest.approx(78.85144))
    if page == "api.md":
        assert names["labelled"].count(b"\n") == 301


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_the_shell_examples_run(runnable, page):
    for line in "".join(blocks(page, "sh")).splitlines():
        if (program := line.split()[0]) in INSTALLERS:
            continue
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed, so the examples of {page} were not all run.")
        if program == "gunicorn":
            serves(line)
        else:
            ran = subprocess.run(["bash", "-c", runnable(line)], capture_output=True, text=True)
            assert ran.returncode == 0, f"{line}\n{ran.stderr}"


def serves(line):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        environment = os.environ | {"GUNICORN_CMD_ARGS": f"--bind fd://{listener.fileno()}"}
        with subprocess.Popen(shlex.split(line), env=environment, pass_fds=[listener.fileno()]) as process:
            try:
                requests.get(f"http://127.0.0.1:{listener.getsockname()[1]}/healthz", timeout=60).raise_for_status()
            finally:
                process.terminate()


def test_every_link_between_the_pages_leads_somewhere():
    for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        links = re.findall(r"\]\(([^)#:]+)[#)]", path.read_text("utf-8"))
        assert [link for link in links if not (path.parent / link).exists()] == []
