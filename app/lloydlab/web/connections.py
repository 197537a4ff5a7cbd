"""The connection behind a request. WSGI says nothing of it, so each server is asked in its own way."""

import selectors
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import cast

from flask import request
from werkzeug.exceptions import ClientDisconnected

STALL_SECONDS = 120
"""How long a request's body may pause."""


def departure() -> Callable[[], bool]:
    """A function that says whether this request's client has left. Any thread may call it."""
    if connection := request.environ.get("gunicorn.socket"):
        return partial(_is_closed, connection)
    return cast(Callable[[], bool], request.environ.get("waitress.client_disconnected", lambda: False))


def _is_closed(connection: socket.socket) -> bool:
    with selectors.DefaultSelector() as selector, suppress(OSError):
        selector.register(connection, selectors.EVENT_READ)
        # The plain socket's method, since one with TLS refuses to peek.
        return bool(selector.select(0)) and not socket.socket.recv(connection, 1, socket.MSG_PEEK)
    return True


@contextmanager
def receiving() -> Iterator[None]:
    """Give up on a body that has stalled. Under waitress it has all arrived before the app is called."""
    if not (connection := request.environ.get("gunicorn.socket")):
        yield
        return
    connection.settimeout(STALL_SECONDS)
    try:
        yield
    except ClientDisconnected:
        with suppress(OSError):  # Or gunicorn's main loop would wait for the rest before it closes the connection.
            connection.shutdown(socket.SHUT_RD)
        raise
    finally:
        connection.settimeout(None)
