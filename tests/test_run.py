"""The command that sets up and starts. A package of three lines stands for ours, so that nothing is downloaded."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

BACKEND = """
from zipfile import ZipFile

def build_editable(folder, config_settings=None, metadata_directory=None):
    with ZipFile(f"{folder}/lloydlab-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("lloydlab.py", "import sys; print(sys.argv[1:]); sys.exit(7)")
        wheel.writestr("lloydlab-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: lloydlab\\nVersion: 1\\n")
        wheel.writestr("lloydlab-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("lloydlab-1.dist-info/RECORD", "")
    return "lloydlab-1-py3-none-any.whl"
"""


def test_it_installs_when_it_must_and_then_runs_the_command(tmp_path):
    def run(*words):
        ran = subprocess.run([sys.executable, folder / "run.py", *words], cwd=tmp_path, capture_output=True, text=True)
        return ran.returncode, "Installing" in ran.stdout, ran.stdout.splitlines()[-1]

    (folder := tmp_path / "my folder").mkdir()
    shutil.copy(Path(__file__).parents[1] / "run.py", folder)
    (folder / "backend.py").write_text(BACKEND)
    (folder / "pyproject.toml").write_text('build-system = {requires=[], build-backend="backend", backend-path=["."]}')
    (folder / "requirements.txt").write_text("--no-index\n./missing.whl\n")
    assert run()[:2] == (1, True)
    (folder / "requirements.txt").write_text("--no-index\n")
    assert run() == (7, True, "['serve']")
    assert run("fit", "a b.csv") == (7, False, "['fit', 'a b.csv']")
    os.utime(folder / ".venv" / "app.done", (0, 0))
    assert run() == (7, True, "['serve']")
