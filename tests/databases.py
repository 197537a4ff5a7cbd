"""SQLite, DuckDB and PostgreSQL, each with a function that loads a frame and runs a query on it."""

import os
import pwd
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import psycopg
from psycopg.sql import SQL, Identifier

TYPES = {"i": "bigint", "f": "double precision", "b": "boolean", "M": "timestamp"}


def in_sqlite(frame, table, query):
    with closing(sqlite3.connect(":memory:")) as db:
        frame.to_sql(table, db, index=False)
        return pd.read_sql(query, db)


def in_duckdb(frame, table, query):
    with duckdb.connect() as db:
        return db.register(table, frame).execute(query).df()


def postgres_programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@contextmanager
def postgres(programs):
    """A server of our own, on a socket in its own folder. It refuses to run as root."""
    with tempfile.TemporaryDirectory() as folder:
        user = {"user": "nobody"} if os.geteuid() == 0 else {}
        if user:
            os.chown(folder, pwd.getpwnam("nobody").pw_uid, -1)

        def run(program, *words):
            subprocess.run([programs / program, "-D", f"{folder}/data", *words], check=True, cwd=folder, **user)

        run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        run("pg_ctl", "start", "--wait", "-l", "log", "-o", f"-k {folder} -c listen_addresses=''")

        def in_postgres(frame, table, query):
            types = [
                SQL("{} " + TYPES.get(cells.dtype.kind, "text")).format(Identifier(name))
                for name, cells in frame.items()
            ]
            with psycopg.connect(host=folder, user="test", dbname="postgres") as db, db.cursor() as cursor:
                cursor.execute(SQL("CREATE TEMPORARY TABLE {} ({})").format(Identifier(table), SQL(",").join(types)))
                with cursor.copy(SQL("COPY {} FROM STDIN").format(Identifier(table))) as copy:
                    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
                        copy.write_row(row)
                rows = cursor.execute(query).fetchall()
                return pd.DataFrame(rows, columns=[each.name for each in cursor.description])

        try:
            yield in_postgres
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
