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
    alarms,
    fetch,
    holding,
    leaves,
    mac,
    overwrite,
    remove_store,
    report,
    sealed_rows,
    sealed_seeds,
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
    assert alarms(cluster) == 0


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
    overwrite(store, leaves(store, "name = 'catalog_by_label'")[0], bytes(PAGE))
    assert not is_sound(store)
    await_repair(cluster, 2, names)


def test_a_lost_page_of_the_catalog_is_made_anew_from_the_rows(own_cluster):
    cluster, names = own_cluster, store_keys(own_cluster, 5)
    cluster.kill(1)
    store = cluster.file(1, "shares.db")
    overwrite(store, leaves(store, "name = 'catalog'")[0], bytes(PAGE))
    cluster.spawn(1)
    await_repair(cluster, 1, names)


def test_a_daemon_that_has_lost_a_page_of_rows_is_not_healthy(own_cluster):
    cluster, names = own_cluster, store_keys(own_cluster, 40)
    cluster.kill(1)
    store = cluster.file(1, "shares.db")
    pages = leaves(store, "name = 'shelves'")
    image = store.read_bytes()
    (row,) = sealed_rows(cluster, 1, "name = 'k20'")
    (page,) = (page for page in pages if row in image[page : page + PAGE])
    overwrite(store, page, bytes(PAGE))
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
        for event in sample_of_all_numbers(5):
            client.store(name := f"k{event}", VALUE)
            key = client.open(name)
            with victim.doing("fill-disk", 0, event):
                try:
                    call("key_delete", client.handle, key)
                except Failure as failure:
                    refusals += 1
                    assert re.search(rf"party {party} \(\S+ says|have party {party}", str(failure))
                    cluster.control(party, "status", code=4, says="disk is full")
                assert mac(cluster, kept) == TAG
                assert all(status["state"] == "up" for status in cluster.status())
                cluster.control((party + 1) % 3, "status")
            if not victim.has_acted():
                break
            eventually(lambda: fetch(cluster, party, "/health")[0] == 200)
            cluster.await_service()
    assert refusals > 1


def lingers(cluster, party, sealed):
    assert sealed
    files = store_files(cluster, party)
    return any(row[24:56] in files for row in sealed)


def test_a_purged_row_leaves_the_files(own_cluster):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    old = sealed_rows(cluster, 1, f"name = '{name}'")
    cluster("key", "delete", name)
    old += sealed_rows(cluster, 1, f"name = '{name}'")
    assert lingers(cluster, 1, old)
    cluster("key", "purge", name)
    eventually(lambda: not lingers(cluster, 1, old))


@pytest.mark.parametrize("change", ["purge", "refresh"])
def test_what_is_dropped_goes_when_a_reader_lets_go_and_is_not_said_to_before(own_cluster, change):
    cluster, name, kept = own_cluster, own_cluster.load(VALUE), own_cluster.load(VALUE)
    cluster("key", "delete", name)
    old = sealed_rows(cluster, 1, f"name = '{name}'")
    with holding(cluster.file(1, "shares.db")):
        if change == "purge":
            cluster("key", "purge", name, code=4, says="another process is reading")
        else:
            old += sealed_seeds(cluster, 1)
            cluster("key", "refresh", code=4, says="another process is reading")
        assert lingers(cluster, 1, old) and "old shares" in report(cluster, 1)
        assert mac(cluster, kept) == TAG
    eventually(lambda: not lingers(cluster, 1, old) and "old shares" not in report(cluster, 1))


def test_what_is_dropped_goes_even_if_the_daemon_was_killed_meanwhile(own_cluster):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    cluster("key", "delete", name)
    old = sealed_rows(cluster, 1, f"name = '{name}'")
    with holding(cluster.file(1, "shares.db")):
        cluster("key", "purge", name, code=4, says="another process is reading")
        cluster.kill(1)
        cluster.up()
        assert lingers(cluster, 1, old)
    eventually(lambda: not lingers(cluster, 1, old))


def size_of(cluster, party):
    return cluster.file(party, "shares.db").stat().st_size


def test_a_store_with_free_pages_shrinks(own_cluster):
    """A store of the first release keeps the pages that its migration has emptied."""
    cluster, name = own_cluster, own_cluster.load(VALUE)
    cluster.kill(0)
    store = sqlite3.connect(cluster.file(0, "shares.db"))
    store.executescript("""PRAGMA auto_vacuum = NONE; VACUUM;
        CREATE TABLE ballast AS SELECT zeroblob(2000000); DROP TABLE ballast""")
    store.close()
    before = size_of(cluster, 0)
    cluster.up()
    eventually(lambda: size_of(cluster, 0) < before / 4)
    assert mac(cluster, name) == TAG and cluster.sql(0, "PRAGMA auto_vacuum") == [(1,)]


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
