"""Refresh, deletion and its grace, and repair."""

import re
import shutil
import threading

import oracle
import pytest
from cluster import eventually
from library import Client, Failure, S, call
from stores import (
    TAG,
    VALUE,
    alarms,
    mac,
    remove_store,
    sealed_rows,
    sealed_seeds,
    store_files,
    store_keys,
)

pytest_plugins = ["both_sizes"]


def test_a_refresh_leaves_no_old_share_and_changes_nothing_else(own_cluster):
    cluster = own_cluster
    names = [cluster.load(VALUE) for _ in range(30)]
    cluster("key", "delete", names[0])
    listing = cluster.listing()
    old = [sealed_rows(cluster, party) + sealed_seeds(cluster, party) for party in range(3)]
    cluster.grant("all on * after login", "refresh on *")

    with Client(cluster) as client:
        call("login", client.handle, S.USER, (cluster.folder / "pin").read_bytes())
        stream = client.start(client.open(names[1]), "cmac", S.MAC)
        stream.update(bytes(5000))
        assert b"32 objects" in cluster("key", "refresh")
        assert stream.finish() == oracle.tag("cmac", VALUE, bytes(5000))

    cluster.grant("all on *")
    cluster("key", "refresh", code=3, says="allow = refresh")
    for party in range(3):
        files = store_files(cluster, party)
        assert not any(row[at : at + 16] in files for row in old[party] for at in (24, 60, 100))
        assert all(row[:24] in files for row in sealed_rows(cluster, party))
    assert cluster.listing() == listing
    cluster("key", "undelete", names[0])
    assert all(mac(cluster, name) == TAG for name in names)


def test_no_request_fails_during_a_refresh(own_cluster):
    cluster, tags, done = own_cluster, [], threading.Event()

    def work():
        while not done.is_set():
            try:
                tags.append(client.one(key, "cmac", S.MAC, b""))
            except Failure as failure:
                tags.append(failure)

    with Client(cluster) as client:
        key = client.open(cluster.load(VALUE))
        workers = [threading.Thread(target=work) for _ in range(4)]
        for worker in workers:
            worker.start()
        for _ in range(40):
            cluster("key", "refresh")
        done.set()
        for worker in workers:
            worker.join()
    assert set(tags) == {TAG}


def test_a_deleted_key_comes_back_until_it_is_purged(own_cluster):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    first = cluster.listing()[name]
    cluster("key", "delete", name)
    mac(cluster, name, code=2)
    cluster("key", "create", name, "--type", "aes-256")
    cluster("key", "undelete", name, code=2, says="exists already")
    cluster("key", "delete", name)
    cluster("key", "undelete", name, code=2, says="--id")
    assert first["id"].encode() in cluster("key", "list", "--deleted")
    cluster("key", "undelete", name, "--id", first["id"])
    assert cluster.listing()[name] == first and mac(cluster, name) == TAG

    cluster.grant("all on *", parties=[1])
    cluster("key", "purge", name, code=3, says="allow = purge")
    cluster.grant("all, purge on *")
    cluster("key", "purge", name)
    cluster("key", "undelete", name, code=2, says="no key")


def test_a_deleted_key_is_destroyed_once_its_grace_is_over_at_all_three(own_cluster):
    cluster, name = own_cluster, own_cluster.create()
    cluster("key", "delete", name)

    def end_grace(*parties):
        cluster.down()
        for party in parties:
            config = cluster.file(party, "mpcd.conf")
            text = re.sub("(?m)^grace_days.*\n", "", config.read_text())
            config.write_text(re.sub("(?m)^store =", "grace_days = 0\nstore =", text))
        cluster.up()

    end_grace(0, 1)
    eventually(lambda: "result=denied" in cluster.file(2, "audit.log").read_text())
    assert name.encode() in cluster("key", "list", "--deleted")
    end_grace(2)
    eventually(lambda: name.encode() not in cluster("key", "list", "--deleted"))
    eventually(lambda: all(len(sealed_rows(cluster, party)) == 2 for party in range(3)))


def row_of(name):
    return f"shelf = 0 AND key = (SELECT key FROM catalog WHERE name = '{name}')"


DAMAGE = {
    "row": f"UPDATE shelves SET sealed = randomblob(length(sealed)) WHERE {row_of('k1')}",
    "swapped rows": "UPDATE shelves SET sealed ="
    f" (SELECT sealed FROM shelves WHERE {row_of('k0')}) WHERE {row_of('k1')}",
    "lost row": f"DELETE FROM shelves WHERE {row_of('k1')}",
    "stale row": f"UPDATE shelves SET sealed = x'{{old}}' WHERE {row_of('k1')}",
    "all rows": "UPDATE shelves SET sealed = randomblob(9) WHERE shelf = 0",
    "label": "UPDATE catalog SET label = CAST('k0' AS BLOB) WHERE name = 'k1'",
    "id": "UPDATE catalog SET id = randomblob(16) WHERE name = 'k1'",
    "swapped names": "UPDATE catalog SET name = iif(name = 'k0', 'k1', 'k0') WHERE name LIKE 'k_'",
    "lost entry": "DELETE FROM catalog WHERE name = 'k1'",
}

# No request for a key meets these. The check of all rows at a start does.
HIDDEN_DAMAGE = {
    "tree": "UPDATE shelves SET sealed = randomblob(length(sealed)) WHERE shelf = 1",
    "own rows": "DELETE FROM shelves WHERE shelf = 2",
    "seeds": "UPDATE seeds SET sealed = randomblob(length(sealed))",
}


def contents(cluster, party):
    """All that the hosts' stores have alike."""
    places = "SELECT shelf, key, length(sealed) FROM shelves WHERE shelf < 4 ORDER BY 1, 2"
    return cluster.sql(party, places), cluster.sql(party, "SELECT * FROM catalog ORDER BY key")


def damage_to(cluster, party, kind):
    store_keys(cluster, 2)
    cluster.await_stores()
    (old,) = sealed_rows(cluster, party, "name = 'k1'")
    cluster("key", "refresh")
    cluster.await_stores()
    return (DAMAGE | HIDDEN_DAMAGE)[kind].format(old=old.hex())


def serves_rightly(cluster):
    """A request may fail while a row is repaired, but never gives another key's result."""
    with Client(cluster) as client:
        try:
            tags = {client.one(client.open(name), "cmac", S.MAC, b"") for name in ("k0", "k1")}
        except Failure as failure:
            assert failure.status in (S.E_MISMATCH, S.E_UNAVAILABLE, S.E_NO_KEY), failure
            return False
    assert tags == {TAG}
    return True


def await_repair(cluster, party):
    other = (party + 1) % 3
    eventually(
        lambda: serves_rightly(cluster) and contents(cluster, party) == contents(cluster, other)
    )
    cluster.await_service()
    assert len(cluster.await_stores()) == 1

    # With no host to spare, what follows needs this one's table and seeds.
    for spare in cluster.parties[3:]:
        cluster.kill(spare)
    assert mac(cluster, cluster.load(VALUE)) == mac(cluster, "k1") == TAG
    assert sum(status.get("alarms", 0) for status in cluster.status()) == 0


@pytest.mark.in_turns("any_cluster")
@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_under_a_running_daemon_is_repaired(any_cluster, kind, rng):
    cluster, party = any_cluster, rng.randrange(3)
    cluster.sql(party, damage_to(cluster, party, kind))
    await_repair(cluster, party)
    if "row" in kind:
        assert "rows repaired" in cluster.file(party, "mpcd.log").read_text()
        assert int(re.search(r"repaired +(\d+)", cluster.report(party))[1]) > 0


@pytest.mark.in_turns("any_cluster")
@pytest.mark.parametrize("kind", ["stale row", "lost entry", *HIDDEN_DAMAGE])
def test_damage_is_found_at_a_start_with_no_request(any_cluster, kind, rng):
    cluster, party = any_cluster, rng.randrange(3)
    damage = damage_to(cluster, party, kind)
    cluster.kill(party)
    cluster.sql(party, damage)
    damaged = sealed_rows(cluster, party), sealed_seeds(cluster, party), contents(cluster, party)
    cluster.spawn(party)
    if kind != "tree":
        eventually(
            lambda: (
                damaged
                != (
                    sealed_rows(cluster, party),
                    sealed_seeds(cluster, party),
                    contents(cluster, party),
                )
            )
        )
    if kind in ("tree", "own rows", "stale row"):
        eventually(lambda: "rows repaired" in cluster.file(party, "mpcd.log").read_text())
    await_repair(cluster, party)


@pytest.mark.in_turns("any_cluster")
def test_an_empty_store_is_filled_however_many_messages_that_takes(any_cluster):
    cluster, names = any_cluster, store_keys(any_cluster, 600)
    for party in cluster.parties:
        cluster.kill(party)
        remove_store(cluster, party)
        cluster.up()
        assert len(cluster.await_stores()) == 1
    assert set(cluster.listing()) == set(names) and mac(cluster, "k599") == TAG
    assert mac(cluster, cluster.load(VALUE)) == TAG and alarms(cluster) == 0


@pytest.mark.in_turns("any_host")
def test_a_store_that_is_rolled_back_is_brought_up_to_date(any_host, tmp_path):
    cluster, party = any_host
    kept, ended = cluster.load(VALUE), cluster.create()
    cluster.sql(party, f"VACUUM INTO '{tmp_path / 'old'}'")
    cluster("key", "refresh")
    cluster("key", "delete", ended)
    cluster("key", "purge", ended)
    later = cluster.load(VALUE)

    cluster.kill(party)
    remove_store(cluster, party)
    shutil.copy(tmp_path / "old", cluster.file(party, "shares.db"))
    cluster.file(party, "shares.db").chmod(0o600)
    cluster.up()
    assert len(cluster.await_stores()) == 1
    assert set(cluster.listing()) == {kept, later}
    assert mac(cluster, kept) == mac(cluster, later) == mac(cluster, cluster.load(VALUE)) == TAG
