"""The operator's procedures for a lost host, a stolen host and a restore, on real daemons."""

import re
import subprocess
import time

import pytest
from backups import Backup, replace_party, restore_only
from cluster import MPCCTL, MPCD, eventually, run
from stores import TAG, VALUE, mac, remove_store


def assert_serves(cluster, *names):
    """With these keys and no other, and it takes a change."""
    cluster.up()
    cluster.await_service()
    assert len(cluster.await_stores()) == 1
    assert set(cluster.listing()) == set(names)
    assert all(mac(cluster, name) == TAG for name in names)
    cluster("key", "delete", cluster.create())
    assert not any(party["alarms"] for party in cluster.status())


def height(backup):
    return int(re.search(r"height (\d+)", backup.line)[1])


@pytest.mark.parametrize("party", range(3))
@pytest.mark.in_turns("party")
def test_a_stale_restore_is_brought_up_to_date(own_cluster, tmp_path, party):
    cluster, kept, ended = own_cluster, own_cluster.load(VALUE), own_cluster.create()
    backup = Backup(cluster, party, tmp_path)
    cluster("key", "refresh")
    cluster("key", "delete", ended)
    cluster("key", "purge", ended)
    later = cluster.load(VALUE)

    cluster.kill(party)
    backup.restore(code=2, says="move that file away")
    remove_store(cluster, party)
    backup.restore()
    assert_serves(cluster, kept, later)


@pytest.mark.parametrize("third", ["restored", "of another epoch", "empty", "replaced"])
@pytest.mark.parametrize("older", range(3))
@pytest.mark.in_turns("older")
def test_two_backups_of_one_epoch_restore_the_newer_table(own_cluster, tmp_path, older, third):
    cluster, newer, other = own_cluster, (older + 1) % 3, (older + 2) % 3
    kept, ended = cluster.load(VALUE), cluster.create()
    thirds = {"of another epoch": [Backup(cluster, other, tmp_path / "early")]}
    cluster("key", "refresh")
    first = Backup(cluster, older, tmp_path)
    thirds["restored"] = [Backup(cluster, other, tmp_path)]
    cluster("key", "delete", ended)
    later = cluster.load(VALUE)
    second = Backup(cluster, newer, tmp_path)
    assert first.epoch == second.epoch != thirds["of another epoch"][0].epoch
    assert height(second) == height(first) + 2
    cluster.create()

    restore_only(cluster, first, second, *thirds.get(third, []))
    if third == "replaced":
        replace_party(cluster, other, tmp_path / "lost")
    assert_serves(cluster, kept, later)
    cluster("key", "refresh")
    assert_serves(cluster, kept, later)


def test_two_stale_parties_do_not_roll_the_third_back(own_cluster, tmp_path):
    cluster, kept, ended = own_cluster, own_cluster.load(VALUE), own_cluster.create()
    backups = [Backup(cluster, party, tmp_path) for party in (0, 1)]
    cluster("key", "delete", ended)
    later = cluster.load(VALUE)
    cluster.down()
    for backup in backups:
        remove_store(cluster, backup.party)
        backup.restore()
    assert_serves(cluster, kept, later)


def test_two_backups_from_before_a_refresh_need_the_third_store_moved_away(own_cluster, tmp_path):
    cluster, kept = own_cluster, own_cluster.load(VALUE)
    backups = [Backup(cluster, party, tmp_path) for party in (0, 1)]
    cluster("key", "refresh")
    cluster.down()
    for backup in backups:
        remove_store(cluster, backup.party)
        backup.restore()
    for party in range(3):
        cluster.spawn(party)
    eventually(lambda: all("seeds" in cluster.report(party) for party in (0, 1)))
    mac(cluster, kept, code=None)

    restore_only(cluster, *backups)
    assert_serves(cluster, kept)


@pytest.mark.parametrize("party", range(3))
@pytest.mark.in_turns("party")
def test_a_lost_host_is_replaced_twice(own_cluster, tmp_path, party):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    for lost in party, (party + 1) % 3:
        cluster.down()
        replace_party(cluster, lost, tmp_path / str(lost))
        assert_serves(cluster, name)
        cluster("key", "refresh")
    assert_serves(cluster, name)


def test_a_backup_from_before_a_peer_was_replaced(own_cluster, tmp_path):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    backup = Backup(cluster, 1, tmp_path)
    cluster.down()
    replace_party(cluster, 2, tmp_path / "lost")
    assert_serves(cluster, name)
    cluster("key", "refresh")
    later = cluster.load(VALUE)
    cluster.kill(1)
    remove_store(cluster, 1)
    backup.restore()
    assert_serves(cluster, name, later)


def test_a_stolen_identity_is_refused(own_cluster, tmp_path):
    cluster, name = own_cluster, own_cluster.load(VALUE)
    cluster.down()
    replace_party(cluster, 2, tmp_path / "stolen")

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
    assert_serves(cluster, name)


def test_a_backup_opens_only_whole_with_its_key_and_on_its_partys_host(cluster, tmp_path):
    name = cluster.load(VALUE)
    ours, theirs = (Backup(cluster, party, tmp_path) for party in (0, 1))
    backup = ours.file.read_bytes()
    opening = ["restore", "--dry-run", "--fingerprint", cluster.fingerprint(), "--key"]
    other = ["restore", "--dry-run", "--fingerprint", "0" * 32, "--key", ours.key]
    run(MPCCTL, *other, data=backup, code=1, says="forged")
    assert name.encode() not in backup and backup.startswith(b"SYMBACK\2")
    assert run(MPCCTL, *opening, ours.key, data=backup).decode() == ours.line
    run(MPCCTL, *opening, theirs.key, data=backup, code=1, says="another key")
    for damaged in backup[:-1], backup[:20], backup[:7] + b"\3" + backup[8:], backup + b"\n":
        run(MPCCTL, *opening, ours.key, data=damaged, code=1)
    del opening[1]
    cluster.control(1, *opening, ours.key, data=backup, code=2, says="one host")
