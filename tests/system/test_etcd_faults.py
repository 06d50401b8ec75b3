"""An etcd that is down, full, wiped, rolled back or lying stops changes, and nothing else."""

import base64
import json
import os
import shutil
import subprocess
import threading
import time

import oracle
import pytest
from cluster import eventually
from conftest import running_cluster
from etcd import etcd_at_rest, running_etcd, status_of, term_of
from false_etcd import FalseEtcd, as_found, as_won, offer_in
from library import Client, S
from sampling import long_run


class Witness:
    """It knows every key that was acknowledged."""

    def __init__(self, cluster):
        self.cluster, self.parties, self.values = cluster, cluster.parties, {}
        self.change()

    def change(self):
        value = os.urandom(16)
        self.values[self.cluster.load(value)] = value

    def sees_all_else_work(self):
        with Client(self.cluster) as client:
            client.login(S.USER, (self.cluster.folder / "pin").read_bytes())
            keys = [(client.open(name), value) for name, value in self.values.items()]
            for key, value in (client.load(bytes(16)), bytes(16)), *keys:
                assert client.one(key, "cmac", S.MAC, b"x") == oracle.tag("cmac", value, b"x")
        for party in self.cluster.status()[: len(self.parties)]:
            assert (party["state"], party["alarms"]) == ("up", 0) and "signed_twice" not in party

    def sees_only_changes_stop(self, *words):
        def is_told(party):
            cause = status_of(self.cluster, party)["changes_stopped"] or ""
            return all(word in cause for word in words)

        eventually(lambda: all(map(is_told, self.parties)))
        self.cluster("key", "create", "refused", "--type", "aes-128", code=4, says=words[0])
        self.sees_all_else_work()

    def sees_changes_resume(self):
        self.cluster.await_service()
        self.change()
        self.sees_all_else_work()
        assert len(self.cluster.await_stores()) == 1 and "refused" not in self.cluster.listing()


@pytest.fixture(scope="module")
def cluster():
    with running_cluster(parties=4) as four:
        yield four


@pytest.fixture
def witness(cluster):
    """Each test brings its own etcd, and so begins from a keeper."""
    begin_new_term(cluster, "--keeper", 0)
    cluster.await_service()
    return Witness(cluster)


def begin_new_term(cluster, *options):
    term = term_of(cluster, 0)
    for party in range(3):
        cluster.control(party, "sequencer", *options)
    eventually(lambda: all(term_of(cluster, party) > term for party in range(3)))


@pytest.fixture
def liar(cluster, witness):
    with running_etcd(1, secure=False) as etcd, FalseEtcd(etcd) as server:
        cluster("dev", "up", cluster.folder, "--etcd", server.url)
        witness.change()  # after which the hosts add no empty entry of their own
        yield server


@long_run
def test_changes_outlive_etcds_leader_but_not_its_quorum(cluster, witness):
    with running_etcd() as etcd:
        etcd.adopt(cluster)
        first = etcd.leader()
        with etcd.frozen(first):
            witness.change()
        etcd.kill(first)
        witness.change()
        second = (first + 1) % 3
        etcd.kill(second)
        witness.sees_only_changes_stop("has no quorum: start the other members", "--keeper N")
        etcd.start(first)
        witness.sees_changes_resume()


def test_a_wiped_etcd_is_set_up_anew(cluster, witness):
    with running_etcd(1) as etcd:
        etcd.adopt(cluster)
        witness.change()
        etcd.kill()
        shutil.rmtree(etcd.data(0))
        etcd.flags.append("--initial-cluster-token=another")
        etcd.start()
        witness.sees_only_changes_stop("has no accounts, as after a wipe")
        etcd.add_accounts(cluster.parties)
        witness.sees_only_changes_stop("belongs to another etcd", "sequencer --etcd` again")
        etcd.adopt(cluster)
        witness.sees_changes_resume()


def test_an_etcd_that_is_rolled_back_or_emptied_at_rest_costs_nothing(cluster, witness):
    with running_etcd(1, secure=False) as etcd:
        etcd.adopt(cluster)
        name = cluster.create()
        etcd.kill()
        snapshot = shutil.copytree(etcd.data(0), etcd.folder / "snapshot")
        etcd.start()
        cluster("key", "delete", name)
        witness.change()
        newest = max(etcd.contents())
        etcd.kill()
        shutil.rmtree(etcd.data(0))
        snapshot.rename(etcd.data(0))
        etcd.start()
        assert max(etcd.contents()) < newest
        witness.sees_changes_resume()
        etcd.control("del", "--prefix", "symphony/")
        witness.sees_changes_resume()
        assert name not in cluster.listing()


@long_run
def test_a_full_etcd_is_named_although_it_can_be_read(cluster, witness):
    with etcd_at_rest(1, secure=False, flags=["--quota-backend-bytes=4000000"]) as etcd:
        etcd.start()
        etcd.adopt(cluster)
        fill, filler = etcd.client_command(etcd.urls, "put", "filler"), b"x" * 1_000_000
        eventually(lambda: subprocess.run(fill, input=filler, capture_output=True).returncode)
        cluster("key", "create", "unsure", "--type", "aes-128", code=4)
        witness.sees_only_changes_stop("is full", "etcdctl alarm disarm")
        etcd.control("del", "filler")
        revision = json.loads(etcd.control("get", "filler", "-w", "json"))["header"]["revision"]
        for command in ["compact", "--physical", revision], ["defrag"], ["alarm", "disarm"]:
            etcd.control(*command)
        witness.sees_changes_resume()


def test_an_offer_that_timed_out_but_was_put_makes_its_change_once(cluster, witness, liar):
    put_at = []

    def commits_and_stays_silent(request):
        answer = request.pass_on()
        if answer[1].get("succeeded"):
            put_at.append(time.monotonic())
        if put_at:
            time.sleep(max(0, put_at[0] + 1.5 - time.monotonic()))
        return answer

    cluster.await_stores()
    height = status_of(cluster, 0)["height"]
    with liar.doing(commits_and_stays_silent):
        witness.change()
    cluster.await_stores()
    assert len(put_at) == 1 and status_of(cluster, 0)["height"] == height + 1


def test_an_etcd_that_splits_the_votes_is_left_by_a_new_term(cluster, witness, liar):
    """The fourth host is down, or it would give one side a quorum."""
    has_winner = threading.Lock()

    def lets_one_win_and_gives_the_others_noise(request):
        if offer_in(request) and has_winner.acquire(blocking=False):
            return as_won(request)
        if not has_winner.locked():
            return request.pass_on()
        time.sleep(0.5)
        return as_found(request, "bm9pc2U=")

    cluster.kill(3)
    witness.parties = range(3)
    with liar.doing(lets_one_win_and_gives_the_others_noise):
        cluster("key", "create", "torn", "--type", "aes-128", code=4)
        witness.sees_only_changes_stop("another block than this host", "sequencer --etcd` again")
    begin_new_term(cluster, "--etcd", liar.url)
    cluster.up()
    witness.sees_changes_resume()
    assert "torn" not in cluster.listing()


@long_run
@pytest.mark.parametrize("length", [0, 100, 1_100_000, 3_000_000])
def test_values_that_no_host_has_signed_are_empty_blocks(cluster, witness, liar, length):
    noise = base64.b64encode(os.urandom(length)).decode()
    root = cluster.await_stores() and status_of(cluster, 0)["root"]
    with liar.doing(lambda request: as_found(request, noise)):
        cluster("key", "create", "starved", "--type", "aes-128", code=4)
        witness.sees_only_changes_stop("blocks changed nothing", "no party has signed")
        status = status_of(cluster, 0)
        assert (status["root"], status["offered_by"][0]) == (root, None)
    begin_new_term(cluster, "--etcd", liar.url)
    witness.sees_changes_resume()


def test_answers_that_are_not_etcds_are_refused_and_quoted_as_text(cluster):
    with running_etcd(1, secure=False) as etcd, FalseEtcd(etcd) as liar, FalseEtcd(etcd) as other:
        for answer, words in [
            ((307, b"", ("Location", other.url + "/v3/kv/txn")), "HTTP status 307"),
            ((200, b"<html>"), "does not answer as etcd does"),
            ((200, {"succeeded": True}), "does not answer as etcd does"),
            ((200, b" " * 3_000_000), "does not answer as etcd does"),
            ((200, {"header": liar.header, "token": "a\r\nHost: b"}), "as etcd does"),
            ((500, {"message": "one\ntwo\x1b[2J %s"}), "refuses (one?two?[2J %s)"),
        ]:
            with liar.doing(lambda _, answer=answer: answer):
                cluster.control(0, "sequencer", "--etcd", liar.url, code=2, says=words)
        assert other.requests == 0


def test_no_proxy_of_the_environment_is_used(monkeypatch):
    with running_etcd(1, secure=False) as etcd, FalseEtcd(etcd) as proxy:
        for name in "no_proxy", "NO_PROXY":
            monkeypatch.delenv(name, raising=False)
        for name in "http_proxy", "ALL_PROXY":
            monkeypatch.setenv(name, proxy.url)
        with running_cluster() as three:
            three("dev", "up", three.folder, "--etcd", etcd.urls[0])
            three.create()
        monkeypatch.undo()
        assert etcd.contents() and proxy.requests == 0
