"""A host leaves service, and comes back, without a client's noticing."""

import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import oracle
import pytest
from cluster import eventually, run
from crowd import Crowd
from front_ends import TEXT, VALUE
from guide import Guide, procedure
from library import Client, Failure, S

TAG = oracle.tag("cmac", VALUE, b"")


def audited(cluster, party, operations):
    log = cluster.file(party, "audit.log").read_text()
    return re.findall(rf" op=({operations}) (?:.*detail=(\w+))?", log)


def states(cluster):
    return [party["state"] for party in cluster.status()]


def begin_drain(cluster, party, *options):
    command = [cluster.mpcctl, "drain", *options, "-c", cluster.file(party, "mpcd.conf")]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def await_state(cluster, party, state):
    eventually(lambda: states(cluster)[party] == state, 20)


def test_clients_go_round_a_drained_host_until_it_resumes(four_hosts):
    cluster, name = four_hosts, four_hosts.load(VALUE)
    with Client(cluster) as client:
        key = client.open(name)
        assert b"may be stopped" in cluster.control(1, "drain")
        assert client.one(key, "cmac", S.MAC, b"") == TAG
        client.store("during", VALUE)
    assert cluster("mac", "--key", "during", "--alg", "cmac").decode().strip() == TAG.hex()
    assert audited(cluster, 1, "mac") == []

    assert states(cluster) == ["up", "draining", "up", "up"]
    assert b"serves without party 1" in cluster("status")
    assert b"warning  party 1 is draining" in cluster("doctor")
    assert json.loads(cluster.control(1, "status", "--json", code=4, says="resume"))["draining"]
    assert cluster.fetch(1, "/health")[0] == 503
    assert [cluster.metrics(1)[metric] for metric in ("draining", "serving")] == [1, 0]

    for _ in range(2):
        cluster.control(1, "resume")
    cluster("mac", "--key", name, "--alg", "cmac")
    assert states(cluster) == ["up"] * 4 and cluster.metrics(1)["draining"] == 0
    assert [op for op, _ in audited(cluster, 1, "drain|resume|mac")] == ["drain", "resume", "mac"]


def test_a_host_that_cannot_be_spared_drains_only_by_force(four_hosts):
    cluster = four_hosts
    cluster.control(2, "drain")
    cluster.control(1, "drain", code=4, says="it is draining")
    cluster.control(2, "resume")

    with closing(sqlite3.connect(cluster.file(3, "shares.db"), isolation_level=None)) as store:
        store.execute("BEGIN IMMEDIATE")
        cluster.create()
        cluster.control(1, "drain", code=4, says="party 3")
    cluster.kill(3)
    cluster.control(1, "drain", code=4, says="cannot reach party 3")
    assert states(cluster) == ["up", "up", "up", "down"] and audited(cluster, 1, "drain") == []

    cluster.control(1, "drain", "--force")
    cluster("key", "list", code=4, says="it is draining")
    assert audited(cluster, 1, "drain") == [("drain", "forced")]


def test_of_operators_who_drain_at_once_one_goes_ahead(four_hosts):
    for _ in range(2):
        drains = {party: begin_drain(four_hosts, party) for party in (1, 2, 3)}
        for drain in drains.values():
            drain.communicate()
        (drained,) = (party for party, drain in drains.items() if drain.returncode == 0)
        assert states(four_hosts).count("draining") == 1
        four_hosts.control(drained, "resume")


def test_with_three_hosts_a_drain_stops_the_service_and_the_keeper_stays(own_cluster):
    cluster = own_cluster
    cluster.control(0, "drain", code=4, says="stops the service")
    cluster.create()
    cluster.control(0, "drain", "--force")
    for command in ("key", "list"), ("status",):
        cluster(*command, code=4, says="it is draining")
    assert b"PROBLEM  party 0 is draining" in cluster("doctor", code=4)
    cluster.control(0, "resume")
    cluster.create()
    assert {(party["keeper"], party["term"]) for party in cluster.status()} == {(0, 1)}


@pytest.mark.parametrize("mode, rules", [("ctr", ["--cluster-iv"]), ("gcm", [])])
def test_sigterm_serves_a_stream_with_the_clusters_iv_to_its_end(four_hosts, mode, rules):
    cluster, name = four_hosts, four_hosts.load(VALUE, "--allow", mode, *rules)
    with Client(cluster) as client:
        key = client.open(name)
        stream = client.start(key, mode, S.ENCRYPT, flags=S.CLUSTER_IV)
        sealed = stream.update(TEXT)
        cluster.signal(1, signal.SIGTERM)
        await_state(cluster, 1, "draining")
        cluster.control(1, "resume", code=4, says="stopping")

        # This one is turned away, which costs the process its connections to the first trio.
        other = client.start(key, mode, S.ENCRYPT, flags=S.CLUSTER_IV)
        assert states(cluster)[1] == "draining"
        sealed += stream.run([TEXT])
        assert sealed == oracle.encrypt(mode, VALUE, stream.iv(), TEXT * 2)
        await_state(cluster, 1, "down")
        assert other.run([TEXT]) == oracle.encrypt(mode, VALUE, other.iv(), TEXT)
    assert audited(cluster, 1, "drain") == [("drain", "stopping")]


def test_sigterm_lets_a_batch_end_although_no_other_trio_could_take_it(own_cluster):
    cluster, data = own_cluster, TEXT[:32]
    with Client(cluster) as client, ThreadPoolExecutor() as pool:
        key = client.load(VALUE, "secret")
        cluster.signal(2, signal.SIGSTOP)
        try:
            running = pool.submit(client.one, key, "hmac-sha256", S.MAC, data)
            eventually(lambda: cluster.metrics(0)["waiting_connections"] > 0)
            cluster.signal(0, signal.SIGTERM)
            eventually(lambda: audited(cluster, 0, "drain"))
        finally:
            cluster.signal(2, signal.SIGCONT)
        assert running.result() == oracle.tag("hmac-sha256", VALUE, data)
    await_state(cluster, 0, "down")


def test_a_wait_for_a_stream_ends_by_resume_drain_seconds_or_a_second_signal(four_hosts):
    cluster, config = four_hosts, four_hosts.file(2, "mpcd.conf")
    cluster.kill(2)
    config.write_text(config.read_text().replace("[daemon]", "[daemon]\ndrain_seconds = 1"))
    cluster.up()
    with Client(cluster) as client:
        stream = client.start(client.load(VALUE), "ctr", S.ENCRYPT, flags=S.CLUSTER_IV)
        drain = begin_drain(cluster, 1)
        await_state(cluster, 1, "draining")
        cluster.control(1, "resume")
        assert b"the drain was ended" in drain.communicate()[1] and drain.returncode == 4

        stream.update(TEXT)
        assert json.loads(cluster.control(2, "drain", "--json"))["open_streams"] == 1

        cluster.signal(1, signal.SIGTERM)
        await_state(cluster, 1, "draining")
        cluster.signal(1, signal.SIGTERM)
        await_state(cluster, 1, "down")
        with pytest.raises(Failure, match="begin it again"):
            stream.update(TEXT)


def test_no_drain_waits_for_the_stream_of_a_process_that_has_gone(four_hosts):
    with Client(four_hosts) as client:
        client.start(client.load(VALUE), "ctr", S.ENCRYPT, flags=S.CLUSTER_IV).update(TEXT)
    four_hosts.await_stores()
    assert json.loads(four_hosts.control(1, "drain", "--json"))["open_streams"] == 0


def test_systemd_is_asked_for_the_time_that_a_drain_may_take(own_cluster, tmp_path):
    cluster, config = own_cluster, own_cluster.file(2, "mpcd.conf")
    cluster.kill(2)
    config.write_text(config.read_text().replace("[daemon]", "[daemon]\ndrain_seconds = 3601"))
    run(cluster.mpcd, "-c", config, "--check", code=2, says="3600")
    config.write_text(config.read_text().replace("= 3601", "= 3600"))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(30)
        env = os.environ | {"NOTIFY_SOCKET": systemd.getsockname()}
        daemon = subprocess.Popen([cluster.mpcd, "-c", config], env=env)
        assert systemd.recv(100) == b"READY=1"
        daemon.terminate()
        while (message := systemd.recv(100)) == b"WATCHDOG=1":
            continue
    assert message == b"STOPPING=1\nEXTEND_TIMEOUT_USEC=3630000000" and daemon.wait(30) == 0


def test_a_rolling_restart_under_load_fails_no_request(four_hosts, tmp_path, monkeypatch):
    monkeypatch.setattr("crowd.LONGEST_PAUSE", 0.05)
    cluster = four_hosts
    with Guide(cluster) as guide, procedure("Restarting a host") as steps:
        restart, wait, resume = steps
        with Crowd(cluster, tmp_path, 8) as crowd:
            crowd.await_calls()
            for party in cluster.parties:
                before = cluster.pid(party)
                guide.run(restart, party)
                guide.run(wait, party)
                assert cluster.pid(party) != before
                crowd.await_calls()
        cluster.control(0, "drain")
        guide.run(resume, 0)
    record = crowd.record
    assert record.faults == [] and record.outcomes["cluster IV lost"] == 0
    assert record.outcomes["cluster_iv"] > 0 and record.outcomes["create"] > 0
    assert set(cluster.listing()) == record.live | {crowd.name}
    assert states(cluster) == ["up"] * 4


def test_the_keeper_hands_its_office_on_before_it_stops(four_hosts):
    cluster = four_hosts
    assert not json.loads(cluster.control(0, "drain", "--json"))["is_keeper"]
    cluster.control(0, "resume")
    assert {party["keeper"] for party in cluster.status()} == {1}
    cluster.signal(1, signal.SIGTERM)
    await_state(cluster, 1, "down")
    cluster.create()

    # Without party 1 there will be no quorum, so this one has nothing to wait for.
    assert json.loads(cluster.control(2, "drain", "--force", "--json"))["is_keeper"]
