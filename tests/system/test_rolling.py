"""A released cluster goes through all that operators do to one, while its clients work."""

import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE

import crowd
import oracle
from cluster import Cluster, eventually
from crew import Crew
from etcd import running_etcd
from guide import procedure, procedures

VALUE, CLIENTS = os.urandom(16), 8


class ReleasedProgram:
    """Works inside a `with`. It may find the cluster away only until `must_succeed` is set."""

    def __init__(self, released, folder):
        for name in "client.conf", "client.key":
            shutil.copy(released.folder / name, folder)
        self.command = released.symphony, "mac", "--key", released.load(VALUE), "--alg", "cmac"
        self.env = os.environ | {"SYMPHONY_CONFIG": str(folder / "client.conf")}
        self.must_succeed, self.done, self.served = False, threading.Event(), 0

    def work(self):
        while not self.done.wait(0.05):
            may_fail, text = not self.must_succeed, os.urandom(20)
            done = subprocess.run(self.command, input=text, env=self.env, capture_output=True)
            if not (may_fail and done.returncode == 4):
                assert done.returncode == 0, done.stderr
                assert done.stdout.decode().strip() == oracle.tag("cmac", VALUE, text).hex()
                self.served += 1

    def await_result(self):
        before = self.served
        eventually(lambda: self.served > before or self.working.done())

    def __enter__(self):
        self.working = ThreadPoolExecutor(1).submit(self.work)
        return self

    def stop(self):
        self.done.set()
        self.working.result()

    def __exit__(self, *_):
        self.stop()


def upgrade(crew, released):
    with procedure("The migration", "docs/upgrading.md") as steps:
        crew.run(next(steps), *released.parties)
    crew.cluster = Cluster(released.folder)
    crew.cluster.names = released.names
    for party in released.parties:
        log = released.file(party, "mpcd.log")
        eventually(lambda log=log: "the store is migrated to format 2" in log.read_text())
    crew.await_calm()


def restart_each(crew):
    for party in crew.cluster.parties:
        restart, wait, _ = procedures()["Restarting a host"]
        crew.run(restart + wait, party)
        crew.await_calm()


WITHOUT_A_PAUSE = """
import select, sys
from library import Client, S
with Client(config=sys.argv[1].encode()) as client:
    key = client.open(sys.argv[2])
    print(client.one(key, "cmac", S.MAC, b"text").hex(), flush=True)
    while not select.select([sys.stdin], [], [], 0)[0]:
        client.one(key, "cmac", S.MAC, b"text")
"""


def test_the_released_library_fails_no_request_while_terms_start(own_cluster, release):
    command = sys.executable, "-c", WITHOUT_A_PAUSE, own_cluster.config, own_cluster.load(VALUE)
    env = os.environ | {"SYMPHONY_BUILD": str(release), "PYTHONPATH": os.path.dirname(__file__)}
    with subprocess.Popen(command, env=env, stdin=PIPE, stdout=PIPE, text=True) as program:
        assert program.stdout.readline().strip() == oracle.tag("cmac", VALUE, b"text").hex()
        for keeper in 1, 2, 0, 1, 2:
            for party in own_cluster.parties:
                own_cluster.control(party, "sequencer", "--keeper", keeper)
    assert program.returncode == 0


def test_no_request_fails_after_the_upgrade(released_cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(crowd, "LONGEST_PAUSE", 0.3)
    with (
        Crew(released_cluster) as crew,
        running_etcd(1) as etcd,
        ReleasedProgram(released_cluster, tmp_path) as program,
    ):
        program.await_result()
        upgrade(crew, released_cluster)
        program.must_succeed = True

        with crowd.Crowd(crew.cluster, tmp_path, CLIENTS) as clients:
            clients.await_calls()
            crew.add(3)
            crew.await_calm()
            clients.await_renewal()
            crew.move_to(etcd)
            crew.await_calm()

            # It knows no trio but the first.
            program.await_result()
            program.stop()

            restart_each(crew)
            crew.run("systemctl stop mpcd", 1)
            crew.replace(1)
            crew.await_calm()
            crew.remove(0)
            crew.await_calm()
            clients.await_calls()

        record = clients.record
        print(dict(record.outcomes), *record.faults, sep="\n")
        assert record.faults == [] and "cluster IV lost" not in record.outcomes
        assert {name for name in crew.cluster.listing() if name in record.values} == record.live
        assert len(record.live) > 0 and record.outcomes["one_shot"] > CLIENTS
        for party in 1, 2, 3:
            status = crew.status(party)
            assert (status["members"], status["alarms"], status["warnings"]) == ([1, 2, 3], 0, [])
