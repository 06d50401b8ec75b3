"""The manual's procedures, word for word, on three hosts that have the package installed."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from cluster import BUILD, eventually, run
from hosts import ADDRESSES, Site, have_namespaces
from manual import ROOT, examples
from sampling import long_run


def step(words):
    pages = examples("docs/setup.md", "sh") + examples("docs/operations.md", "sh")
    return next(block for block in pages if words in block)


def package_of_this_build(folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("*.deb"))


def package_of_a_clone(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    run("git", "clone", "--quiet", ROOT.as_uri(), folder / "clone")
    made = run("scripts/package", cwd=folder / "clone").decode().split()[-1]
    package = shutil.move(folder / "clone" / made, folder)
    shutil.rmtree(folder / "clone")
    return package


class Operators:
    def __init__(self, site):
        self.site, self.client, self.hosts, self.lines = site, site.client, site.parties, {}

    def make_party(self, party):
        host = self.site.replace_host(party)
        self.lines[party] = host.sh(step("mpcctl init"), N=party, ADDRESS=ADDRESSES[party])
        return host

    def hand_round_lines(self, asked):
        for host in *self.hosts.values(), self.client:
            (host.home / "parties.txt").write_text("".join(self.lines.values()))
        asking = step("mpcctl join -i parties.txt\n")
        (self.fingerprint,) = {self.hosts[party].sh(asking, code=2).strip() for party in asked}

    def join(self, party):
        self.hosts[party].sh(step("mpcctl join -i parties.txt --f"), FINGERPRINT=self.fingerprint)

    def enrol(self, party):
        eventually(lambda: self.hosts[party].tries("mpcctl status | grep -q 'in step'"))
        self.hosts[party].sh(step("mpcctl enrol"), CLIENT=self.public_key)

    def set_up(self):
        for party in range(3):
            self.make_party(party)
        self.hand_round_lines(range(3))
        for party in range(3):
            self.join(party)
        create = step("symphony client create")
        self.public_key = self.client.sh(create, FINGERPRINT=self.fingerprint).strip()
        for party in range(3):
            self.enrol(party)

    def rebuild(self, party):
        self.make_party(party)
        self.hand_round_lines([party])
        self.join(party)
        for survivor in (party + 1) % 3, (party + 2) % 3:
            assert not self.hosts[party].tries("mpcctl status | grep -q 'in step'")
            self.hosts[survivor].sh(step("mpcctl replace"), FINGERPRINT=self.fingerprint)
        self.enrol(party)
        self.client.sh(step("symphony client update"), FINGERPRINT=self.fingerprint)
        eventually(lambda: self.client.tries("symphony doctor"))
        self.client.sh(step("symphony key refresh"))

    def back_up(self, party):
        """Returns the epoch, and the folder with the backup and its key."""
        host = self.hosts[party]
        key = host.sh(step("mpcctl backup-key")).strip()
        printed = host.sh(step("mpcctl backup --to"), BACKUP_KEY=key, BACKUP="saved")
        return re.search(r"epoch (\w+)", printed)[1], host.home

    def restore(self, party, folder):
        host = self.site.replace_host(party)
        shutil.copy(folder / "backup.key", host.home)
        host.sh(step("mpcctl restore"), BACKUP=folder / "saved", FINGERPRINT=self.fingerprint)


@pytest.fixture(params=[package_of_this_build, pytest.param(package_of_a_clone, marks=long_run)])
def operators(request):
    if not have_namespaces():
        pytest.skip("it needs root, and network namespaces")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        site = Site(Path(folder), request.param(Path(folder)))
        try:
            yield Operators(site)
        finally:
            site.destroy()


def test_keys_outlive_a_refresh_a_lost_host_and_a_lost_cluster(operators):
    client, plain = operators.client, os.urandom(100_000)
    decrypt = "symphony decrypt --key files --mode gcm -i cipher | cmp - plain"
    operators.set_up()
    client.sh(step("symphony doctor"))
    (client.home / "plain").write_bytes(plain)
    client.sh("symphony encrypt --key files --mode gcm -i plain -o cipher")
    client.sh(decrypt)

    load = subprocess.Popen(client.command(f"until [ -e enough ]; do {decrypt}; done"))
    for _ in range(20):
        client.sh(step("symphony key refresh"))
    (client.home / "enough").touch()
    assert load.wait() == 0
    client.sh(decrypt)

    for party, host in operators.hosts.items():
        host.sh(f"cp /var/lib/symphony/audit.log {client.home}/party{party}.log")
    assert "The 3 logs agree" in client.sh(step("mpcctl audit compare"))

    operators.rebuild(1)
    client.sh(decrypt)

    (epoch, first), (same_epoch, second) = operators.back_up(0), operators.back_up(1)
    assert epoch == same_epoch
    operators.hosts[2].sh("systemctl stop mpcd")
    operators.restore(0, first)
    operators.restore(1, second)
    operators.rebuild(2)
    client.sh(decrypt)

    # The installed provider and module are found by their names alone.
    client.sh("symphony encrypt --key files --mode ecb -i plain -o ecb")
    enc = "openssl enc -provider symphony -SYMPHONY-AES-256-ECB -K $(symphony key ref files)"
    client.sh(f"{enc} -in plain | cmp - ecb")
    assert "symphony-pkcs11.so" in client.sh("p11-kit list-modules")
