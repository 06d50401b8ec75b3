"""A released cluster goes through all that operators do to one, while its clients work."""

from cluster import Cluster, eventually
from crew import Crew
from crowd import Crowd
from etcd import running_etcd
from guide import procedure, procedures
from library import S
from released_program import ReleasedProgram

CLIENTS = 8


def upgrade(crew, released):
    with procedure("The migration", "docs/upgrading.md") as steps:
        crew.run(next(steps), *released.parties)
    crew.cluster = Cluster(released.folder)
    crew.cluster.names = released.names
    for party in released.parties:
        log = released.file(party, "mpcd.log")
        eventually(lambda log=log: "the store is migrated to format 2" in log.read_text())
    crew.await_calm()


def restart_each(crew):
    restart, wait, _ = procedures()["Restarting a host"]
    for party in crew.cluster.parties:
        before = crew.cluster.pid(party)
        crew.run(restart + wait, party)
        assert crew.cluster.pid(party) != before
        crew.await_calm()


def test_the_released_library_fails_no_request_while_terms_start(own_cluster, release, tmp_path):
    with ReleasedProgram(own_cluster, release, tmp_path, pause=0) as program:
        for keeper in [1, 2, 0] * 3:
            for party in own_cluster.parties:
                own_cluster.control(party, "sequencer", "--keeper", keeper)
        assert program.failures() == []


def test_no_request_fails_after_the_upgrade(released_cluster, release, tmp_path, monkeypatch):
    monkeypatch.setattr("crowd.LONGEST_PAUSE", 0.1)
    with (
        Crew(released_cluster) as crew,
        running_etcd(1) as etcd,
        ReleasedProgram(released_cluster, release, tmp_path, pause=0.01) as program,
    ):
        upgrade(crew, released_cluster)
        assert {status for status, _ in program.failures()} <= {S.E_UNAVAILABLE}

        with Crowd(crew.cluster, tmp_path, CLIENTS) as clients:
            clients.await_calls()
            crew.add(3)
            crew.await_calm()
            clients.await_renewal()
            crew.move_to(etcd)
            crew.await_calm()

            # From here on it must fail, since it knows no trio but the first.
            assert program.failures() == []

            restart_each(crew)
            crew.run("systemctl stop mpcd", 1)
            crew.replace(1)
            crew.await_calm()
            crew.remove(0)
            crew.await_calm()
            clients.await_renewal()

        record = clients.record
        print(dict(record.outcomes), *record.faults, sep="\n")
        assert record.faults == [] and record.outcomes["cluster IV lost"] == 0
        assert set(crew.cluster.listing()) & set(record.values) == record.live
        assert record.outcomes["create"] > 0 and record.outcomes["cluster_iv"] > 0
        for party in 1, 2, 3:
            status = crew.status(party)
            assert (status["members"], status["alarms"], status["warnings"]) == ([1, 2, 3], 0, [])
