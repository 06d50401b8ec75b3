"""Parties that are known by name, in a network namespace with a name server of its own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from cluster import MPCD, SYMPHONY, Cluster, run

ISOLATED = ["unshare", "--net", "--mount"]

# Left to these options, glibc waits minutes for a silent server.
FILES = {
    "resolv.conf": "nameserver 127.0.0.1\nsearch example.test\noptions timeout:30 attempts:5\n",
    "nsswitch.conf": "hosts: files dns\n",
    "hosts": "2001:db8::1 partly.test\n127.0.0.3 partly.test\n",
    "host.conf": "multi on\n",
}


class Network(Cluster):
    """A cluster whose programs all run in the namespace of the name server."""

    def __init__(self, folder, server):
        super().__init__(folder / "cluster")
        self.queries = folder / "queries"
        self.inside = ["nsenter", "--net", "--mount", "--target", server.pid, "timeout", 20]

    def __call__(self, *words, **options):
        return run(*self.inside, SYMPHONY, *words, env=self.env, **options)

    def move_party_0(self, address, *files):
        for file in files:
            text = re.sub("address = .*", f"address = {address}", file.read_text(), count=1)
            file.write_text(text)

    def listen(self, address):
        config = self.file(0, "mpcd.conf")
        config.write_text(config.read_text().replace("[daemon]", f"[daemon]\nlisten = {address}"))

    def configurations(self):
        return [self.config, *(self.file(party, "mpcd.conf") for party in range(3))]


@pytest.fixture
def network(tmp_path):
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user cannot make namespaces")
    script = "ip link set lo up\n"
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
        script += f"mount --bind {name} /etc/{name}\n"
    resolver = [sys.executable, Path(__file__).with_name("resolver.py"), "queries"]
    command = [*ISOLATED, "sh", "-ec", script + 'exec "$@"', "sh", *resolver]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as server:
        network = Network(tmp_path, server)
        try:
            assert server.stdout.readline() == b"ready\n"
            network.up()
            network.down()
            yield network
            network.down()
        finally:
            server.terminate()


def test_clients_and_daemons_get_past_a_silent_address(network):
    network.move_party_0("two.test:7400", *network.configurations())
    network.listen("127.0.0.3:7400")
    network.up()
    network.config.write_text(network.config.read_text().replace("]", "]\ntimeout = 2", 1))
    network.create()


def test_a_daemon_listens_on_the_address_that_its_host_has(network):
    # With a route to it, glibc puts the IPv6 address first, though it is not this host's.
    run(*network.inside, "ip", "address", "add", "2001:db8::2/64", "dev", "lo", "nodad")
    run(*network.inside, "ip", "address", "add", "192.0.2.2/32", "dev", "lo")
    network.move_party_0("partly.test:7400", *network.configurations())
    network.up()


def test_a_silent_name_server_does_not_outlast_the_timeout(network):
    network.move_party_0("silent.test:7400", network.config)
    network.config.write_text(network.config.read_text().replace("]", "]\ntimeout = 2", 1))
    network("key", "list", code=4, says="party 0 (silent.test:7400) is unreachable")


@pytest.mark.parametrize("name, code", [("failing.test", 4), ("unknown.test", 2)])
def test_a_daemon_tells_a_failing_name_server_from_a_wrong_name(network, name, code):
    network.listen(f"{name}:7400")
    run(*network.inside, MPCD, "-c", network.file(0, "mpcd.conf"), code=code, says=name)


RETRYING = """
import ctypes
from library import LIBRARY, S, call_for_handle
client, key = call_for_handle("open", None), ctypes.c_void_p()
for _ in range(200):
    assert LIBRARY.symphony_key_open(client, b"k", ctypes.byref(key)) == S.E_UNAVAILABLE
"""


def test_trying_again_does_not_flood_the_name_server(network):
    network.move_party_0("unknown.test:7400", network.config)
    env = network.env | {"PYTHONPATH": str(Path(__file__).parent)}
    run(*network.inside, sys.executable, "-c", RETRYING, env=env)
    assert 0 < network.queries.read_text().split().count("unknown.test") < 20
