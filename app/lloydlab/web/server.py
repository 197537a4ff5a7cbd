"""Running the app in a production server: gunicorn on Linux, and waitress elsewhere."""

import signal
import socket
import sys

from flask import Flask

from lloydlab.errors import BadInput
from lloydlab.web.connections import STALL_SECONDS

FORKS = sys.platform == "linux"
"""Windows cannot fork, and on macOS it is not safe once NumPy has used the system's linear algebra."""
THREADS = 128
"""Most only wait, for a slow client or a job. `callers.MAX_COMPUTING` bounds those that compute."""


def listen(host: str, port: int) -> socket.socket:
    """Take the port before any slow work, so that a clash is reported at once and early requests wait their turn."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise BadInput(
            f"Cannot listen on {host} port {port}: {error.strerror}. If another program has it, choose one with --port."
        ) from error


def run(app: Flask, listener: socket.socket, workers: int) -> None:
    if not FORKS:
        import waitress

        signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop in good order, as for Ctrl+C.
        waitress.serve(
            app,
            sockets=[listener],
            threads=THREADS,
            connection_limit=200,  # macOS allows a process 256 open files.
            channel_timeout=STALL_SECONDS,
            channel_request_lookahead=1,  # Without it, waitress does not see a client leave.
            max_request_body_size=app.config["MAX_CONTENT_LENGTH"],
        )
        return

    from gunicorn.app.base import BaseApplication

    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": workers,
        "worker_class": "gthread",
        "threads": THREADS,
        "timeout": 300,
        "graceful_timeout": 3,
        "limit_request_line": 8190,
        "control_socket_disable": True,
        "loglevel": "warning",
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return app

    Server().run()
