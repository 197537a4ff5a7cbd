import gzip
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from lloydlab.errors import BadInput
from lloydlab.workspace import limits
from lloydlab.workspace.cache import MAX_ENTRIES, Cache
from lloydlab.workspace.config import Config, load
from tests.live import Client, Server, table_of_noise


def test_each_limit_is_named_when_it_refuses(open_app, refused):
    table = table_of_noise(2000, 4)  # about 60 kB
    refused(open_app(max_upload_bytes="20KiB").send(table), 413, "LLOYDLAB_MAX_UPLOAD_BYTES")
    refused(open_app(max_upload_bytes="40KiB").send(gzip.compress(table)), 413, "Unpacked")
    refused(open_app(max_columns=3).send(table), 413, "3 columns")
    refused(open_app(max_disk_bytes="200KiB").send(table), 413, "LLOYDLAB_MAX_DISK_BYTES")
    refused(open_app(max_memory_bytes="100KiB").send(table), 413, "memory", "100.0 KiB")
    user = open_app()
    assert list((user.store.root / "datasets").iterdir()) == []
    dataset = user.upload(table)
    refused(user.ask("POST", "sessions", {"dataset_id": dataset, "k": 1001}), 413, "LLOYDLAB_MAX_K")
    refused(user.ask("POST", f"datasets/{dataset}/elbow", {"k_max": 1001}), 413, "LLOYDLAB_MAX_K")


@pytest.mark.parametrize("method", ["sweep", "doubling"])
def test_the_limit_on_k_bounds_an_elbow_with_no_range(open_app, method):
    user = open_app(max_k=4)
    dataset = user.upload(table_of_noise(300))
    assert max(user.ended(user.post(f"datasets/{dataset}/elbow", {"method": method}))["result"]["ks"]) == 4


def test_deleting_gives_back_the_databases_share_of_the_quota(open_app, refused):
    user = open_app(max_disk_bytes="600KiB")
    table = table_of_noise(300, 20)
    dataset = user.upload(table)
    while (response := user.ask("POST", "sessions", {"dataset_id": dataset, "k": 250})).status_code == 201:
        user.ask("GET", f"sessions/{response.json['id']}/iterations/0")
    refused(response, 413, "LLOYDLAB_MAX_DISK_BYTES")
    user.call("DELETE", f"datasets/{dataset}")
    user.last(user.session(user.upload(table), k=250, search="none"))


@pytest.mark.parametrize(
    ("files", "room"),
    [
        ({"memory.max": "9000", "memory.stat": "anon 2000\nfile 5000\n"}, 7000),
        ({"memory/memory.limit_in_bytes": "9000", "memory/memory.stat": "total_cache 5000\ntotal_rss 1000\n"}, 8000),
        ({"memory/memory.limit_in_bytes": "9000"}, 9000),
        ({"memory.max": "max"}, 10_000),
    ],
)
def test_a_containers_memory_counts(open_app, tmp_path, monkeypatch, files, room):
    (tmp_path / "memory").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(limits, "CGROUPS", tmp_path)
    assert limits.free_memory(open_app(max_memory_bytes=10_000).store) == room


def test_a_matrix_that_would_not_fit_is_refused_before_it_is_built(open_app, refused):
    user = open_app(max_memory_bytes="1MiB")
    dataset = user.upload("x,kind\n" + "".join(f"{i % 97},{chr(97 + i % 20)}\n" for i in range(10_000)))
    settings = {"dataset_id": dataset, "k": 2, "features": ["x", "kind"]}
    refused(user.ask("POST", "sessions", settings), 413, "memory")


def test_huge_input_is_refused_without_being_held(tmp_path):
    bomb = gzip.compress(b"1,2\n" * 2**22) * 128  # 2 GiB unpacked
    with Server(tmp_path, workers=1) as server:
        with socket.create_connection(("127.0.0.1", server.port), timeout=20) as connection:
            headers = f"Host: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\nContent-Length: {2**31}"
            connection.sendall(f"POST /api/datasets HTTP/1.1\r\n{headers}\r\n\r\n".encode())  # and no body
            assert connection.recv(100).startswith(b"HTTP/1.1 413")
        response = Client(server).post("/api/datasets", files={"file": bomb}, timeout=20)
        assert (response.status_code, "limit" in response.json()["detail"]) == (413, True)
        status = Path(f"/proc/{server.processes()[1].pid}/status")
        if status.exists():  # Linux keeps a process's peak memory.
            assert int(re.search(r"VmHWM:\s*(\d+) kB", status.read_text())[1]) < 512 * 1024


def test_the_cache_is_bounded_in_bytes_and_entries():
    cache = Cache(MAX_ENTRIES * 1000)
    for i in range(10 * MAX_ENTRIES):
        cache.get((i,), dict)
    assert len(cache.dataset_ids()) == MAX_ENTRIES
    cache.get(("huge",), dict, lambda _: 10**9)
    assert cache.dataset_ids() == {"huge"}


def test_a_port_in_use_is_one_clear_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "lloydlab", "serve", "--no-browser", "--port", port, "--data-dir", tmp_path]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    (line,) = ended.stderr.splitlines()
    assert (ended.returncode, port in line, "--port" in line) == (1, True, True)


def test_a_wrong_setting_is_named(monkeypatch):
    monkeypatch.setenv("LLOYDLAB_MAX_K", "many")
    with pytest.raises(BadInput, match="LLOYDLAB_MAX_K is 'many'"):
        load()


def test_every_setting_is_documented():
    manual = (Path(__file__).parents[2] / "docs" / "deploy.md").read_text(encoding="utf-8")
    assert [name for name in Config.model_fields if f"| `LLOYDLAB_{name.upper()}` |" not in manual] == []
