"""The server on loopback: start-up, one iteration over HTTP, many users at once, and memory.

python -m benchmarks.server [start] [step] [class] [busy] [fair] [memory] [cancel]
"""

import io
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pyarrow.csv
from sklearn.cluster import KMeans

from benchmarks.timing import best_time, blobs, milliseconds, print_header, print_row, timed
from lloydlab.engine.arrays import Floats
from tests.live import Client, Server, table_of_noise, until


def as_csv(matrix: Floats) -> bytes:
    content = io.BytesIO()
    pyarrow.csv.write_csv(pyarrow.table({f"x{i}": column.round(4) for i, column in enumerate(matrix.T)}), content)
    return content.getvalue()


def new_session(client: Client, dataset_id: str, k: int = 8, **settings: object) -> str:
    return f"sessions/{client.call('POST', 'sessions', {'dataset_id': dataset_id, 'k': k, **settings})['id']}"


def iteration(client: Client, session: str, n: int) -> tuple[float, Any]:
    """Timed on a new connection, so that any worker may answer."""
    client.close()
    return timed(partial(client.call, "GET", f"{session}/iterations/{n}"))


def start(server: Server) -> None:
    times = []
    for _ in range(5):
        server.kill()
        times.append(timed(server.start)[0])
    print(f"\nFrom the command to the first answer: median {np.median(times):.2f} s of 5, slowest {max(times):.2f} s.")


def step(server: Server) -> None:
    print_header("Table", "K", "fit(max_iter=1), ms", "Step: median, ms", "Back, ms", "In a new worker, ms", "Ratio")
    for n_columns, k in (3, 5), (8, 10), (16, 50):
        matrix, client = blobs(1_000_000, n_columns, k), Client(server)
        session = new_session(client, client.upload(as_csv(matrix)), k, init="random", scale="none")
        centroids = np.array(iteration(client, session, 0)[1]["centroids"])
        peer = best_time(partial(KMeans(k, init=centroids, n_init=1, max_iter=1).fit, matrix))[0]
        time.sleep(0.3)  # The peer's threads spin for a while.
        forward = [iteration(client, session, n)[0] for n in range(1, 21)]
        back = np.median([iteration(client, session, n)[0] for n in range(20, 0, -1)])
        server.kill()
        server.start()  # Its first step also has to check the stored table and build the matrix.
        cold = iteration(client, session, 21)[0]
        times = map(milliseconds, (peer, np.median(forward), back, cold))
        print_row(f"1,000,000 x {n_columns}", k, *times, f"{peer / np.median(forward):.1f}x")


def whole_class(server: Server, n_users: int = 50, seconds: float = 60) -> None:
    users = [Client(server) for _ in range(n_users)]
    tables = [user.upload(as_csv(blobs(10_000, 4, 6, seed))) for seed, user in enumerate(users)]
    deadline = time.monotonic() + seconds

    def keep_stepping(user: Client, table: str) -> list[tuple[int, float, Any]]:
        seen: list[tuple[int, float, Any]] = []
        for seed in count():
            session = new_session(user, table, 6, seed=seed)
            for n in count():
                if time.monotonic() > deadline:
                    return seen
                seen.append((seed, *timed(partial(user.call, "GET", f"{session}/iterations/{n}"))))
                if seen[-1][2]["last"]:
                    break
        return seen

    with ThreadPoolExecutor(n_users) as pool:
        answers = list(pool.map(keep_stepping, users, tables))  # Any error is raised here.
    for user, table, seen in zip(users, tables, answers, strict=True):
        alone = {seed: new_session(user, table, 6, seed=seed) for seed in {seed for seed, *_ in seen}}
        for seed, _, answer in reversed(seen):
            assert user.call("GET", f"{alone[seed]}/iterations/{answer['iteration']}") == answer
    times = [took for seen in answers for _, took, _ in seen]
    median, slow = map(milliseconds, np.percentile(times, [50, 95]))
    print(f"\n{n_users} users for {seconds} s: {len(times):,} steps, no error, each as it is alone.")
    print(f"Median {median} ms, 95th percentile {slow} ms.")


def busy(server: Server) -> None:
    client = Client(server)
    small, large = (client.upload(as_csv(blobs(n_rows, 8, 10))) for n_rows in (10_000, 1_000_000))

    def slow_step() -> float:
        sessions = [new_session(client, small, 10, seed=seed, init="random") for seed in range(40)]
        return float(
            np.percentile([iteration(client, session, n)[0] for session in sessions for n in range(1, 11)], 95)
        )

    idle = slow_step()
    job = client.call("POST", f"datasets/{large}/elbow", {"k_max": 300})["id"]
    loaded = slow_step()
    assert client.call("DELETE", f"jobs/{job}")["status"] == "cancelled", "The job ended before the steps did."
    print_header("95th percentile of a step: idle, ms", "During an elbow on 1,000,000 rows, ms", "Ratio")
    print_row(milliseconds(idle), milliseconds(loaded), f"{loaded / idle:.1f}x")


def fair(server: Server) -> None:
    """Another owner's elbow beside two that would take hours. Idle and busy alternate, so both meet the same noise."""
    light, heavies, seeds = Client(server), (Client(server), Client(server)), count()
    noise = table_of_noise(30_000, 10)
    large = {client: client.upload(noise) for client in heavies}

    def elbow(table: str) -> float:
        def run() -> None:
            job = light.call("POST", f"datasets/{table}/elbow", {"seed": next(seeds)})
            assert light.ended(job["id"])["status"] == "done"

        return timed(run)[0]

    def beside(table: str, owners: tuple[Client, Client], are_watched: bool, age: float) -> float:
        def start_heavy(client: Client) -> str:
            return str(
                client.call("POST", f"datasets/{large[client]}/elbow", {"k_max": 1000, "seed": next(seeds)})["id"]
            )

        jobs = [(client, f"jobs/{start_heavy(client)}") for client in owners]
        with ThreadPoolExecutor(1) as pool:
            took = pool.submit(lambda: time.sleep(age) or elbow(table))
            while wait([took], 0.4).not_done:  # as often as the page asks
                for client, job in jobs if are_watched else []:
                    client.call("GET", job)
        for client, job in jobs:
            assert client.call("DELETE", job)["status"] == "cancelled", "A heavy elbow ended first."
        time.sleep(1)  # for their threads to end
        return took.result()

    print_header("Table", "The two heavy elbows", "Idle: median of 5, ms", "Beside them, ms", "Ratio", "Worst ratio")
    for n_rows in 150, 2000:
        table = light.upload(as_csv(blobs(n_rows, 4, 3)))
        for _ in range(4):  # Each worker's first is slower.
            light.close()
            elbow(table)
        for name, *case in [
            ("One owner's, unwatched, 6 s old", (heavies[0], heavies[0]), False, 6),
            ("Two owners', watched, 2 s old", heavies, True, 2),
            ("Two owners', watched, just begun", heavies, True, 0),
        ]:
            idle, loaded = np.transpose([(elbow(table), beside(table, *case)) for _ in range(5)])
            ratios = (f"{took / np.median(idle):.1f}x" for took in (np.median(loaded), loaded.max()))
            print_row(f"{n_rows:,} x 4", name, *map(milliseconds, (np.median(idle), np.median(loaded))), *ratios)


def memory(server: Server) -> None:
    client = Client(server)
    table = client.upload(as_csv(blobs(10_000, 4, 6)))
    print_header("Sessions", "Resident memory of all processes, MB")
    for n in range(1, 1001):
        session = new_session(client, table, seed=n)
        iteration(client, session, 3)
        client.call("GET", f"{session}/clusters?iteration=3")
        if n % 200 == 0:
            print_row(n, round(sum(process.memory_info().rss for process in server.processes()) / 1e6))


def cancel(server: Server) -> None:
    client = Client(server)
    table = client.upload(as_csv(blobs(1_000_000, 8, 10)))

    def is_idle() -> bool:
        before = sum(sum(process.cpu_times()[:2]) for process in server.processes())
        time.sleep(0.1)
        return bool(sum(sum(process.cpu_times()[:2]) for process in server.processes()) - before < 0.03)

    print_header("Job on 1,000,000 x 8", "From cancelling to an idle server, s")
    session = new_session(client, table, 30, search="thorough", max_iter=5)
    for name, body in ("elbow", {"k_max": 300}), ("starts", {}), ("finish", {}):
        job = client.call("POST", f"{session}/{name}", body)["id"]
        time.sleep(1.5)
        assert client.call("DELETE", f"jobs/{job}")["status"] == "cancelled"
        print_row(name, f"{timed(partial(until, is_idle))[0]:.1f}")


PARTS = {
    "start": start,
    "step": step,
    "class": whole_class,
    "busy": busy,
    "fair": fair,
    "memory": memory,
    "cancel": cancel,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as folder, Server(folder) as running:
            PARTS[name](running)
