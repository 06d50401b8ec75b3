"""The manual's procedures, word for word, on three hosts that have the package installed."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from cluster import BUILD, run
from hosts import Site, have_namespaces
from manual import ROOT
from operators import PIN, Operators, recipe, step
from sampling import long_run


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
    operators.make_first_key_and_token()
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
    assert "token: symphony" in client.sh("p11-kit list-modules")
    listed = client.sh(recipe("sh", "GNUTLS_PIN"), PIN=PIN)
    assert "Label: files" in listed
