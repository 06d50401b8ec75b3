"""Each daemon is killed, or its disk fills, at every event of every change to the store."""

import os
import subprocess
from pathlib import Path

import oracle
import pytest
from cheater import Cheater
from cluster import MPCD, eventually
from library import Client, Failure, KeySpec, S, c, call
from sampling import sample_of_all_numbers

VALUE = os.urandom(16)
TAG = oracle.tag("cmac", VALUE, b"")


class Changes:
    """Each method prepares a change. It returns that, and a test of whether it has been made."""

    def __init__(self, cluster, client):
        self.cluster, self.client, self.count = cluster, client, 0

    def name(self):
        self.count += 1
        return f"k{self.count}"

    def key(self):
        self.client.store(name := self.name(), VALUE)
        return name, self.client.open(name)

    def state_of(self, name):
        states = {
            tuple(self.cluster.sql(p, f"SELECT state FROM objects WHERE name = '{name}'"))
            for p in range(3)
        }
        assert len(states) == 1
        return {(): "gone", ((0,),): "live", ((1,),): "deleted"}[states.pop()]

    def on(self, function, *arguments):
        return lambda: call(function, self.client.handle, *arguments)

    def create(self):
        name = self.name()
        return lambda: self.client.store(name, VALUE), lambda: self.state_of(name) == "live"

    def update(self):
        name, key = self.key()
        change = self.on(
            "key_update", key, c.byref(KeySpec(usages=S.MAC)), None, c.c_size_t(0), None
        )
        return change, lambda: self.cluster.listing()[name]["usages"] == ["mac"]

    def delete(self):
        name, key = self.key()
        return self.on("key_delete", key), lambda: self.state_of(name) == "deleted"

    def undelete(self):
        name, key = self.key()
        self.on("key_delete", key)()
        return self.on("key_undelete", key), lambda: self.state_of(name) == "live"

    def purge(self):
        name, key = self.key()
        self.on("key_delete", key)()
        return self.on("key_purge", key), lambda: self.state_of(name) == "gone"

    def refresh(self):
        runs = "SELECT run FROM objects"
        before = set(self.cluster.sql(0, runs))
        return self.on("refresh", None, None), lambda: not before & set(self.cluster.sql(0, runs))


def succeeds(work):
    try:
        work()
        return True
    except Failure as failure:
        assert failure.status == S.E_UNAVAILABLE, failure
        return False


def stores_agree(cluster):
    rows = "SELECT id, run, current FROM objects"
    rows += " UNION ALL SELECT 'open', run, 0 FROM changes WHERE open"
    first, *others = (sorted(cluster.sql(party, rows), key=str) for party in range(3))
    return all(first == other for other in others) and all(row[2] for row in first)


@pytest.mark.in_turns("party")
@pytest.mark.parametrize("fault", ["crash", "fill-disk"])
@pytest.mark.parametrize("change", ["create", "update", "delete", "undelete", "purge", "refresh"])
@pytest.mark.parametrize("party", range(3))
def test_no_acknowledged_change_is_lost_and_the_stores_agree(own_cluster, fault, change, party):
    cluster, kept = own_cluster, own_cluster.load(VALUE)
    if change == "refresh":
        for at in range(3):
            cluster.sql(at, "DELETE FROM objects WHERE name LIKE '#%'")

    with Cheater(cluster, party) as victim, Client(cluster) as client:
        changes = Changes(cluster, client)
        for event in sample_of_all_numbers(3, (fault, change)):
            make, is_made = getattr(changes, change)()
            with victim.doing(fault, 0, event):
                acknowledged = succeeds(make)
            if not victim.has_acted():
                break
            if fault == "crash":
                victim.process.wait()
                victim.start()
            eventually(lambda: succeeds(lambda: client.open(kept)) and stores_agree(cluster))
            assert is_made() or not acknowledged
        assert event > 12 and acknowledged and is_made()

        cluster.await_service()
        for name in cluster.listing():
            assert client.one(client.open(name), "cmac", S.MAC, b"") == TAG
        assert [status["alarms"] for status in cluster.status()] == [0, 0, 0]


@pytest.mark.parametrize("party", range(3))
def test_a_crash_during_a_repair_is_repaired(own_cluster, party):
    cluster, kept = own_cluster, own_cluster.load(VALUE)
    with Cheater(cluster, party) as victim:
        for event in range(4):
            victim.__exit__()
            cluster.sql(party, "DELETE FROM objects")
            with victim.doing("crash", 0, event):
                victim.start()
                victim.process.wait()
            victim.start()
            assert len(cluster.await_stores()) == 1
            assert cluster("mac", "--key", kept, "--alg", "cmac").decode().strip() == TAG.hex()


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs root, to mount a small disk")
def test_a_disk_that_really_fills_refuses_work_and_recovers(own_cluster):
    cluster, kept, folder = own_cluster, own_cluster.load(VALUE), own_cluster.file(1, "")
    cluster.kill(1)
    script = f"""cd {folder}; mount -t tmpfs -o size=2m small .; cp -a . {folder}
        exec {MPCD} -c {folder}/mpcd.conf"""
    with subprocess.Popen(
        ["unshare", "--mount", "sh", "-ec", script], stderr=subprocess.DEVNULL
    ) as daemon:
        try:
            cluster.await_service()
            ballast = Path(f"/proc/{daemon.pid}/root{folder}/ballast")
            subprocess.run(["dd", "if=/dev/zero", f"of={ballast}"], capture_output=True)
            with Client(cluster) as client:
                names = (f"k{number}" for number in range(100))
                stored = [
                    name for name in names if succeeds(lambda name=name: client.store(name, VALUE))
                ]
                assert len(stored) < 100
                cluster("mac", "--key", kept, "--alg", "cmac", code=4, says="audit log")

                ballast.unlink()
                eventually(lambda: succeeds(lambda: client.open(kept)))
                client.store("after", VALUE)
                assert {kept, "after", *stored} <= set(cluster.listing())
                for name in cluster.listing():
                    assert client.one(client.open(name), "cmac", S.MAC, b"") == TAG
        finally:
            daemon.kill()
