"""Many clients of libsymphony, in several processes, which check each result against OpenSSL's."""

import multiprocessing
import os
import random
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import oracle
from cluster import eventually
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from library import Client, Failure, S

PROCESSES, LONGEST_PAUSE = 4, 3
FORK = multiprocessing.get_context("fork")


def enrol_all(cluster, folder, count):
    """Returns each one's client.conf. They can do nothing without a login."""
    parties = "[party" + cluster.config.read_text().split("[party", 1)[1]
    policy, configs = cluster.file(0, "policy.conf").read_text(), []
    for number in range(count):
        identity, config = os.urandom(32), folder / f"{number}.conf"
        public = X25519PrivateKey.from_private_bytes(identity).public_key()
        public = public.public_bytes(Encoding.Raw, PublicFormat.Raw).hex()
        config.with_suffix(".key").write_text(f"symphony-secret-v1 {identity.hex()}\n")
        config.write_text(f"[client]\nidentity = {number}.key\n{parties}")
        policy += f"\n[client c{number}]\npublic_key = {public}\nallow = all on * after login\n"
        configs.append(config)
    cluster.set_policy(policy)
    return configs


class Record:
    """What clients have seen. A key whose last change failed may be there or not."""

    def __init__(self):
        self.outcomes, self.faults = Counter(), []
        self.values, self.live, self.unsure = {}, set(), set()

    def add(self, other):
        self.outcomes += other.outcomes
        self.faults += other.faults
        self.values |= other.values
        self.live |= other.live
        self.unsure |= other.unsure


class Member:
    """It keeps a login, a temporary key and an open stream from one piece of work to the next."""

    def __init__(self, crowd, number):
        self.crowd, self.number = crowd, number
        self.rng, self.record = random.Random(number), Record()
        self.client = Client(config=crowd.configs[number])

    def begin(self):
        self.login()
        self.common = self.client.open(self.crowd.name), self.crowd.value
        self.make_temporary()
        self.open_stream()

    def login(self):
        self.client.login(S.USER, self.crowd.pin)

    def make_temporary(self):
        value = self.rng.randbytes(16)
        self.temporary = self.client.load(value), value

    def open_stream(self):
        self.stream, self.fed = self.client.start(self.common[0], "cmac", S.MAC), b""

    def use(self, key, value):
        mode, data = (
            self.rng.choice(["ctr", "gcm", "cbc"]),
            self.rng.randbytes(self.rng.randrange(50)),
        )
        iv = self.rng.randbytes(oracle.IV_BYTES[mode])
        sealed = oracle.encrypt(mode, value, iv, data)
        assert self.client.one(key, mode, S.ENCRYPT, data, iv=iv) == sealed
        assert self.client.one(key, mode, S.DECRYPT, sealed, iv=iv) == data

    def one_shot(self):
        self.use(*self.common)

    def use_temporary(self):
        self.use(*self.temporary)
        if self.rng.random() < 0.2:
            self.client.delete(self.temporary[0])
            self.make_temporary()

    def feed_stream(self):
        """Saving makes the library send what it would have held back."""
        piece = self.rng.randbytes(40)
        self.stream.update(piece)
        self.stream.save()
        self.fed += piece
        if self.rng.random() < 0.3:
            self.end_stream()

    def end_stream(self):
        assert self.stream.finish() == oracle.tag("cmac", self.common[1], self.fed)
        self.open_stream()

    def cluster_iv(self):
        key, value = self.common
        pieces = [self.rng.randbytes(32) for _ in range(2)]
        try:
            stream = self.client.start(key, "gcm", S.ENCRYPT, flags=S.CLUSTER_IV)
            iv, sealed = stream.iv(), stream.run(pieces)
            assert sealed == oracle.encrypt("gcm", value, iv, b"".join(pieces))
        except Failure as failure:
            assert "begin it again" in str(failure), failure
            self.record.outcomes["cluster IV lost"] += 1

    def changes(self, name, change):
        try:
            change()
            return True
        except Failure as failure:
            # For a moment after it wakes, the keeper takes the others for silent.
            has_remedy = "mpcctl sequencer" in str(failure) or "start each" in str(failure)
            assert self.crowd.keeper_is_victim.value and has_remedy, failure
            self.record.outcomes["change refused"] += 1
            self.record.live.discard(name)
            self.record.unsure.add(name)
            return False

    def create(self):
        name = f"k{self.number}-{len(self.record.values)}"
        value = self.record.values[name] = self.rng.randbytes(16)
        if self.changes(name, lambda: self.client.store(name, value)):
            self.record.live.add(name)
            self.use(self.client.open(name), value)

    def delete(self):
        if not self.record.live:
            return self.create()
        name = self.rng.choice(sorted(self.record.live))
        key = self.client.open(name)
        if self.changes(name, lambda: self.client.delete(key)):
            self.record.live.remove(name)
            try:
                self.client.open(name)
                raise AssertionError(f"{name} is there after its deletion")
            except Failure as failure:
                assert failure.status == S.E_NO_KEY, failure

    def do(self, work):
        self.crowd.busy_since[self.number] = began = time.monotonic()
        try:
            work()
            self.record.outcomes[work.__name__] += 1
        except Exception:
            when = f"{time.strftime('%T')}, after {time.monotonic() - began:.1f} s"
            self.record.faults.append(f"{work.__name__} at {when}: {traceback.format_exc(-2)}")
        finally:
            self.crowd.busy_since[self.number] = 0

    def live(self):
        weights = {self.one_shot: 8, self.use_temporary: 6, self.feed_stream: 6}
        weights |= {self.cluster_iv: 2, self.login: 1, self.create: 1, self.delete: 0.5}
        self.do(self.begin)
        while time.sleep(self.rng.random() * LONGEST_PAUSE) or not self.crowd.done.value:
            self.do(*self.rng.choices(list(weights), list(weights.values())))
            if self.crowd.renewing[self.number]:
                self.do(self.use_temporary)
                self.do(self.feed_stream)
                self.crowd.renewing[self.number] = False
        self.do(self.end_stream)
        self.do(self.use_temporary)
        return self.record


class Crowd:
    """At work inside a `with`. After that, `record` has what all have seen."""

    def __init__(self, cluster, folder, count):
        self.configs, self.value = enrol_all(cluster, folder, count), os.urandom(16)
        self.name, self.pin = (
            cluster.load(self.value),
            (cluster.folder / "pin").read_bytes().strip(),
        )
        self.done, self.keeper_is_victim = FORK.RawValue("b"), FORK.RawValue("b")
        self.busy_since = FORK.RawArray("d", [time.monotonic()] * count)
        self.renewing = FORK.RawArray("b", count)
        self.record = Record()

    def run_process(self, first, pipe):
        numbers, record = range(first, len(self.configs), PROCESSES), Record()
        with ThreadPoolExecutor(len(numbers)) as pool:
            for own in pool.map(lambda number: Member(self, number).live(), numbers):
                record.add(own)
        pipe.send(record)

    def await_calls(self):
        """Returns once all work has ended that is under way now."""
        now = time.monotonic()
        eventually(lambda: not any(0 < since < now for since in self.busy_since), 120)

    def await_renewal(self):
        """Returns once each has used all its tickets, and so has new ones."""
        self.renewing[:] = [True] * len(self.renewing)
        eventually(lambda: not any(self.renewing), 120)

    def __enter__(self):
        self.processes = []
        for first in range(PROCESSES):
            ours, theirs = FORK.Pipe(duplex=False)
            process = FORK.Process(target=self.run_process, args=(first, theirs), daemon=True)
            process.start()
            theirs.close()
            self.processes.append((process, ours))
        return self

    def __exit__(self, *_):
        self.done.value = True
        for process, pipe in self.processes:
            self.record.add(pipe.recv())
            process.join()
