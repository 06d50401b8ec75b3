"""Refresh, deletion and its grace, repair, and backups."""

import shutil
import subprocess
import threading
import time

import oracle
import pytest
from cluster import MPCCTL, MPCD, eventually, run
from library import Client, Failure, S, call
from stores import TAG, VALUE, mac, remove_store, sealed_rows, store_files


def test_a_refresh_leaves_no_old_share_and_changes_nothing_else(own_cluster):
    cluster = own_cluster
    names = [cluster.load(VALUE) for _ in range(30)]
    cluster("key", "delete", names[0])
    listing, old = cluster.listing(), [sealed_rows(cluster, party) for party in range(3)]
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
    cluster, (early, late) = own_cluster, (own_cluster.create() for _ in range(2))
    for name in early, late:
        cluster("key", "delete", name)

    def age(party, name, days):
        cluster.sql(
            party, f"UPDATE objects SET since = since - {days * 86400} WHERE name = '{name}'"
        )

    for party in range(3):
        age(party, early, 8)
    eventually(lambda: early.encode() not in cluster("key", "list", "--deleted"))
    assert all(len(sealed_rows(cluster, party)) == 3 for party in range(3))

    for party, days in enumerate([8, 8, 6]):
        age(party, late, days)
    eventually(lambda: "result=denied" in cluster.file(2, "audit.log").read_text())
    cluster("key", "undelete", late)


DAMAGE = [
    "UPDATE objects SET sealed = randomblob(length(sealed)) WHERE name = 'key-1'",
    "UPDATE objects SET label = CAST('key-2' AS BLOB) WHERE name = 'key-1'",
    "UPDATE objects SET id = randomblob(16) WHERE name = 'key-1'",
    "UPDATE objects SET name = iif(name = 'key-1', 'key-2', 'key-1') WHERE name LIKE 'key-%'",
    "UPDATE objects SET sealed = (SELECT sealed FROM objects WHERE name = 'key-2')",
]


@pytest.mark.parametrize("party, damage", list(zip([0, 2, 1, 2, 0], DAMAGE)))
def test_a_damaged_or_swapped_row_is_reported_and_repaired(own_cluster, party, damage):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    cluster.create()
    cluster.await_stores()
    cluster.sql(party, damage)
    mac(cluster, name, code=4, says="damaged")
    eventually(lambda: "the peers have given it" in cluster.file(party, "mpcd.log").read_text())
    assert mac(cluster, name) == TAG
    assert len(cluster.await_stores()) == 1 and len(sealed_rows(cluster, party)) == 4


def test_an_empty_store_is_filled_however_many_pages_that_takes(own_cluster):
    cluster = own_cluster
    with Client(cluster) as client:
        for number in range(600):
            client.store(f"k{number}", VALUE)
    for party in range(3):
        cluster.kill(party)
        remove_store(cluster, party)
        cluster.up()
        assert len(cluster.await_stores()) == 1
    assert len(cluster.listing()) == 600 and mac(cluster, "k599") == TAG


def back_up(cluster, party, folder):
    key = run(MPCCTL, "backup-key", "-o", folder / f"key{party}").decode().strip()
    return cluster.control(party, "backup", "--to", key, "-o", folder / f"backup{party}")


def restore(cluster, party, folder, **options):
    files = ["--key", folder / f"key{party}", "-i", folder / f"backup{party}"]
    cluster.control(party, "restore", *files, "--fingerprint", cluster.fingerprint(), **options)


def test_a_stale_restore_is_noticed_and_brought_up_to_date(own_cluster, tmp_path):
    cluster, kept, ended = own_cluster, own_cluster.load(VALUE), own_cluster.create()
    back_up(cluster, 1, tmp_path)
    cluster("key", "refresh")
    cluster("key", "delete", ended)
    cluster("key", "purge", ended)
    later = cluster.load(VALUE)

    cluster.kill(1)
    restore(cluster, 1, tmp_path, code=2, says="move that file away")
    remove_store(cluster, 1)
    restore(cluster, 1, tmp_path)
    cluster.up()
    assert len(cluster.await_stores()) == 1
    assert "lacked the latest version of 5 objects" in cluster.file(1, "mpcd.log").read_text()
    assert "op=give-shares count=5" in cluster.file(0, "audit.log").read_text()
    assert (
        set(cluster.listing()) == {kept, later} and mac(cluster, kept) == mac(cluster, later) == TAG
    )


def test_two_stale_parties_do_not_roll_the_third_back(own_cluster, tmp_path):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    for party in 0, 1:
        back_up(cluster, party, tmp_path)
    cluster("key", "refresh")
    cluster.down()
    for party in 0, 1:
        remove_store(cluster, party)
        restore(cluster, party, tmp_path)
    cluster.up()
    assert len(cluster.await_stores()) == 2
    mac(cluster, name, code=5, says="different versions")
    assert b"differ on 3 objects" in cluster("doctor", code=5)
    later = cluster.create()
    before = cluster.sql(0, f"SELECT run FROM objects WHERE name = '{later}'")
    cluster("key", "refresh", code=5, says="differ on 3 objects")
    assert cluster.sql(0, f"SELECT run FROM objects WHERE name = '{later}'") != before

    cluster.kill(2)
    remove_store(cluster, 2)
    cluster.up()
    assert len(cluster.await_stores()) == 1 and mac(cluster, name) == TAG


def test_a_backup_opens_only_whole_with_its_key_and_on_its_partys_host(cluster, tmp_path):
    name = cluster.load(VALUE)
    for party in 0, 1:
        back_up(cluster, party, tmp_path)
    backup = (tmp_path / "backup0").read_bytes()
    opening = ["restore", "--dry-run", "--fingerprint", cluster.fingerprint(), "--key"]
    other = ["restore", "--dry-run", "--fingerprint", "0" * 32, "--key", tmp_path / "key0"]
    run(MPCCTL, *other, data=backup, code=1, says="forged")
    assert name.encode() not in backup and backup.startswith(b"SYMBACK\2")
    assert b"party 0" in run(MPCCTL, *opening, tmp_path / "key0", data=backup)
    run(MPCCTL, *opening, tmp_path / "key1", data=backup, code=1, says="another key")
    for damaged in backup[:-1], backup[:20], backup[:7] + b"\3" + backup[8:], backup + b"\n":
        run(MPCCTL, *opening, tmp_path / "key0", data=damaged, code=1)
    del opening[1]
    cluster.control(1, *opening, tmp_path / "key0", data=backup, code=2, says="one host")


def test_a_replaced_identity_is_refused(own_cluster, tmp_path):
    cluster = own_cluster
    cluster.down()
    shutil.move(cluster.file(2, ""), tmp_path / "stolen")
    address, config = f"127.0.0.1:{cluster.ports()[2]}", tmp_path / "new/mpcd.conf"
    line = run(
        MPCCTL, "init", "-c", config, "--party", 2, "--address", address, "--listen", address
    )
    for party in 0, 1:
        fingerprint = cluster.control(party, "replace", data=line, code=2).decode().strip()
        cluster.control(party, "replace", "--fingerprint", fingerprint, data=line)

    folders = [cluster.file(0, ""), cluster.file(1, ""), tmp_path / "stolen"]
    log = tmp_path / "log"
    with log.open("wb") as out:
        daemons = [subprocess.Popen([MPCD, "-c", at / "mpcd.conf"], stderr=out) for at in folders]
    try:
        eventually(lambda: "party 0 does not have" in log.read_text())
        eventually(lambda: "is its public_key right" in log.read_text())
        time.sleep(0.5)
        assert "are up" not in log.read_text()
    finally:
        for daemon in daemons:
            daemon.kill()
            daemon.wait()
