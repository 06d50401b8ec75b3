"""Each procedure of the operator's guide, as it is written."""

import os
import re

import pytest
from cluster import eventually
from guide import Guide, procedure


@pytest.fixture
def guide(four_hosts):
    with Guide(four_hosts) as made:
        yield made


def test_the_keeper_is_lost(guide, four_hosts):
    four_hosts.kill(0)
    four_hosts("key", "create", "new", "--type", "aes-128", code=4, says="mpcctl sequencer")
    with procedure("The keeper is lost") as steps:
        assert "has started" in guide.run(next(steps), 1, 2, 3)
    eventually(lambda: guide.succeeds("symphony key create new --type aes-128"))


def test_a_client_is_limited(guide, four_hosts, tmp_path):
    key = four_hosts.new_client(tmp_path)
    four_hosts.control(0, "enrol", "billing", "--public-key", key, "--allow", "all on *")
    with procedure("Clients") as steps:
        guide.run(next(steps), 0)
    assert re.search("^rate = 200/second$", four_hosts.file(0, "policy.conf").read_text(), re.M)


def test_logs_are_compared(guide, four_hosts):
    four_hosts.create()
    for party in range(3):
        guide.hand_round(f"party{party}.log", four_hosts.file(party, "audit.log").read_text(), 3)
    with procedure("Comparing logs") as steps:
        assert "The 3 logs agree" in guide.run(next(steps), 3)


def test_a_damaged_store_is_filled_anew(guide, four_hosts):
    value = os.urandom(16)
    name = four_hosts.load(value)
    with procedure("Damaged store") as steps:
        guide.run(next(steps), 1)
    guide.repeat("mpcctl status", 1, until=lambda status: re.search("store +in step", status))
    four_hosts.kill(3)
    four_hosts("mac", "--key", name, "--alg", "cmac", data=b"x")
