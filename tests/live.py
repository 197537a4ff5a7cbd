"""A real server and a real browser, for the tests and the benchmarks."""

import io
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow.csv
import requests

BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
# WebGL in software where there is no graphics card, and none of the browser's own traffic.
BROWSER_FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"]


def until(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition did not come true in time."
        time.sleep(0.01)
    return value


class Server:
    """`lloydlab serve` on loopback. Keyword arguments are its settings."""

    def __init__(self, data_dir, workers=2, prefix=(), **settings):
        self.data_dir, self.workers, self.prefix, self.port = Path(data_dir), workers, prefix, 0
        self.environment = os.environ | {f"LLOYDLAB_{name.upper()}": str(value) for name, value in settings.items()}

    def start(self):
        """Start, on the same port as before if this is a restart."""
        options = ["--port", self.port, "--workers", self.workers, "--data-dir", self.data_dir, "--no-browser"]
        command = [*self.prefix, sys.executable, "-m", "lloydlab", "serve", *map(str, options)]
        self.process = subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, text=True, start_new_session=True
        )
        with self.process.stdout as output:
            self.port = int(re.search(r"127\.0\.0\.1:(\d+)", output.readline())[1])
        self.url = f"http://127.0.0.1:{self.port}"
        requests.get(f"{self.url}/healthz", timeout=60).raise_for_status()
        return self

    def query(self, statement):
        """One value from its database."""
        with closing(sqlite3.connect(self.data_dir / "lloydlab.sqlite", timeout=60)) as db:
            return db.execute(statement).fetchone()[0]

    def processes(self):
        master = psutil.Process(self.process.pid)
        return [master, *master.children()]

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            processes = self.processes()
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            until(lambda: all(map(_has_ended, processes)))

    __enter__ = start

    def __exit__(self, *_):
        self.kill()


def _has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    return True


class Client(requests.Session):
    """One user of a live server, with a cookie of their own."""

    def __init__(self, server):
        super().__init__()
        self.server = server

    def request(self, method, url, **options):
        return super().request(method, f"{self.server.url}{url}", **{"timeout": 300, **options})

    def call(self, method, path, body=None, **options):
        response = self.request(method, f"/api/{path}", json=body, **options)
        assert response.ok, response.text
        return response.json()

    def upload(self, content):
        return self.call("POST", "datasets", files={"file": ("table.csv", content)})["id"]

    def ended(self, job_id):
        return until(
            lambda: (job := self.call("GET", f"jobs/{job_id}"))["status"] not in ("queued", "running") and job, 300
        )


def launch_browser(playwright, *flags):
    """Chromium or Chrome from PATH, or else Playwright's own download. None if there is neither."""
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path and subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"]).returncode:
        return None
    return playwright.chromium.launch(executable_path=path, args=[*BROWSER_FLAGS, *flags])


def table_of_noise(n_rows, n_columns=3, seed=0):
    """CSV with no groups in it, on which Lloyd's algorithm takes many steps."""
    values = np.random.default_rng(seed).normal(size=(n_columns, n_rows)).round(4)
    content = io.BytesIO()
    pyarrow.csv.write_csv(pyarrow.table({f"x{i}": column for i, column in enumerate(values)}), content)
    return content.getvalue()
