"""Each daemon is killed, or its disk fills, at every event of every change to the store."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from cheater import Cheater
from cluster import MPCD, eventually
from library import Client, Failure, KeySpec, S, c, call
from sampling import sample_of_all_numbers
from stores import TAG, VALUE, alarms, mac, remove_store

pytest_plugins = ["both_sizes"]

# By default one in so many events of a change is tried. A full disk makes a change wait.
STRIDES = {"crash": 5, "fill-disk": 11}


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
            tuple(self.cluster.sql(p, f"SELECT state FROM catalog WHERE name = '{name}'"))
            for p in self.cluster.parties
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
        before = self.cluster.await_stores()

        def is_made():
            reports = "".join(map(self.cluster.report, self.cluster.parties))
            return self.cluster.await_stores() != before and "old seeds" not in reports

        return self.on("refresh", None, None), lambda: eventually(is_made) is None


def succeeds(work):
    try:
        work()
        return True
    except Failure as failure:
        assert failure.status == S.E_UNAVAILABLE, failure
        return False


def await_its_part(victim):
    """A change may be acknowledged before a host outside the trio has heard of it."""
    cluster = victim.cluster

    def tables():
        return {tuple(re.findall("^table .*", cluster.report(p), re.M)) for p in cluster.parties}

    eventually(lambda: victim.has_acted() or len(tables()) == 1)


def await_recovery(cluster):
    cluster.await_service()
    assert len(cluster.await_stores()) == 1


@pytest.mark.in_turns("any_host")
@pytest.mark.parametrize("fault", ["crash", "fill-disk"])
@pytest.mark.parametrize("change", ["create", "update", "delete", "undelete", "purge", "refresh"])
def test_no_acknowledged_change_is_lost_and_the_stores_agree(any_host, fault, change):
    cluster, party = any_host
    kept, stride = cluster.load(VALUE), STRIDES[fault] * (3 if change == "refresh" else 1)

    with Cheater(cluster, party) as victim, Client(cluster) as client:
        changes, faults = Changes(cluster, client), 0
        for event in sample_of_all_numbers(stride, (fault, change)):
            make, is_made = getattr(changes, change)()
            await_recovery(cluster)
            with victim.doing(fault, 0, event):
                acknowledged = succeeds(make)
                await_its_part(victim)
            if fault == "crash" and victim.has_acted():
                victim.process.wait()
                victim.start()
            await_recovery(cluster)
            eventually(lambda: succeeds(lambda: client.open(kept)))
            assert not acknowledged or is_made()
            if not victim.has_acted():
                break
            faults += 1
        assert faults > 0 and acknowledged

        for name in cluster.listing():
            assert client.one(client.open(name), "cmac", S.MAC, b"") == TAG
        assert alarms(cluster) == 0


@pytest.mark.in_turns("any_host")
def test_a_crash_while_a_lost_store_is_fetched_is_repaired(any_host):
    cluster, party = any_host
    kept = cluster.load(VALUE)
    with Cheater(cluster, party) as victim:
        for event in sample_of_all_numbers(11):
            victim.__exit__()
            remove_store(cluster, party)
            with victim.doing("crash", 0, event):
                victim.start()
                eventually(lambda: victim.has_acted() or "in step with" in cluster.report(party))
            victim.__exit__()
            victim.start()
            await_recovery(cluster)
            assert mac(cluster, kept) == TAG
            if not victim.has_acted():
                break
        assert event > 11 and mac(cluster, cluster.load(VALUE)) == TAG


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
