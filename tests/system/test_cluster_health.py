"""What is told of a cluster with a host to spare, and how its operators move the keeper."""

import re
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest
from cheater import Cheater
from cluster import eventually
from conftest import running_cluster


def mac(cluster, name, **options):
    return cluster("mac", "--key", name, "--alg", "cmac", **options)


def says(cluster, party, pattern):
    eventually(lambda: re.search(pattern, cluster.report(party), re.M))


def give_alarms(cluster, *alarms):
    """Each is a party, a trio and a count. They are there when the daemons start again."""
    keys = re.findall(r"public_key = (\w+)", cluster.config.read_text())
    cluster.down()
    for party, trio, count in alarms:
        members = "".join(keys[host] for host in trio)
        for _ in range(count):
            cluster.sql(party, f"INSERT INTO alarms VALUES ('then', 'it failed', x'{members}')")
    cluster.up()


def suspects(cluster):
    return [party["party"] for party in cluster.status() if party.get("suspect")]


def test_a_host_whose_lanes_rest_serves(four_hosts):
    cluster = four_hosts
    cluster.create()
    cluster.await_stores()
    spare = cluster.status()[3]
    assert spare["lanes"] == spare["lanes_up"] > 0
    assert [(trio["state"], trio["lanes_up"]) for trio in spare["trios"]] == [("resting", 0)] * 3
    assert cluster.fetch(3, "/health") == (200, "ok\n")

    report = cluster.control(0, "status").decode()
    for line in (
        "trio +parties 0, 1 and 2: working",
        "trio +parties 0, 2 and 3: resting",
        f"table +term {spare['term']}, height {spare['height']},",
        "keeper +party 0",
        "peer +party 3 is in step",
        "changes +go on",
        "suspects +none",
        "policy +the same clients and grants as party 3's",
    ):
        assert re.search(f"^{line}", report, re.M), report
    assert b"4 of 4 can serve" in cluster("status")
    assert not re.search(b"PROBLEM|warning", cluster("doctor"))


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_host_is_named_while_the_cluster_serves(four_hosts, fault):
    cluster = four_hosts
    cluster.signal(1, fault)
    says(cluster, 0, "^peer +party 1 is down")
    assert b"The cluster serves without party 1." in cluster("status")
    assert re.search(b"PROBLEM +party 1 ", cluster("doctor", code=4, says="still serves"))
    cluster.control(0, "status")
    metrics = cluster.metrics(0)
    assert (metrics["serving"], metrics["hosts_reachable"], metrics["trios_open"]) == (1, 3, 1)
    assert (metrics['party_reachable{party="1"}'], metrics["changes_stopped"]) == (0, 0)


def test_with_two_hosts_lost_both_are_named(four_hosts):
    cluster = four_hosts
    cluster.kill(1)
    cluster.kill(3)
    eventually(lambda: cluster.fetch(0, "/health")[0] == 503)
    assert "parties 1 and 3" in cluster.fetch(0, "/health")[1]
    cluster.control(0, "status", code=4, says="parties 1 and 3")
    cluster("status", code=4, says="parties 1 and 3")
    waiting = cluster.status()[0]
    assert waiting["state"] == "waiting" and waiting["lanes_up"] < waiting["lanes"]


def test_a_host_that_cannot_write_falls_behind(four_hosts):
    cluster = four_hosts
    cluster.await_stores()
    with closing(sqlite3.connect(cluster.file(3, "shares.db"))) as store:
        store.execute("BEGIN IMMEDIATE")
        cluster.create()
        cluster.create()
        eventually(lambda: [party["lag"] for party in cluster.status()] == [0, 0, 0, 2])
        assert re.search(b"behind +party 3, by 2 blocks", cluster("status"))
    cluster.await_stores()
    assert cluster.metrics(0)['party_lag_blocks{party="3"}'] == 0


def test_a_host_that_missed_a_refresh_is_named_until_it_is_back(four_hosts):
    cluster = four_hosts
    cluster.create()
    cluster.kill(3)
    cluster("key", "refresh", code=4, says="party 3")
    says(cluster, 0, "^old seeds +may still be at party 3$")
    assert re.search(b"old seeds +may still be at party 3", cluster("status"))
    assert cluster.metrics(0)['party_old_seeds{party="3"}'] == 1
    cluster.up()
    eventually(lambda: "old seeds" not in cluster.report(0))


def test_a_lost_keeper_stops_changes_until_three_operators_choose_another(four_hosts):
    cluster, name = four_hosts, four_hosts.create()
    tag, term = mac(cluster, name), cluster.status()[1]["term"]
    cluster.kill(0)
    says(cluster, 1, "^changes +stopped: .*mpcctl sequencer")
    assert re.search(b"changes +are stopped.*mpcctl sequencer", cluster("status"))
    assert b"mpcctl sequencer" in cluster("doctor", code=4)
    assert cluster.metrics(1)["changes_stopped"] == 1
    assert mac(cluster, name) == tag

    cluster.control(1, "sequencer", "--keeper", 5, code=2, says="no party 5")
    assert b"2 more must" in cluster.control(1, "sequencer", "--keeper", 2)
    assert b"2 more must" in cluster.control(3, "sequencer", "--keeper", 3)
    eventually(lambda: b"1 more must" in cluster.control(2, "sequencer", "--keeper", 2))
    cluster("key", "create", "early", "--type", "aes-128", code=4, says="mpcctl sequencer")
    eventually(lambda: "parties 1 and 2" in cluster.report(1).split("consent")[1])
    assert b"party 2 is its keeper" in cluster.control(3, "sequencer", "--keeper", 2)
    for party in 1, 2, 3:
        says(cluster, party, "^changes +go on")
    made = cluster.create()

    consents = re.findall(r"op=sequencer .*keeper:(\d)", cluster.file(3, "audit.log").read_text())
    assert consents == ["3", "2"]
    cluster.up()
    cluster.await_stores()
    assert all(p["keeper"] == 2 and p["term"] > term for p in cluster.status())
    assert set(cluster.listing()) == {name, made}


def test_three_hosts_need_every_consent(own_cluster):
    cluster = own_cluster
    assert b"the keeper already" in cluster.control(0, "sequencer", "--keeper", 0)
    assert b"2 more must" in cluster.control(0, "sequencer", "--keeper", 1)
    eventually(lambda: b"1 more must" in cluster.control(1, "sequencer", "--keeper", 1))
    cluster.control(2, "sequencer", "--keeper", 1)
    eventually(lambda: [party["keeper"] for party in cluster.status()] == [1, 1, 1])
    cluster.await_service()
    cluster.create()


def test_alarms_close_their_trio_and_nothing_else(four_hosts):
    cluster, name = four_hosts, four_hosts.create()
    tag = mac(cluster, name)
    give_alarms(cluster, (0, (0, 1, 2), 3))
    assert mac(cluster, name) == tag
    assert re.search(rb"parties 0, 1 and 2: closed, \d+ lanes up, 3 alarms", cluster("status"))
    assert suspects(cluster) == [0, 1, 2]
    says(cluster, 3, "^suspects +one of parties 0, 1 and 2 is faulty")
    assert cluster.metrics(0)['trio_alarms{trio="0+1+2"}'] == 3
    assert cluster.metrics(0)["trios_closed"] == 1
    cluster.control(0, "status")

    assert b"among parties 0, 1 and 2: it failed" in cluster.control(0, "clear-alarms")
    assert suspects(cluster) == []
    says(cluster, 3, "^suspects +none")


def test_the_alarms_of_several_hosts_name_the_one_that_they_have_in_common(four_hosts):
    cluster = four_hosts
    give_alarms(cluster, (0, (0, 1, 2), 1), (3, (0, 1, 3), 1), (2, (1, 2, 3), 1))
    assert suspects(cluster) == [1]
    assert b"party 1 is faulty" in cluster("doctor", code=5)
    says(cluster, 0, "^warning +party 1 is faulty")
    gauges = [f'party_suspect{{party="{party}"}}' for party in cluster.parties]
    eventually(lambda: list(map(cluster.metrics(3).get, gauges)) == [0, 1, 0, 0])

    give_alarms(cluster, (0, (0, 2, 3), 1))
    assert suspects(cluster) == []
    assert b"at least two are faulty" in cluster("status")
    says(cluster, 2, "^warning .*at least two are faulty")
    assert cluster.metrics(2)["no_common_suspect"] == 1


def test_a_cheater_is_caught_in_each_of_its_trios_and_named(four_hosts):
    cluster, name = four_hosts, four_hosts.create()
    tag = mac(cluster, name)
    with Cheater(cluster, 0) as cheater, cheater.doing("alter", "RESHARE"):
        # A client that knows only three hosts has no choice of trio.
        for absent, left in (3, [0, 1, 2]), (2, [0, 1]), (1, [0]):
            narrow = cluster.folder / "narrow.conf"
            narrow.write_text(re.sub(rf"\[party {absent}\][^[]*", "", cluster.config.read_text()))
            mac(cluster, name, env={"SYMPHONY_CONFIG": str(narrow)}, code=None)
            eventually(lambda left=left: suspects(cluster) == left)
        assert mac(cluster, name) == tag
        for party in cheater.honest:
            says(cluster, party, "^suspects +party 0 is faulty")


def test_a_host_can_accuse_only_trios_that_it_is_in(four_hosts):
    cluster = four_hosts
    with Cheater(cluster, 3) as cheater:
        with cheater.doing("accuse", 0b0111):
            assert re.search("suspects +none", cluster.report(0)) and cheater.has_acted()
        with cheater.doing("accuse", 0b1011):
            assert re.search("suspects +one of parties 0, 1 and 3", cluster.report(0))

    give_alarms(cluster, (3, (0, 1, 2), 3))
    assert suspects(cluster) == []
    assert b"4 of 4 can serve" in cluster("status")


def test_hosts_that_were_rolled_back_are_named_for_signing_twice(four_hosts, tmp_path):
    cluster, rolled_back = four_hosts, (0, 1, 2)
    cluster.await_stores()
    cluster.down()
    for party in rolled_back:
        shutil.copytree(cluster.file(party, ""), tmp_path / str(party))
    cluster.up()
    cluster.create()
    cluster.await_stores()
    cluster.down()
    for party in rolled_back:
        shutil.rmtree(cluster.file(party, ""))
        shutil.copytree(tmp_path / str(party), cluster.file(party, ""))
        cluster.spawn(party)
    for party in rolled_back:
        says(cluster, party, "^changes +go on")
    cluster.create()
    cluster.spawn(3)

    def named():
        return {party["party"] for party in cluster.status() if party.get("signed_twice")}

    says(cluster, 3, "^warning +party [012] has signed two blocks")
    eventually(named)
    assert 3 not in named()
    assert not any("party 3 has signed" in cluster.report(party) for party in cluster.parties)


def test_a_host_halts_when_all_its_trios_are_closed(four_hosts):
    cluster = four_hosts
    give_alarms(cluster, *((3, trio, 3) for trio in [(0, 1, 3), (0, 2, 3), (1, 2, 3)]))
    assert [party["state"] for party in cluster.status()] == ["up", "up", "up", "halted"]
    assert suspects(cluster) == [3]
    assert b"serves without party 3" in cluster("status")
    cluster.control(3, "status", code=5, says="clear-alarms")
    cluster.create()


def test_an_alarm_does_not_count_against_another_identity(own_cluster):
    cluster = own_cluster
    give_alarms(cluster, (1, (0, 1, 2), 3))
    assert cluster.status()[1]["state"] == "halted"
    cluster.down()
    (stored,) = {members for (members,) in cluster.sql(1, "SELECT members FROM alarms")}
    cluster.sql(1, f"UPDATE alarms SET members = x'{'11' * 32}{stored[32:].hex()}'")
    cluster.up()
    assert cluster.status()[1]["alarms"] == 0
    assert cluster.control(1, "alarms").count(b"former member") == 3


def test_seven_hosts_serve_with_four_down_but_take_no_change():
    with running_cluster(parties=7) as cluster:
        name = cluster.create()
        tag = mac(cluster, name)
        cluster.await_stores()
        for party in 1, 2, 4, 5:
            cluster.kill(party)
        says(cluster, 0, "^changes +stopped")
        told = cluster("status").decode()
        assert "1 of 35 can serve" in told and "without parties 1, 2, 4 and 5." in told
        assert mac(cluster, name) == tag
