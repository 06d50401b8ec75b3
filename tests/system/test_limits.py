"""Past each limit of docs/configuration.md, one client is told why, and another is still served."""

import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

import oracle
import pytest
from cluster import BUILD, eventually
from library import SANITIZED, Client, Failure, S
from sampling import EVERYTHING


@pytest.fixture
def other(own_cluster, tmp_path):
    """Shows that a second client is served."""
    name, env = own_cluster.create(), own_cluster.enrol(tmp_path, "all on *")
    return lambda: own_cluster("mac", "--key", name, "--alg", "cmac", env=env)


@contextmanager
def rogue(cluster, what, env=None):
    """Gives its first answer, while it still holds on."""
    command = [BUILD / "tests/rogue_client", what, "key-1"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=env or cluster.env, **pipes) as process:
        yield process.stdout.readline()


@pytest.mark.parametrize(
    "what, words",
    [
        ("oversize", "larger than one step"),
        ("flood", "32 MiB of requests waiting"),
        ("hoard", "64 MiB of unread replies and unfinished requests"),
        ("connect", "has 1024 connections"),
    ],
)
def test_one_client_past_a_limit(own_cluster, other, what, words):
    with rogue(own_cluster, what) as answer:
        assert words in answer
        other()


def test_all_clients_together_past_the_limit_of_connections(own_cluster, other, tmp_path):
    with Client(own_cluster) as early, ExitStack() as stack:
        key = early.open("key-1")
        envs = [own_cluster.enrol(tmp_path / str(n), "all on *") for n in range(3)]
        answers = [stack.enter_context(rogue(own_cluster, "connect", env)) for env in envs]
        assert "3000 connections of clients" in answers[2]
        early.one(key, "cmac", S.MAC, b"")
    other()


def test_an_overlong_message_and_many_strangers(own_cluster, other):
    address = "127.0.0.1", own_cluster.ports()[0]
    with ExitStack() as stack:
        for _ in range(900):
            stack.enter_context(socket.create_connection(address))
        other()
    with Client(own_cluster) as client, pytest.raises(Failure, match="1 to 65536 bytes"):
        client.one(client.open("key-1"), "gcm", S.ENCRYPT, b"", iv=bytes(65537))


def so_many(count, make):
    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(lambda _: make(), range(count)))


def test_temporary_keys(own_cluster, other):
    with Client(own_cluster) as client, Client(own_cluster) as second:
        keys = so_many(4096, lambda: client.load(bytes(16)))
        for make in lambda: client.load(bytes(16)), lambda: client.copy(keys[0]):
            with pytest.raises(Failure, match="a process may have 4096"):
                make()
        second.load(bytes(16))
        other()
        client.delete(keys[0])
        client.load(bytes(16))


def test_open_streams(own_cluster, other):
    def start(client):
        return client.start(key, "ctr", S.ENCRYPT, flags=S.CLUSTER_IV)

    with ExitStack() as stack:
        processes = [stack.enter_context(Client(own_cluster)) for _ in range(3)]
        key = processes[0].open(own_cluster.create("aes-128", "--allow", "ctr", "--cluster-iv"))
        for client in processes[:2]:
            streams = so_many(4096, partial(start, client))
        with pytest.raises(Failure, match="a process may have 4096"):
            start(client)
        with pytest.raises(Failure, match="a client may have 8192"):
            start(processes[2])
        other()
        streams[0].finish()
        start(processes[2])


def test_stored_keys(own_cluster, other):
    cluster, config = own_cluster, own_cluster.file(2, "mpcd.conf")
    config.write_text(config.read_text().replace("[daemon]", "[daemon]\nmax_objects = 4"))
    cluster.kill(2)
    cluster.up()
    last = cluster.create()
    cluster("key", "create", "more", "--type", "aes-128", code=3, says="max_objects = 4")
    other()
    cluster("key", "refresh")
    cluster("key", "delete", last)
    cluster("key", "purge", last)
    cluster.create()


@pytest.mark.parametrize("party, kind", [(0, "lookups"), (2, "refusals")])
def test_a_client_with_a_rate_cannot_flood_the_audit_log(own_cluster, other, party, kind):
    cluster, name = own_cluster, own_cluster.create()
    log, policy = cluster.file(party, "audit.log"), cluster.file(party, "policy.conf")
    unlimited, logged = policy.read_text(), log.read_text().count("client=dev ")
    policy.write_text(unlimited.replace("[client dev]", "[client dev]\nrate = 2/day"))
    cluster.control(party, "reload")

    with Client(cluster) as client:
        key, answers = client.open(name), []
        for attempt in range(1100):
            if attempt == 500:
                cluster.control(party, "reload")
            try:
                if kind == "lookups":
                    client.open(name)
                else:
                    client.one(key, "cmac", S.MAC, b"")
            except Failure as failure:
                answers.append(str(failure))
    assert log.read_text().count("client=dev ") - logged == 1000 + 10 * 2
    assert all(f"party {party}" in text and "20 requests per day" in text for text in answers[-81:])
    other()

    policy.write_text(unlimited)
    cluster.control(party, "reload")
    cluster("mac", "--key", name, "--alg", "cmac")


def test_a_client_with_a_long_queue_does_not_hold_another_up(own_cluster, tmp_path):
    cluster, name = own_cluster, own_cluster.create()
    env, command = cluster.enrol(tmp_path, "all on *"), ["encrypt", "--key", name, "--mode", "ctr"]
    log = cluster.file(0, "audit.log")
    hogs = [cluster.start(*command, "-i", "/dev/zero", stdout=subprocess.DEVNULL) for _ in range(6)]
    try:
        eventually(lambda: log.read_text().count("bytes=65536") > 20)
        cluster(*command, data=bytes(20_000), env=env)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()

    # In the order of arrival, some hundred steps of the first client would come in between.
    steps = [
        line for line in log.read_text().splitlines() if "op=encrypt" in line or "op=find" in line
    ]
    ours = [at for at, line in enumerate(steps) if "client=dev " not in line]
    assert len(ours) == 2 and ours[1] - ours[0] < 20


def test_a_call_begins_with_one_step_so_that_many_do_not_swamp_the_daemons(own_cluster):
    with Client(own_cluster) as client:
        key = client.open(own_cluster.create())
        own_cluster.grant("mac on *")
        with pytest.raises(Failure, match="allow = encrypt"):
            client.one(key, "ctr", S.ENCRYPT, bytes(1 << 20), iv=bytes(16))
        client.one(key, "cmac", S.MAC, b"")
    assert own_cluster.file(0, "audit.log").read_text().count("op=encrypt") == 1


@pytest.mark.skipif(SANITIZED, reason="under a sanitizer this load is a real overload")
def test_many_long_streams_of_one_client_slow_down_and_do_not_fail(cluster):
    value, data = bytes(16), bytes(2 << 20 if EVERYTHING else 1 << 19)
    with Client(cluster) as client, ThreadPoolExecutor(16) as pool:
        key = client.open(cluster.load(value))
        results = pool.map(lambda _: client.one(key, "ecb", S.ENCRYPT, data), range(16))
        assert set(results) == {oracle.encrypt("ecb", value, b"", data)}
