#!/usr/bin/python3
"""The figures of failover that take too long for `symphony bench`, each beside its baseline."""

import argparse
import multiprocessing
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "system"))
from cheater import Cheater
from cluster import Cluster, eventually
from conftest import running_cluster
from library import LIBRARY, Client, S, call

BLOCK, MEGABYTE = bytes(16), 1e6
CALLERS, TURNS = 4, 10
CLIENT_TIMEOUT, RECEIPT_SECONDS, PATIENCE = 8, 600, 1800


def show(name: str, value: float, unit: str, at_most: float | None = None) -> None:
    verdict = "met" if at_most is not None and value <= at_most else "MISSED"
    target = "" if at_most is None else f" target: at most {at_most:g}, {verdict}"
    print(f"{name:44} {value:9.3f} {unit:8}{target}".rstrip(), flush=True)


def processor_seconds(cluster: Cluster, party: int) -> float:
    """Of all its threads, in the kernel too. Other load on the machine hardly changes this."""
    threads = Path(f"/proc/{cluster.pid(party)}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def store_megabytes(cluster: Cluster, party: int) -> float:
    files = cluster.file(party, "shares.db").parent.glob("shares.db*")
    return float(sum(file.stat().st_size for file in files)) / MEGABYTE


@dataclass
class Load:
    name: str
    callers: int
    calls: int  # of each client
    blocks: int  # of each call
    at_most: float | None = 0.55


LOADS = [
    Load("bulk ecb", CALLERS, 1, 4096),
    Load("lone ecb", 1, 16, 1),
    # Calls that come together share a batch, and with two trios fewer come together.
    Load("lone ecb, four callers", CALLERS, 16, 1, at_most=None),
]


def visit(load: Load, config: Path) -> None:
    """Each new client picks its trio anew, as a new process does."""
    with Client(config=config) as client:
        key = client.open("bench")
        for _ in range(load.calls):
            client.one(key, "ecb", S.ENCRYPT, BLOCK * load.blocks, flags=S.NO_PADDING)
        LIBRARY.symphony_key_free(key)


def compare_work(load: Load, clusters: list[Cluster], clients: int) -> None:
    """The clusters take turns, and a daemon's time counts only during those of its own."""
    spent = {cluster: [0.0] * len(cluster.parties) for cluster in clusters}
    with ProcessPoolExecutor(load.callers, multiprocessing.get_context("fork")) as pool:
        for cluster in clusters * TURNS:
            before = [processor_seconds(cluster, party) for party in cluster.parties]
            list(pool.map(partial(visit, load), [cluster.config] * max(clients // TURNS, 1)))
            for party in cluster.parties:
                spent[cluster][party] += processor_seconds(cluster, party) - before[party]
    three, six = (max(spent[cluster]) for cluster in clusters)
    show(f"{load.name}, busiest of three", three, "s")
    show(f"{load.name}, busiest of six", six, "s")
    show(f"{load.name}, six to three", six / three, "", load.at_most)

    # Daemons that share cores are charged unevenly for the same work. The mean is free of that.
    three, six = (fmean(spent[cluster]) for cluster in clusters)
    show(f"{load.name}, by the mean", six / three, "")


def work(clients: int = 2000) -> None:
    """The processor time of each host, for the same clients on three hosts and on six."""
    with running_cluster() as three, running_cluster(parties=6) as six:
        for cluster in three, six:
            cluster("key", "create", "bench", "--type", "aes-128")
        for load in LOADS:
            compare_work(load, [three, six], clients)


def repeat(cluster: Cluster, change: Callable[[Client, str], None], numbers: range) -> None:
    with Client(cluster) as client, ThreadPoolExecutor(CALLERS) as pool:
        list(pool.map(lambda number: change(client, f"key-{number}"), numbers))


def create(client: Client, name: str) -> None:
    client.store(name, BLOCK)


def move_store(cluster: Cluster, party: int, folder: Path) -> None:
    config = cluster.file(party, "mpcd.conf")
    for file in config.parent.glob("shares.db*"):
        shutil.move(file, folder)
    settings = f"store = {folder}/shares.db"
    config.write_text(re.sub("^store = .*", settings, config.read_text(), flags=re.M))


def seconds_to_copy_store(cluster: Cluster, folder: Path) -> float:
    start = time.perf_counter()
    cluster.sql(0, f"VACUUM INTO '{folder}/copy.db'")
    return time.perf_counter() - start


def catch_up(keys: int = 100_000) -> None:
    """How long a host takes to fetch keys that were made while it was down."""
    late = 3
    with tempfile.TemporaryDirectory() as disk, running_cluster(parties=4) as cluster:
        cluster.kill(late)
        move_store(cluster, late, Path(disk))
        repeat(cluster, create, range(keys))
        show("baseline: SQLite copies the store", seconds_to_copy_store(cluster, Path(disk)), "s")

        peers, start = range(late), time.perf_counter()
        before = sum(processor_seconds(cluster, party) for party in peers)
        cluster.spawn(late)
        while not re.search(rf"store +in step.*objects +{keys + 2},", cluster.report(late), re.S):
            assert time.perf_counter() - start < PATIENCE, "it never caught up"
            time.sleep(0.1)
        show(f"catching up on {keys:,} keys", time.perf_counter() - start, "s", 30)
        show("processor time of that host", processor_seconds(cluster, late), "s")
        after = sum(processor_seconds(cluster, party) for party in peers)
        show("processor time of its peers", after - before, "s")


def create_and_purge(client: Client, name: str) -> None:
    client.store(name, BLOCK)
    key = client.open(name)
    call("key_delete", client.handle, key)
    call("key_purge", client.handle, key)
    LIBRARY.symphony_key_free(key)


def has_come_to_rest(cluster: Cluster) -> bool:
    """While receipts are overdue, the cluster adds a block each second to remove some."""
    height = cluster.metrics(0)["height"]
    time.sleep(5)
    return bool(height == cluster.metrics(0)["height"])


def churn(keys: int = 1_000_000) -> None:
    """What is left in the store of keys that were created and purged."""
    with running_cluster() as cluster:

        def largest() -> float:
            return max(store_megabytes(cluster, party) for party in cluster.parties)

        show("baseline: a new store", largest(), "MB")
        for turn in range(TURNS):
            done = keys * (turn + 1) // TURNS
            repeat(cluster, create_and_purge, range(keys * turn // TURNS, done))
            show(f"after {done:,} keys, with receipts", largest(), "MB")
            for closed in cluster.folder.glob("party*/audit.log.[0-9]*"):
                closed.unlink()

        # Receipts go with a later change. An idle cluster would make one within the hour.
        time.sleep(RECEIPT_SECONDS + 2)
        repeat(cluster, create_and_purge, range(1))
        eventually(lambda: has_come_to_rest(cluster), PATIENCE)
        show("without receipts, with SQLite's log", largest(), "MB")

        # A purge empties that log.
        repeat(cluster, create_and_purge, range(1))
        show("compacted: without that log", largest(), "MB", 10)


def time_calls(client: Client, key: object, seconds: float) -> list[float]:
    times, results, end = [], set(), time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        results.add(client.one(key, "ecb", S.ENCRYPT, BLOCK))
        times.append(time.perf_counter() - start)
        time.sleep(0.02)
    assert len(results) == 1
    return times


def staller(seconds: int = 200) -> None:
    """The pauses of one client, while a host of four answers probes and holds up every batch."""
    for name, party in ("leader", 0), ("follower", 2):
        with running_cluster(parties=4) as cluster, Cheater(cluster, party) as cheater:
            with Client(cluster) as client:
                key = client.load(BLOCK)
                usual = max(time_calls(client, key, 1))
                with cheater.doing("withhold", "AGREE"):
                    pauses = [took for took in time_calls(client, key, seconds) if took > 1]
            assert cheater.has_acted()
        show(f"baseline: longest call, honest {name}", usual, "s")
        show(f"pause, {name} stalls", max(pauses), "s", 3 * CLIENT_TIMEOUT)
        show(f"pauses in {seconds} s", len(pauses), "", 1)


STUDIES: dict[str, Callable[..., None]] = {
    study.__name__.replace("_", "-"): study for study in (work, catch_up, churn, staller)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("size", nargs="?", type=int, help="clients, keys or seconds, for a trial")
    arguments = parser.parse_args()
    STUDIES[arguments.study](*([arguments.size] if arguments.size else []))
