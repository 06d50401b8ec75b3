"""200 clients on mixed mechanisms, while daemons die and links break. Three hosts may refuse a
call then. Four must serve it, and with etcd they must make every change too."""

import os
import random
import re
import signal
import socket
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import quantiles
from types import SimpleNamespace

import oracle
import pytest
from cheater import Cheater
from crowd import Crowd
from etcd import etcd_at_rest
from etcd_wires import EtcdWires
from library import SANITIZED, Client, Failure, S
from relay import Relay
from sampling import EVERYTHING, dice
from wires import Wires

SECONDS = 600 if EVERYTHING else 30
CLIENTS, MEGABYTE = 200, 1 << 20

# With ever more keys in use, a daemon's cache would fill for the whole run, and look like a leak.
KEYS_IN_USE = 64


def memory_of(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(re.search(r"VmRSS:\s*(\d+)", status)[1])


class Worker:
    def __init__(self, folder, number, keys):
        self.client = Client(SimpleNamespace(config=folder / "client.conf"))
        self.rng, self.number, self.keys = random.Random(number), number, keys
        self.outcomes = Counter()

    def store(self):
        name, value = f"k{self.number}-{self.outcomes.total()}", self.rng.randbytes(16)
        self.client.store(name, value)
        self.keys[name] = value

    def compute(self, what):
        name, value = self.rng.choice(list(self.keys.items())[:KEYS_IN_USE])
        key, data = self.client.open(name), self.rng.randbytes(self.rng.choice([0, 16, 100]))
        if what in ("ctr", "gcm", "cbc"):
            iv = self.rng.randbytes(12 if what == "gcm" else 16)
            data *= 1 if what == "cbc" else self.rng.choice([1, 1, 1, 100])
            sealed = oracle.encrypt(what, value, iv, data)
            assert self.client.one(key, what, S.ENCRYPT, data, iv=iv) == sealed
            assert self.client.one(key, what, S.DECRYPT, sealed, iv=iv) == data
        else:
            tag = self.client.start(key, what, S.MAC).run([data[:7], data[7:]])
            assert tag == oracle.tag(what, value, data)

    def work(self, done):
        while not done.wait(self.rng.random()):
            what = self.rng.choices(
                ["store", "ctr", "gcm", "cbc", "cmac", "hmac-sha3-256", "hmac-sha256"],
                [1, 10, 10, 5, 10, 5, 1],
            )[0]
            try:
                self.store() if what == "store" else self.compute(what)
                self.outcomes["right"] += 1
            except Failure as failure:
                assert failure.status in (S.E_UNAVAILABLE, S.E_MISMATCH), failure
                self.outcomes["error"] += 1


class Trouble:
    def __init__(self, cluster, relay, name):
        self.cluster, self.relay, self.name, self.rng = cluster, relay, name, random.Random(0)
        self.spared, self.counts = 0, Counter()

    def kill_a_daemon(self):
        self.cluster.kill((self.spared + self.rng.choice([1, 2])) % 3)
        time.sleep(self.rng.random())
        self.cluster.up()

    def cut_the_links(self):
        self.relay.stop()
        time.sleep(self.rng.random())
        self.relay.start()

    def silence_the_links(self):
        self.relay.process.send_signal(signal.SIGSTOP)
        time.sleep(self.rng.choice([1, 6]))
        self.relay.process.send_signal(signal.SIGCONT)

    def stall_and_vanish(self):
        command = ["encrypt", "--key", self.name, "--mode", "ecb", "-i", "/dev/zero"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with socket.create_connection(("127.0.0.1", self.rng.choice(self.cluster.ports()))) as slow:
            slow.sendall(b"SYMPHONY\1\1 and no more")
            with self.cluster.start(*command, **quiet) as client:
                time.sleep(0.3)
                client.send_signal(signal.SIGSTOP)
                time.sleep(1)
                client.kill()

    def make(self, seconds):
        """Returns the memory of the daemon that is spared, after each trouble."""
        kinds = [
            self.kill_a_daemon,
            self.cut_the_links,
            self.silence_the_links,
            self.stall_and_vanish,
        ]
        end, sizes = time.monotonic() + seconds, []
        while time.monotonic() < end:
            for kind in self.rng.sample(kinds, len(kinds)):
                kind()
                self.counts[kind.__name__] += 1
                time.sleep(2)
                sizes.append(memory_of(self.cluster.pid(self.spared)))
        return sizes


@pytest.mark.skipif(SANITIZED, reason="it would measure the sanitizer")
def test_the_relay_touches_no_memory_for_idle_links(own_cluster):
    """One that does takes so long over each link that the soak's daemons give their dials up."""
    with Relay(own_cluster, 0) as relay:
        for party in range(3):
            own_cluster.kill(party)
            own_cluster.up()
            assert memory_of(relay.process.pid) < 64 * MEGABYTE


def test_no_result_is_wrong_no_key_is_lost_and_memory_stays_flat(own_cluster, tmp_path):
    cluster, done, value = own_cluster, threading.Event(), os.urandom(16)
    keys = {cluster.load(value): value}
    for number in range(CLIENTS):
        cluster.enrol(tmp_path / str(number), "all on *")
    workers = [Worker(tmp_path / str(number), number, keys) for number in range(CLIENTS)]

    with Relay(cluster, 0) as relay, ThreadPoolExecutor(CLIENTS) as pool:
        trouble, memories = Trouble(cluster, relay, next(iter(keys))), []
        running = [pool.submit(worker.work, done) for worker in workers]
        try:
            for trouble.spared in 0, 2:
                memories.append(trouble.make(SECONDS / 2 - 5))
        finally:
            done.set()
        for worker in running:
            worker.result()

        assert len(cluster.await_stores()) == 1
        assert [party["alarms"] for party in cluster.status()] == [0, 0, 0]
        with Client(cluster) as client:
            for name, value in keys.items():
                tag = client.one(client.open(name), "cmac", S.MAC, b"")
                assert tag == oracle.tag("cmac", value, b"")

    outcomes = sum((worker.outcomes for worker in workers), Counter())
    print(dict(outcomes), len(keys), "keys", dict(trouble.counts))
    assert all(worker.outcomes["right"] > 0 for worker in workers) and outcomes["error"] > 0
    for sizes in memories:
        # A peak shows only where a burst happened to fall. A leak raises the floor.
        middle = len(sizes) // 2
        first, second = quantiles(sizes[:middle])[0], quantiles(sizes[middle:])[0]
        print(f"floor {first / MEGABYTE:.0f}, then {second / MEGABYTE:.0f} MiB", end="; ")
        print(f"peak {max(sizes) / MEGABYTE:.0f} MiB")
        assert max(sizes) < 256 * MEGABYTE
        assert len(sizes) < 40 or second < 1.25 * first


class Victims:
    """Each kind of trouble is a context in which one host has it, or one member of etcd."""

    KEEPER = 0

    def __init__(self, cluster, wires, crowd, etcd=None, etcd_wires=None):
        self.cluster, self.wires, self.crowd = cluster, wires, crowd
        self.etcd, self.etcd_wires = etcd, etcd_wires
        self.rng, self.counts = dice("victims"), Counter()

    @contextmanager
    def killed(self, party):
        self.cluster.kill(party)
        yield
        self.cluster.spawn(party)

    @contextmanager
    def frozen(self, party):
        self.cluster.signal(party, signal.SIGSTOP)
        try:
            yield
        finally:
            self.cluster.signal(party, signal.SIGCONT)

    def cut_off(self, party):
        return self.wires.cut(party, silently=self.rng.random() < 0.5)

    @contextmanager
    def cheating(self, party):
        step = self.rng.choice(["RESHARE", "COIN", "FOLD", "OPEN_MASKED", "OPEN_BLINDED"])
        with Cheater(self.cluster, party, settles=False) as cheater:
            with cheater.doing(self.rng.choice(["alter", "equivocate"]), step):
                yield
            self.crowd.await_calls()
            self.counts["cheated"] += cheater.has_acted()
            for own in (self.cluster.status()[honest] for honest in cheater.honest):
                assert all(party in trio["parties"] or not trio["alarms"] for trio in own["trios"])

            # It has left tries unfinished in all its trios, and no login would reach it to reset
            # them. So its operator does.
            self.cluster.control(party, "unlock-pins")
        self.cluster.spawn(party)
        for honest in cheater.honest:
            self.cluster.control(honest, "clear-alarms")

    @contextmanager
    def member_killed(self, member):
        self.etcd.kill(member)
        yield
        self.etcd.start(member)

    @contextmanager
    def member_frozen(self, member):
        with self.etcd.frozen(member):
            yield
        self.etcd.await_member(member)

    @contextmanager
    def member_cut_off(self, member):
        with self.etcd_wires.cut(member):
            yield
            status = self.etcd.client_command([self.etcd.urls[member]], "endpoint", "health")
            assert subprocess.run(
                [*status, "--command-timeout=300ms"], capture_output=True
            ).returncode
        self.etcd.await_member(member)

    def strike_members(self):
        """The leader's trouble is the worst, so it has two in three."""
        kinds = [self.member_killed, self.member_frozen, self.member_cut_off]
        for kind, after_leader in zip(self.rng.sample(kinds, 3), (0, 0, 1)):
            self.strike(kind, (self.etcd.leader() + after_leader) % 3)

    def strike(self, kind, party):
        """Returns when all is well again, so that no call meets two troubles."""
        print(time.strftime("%T"), kind.__name__, party)
        self.crowd.keeper_is_victim.value = not self.etcd and party == self.KEEPER
        with kind(party):
            time.sleep(self.rng.choice([1, 3, 8]) if EVERYTHING else 2.5)
        self.cluster.await_service()
        self.crowd.await_calls()
        assert [own["alarms"] for own in self.cluster.status()] == [0] * 4
        self.counts[kind.__name__] += 1

    def make(self, seconds):
        """In each round every host has one trouble. In the first, the cheater is not the spare,
        which nobody would ask yet."""
        end = time.monotonic() + seconds
        while not self.counts or time.monotonic() < end:
            parties = self.rng.sample(range(4), 4)
            if not self.counts:
                parties.sort(key=lambda party: party != 3)
            kinds = [*self.rng.sample([self.killed, self.frozen, self.cut_off], 3), self.cheating]
            for kind, party in zip(kinds, parties):
                self.strike(kind, party)
            if self.etcd:
                self.strike_members()


@pytest.mark.in_turns("sequencer")
@pytest.mark.parametrize("sequencer", ["keeper", "etcd"])
def test_four_hosts_serve_every_call_while_one_at_a_time_is_in_trouble(
    four_hosts, tmp_path, sequencer
):
    cluster, etcd, etcd_wires = four_hosts, None, None
    with Wires(cluster) as wires, ExitStack() as stack:
        if sequencer == "etcd":
            etcd = stack.enter_context(etcd_at_rest())
            etcd_wires = stack.enter_context(EtcdWires(etcd))
            etcd.start()
            etcd.add_accounts(cluster.parties)
            etcd.adopt(cluster)
        with Crowd(cluster, tmp_path, CLIENTS // 5 if SANITIZED else CLIENTS) as crowd:
            crowd.await_calls()
            victims = Victims(cluster, wires, crowd, etcd, etcd_wires)
            victims.make(SECONDS if EVERYTHING else 0)
        record = crowd.record
        print(dict(record.outcomes), len(record.live), "keys", dict(victims.counts))
        kinds = Counter(fault.split()[0] for fault in record.faults)
        rarest_first = sorted(record.faults, key=lambda fault: kinds[fault.split()[0]])
        assert not kinds, "\n".join(rarest_first[:20])
        assert victims.counts["cheated"] > 0 and record.live

        assert len(cluster.await_stores()) == 1
        stored = set(cluster.listing()) - {crowd.name}
        assert stored - record.unsure == record.live
        with Client(cluster) as client:
            for name in stored:
                tag = client.one(client.open(name), "cmac", S.MAC, b"")
                assert tag == oracle.tag("cmac", record.values[name], b"")
