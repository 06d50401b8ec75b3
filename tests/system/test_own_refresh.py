"""The refresh that the daemons make by themselves after a change of members."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from cheater import Cheater
from cluster import eventually
from conftest import running_cluster
from crew import Crew
from crowd import Crowd
from library import Client, S
from sampling import long_run
from stores import TAG, VALUE, mac

OBJECTS_OF_A_STEP = 128


def steps(cluster, party):
    """The trio and the result of each that this party has taken with no client."""
    log = cluster.file(party, "audit.log").read_text()
    return re.findall(r"result=(\w+) .*trio=(\S+) request=\w+ op=refresh ", log)


def remove(crew, party):
    staying = crew.others(party)
    fingerprint = crew.agreed(f"mpcctl remove --party {party}", *staying)
    crew.run(f"mpcctl remove --party {party} --fingerprint {fingerprint}", *staying)
    crew.cluster.signal(party, signal.SIGKILL)
    crew.cluster.parties = staying


def test_the_old_hosts_mask_every_key_for_an_added_one_and_no_request_fails(
    own_cluster, tmp_path, monkeypatch
):
    monkeypatch.setattr("crowd.LONGEST_PAUSE", 0.1)
    cluster, names = own_cluster, [f"kept-{number}" for number in range(2 * OBJECTS_OF_A_STEP)]
    with Client(cluster) as client, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: client.store(name, VALUE), names))
    with Crew(cluster) as crew:
        with Crowd(cluster, tmp_path, 4) as crowd:
            crowd.await_calls()
            crew.add(3)
            eventually(lambda: not crew.status(0)["refresh_due"])
            crowd.await_calls()
        crew.await_calm()
        cluster.kill(1)
        with Client(cluster) as client:
            assert {client.one(client.open(n), "cmac", S.MAC, b"") for n in names[::16]} == {TAG}
    assert crowd.record.faults == [] and crowd.record.outcomes["cluster IV lost"] == 0
    assert steps(cluster, 0).count(("ok", "0+1+2")) >= 4 and steps(cluster, 3) == []


def test_it_goes_on_after_every_host_was_killed_halfway(four_hosts):
    cluster, name = four_hosts, four_hosts.load(VALUE)
    with Crew(cluster) as crew:
        first = crew.status(0)["epoch"]
        with Cheater(cluster, 1) as cheater, cheater.doing("break-off", "OUTPUT"):
            remove(crew, 3)
            eventually(cheater.has_acted)
            halfway = crew.status(0)
            assert halfway["refresh_due"] and halfway["epoch"] != first
            assert cluster.metrics(0)["refresh_due"] == 1
            for party in 0, 2:
                cluster.signal(party, signal.SIGKILL)
        crew.run("systemctl restart mpcd", 0, 1, 2)
        crew.await_calm()
        assert crew.status(0)["epoch"] == halfway["epoch"]
    assert mac(cluster, name) == TAG


@pytest.mark.parametrize("party", [1, pytest.param(0, marks=long_run)])
def test_one_host_cannot_hold_it_up_if_there_is_a_trio_without_that(party):
    with running_cluster(parties=5) as cluster, Crew(cluster) as crew:
        with Cheater(cluster, party) as cheater, cheater.doing("break-off", "OUTPUT"):
            remove(crew, 4)
            crew.await_calm()
            last = [steps(cluster, 2)[-1], steps(cluster, 3)[-1]]
        assert cheater.has_acted()
        assert last == [("ok", "1+2+3" if party == 0 else "0+2+3")] * 2
