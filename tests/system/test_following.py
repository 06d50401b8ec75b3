"""Clients of real daemons whose members change. tests/client has the hosts that lie about it."""

import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import oracle
import pytest
from cluster import SYMPHONY
from conftest import running_cluster
from crew import Crew
from front_ends import FRONT_ENDS, VALUE
from library import Client, S
from test_failover import halfway

TAG = oracle.tag("cmac", VALUE, b"")


def parties_in(config):
    return sorted(map(int, re.findall(r"^\[party (\d)\]", config.read_text(), re.M)))


def copy_of_client(cluster, folder, mode=0o640):
    """As an editor on Windows would save it, with a comment."""
    folder.mkdir()
    shutil.copy(cluster.folder / "client.key", folder)
    config = folder / "client.conf"
    config.write_text("\ufeff# ours\n" + cluster.config.read_text(), newline="\r\n")
    config.chmod(mode)
    return config, {"env": cluster.env | {"SYMPHONY_CONFIG": str(config)}}


@pytest.mark.in_turns("change")
@pytest.mark.parametrize("change", [(3, "add", 3), (4, "replace", 1), (4, "remove", 0)], ids=str)
def test_every_front_end_follows_in_the_middle_of_its_work(tmp_path, change):
    size, kind, party = change
    with running_cluster(parties=size) as cluster, Crew(cluster) as crew:
        with halfway(cluster, tmp_path, FRONT_ENDS) as finish:
            credential = (tmp_path / "vtpm.conf").read_bytes()
            getattr(crew, kind)(party)
            crew.await_calm()
            finish()
        for config in (
            cluster.config,
            tmp_path / "login/client.conf",
            tmp_path / "module/client.conf",
        ):
            assert parties_in(config) == cluster.parties
            assert cluster.control(cluster.parties[-1], "line").split()[3] in config.read_bytes()
        assert (tmp_path / "vtpm.conf").read_bytes() == credential


def test_clients_that_slept_through_three_changes(own_cluster, tmp_path):
    cluster, mac = own_cluster, ["mac", "--key", own_cluster.load(VALUE), "--alg", "cmac"]
    writable, as_writable = copy_of_client(cluster, tmp_path / "writable")
    fixed, as_fixed = copy_of_client(cluster, tmp_path / "fixed", 0o440)
    first = fixed.read_bytes()
    with Crew(cluster) as crew, Client(config=fixed) as sleeper:
        key = sleeper.open(mac[2])
        for change, party in (crew.add, 3), (crew.replace, 1), (crew.remove, 0):
            change(party)
            crew.await_calm()
        assert sleeper.one(key, "cmac", S.MAC, b"") == TAG

        with ThreadPoolExecutor(6) as pool:
            tags = pool.map(lambda who: cluster(*mac, **who), [as_writable] * 5 + [as_fixed])
            assert set(tags) == {TAG.hex().encode() + b"\n"}
        stored = writable.read_bytes()
        assert parties_in(writable) == [1, 2, 3] and writable.stat().st_mode & 0o777 == 0o640
        assert stored.startswith("\ufeff# ours\r\n".encode())
        assert stored.count(b"\n") == stored.count(b"\r\n") and stored.count(b"followed = ") == 1
        doctor = json.loads(cluster("doctor", "--json", **as_writable))
        assert doctor["fingerprint"] == crew.fingerprint and "memory" not in str(doctor)

        assert fixed.read_bytes() == first
        for command in ["doctor"], ["status"], ["status", "--json"]:
            assert re.search(b"only in memory: .*read-only", cluster(*command, **as_fixed))
        lines = b"".join(cluster.control(party, "line") for party in cluster.parties)
        for config in fixed, writable:
            cluster(
                "client", "update", config.parent, "--fingerprint", crew.fingerprint, data=lines
            )
            assert parties_in(config) == [1, 2, 3] and b"followed" not in config.read_bytes()
        assert fixed.stat().st_mode & 0o777 == 0o440
        assert b"memory" not in cluster("status", **as_fixed)


def test_doctor_says_when_no_chain_leads_to_the_members(four_hosts, tmp_path):
    config, as_partial = copy_of_client(four_hosts, tmp_path / "partial")
    config.write_text(config.read_text().split("[party 3]")[0])
    doctor = subprocess.run([SYMPHONY, "doctor", "--json"], capture_output=True, **as_partial)
    (warning,) = (w for w in json.loads(doctor.stdout)["warnings"] if "members" in w["finding"])
    assert "cannot follow" in warning["finding"] and "client update" in warning["advice"]
    assert parties_in(config) == [0, 1, 2]
