"""Uploading to a real server, stored and profiled, against a bare `pandas.read_csv` of the plain file.

python -m benchmarks.upload [speed] [shapes] [growth]
"""

import http.client
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import pyarrow.csv

from benchmarks.timing import milliseconds, print_header, print_row, timed
from tests.live import Server

N_ROUNDS = 7
BOUNDARY = "----WebKitFormBoundary7MA4YWxkTrZu0gW"
"""As long as a browser's, since a short one takes longer to search for."""
COLUMNS = (
    "MB", "Upload, ms", "Receiving alone", f"pandas {pd.__version__}", "pandas, one thread", "Upload / pandas",
    "Upload / one thread", "Peak memory / file",
)  # fmt: skip


def measurements(n_rows: int, n_columns: int = 8) -> pyarrow.Table:
    values = np.random.default_rng(0).normal(50, 20, (n_columns, n_rows)).round(3)
    return pyarrow.table({f"x{index}": column for index, column in enumerate(values)})


def customers(n_rows: int) -> pyarrow.Table:
    """An ID, a category, whole numbers, decimals with blanks, and a date."""
    rng = np.random.default_rng(0)
    columns = {
        "id": np.arange(n_rows),
        "segment": rng.choice(["retail", "trade", "online"], n_rows),
        "age": rng.integers(18, 90, n_rows),
        "spend": rng.lognormal(5, 1, n_rows).round(2),
        "score": pyarrow.array(rng.random(n_rows).round(4), mask=rng.random(n_rows) < 0.02),
        "visits": rng.poisson(4, n_rows),
        "joined": np.datetime64("2020-01-01") + rng.integers(0, 1000, n_rows),
    }
    return pyarrow.table(columns)


def write(table: pyarrow.Table, path: Path) -> bytes:
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return path.read_bytes()


def upload(server: Server, content: bytes, status: int = 201) -> float:
    """Seconds from the first byte sent to the answer. The content is not copied, so the client costs little."""
    start = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="t.csv"\r\n\r\n'
    parts = [start.encode(), content, f"\r\n--{BOUNDARY}--".encode()]
    headers = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}", "Content-Length": str(sum(map(len, parts)))}
    connection = http.client.HTTPConnection("127.0.0.1", server.port)

    def post() -> None:
        connection.request("POST", "/api/datasets", parts, headers)
        response = connection.getresponse()
        answer = response.read()
        assert response.status // 100 == status // 100, answer

    seconds, _ = timed(post)
    connection.close()
    return seconds


def resident_bytes(server: Server, field: str) -> int:
    """Of the one worker, as Linux counts them: VmRSS now, VmHWM at the peak."""
    status = Path(f"/proc/{server.processes()[-1].pid}/status").read_text()
    return 1024 * int(status.partition(f"{field}:")[2].split()[0])


def compare(name: str, content: bytes, plain: Path) -> None:
    """Memory is that of a fresh server's first large upload. Times are medians of alternating rounds."""
    with tempfile.TemporaryDirectory() as folder, Server(folder, workers=1) as server:
        upload(server, b"x,y\n1,2\n3,5\n")
        idle = resident_bytes(server, "VmRSS")
        upload(server, content)
        memory = (resident_bytes(server, "VmHWM") - idle) / len(content)
        refused = bytes(4096) + content  # Received and written once, but neither read nor flushed.
        rounds = [
            (upload(server, content), upload(server, refused, 400), read_csv(plain, None), read_csv(plain, 1))
            for _ in range(N_ROUNDS)
        ]
    ours, _, bare, serial = times = list(map(median, zip(*rounds, strict=True)))
    ratios = f"{ours / bare:.1f}x", f"{ours / serial:.1f}x", f"{memory:.1f}x"
    print_row(name, f"{len(content) / 1e6:.0f}", *map(milliseconds, times), *ratios)


def read_csv(path: Path, n_threads: int | None) -> float:
    """From version 3.1, pandas reads on several threads unless told otherwise."""
    with pd.option_context("mode.max_threads", n_threads):
        return timed(lambda: pd.read_csv(path))[0]


def speed(path: Path) -> None:
    print_header("1,000,000 rows", *COLUMNS)
    for name, table in {"8 decimals": measurements(1_000_000), "7 mixed columns": customers(1_000_000)}.items():
        content = write(table, path)
        compare(name, content, path)
        compare(f"{name}, with `;` and `,`", content.translate(bytes.maketrans(b",.", b";,")), path)


def shapes(path: Path) -> None:
    print_header("Decimals", *COLUMNS)
    for n_rows, n_columns in (1_000_000, 6), (30_000, 300), (200, 8_000):
        compare(f"{n_rows:,} x {n_columns:,}", write(measurements(n_rows, n_columns), path), path)


def growth(path: Path) -> None:
    print_header("From", "To", "Upload, ms", "Ten times as large, ms", "Ratio")
    with tempfile.TemporaryDirectory() as folder, Server(folder, workers=1) as server:
        for pair in (((200_000, 8), (2_000_000, 8)), ((300, 2000), (300, 20_000))):
            contents = [write(measurements(*shape), path) for shape in pair]
            small, large = (median(upload(server, content) for _ in range(3)) for content in contents)
            sizes = (f"{n_rows:,} x {n_columns:,}" for n_rows, n_columns in pair)
            print_row(*sizes, milliseconds(small), milliseconds(large), f"{large / small:.1f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or ["speed", "shapes", "growth"]:
            {"speed": speed, "shapes": shapes, "growth": growth}[part](Path(scratch) / "plain.csv")
