"""Who owns what, with no accounts: an owner is whoever holds a token."""

import hashlib
import os
import sqlite3

from lloydlab.errors import NotFound
from lloydlab.workspace.store import Store, new_id

LOCAL = "local"
"""The owner that `lloydlab serve` opens the browser as."""


def digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()[:32]


def holder(store: Store, token: str) -> str | None:
    """The owner that a token was issued for, if it was."""
    row = store.row("SELECT owner FROM tokens WHERE hash = ?", digest(token))
    return row["owner"] if row else None


def issue(store: Store, owner: str) -> str:
    token = new_id()
    store.write("INSERT INTO tokens VALUES (?, ?)", digest(token), owner)
    return token


def revoke(store: Store, owner: str, keep: str = "", only: str | None = None) -> None:
    statement = "DELETE FROM tokens WHERE owner = ? AND hash != ? AND hash = coalesce(?, hash)"
    store.write(statement, owner, digest(keep), None if only is None else digest(only))


def local_token(store: Store) -> str:
    """The local user's lasting token. It is kept in a file that only they can read."""
    path = store.root / "token"
    with store.faults():
        if not (path.exists() and holder(store, path.read_text(errors="replace")) == LOCAL):
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                file.write(issue(store, LOCAL))
        return path.read_text()


def recover(store: Store, owner: str) -> str:
    """A new token for someone who has lost theirs."""
    if not store.row("SELECT 1 FROM datasets WHERE owner = ?", owner):
        raise NotFound(f"No dataset belongs to {owner!r}. `lloydlab owners` lists the owners.")
    return issue(store, owner)


def hand_over(store: Store, owner: str, heir: str) -> None:
    store.write("UPDATE datasets SET owner = ? WHERE owner = ?", heir, owner)


def holdings(store: Store) -> list[sqlite3.Row]:
    """Every dataset with its owner, for the operator."""
    return store.rows("SELECT owner, name, n_rows, n_bytes, used_at FROM datasets ORDER BY owner, used_at DESC")
