"""Damaged pages, full disks, what lingers in the store's files, and what the operator is shown."""

import re
import sqlite3

import pytest
from cheater import Cheater
from cluster import eventually
from library import Client, Failure, S, call
from sampling import EVERYTHING, sample_of_all_numbers
from stores import (
    PAGE,
    TAG,
    VALUE,
    fetch,
    holding,
    leaves,
    mac,
    overwrite,
    remove_store,
    report,
    sql,
    store_files,
    store_keys,
)


def is_sound(store):
    try:
        return sql(store, "PRAGMA integrity_check") == [("ok",)]
    except sqlite3.DatabaseError:
        return False


def await_repair(cluster, party, names):
    eventually(lambda: is_sound(cluster.file(party, "shares.db")))
    cluster.await_service()
    eventually(lambda: len(cluster.await_stores()) == 1 and "in step" in report(cluster, party))
    assert set(cluster.listing()) == set(names)
    with Client(cluster) as client:
        assert all(client.one(client.open(name), "cmac", S.MAC, b"") == TAG for name in names)
    assert [status["alarms"] for status in cluster.status()] == [0, 0, 0]


def test_a_flipped_bit_in_any_index_is_repaired(own_cluster, rng):
    cluster, names = own_cluster, store_keys(own_cluster, 20)
    store = cluster.file(1, "shares.db")
    indexes = [
        name for (name,) in sql(store, "SELECT name FROM sqlite_schema WHERE type = 'index'")
    ]
    for index in indexes * (6 if EVERYTHING else 1):
        cluster.kill(1)
        for page in leaves(store, f"name = '{index}'")[:1]:
            image = store.read_bytes()
            cell = page + int.from_bytes(image[page + 8 : page + 10], "big")
            at = cell + rng.randrange(image[cell])
            overwrite(store, at, bytes([image[at] ^ 1 << rng.randrange(8)]))
        cluster.spawn(1)
        await_repair(cluster, 1, names)


def test_an_index_that_is_lost_under_a_running_daemon_is_repaired(own_cluster):
    cluster, names = own_cluster, store_keys(own_cluster, 5)
    cluster.await_stores()
    store = cluster.file(2, "shares.db")
    overwrite(store, leaves(store, "name = 'objects_by_label'")[0], bytes(PAGE))
    assert not is_sound(store)
    await_repair(cluster, 2, names)


@pytest.mark.parametrize("table", ["objects", "changes"])
def test_a_daemon_that_has_lost_a_page_of_rows_is_not_healthy(own_cluster, table):
    cluster, names = own_cluster, store_keys(own_cluster, 40)
    cluster.kill(1)
    store = cluster.file(1, "shares.db")
    overwrite(store, leaves(store, f"name = '{table}'")[-1], bytes(PAGE))
    cluster.spawn(1)
    eventually(lambda: "Damaged store" in report(cluster, 1))
    cluster.control(1, "status", code=4, says="is damaged")
    status, text = fetch(cluster, 1, "/health")
    assert status == 503 and "damaged" in text

    cluster.kill(1)
    remove_store(cluster, 1)
    cluster.up()
    await_repair(cluster, 1, names)


@pytest.mark.in_turns("party")
@pytest.mark.parametrize("party", [1, 0, 2])
def test_a_disk_that_fills_during_a_change_stops_no_other_key_and_is_named(own_cluster, party):
    cluster, kept, refusals = own_cluster, own_cluster.load(VALUE), 0
    with Cheater(cluster, party) as victim, Client(cluster) as client:
        for event in sample_of_all_numbers(3):
            client.store(name := f"k{event}", VALUE)
            key = client.open(name)
            with victim.doing("fill-disk", 0, event):
                try:
                    call("key_delete", client.handle, key)
                except Failure as failure:
                    refusals += 1
                    assert re.search(f"party {party} (could not|[^:]*:\\d+\\)? says)", str(failure))
                    cluster.control(party, "status", code=4, says="disk is full")
                assert mac(cluster, kept) == TAG
                assert all(status["state"] == "up" for status in cluster.status())
                cluster.control((party + 1) % 3, "status")
            if not victim.has_acted():
                break
            eventually(lambda: fetch(cluster, party, "/health")[0] == 200)
    assert refusals > 2


def lingers(cluster, party, rows):
    files = store_files(cluster, party)
    return any(row[24:56] in files for (row,) in rows)


@pytest.mark.parametrize("change", ["purge", "refresh", "delete"])
def test_dropped_shares_go_when_a_reader_lets_go_and_are_not_said_to_before(own_cluster, change):
    cluster, name, kept = own_cluster, own_cluster.load(VALUE), own_cluster.load(VALUE)
    if change == "purge":
        cluster("key", "delete", name)
    old = cluster.sql(1, f"SELECT sealed FROM objects WHERE name = '{name}'")
    with holding(cluster.file(1, "shares.db")):
        if change == "delete":
            cluster("key", "delete", name)
        else:
            words = ["purge", name] if change == "purge" else ["refresh"]
            cluster("key", *words, code=4, says="another process is reading")
        assert lingers(cluster, 1, old) and "old shares" in report(cluster, 1)
        assert mac(cluster, kept) == TAG
    eventually(lambda: not lingers(cluster, 1, old) and "old shares" not in report(cluster, 1))


def test_dropped_shares_go_even_if_the_daemon_was_killed_meanwhile(own_cluster):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    old = cluster.sql(1, f"SELECT sealed FROM objects WHERE name = '{name}'")
    with holding(cluster.file(1, "shares.db")):
        cluster("key", "delete", name)
        cluster.kill(1)
        cluster.up()
        assert lingers(cluster, 1, old)
    eventually(lambda: not lingers(cluster, 1, old))


def size_of(cluster, party):
    return cluster.file(party, "shares.db").stat().st_size


def test_the_store_shrinks_as_keys_are_purged(own_cluster, rng):
    cluster = own_cluster
    names = [cluster.load(rng.randbytes(1024), kind="secret") for _ in range(40)]
    for name in names:
        cluster("key", "delete", name)
    before = size_of(cluster, 0)
    for name in names:
        cluster("key", "purge", name)
    assert size_of(cluster, 0) < before - len(names) * 1024


def test_changes_to_the_same_keys_leave_no_rows_behind(own_cluster):
    cluster, names = own_cluster, store_keys(own_cluster, 5)
    for _ in range(3):
        cluster("key", "refresh")
    assert cluster.sql(0, "SELECT count(*) FROM changes")[0][0] <= len(names) + 2


def test_a_store_of_the_first_release_shrinks(own_cluster):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    cluster.kill(0)
    store = sqlite3.connect(cluster.file(0, "shares.db"))
    store.executescript("""PRAGMA auto_vacuum = NONE; VACUUM;
        WITH RECURSIVE up(n) AS (SELECT 1 UNION SELECT n + 1 FROM up WHERE n < 5000)
        INSERT INTO changes SELECT randomblob(16), id, 2, false FROM objects, up""")
    store.close()
    before = size_of(cluster, 0)
    cluster.up()
    eventually(lambda: size_of(cluster, 0) < before / 4)
    assert mac(cluster, name) == TAG and cluster.sql(0, "PRAGMA auto_vacuum") == [(1,)]


def test_the_objects_that_differ_are_named_up_to_a_limit(own_cluster):
    cluster, names = own_cluster, store_keys(own_cluster, 12)
    ids = sorted((key["id"], name) for name, key in cluster.listing().items())
    cluster.down()
    for party in 0, 1:
        cluster.sql(party, "DELETE FROM objects WHERE name LIKE 'k%'")
    cluster.up()
    cluster.await_stores()
    named = [f"{key_id} symphony/{name}" for key_id, name in ids[:10]]
    shown = re.findall("^differs +(.*)", report(cluster, 2), re.M)
    assert shown == [*named, f"and {len(names) - 10} more"]
    assert all(text in cluster.file(2, "mpcd.log").read_text() for text in named)
    assert all(key_id in report(cluster, 0) for key_id, _ in ids[:10])


def test_a_locked_pin_is_named_and_counted(own_cluster):
    cluster = own_cluster

    def shown():
        count = re.search(r"^symphony_locked_pins (\d+)", fetch(cluster, 1, "/metrics")[1], re.M)
        return re.findall("^locked PIN +(.*)", report(cluster, 1), re.M), int(count[1])

    with Client(cluster) as client:
        for _ in range(S.MAX_PIN_TRIES):
            assert shown() == ([], 0)
            with pytest.raises(Failure):
                call("login", client.handle, S.USER, b"not the PIN")
    assert shown() == (["the user's, of token symphony"], 1)
    cluster.control(1, "unlock-pins")
    assert shown() == ([], 0)
