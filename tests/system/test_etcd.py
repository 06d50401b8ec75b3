"""Real daemons with a real etcd as their sequencer. test_etcd_faults.py has one that fails."""

import json
import os
import re

import pytest
from backups import Backup
from cluster import SYMPHONY, eventually, run
from conftest import running_cluster
from etcd import free_ports, make_certificate, running_etcd, status_of, term_of
from library import Client
from sampling import long_run
from stores import remove_store

# Its tokens last for two seconds, so that most tests meet some that have expired.
SHORT_TOKENS = "--auth-token=jwt,priv-key=member.key,sign-method=ES256,ttl=2s"


@pytest.fixture(scope="module")
def etcd():
    with running_etcd(1, flags=[SHORT_TOKENS]) as running:
        yield running


@pytest.fixture(scope="module")
def cluster(etcd):
    with running_cluster(parties=4) as four:
        etcd.adopt(four)
        yield four
        assert [party["alarms"] for party in four.status()] == [0] * 4


def options_with(etcd, party, /, **changes):
    """Those that are None are left out."""
    usual = etcd.options(party)
    options = dict(zip(usual[::2], usual[1::2], strict=True))
    options |= {"--" + name.replace("_", "-"): value for name, value in changes.items()}
    return [word for pair in options.items() if pair[1] is not None for word in pair]


def test_keys_are_made_and_deleted_while_any_one_host_is_down(cluster):
    name = cluster.create()
    for party in cluster.parties:
        cluster.kill(party)
        cluster("key", "delete", name)
        name = cluster.create()
        cluster.up()
        assert len(cluster.await_stores()) == 1
    assert name in cluster.listing()


def test_status_shows_the_sequencer_and_who_offered_the_last_blocks(cluster):
    cluster.create()
    eventually(lambda: cluster.create() and status_of(cluster, 0)["offered_by"])
    status = status_of(cluster, 0)
    assert (status["sequencer"], status["keeper"]) == ("etcd", None)
    assert status["offered_by"][0] in (0, 1, 2) and status["consent"] == []
    assert re.search(r"^sequencer +etcd\nlast blocks +offered by party \d", cluster.report(0), re.M)
    assert {party["keeper"] for party in cluster.status()} == {None}
    assert b"ordered by etcd" in cluster("status")
    assert cluster.metrics(0)["keeper"] == -1


def test_etcd_learns_no_name_and_keeps_neither_old_heights_nor_their_history(cluster, etcd):
    cluster.create()
    early = json.loads(etcd.control("get", "none", "-w", "json"))["header"]["revision"]
    assert etcd.contents("--rev", early)
    with Client(cluster) as client:
        for number in range(130):
            client.store(f"a-telling-name-{number}", os.urandom(16))
    status, contents = status_of(cluster, 0), etcd.contents()
    positions = [tuple(map(int, key.split("/")[3:])) for key in contents]
    newest = positions[-1][1]
    assert newest >= status["height"]
    assert positions == [(status["term"], height) for height in range(newest - 32, newest + 1)]
    assert not any(b"telling" in value for value in contents.values())
    etcd.control("get", "none", "--rev", early, code=1, says="has been compacted")


def test_the_password_is_in_no_file_of_the_daemon_and_in_no_report(cluster, etcd):
    password = etcd.password_file(0).read_bytes().strip()
    files = [path for path in cluster.file(0, "").iterdir() if path.is_file()]
    assert not [path for path in files if password in path.read_bytes()]
    assert password.decode() not in cluster.report(0)
    log = cluster.file(0, "audit.log").read_text()
    assert re.search(r"op=etcd-access .*\n.*op=sequencer .*etcd:\w{16}\+term:1", log)


@long_run
def test_a_refused_password_is_named_and_a_new_one_needs_no_new_term(cluster, etcd):
    term = term_of(cluster, 1)
    etcd.control("user", "passwd", "party1", "--interactive=false", data=b"another\n")
    eventually(lambda: status_of(cluster, 1)["changes_stopped"])
    assert re.search("refuses this host's password: .*--password-file", cluster.report(1))
    cluster.create()

    etcd.password_file(1).write_text("another")
    assert b"now uses these settings" in cluster.control(1, "sequencer", *etcd.options(1))
    cluster.await_service()
    assert (term_of(cluster, 1), status_of(cluster, 1)["consent"]) == (term, [])


@pytest.mark.parametrize("form", ["{}", "{}\r\n", "\ufeff{}\n\n"])
def test_a_password_file_is_read_as_editors_save_it(cluster, etcd, tmp_path, form):
    password = ' a "b" \\ ü# '
    etcd.control("user", "add", f"{tmp_path.name}:{password}")
    etcd.control("user", "grant-role", tmp_path.name, "symphony")
    (tmp_path / "password").write_bytes(form.format(password).encode())
    options = options_with(etcd, 3, user=tmp_path.name, password_file=tmp_path / "password")
    assert b"now uses these settings" in cluster.control(3, "sequencer", *options)


def test_wrong_settings_are_refused_with_their_cause_and_change_nothing(cluster, etcd, tmp_path):
    def file_of(contents):
        path = tmp_path / os.urandom(4).hex()
        path.write_bytes(contents)
        return path

    url, log = etcd.urls[0], cluster.file(2, "audit.log")
    closed = f"https://127.0.0.1:{free_ports(1)[0]}"
    etcd.control("user", "add", "idle:idle")
    before = log.read_text().count("etcd")
    for changes, code, words in [
        ({"etcd": None}, 2, "either --keeper N or --etcd URL"),
        ({"keeper": 1}, 2, "either --keeper N or --etcd URL"),
        ({"etcd": None, "keeper": 1}, 2, "go only with --etcd"),
        ({"etcd": ","}, 2, "no URL"),
        ({"etcd": url.removeprefix("https://")}, 2, "write each like https://"),
        ({"etcd": url.replace("https", "ftp")}, 2, "neither https nor http"),
        ({"etcd": url + "/v3"}, 2, "more than a scheme, a host and a port"),
        ({"etcd": url.replace("//", "//me:secret@")}, 2, "cannot hold an account"),
        ({"etcd": ",".join([url] * 8)}, 2, "at most 7 URLs"),
        ({"etcd": url.replace("https", "http")}, 2, "--ca would not count"),
        ({"etcd": url.replace("127.0.0.1", "localhost")}, 2, "fails at TLS"),
        ({"etcd": closed}, 4, f"{closed} cannot be reached"),
        ({"ca": None}, 2, "fails at TLS"),
        ({"ca": make_certificate(tmp_path / "other")}, 2, "the right --ca"),
        ({"ca": file_of(b"junk")}, 2, "no certificate in PEM"),
        ({"user": None}, 2, "both --user and --password-file"),
        ({"user": None, "password_file": None}, 2, "wants an account"),
        ({"password_file": file_of(b"wrong")}, 2, "refuses this host's password"),
        ({"password_file": file_of(b"\n")}, 2, "one line of UTF-8 text"),
        ({"password_file": file_of(b"one\ntwo\n")}, 2, "one line of UTF-8 text"),
        ({"password_file": file_of("pw".encode("utf-16"))}, 2, "save it as UTF-8"),
        ({"password_file": tmp_path / "none"}, None, "--password-file"),
        ({"user": "idle", "password_file": file_of(b"idle")}, 2, "the prefix symphony/"),
    ]:
        cluster.control(2, "sequencer", *options_with(etcd, 2, **changes), code=code, says=words)
    assert log.read_text().count("etcd") == before and status_of(cluster, 2)["consent"] == []
    cluster.create()


def test_a_password_goes_without_tls_only_to_the_loopback(cluster, etcd):
    """This name is of the loopback too, but the daemon knows only "localhost"."""
    url = etcd.urls[0].replace("https://127.0.0.1", "http://etcd.localhost")
    options = options_with(etcd, 2, etcd=url, ca=None)
    cluster.control(2, "sequencer", *options, code=2, says="the network would see the password")


def test_the_list_may_have_a_member_that_is_down_but_none_of_another_etcd(cluster, etcd):
    closed = f"https://127.0.0.1:{free_ports(1)[0]}"
    told = cluster.control(
        2, "sequencer", *options_with(etcd, 2, etcd=f"{closed}, {etcd.urls[0]}/")
    )
    assert f"Not all members could be tried: {closed}" in told.decode()
    cluster.create()
    with running_etcd(1, secure=False) as one, running_etcd(1, secure=False) as other:
        both = ",".join(one.urls + other.urls)
        cluster.control(2, "sequencer", "--etcd", both, code=2, says="not members of one etcd")


def test_an_etcd_that_would_refuse_the_largest_block_is_refused(cluster):
    with running_etcd(1, secure=False, flags=["--max-request-bytes=1048576"]) as small:
        cluster.control(0, "sequencer", *small.options(0), code=2, says="--max-request-bytes")


def test_a_host_that_has_lost_its_store_is_told_what_it_lacks(cluster, etcd):
    cluster.kill(3)
    remove_store(cluster, 3)
    cluster.spawn(3)
    eventually(lambda: "run `mpcctl sequencer --etcd` here too" in cluster.report(3))
    cluster.control(3, "sequencer", *etcd.options(3))
    cluster.await_service()


def test_a_restored_host_finds_etcd_by_itself(cluster, tmp_path):
    backup = Backup(cluster, 3, tmp_path)
    cluster.create()
    cluster.kill(3)
    remove_store(cluster, 3)
    backup.restore()
    cluster.up()
    assert len(cluster.await_stores()) == 1


def test_the_operators_go_back_to_a_keeper_and_to_etcd_again(cluster, etcd):
    name = cluster.create()
    for party in range(3):
        told = cluster.control(party, "sequencer", "--keeper", 1)
    assert b"party 1 is its keeper" in told
    held = etcd.contents()
    cluster("key", "delete", name)
    assert etcd.contents() == held and status_of(cluster, 0)["offered_by"] == []

    assert b"2 more must run" in cluster.control(0, "sequencer", *etcd.options(0))
    etcd.adopt(cluster, [1, 2])
    cluster.create()
    assert {int(key.split("/")[3]) for key in etcd.contents()} == {term_of(cluster, 0)}


def test_dev_up_says_why_it_cannot_use_an_etcd(cluster, etcd):
    says = f"party 0 cannot use that etcd: mpcctl: {etcd.urls[0]} fails at TLS"
    cluster("dev", "up", cluster.folder, "--etcd", etcd.urls[0], code=4, says=says)
    cluster.create()


@long_run
def test_the_benchmark_creates_keys_with_etcd():
    with running_etcd(secure=False) as plain:
        printed = run(SYMPHONY, "bench", "--op", "failover", "--json", *plain.options(0))
        assert plain.contents()
    rows = {row["row"]: row for row in json.loads(printed)["failover"]}
    for name in "keeper", "etcd", "etcd to keeper", "leader killed":
        print(rows[f"key create, {name}"])
        assert rows[f"key create, {name}"]["value"] > 0
