"""Lost daemons, strangers, threads and forks."""

import os
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import oracle
import pytest
from cluster import BUILD, SYMPHONY, run
from library import Client, Failure, S

VALUE = bytes(range(16))
TAG = oracle.tag("cmac", VALUE, b"")


def assert_serves(cluster, name):
    assert cluster("mac", "--key", name, "--alg", "cmac").decode().strip() == TAG.hex()


def test_keys_survive_a_restart_and_a_crash(own_cluster):
    imported, made = own_cluster.load(VALUE), own_cluster.create("aes-256")
    sealed = own_cluster("encrypt", "--key", made, "--mode", "gcm", data=b"kept")
    for stop in own_cluster.down, lambda: [own_cluster.kill(party) for party in range(3)]:
        stop()
        own_cluster.up()
        assert_serves(own_cluster, imported)
        assert own_cluster("decrypt", "--key", made, "--mode", "gcm", data=sealed) == b"kept"


@pytest.mark.in_turns("party")
@pytest.mark.parametrize("party", range(3))
@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_daemon_is_named_and_service_resumes(own_cluster, fault, party):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    command = ["encrypt", "--key", name, "--mode", "ctr"]
    with Client(cluster) as client:
        key = client.open(name)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        running = cluster.start(*command, "-i", "/dev/zero", **pipes)
        running.stdout.read(100_000)

        cluster.signal(party, fault)
        deadline = time.monotonic() + 10
        for process in running, cluster.start(*command, "-i", "/dev/null", **pipes):
            message = process.communicate(timeout=deadline - time.monotonic())[1].decode()
            assert process.returncode == 4 and message.startswith(f"symphony: party {party} ")

        if fault == signal.SIGSTOP:
            cluster.signal(party, signal.SIGCONT)
            cluster.await_service()
        else:
            cluster.up()
        assert client.one(key, "cmac", S.MAC, b"") == TAG
    assert [party["alarms"] for party in cluster.status()] == [0, 0, 0]


def test_garbage_on_a_port_disturbs_nobody(cluster, rng):
    name, callers = cluster.load(VALUE), []
    for party in cluster.status():
        host, port = party["address"].split(":")
        for garbage in b"", b"GET / HTTP/1.0\r\n\r\n", b"SYMPHONY\1\1", rng.randbytes(30_000):
            for start in b"", b"SYMPHONY\1\1", b"SYMPHONY\2\2":
                callers.append(socket.create_connection((host, int(port))))
                callers[-1].sendall(start + garbage)
    assert_serves(cluster, name)
    for caller in callers:
        caller.close()


def test_an_unknown_client_is_told_what_to_ask_for(cluster, tmp_path):
    name = cluster.load(VALUE)
    (tmp_path / "client.conf").write_text(cluster.config.read_text())
    (tmp_path / "client.key").write_text(f"symphony-secret-v1 {os.urandom(32).hex()}\n")
    stranger = {"SYMPHONY_CONFIG": str(tmp_path / "client.conf")}
    cluster("key", "list", env=stranger, code=3, says="mpcctl enrol NAME --public-key ")
    assert_serves(cluster, name)


def test_a_daemon_with_another_key_is_refused(cluster, tmp_path):
    config = cluster.config.read_text().replace("client.key", str(cluster.folder / "client.key"))
    (tmp_path / "client.conf").write_text(config[:-9] + "01234567\n")
    run(
        SYMPHONY,
        "key",
        "list",
        env={"SYMPHONY_CONFIG": str(tmp_path / "client.conf")},
        code=4,
        says="party 2",
    )


def test_a_daemon_falls_back_to_poll_where_io_uring_is_forbidden(own_cluster, rng):
    cluster, data = own_cluster, rng.randbytes(300_000)
    cluster.down()
    run(BUILD / "tests/without_io_uring", SYMPHONY, "dev", "up", cluster.folder)
    assert {party["io"] for party in cluster.status()} == {"poll"}
    sealed = cluster("encrypt", "--key", cluster.load(VALUE), "--mode", "ecb", data=data)
    assert sealed == oracle.encrypt("ecb", VALUE, b"", data)


def test_three_alarms_halt_a_daemon_until_its_operator_clears_them(own_cluster):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    cluster.down()
    members = "".join(re.findall(r"public_key = (\w+)", cluster.config.read_text()))
    for _ in range(3):
        cluster.sql(1, f"INSERT INTO alarms VALUES ('then', 'a check failed', x'{members}')")
    cluster.up()
    cluster("mac", "--key", name, "--alg", "cmac", code=5, says="party 1")
    assert b"a check failed" in cluster.control(1, "clear-alarms")
    cluster.await_service()
    assert_serves(cluster, name)


def test_threads_share_a_client_and_their_requests_share_batches(cluster, client, rng):
    values = [rng.randbytes(16) for _ in range(8)]
    keys = [client.load(value) for value in values]
    messages = [rng.randbytes(rng.randrange(60)) for _ in range(1000)]
    before = cluster.status()[0]["batches"]
    with ThreadPoolExecutor(32) as pool:
        tags = list(pool.map(lambda m: client.one(keys[len(m) % 8], "cmac", S.MAC, m), messages))
    assert tags == [oracle.tag("cmac", values[len(m) % 8], m) for m in messages]
    assert cluster.status()[0]["batches"] - before < len(messages)


def test_a_forked_child_goes_on_and_leaves_its_parent_be(cluster, client):
    key, temporary = client.open(cluster.load(VALUE)), client.load(VALUE)
    stream = client.start(key, "cmac", S.MAC)
    stream.update(bytes(2000))
    expected = oracle.tag("cmac", VALUE, bytes(2000))

    if (child := os.fork()) == 0:
        code = 1
        try:
            assert stream.finish() == expected
            with pytest.raises(Failure, match="temporary"):
                client.one(temporary, "cmac", S.MAC, b"")
            client.__exit__()
            code = 0
        finally:
            os._exit(code)
    assert all(client.one(temporary, "cmac", S.MAC, b"") == TAG for _ in range(50))
    assert os.waitpid(child, 0)[1] == 0
    assert stream.finish() == expected
