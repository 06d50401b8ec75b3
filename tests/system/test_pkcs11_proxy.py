"""SoftHSM works beside the module, behind p11-kit-proxy, whatever is wrong with the cluster."""

import re
import socket
import subprocess
from contextlib import suppress

import pytest
from cluster import BUILD, run

MODULES = {
    "symphony": BUILD / "lib/pkcs11/symphony-pkcs11.so",
    "softhsm": "/usr/lib/softhsm/libsofthsm2.so",
}
PRIVATE = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]


class Host:
    """Its p11-kit knows these two modules and no other, and SoftHSM has the token "soft"."""

    def __init__(self, cluster, folder):
        self.cluster, self.folder = cluster, folder
        (folder / "modules").mkdir()
        for name, path in MODULES.items():
            (folder / f"modules/{name}.module").write_text(f"module: {path}\n")
        (folder / "tokens").mkdir()
        (folder / "softhsm.conf").write_text(f"directories.tokendir = {folder}/tokens\n")
        self.env = cluster.env | {"SOFTHSM2_CONF": "softhsm.conf", "HOME": str(folder)}
        self.shell("softhsm2-util --init-token --free --label soft --pin 1234 --so-pin 123456")

    def shell(self, line):
        script = f"mount --bind modules /usr/share/p11-kit/modules; {line}"
        return run(*PRIVATE, script, env=self.env, cwd=self.folder).decode()

    def tool(self, words):
        return self.shell(f"pkcs11-tool --module p11-kit-proxy.so {words}")

    def assert_softhsm_works(self):
        made = self.tool("--token-label soft -p 1234 --keygen --key-type aes:16 --label made")
        assert re.search("label: +made", made)

    def tokens(self):
        return re.findall(r"token label +: (\w+)", self.tool("-L"))


@pytest.fixture
def host(own_cluster, tmp_path):
    if subprocess.run([*PRIVATE, "true"], capture_output=True).returncode != 0:
        pytest.skip("p11-kit needs a mount namespace for its configuration")
    return Host(own_cluster, tmp_path)


def test_a_cluster_that_refuses_connections(host):
    host.cluster.down()
    host.assert_softhsm_works()
    assert re.search(r"Symphony cluster\s+\(empty\)", host.tool("-L"))
    host.cluster.up()
    assert sorted(host.tokens()) == ["soft", "symphony"]


def test_a_silent_cluster_is_waited_for_once(host):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        config, port = host.cluster.config, host.cluster.ports()[0]
        text = config.read_text().replace(f":{port}\n", f":{silent.getsockname()[1]}\n")
        other = config.with_name("silent.conf")
        other.write_text(text)
        host.env["SYMPHONY_CONFIG"] = str(other)
        host.assert_softhsm_works()

        connections = 0
        silent.setblocking(False)
        with suppress(BlockingIOError):
            while True:
                silent.accept()[0].close()
                connections += 1
    assert connections == 1


def test_a_client_that_a_daemon_does_not_know(host):
    host.cluster.file(1, "policy.conf").write_text("")
    host.cluster.control(1, "reload")
    host.assert_softhsm_works()
    assert host.tokens() == ["soft"]


def test_a_host_without_a_client_conf(host):
    host.env["SYMPHONY_CONFIG"] = "missing.conf"
    host.assert_softhsm_works()
    assert host.tokens() == ["soft"]
