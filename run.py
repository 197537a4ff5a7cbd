"""Install Lloydlab into .venv unless that is done, then start it. Arguments go to the `lloydlab` command.

It needs nothing but Python, on any system: `python3 run.py`, or on Windows `py run.py`.
"""

import os
import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
REQUIREMENTS, DONE = ROOT / "requirements.txt", ROOT / ".venv" / "app.done"


def install() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  A Mac's own Python is older.
        sys.exit(f"Lloydlab needs Python 3.11 or later, and this is {sys.version.split()[0]}. Install a newer one.")
    print("Installing into .venv. This happens once, and takes a minute or two.", flush=True)
    if not (DONE.exists() and PYTHON.exists()):  # Start afresh after a failure, which may have had another Python.
        venv.create(ROOT / ".venv", clear=True, symlinks=os.name != "nt", with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--requirement", REQUIREMENTS, "--editable", ROOT]):
        sys.exit("The installation failed, for the reason above.")
    DONE.touch()


if __name__ == "__main__":
    if not (DONE.exists() and PYTHON.exists()) or DONE.stat().st_mtime < REQUIREMENTS.stat().st_mtime:
        install()
    command = [str(PYTHON), "-m", "lloydlab", *(sys.argv[1:] or ["serve"])]
    if os.name != "nt":
        os.execv(PYTHON, command)
    with suppress(KeyboardInterrupt):  # Windows has no exec. Its console sends Ctrl+C to both processes.
        sys.exit(subprocess.call(command))
