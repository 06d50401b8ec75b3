"""From the release's stores to the table: in every state that those can be in, and through crashes.

test_promises.py has one of everything, in place and from backups.
"""

import ctypes as c
import os
import re
import shutil
import sqlite3
import struct
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from backups import Backup, replace_party, restore_only
from cluster import MPCD, Cluster, eventually, run
from library import Client, Failure, S
from release import start_today, upgrade_in_place
from sampling import long_run, sample_of_all_numbers
from stores import TAG, VALUE, holding, mac, remove_store, store_files

SODIUM = c.CDLL("libsodium.so.23")
DAY = 86400


@pytest.fixture
def old(released_cluster):
    """A released cluster with the keys `key-1` to `key-3`, of which the last is deleted."""
    for _ in range(3):
        released_cluster.load(VALUE)
    released_cluster("key", "delete", "key-3")
    return released_cluster


def log(cluster, party):
    return cluster.file(party, "mpcd.log").read_text()


def has_old_tables(cluster, party):
    names = "'objects', 'tally', 'changes', 'tries'"
    return bool(cluster.sql(party, f"SELECT * FROM sqlite_schema WHERE name IN ({names})"))


def spawn_today(old, parties=(0, 1, 2)):
    today = Cluster(old.folder)
    for party in parties:
        today.spawn(party)
    return today


def says(cluster, party, words):
    command = [cluster.mpcctl, "status", "-c", cluster.file(party, "mpcd.conf")]
    done = subprocess.run(command, capture_output=True, text=True)
    return re.search(words, done.stdout + done.stderr)


def assert_whole(today, live=("key-1", "key-2")):
    assert set(today.listing()) == set(live)
    today("key", "undelete", "key-3")
    assert all(mac(today, name) == TAG for name in (*live, "key-3"))
    with Client(today) as client:
        client.login(S.USER, (today.folder / "pin").read_bytes())
    assert [party["alarms"] for party in today.status()] == [0, 0, 0]


def test_the_old_shares_leave_the_files(old):
    sealed = [old.sql(party, "SELECT sealed FROM objects") for party in range(3)]

    def lingers(party):
        files = store_files(old, party)
        return any(row[at : at + 16] in files for (row,) in sealed[party] for at in (24, 60, 100))

    assert all(map(lingers, range(3)))
    today = upgrade_in_place(old)
    eventually(lambda: not any(map(lingers, range(3))))
    eventually(lambda: all("op=migrate" in today.file(p, "audit.log").read_text() for p in (0, 2)))
    assert not any(has_old_tables(today, party) for party in range(3))
    today.down()
    assert_whole(start_today(today))


def test_hosts_are_upgraded_one_by_one_under_a_process_that_stays_logged_in(old):
    script = """import sys
from library import Client, S
with Client(config=sys.argv[1].encode()) as client:
    client.login(S.USER, open(sys.argv[2], "rb").read())
    key = client.open("key-1")
    for _ in sys.stdin:
        print(client.one(key, "cmac", S.MAC, b"").hex(), flush=True)"""
    old.grant("all on * after login")
    with subprocess.Popen(
        [sys.executable, "-c", script, old.config, old.folder / "pin"],
        env=os.environ | {"SYMPHONY_BUILD": str(old.build), "LD_PRELOAD": ""},
        cwd=Path(__file__).parent,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def tag():
            print(file=process.stdin, flush=True)
            return bytes.fromhex(process.stdout.readline())

        assert tag() == TAG
        today = Cluster(old.folder)
        for party in 1, 0:
            old.kill(party)
            today.spawn(party)
            eventually(lambda party=party: says(today, party, "all three parties run this release"))
            assert len(today.sql(party, "SELECT * FROM objects")) == 5
        old.kill(2)
        start_today(old)
        assert tag() == TAG


def test_a_store_with_no_rows(old):
    old.down()
    for party in range(3):
        old.sql(party, "DELETE FROM objects")
    today = start_today(old)
    assert mac(today, today.load(VALUE)) == TAG
    eventually(lambda: not any(has_old_tables(today, party) for party in range(3)))


def test_a_released_store_is_refused_among_four_hosts(old):
    old.down()
    config = old.file(0, "mpcd.conf")
    three = config.read_text()
    config.write_text(f"{three}\n[party 3]\naddress = 127.0.0.1:1\npublic_key = {'09' * 32}\n")
    run(MPCD, "-c", config, code=2, says="only its own three parties")
    config.write_text(three)
    assert_whole(start_today(old))


def reopen_creation(cluster, party, name, state):
    """Puts the store back to a moment in the making of a key."""
    change = f"run = (SELECT run FROM objects WHERE name = '{name}')"
    if state == "unknown":
        cluster.sql(party, f"DELETE FROM changes WHERE {change}")
        cluster.sql(party, f"DELETE FROM objects WHERE name = '{name}'")
    else:
        committed = int(state == "committed")
        cluster.sql(party, f"UPDATE changes SET open = 1, state = {1 + committed} WHERE {change}")
        cluster.sql(party, f"UPDATE objects SET current = {committed} WHERE name = '{name}'")


def test_open_changes_are_settled_however_many_there_are(old):
    fates = [
        (("prepared", "prepared", "prepared"), True),
        (("prepared", "committed", "prepared"), True),
        (("prepared", "prepared", "unknown"), False),
        (("unknown", "prepared", "unknown"), False),
    ]
    cases = {old.load(VALUE): fate for fate in fates * 6}
    old.down()
    for name, (states, _) in cases.items():
        for party, state in enumerate(states):
            reopen_creation(old, party, name, state)
    made = [name for name, (_, is_made) in cases.items() if is_made]
    assert_whole(start_today(old), ["key-1", "key-2", *made])


@pytest.mark.parametrize("third", ["stale", "damaged", "empty", "replaced"])
@pytest.mark.parametrize("party", range(3))
@pytest.mark.in_turns("party")
def test_a_third_party_is_mended_first(old, tmp_path, party, third):
    ended = old.create()
    stale = Backup(old, party, tmp_path)
    old("key", "delete", ended)
    old("key", "purge", ended)
    old("key", "refresh")
    old.down()
    if third == "damaged":
        old.sql(party, "UPDATE objects SET sealed = randomblob(length(sealed)) WHERE state = 0")
    elif third == "replaced":
        replace_party(Cluster(old.folder), party, tmp_path / "lost")
    else:
        remove_store(old, party)
    if third == "stale":
        stale.restore()
    assert_whole(start_today(old))
    assert "op=repair" in old.file(party, "audit.log").read_text()
    assert "op=give-shares" in old.file((party + 1) % 3, "audit.log").read_text()


def give_up_strays(today, party, named):
    """Does what `mpcctl status` says."""
    remedy = r"such as (?:symphony/)?(\S+);.* write (\w+) into the file (\S+)"
    eventually(lambda: says(today, party, remedy))
    name, code, path = says(today, party, remedy).groups()
    assert name in named
    assert set(re.findall(r"host's version of (?:symphony/)?(.*)", log(today, party))) == set(named)
    Path(path).write_text(f"{code}\n")
    eventually(lambda: "op=give-up" in today.file(party, "audit.log").read_text())


def test_backups_of_different_epochs_bring_back_what_did_not_change(old, tmp_path):
    changed = old.create()
    first = Backup(old, 0, tmp_path)
    old("key", "delete", changed)
    later = old.create()
    second = Backup(old, 1, tmp_path)
    assert first.epoch != second.epoch
    restore_only(old, first, second)

    today = spawn_today(old)
    eventually(lambda: says(today, 2, "differ on 2 objects"))
    mac(today, "key-1", code=4)
    assert b"has stopped" in today("doctor", code=None)
    give_up_strays(today, 0, [changed])
    give_up_strays(today, 1, [changed, later])
    assert_whole(start_today(old))


def test_two_stale_parties_roll_the_third_back_only_with_its_operators_consent(old, tmp_path):
    backups = [Backup(old, party, tmp_path) for party in (0, 1)]
    purged = old.listing()["key-2"]["id"]
    old("key", "delete", "key-2")
    old("key", "purge", "key-2")
    old.down()
    for backup in backups:
        remove_store(old, backup.party)
        backup.restore()
    today = spawn_today(old)
    eventually(lambda: says(today, 0, "such as symphony/key-2"))
    give_up_strays(today, 2, [purged])
    assert_whole(start_today(old))


def test_a_backup_from_before_the_migration_is_restored_after_it(old, tmp_path):
    backup = Backup(old, 1, tmp_path)
    today = upgrade_in_place(old)
    today("key", "delete", "key-2")
    today.kill(1)
    remove_store(today, 1)
    backup.restore()
    assert_whole(start_today(today), ["key-1"])
    eventually(lambda: not has_old_tables(today, 1))


def test_backups_of_stores_that_wait_for_their_migration(old, tmp_path):
    released = Backup(old, 0, tmp_path)
    old.down()
    today = spawn_today(old, [1])
    eventually(lambda: says(today, 1, "migrating"))
    waiting = Backup(today, 1, tmp_path)
    assert waiting.epoch == released.epoch and " 4 objects" in waiting.line
    restore_only(today, released, waiting)
    assert_whole(start_today(old))


def test_wrong_tries_of_a_pin_and_alarms_still_count(old):
    old.down()
    for party in range(3):
        old.sql(party, "INSERT INTO tries SELECT id, 9 FROM objects WHERE name NOT LIKE 'key-%'")
    old.sql(1, "INSERT INTO alarms VALUES ('2026-01-31T12:00:00Z', 'a cause')")
    today = start_today(old)
    assert [party["alarms"] for party in today.status()] == [0, 1, 0]
    pin = (today.folder / "pin").read_bytes()
    with Client(today) as client:
        assert refusal(client, b"wrong") != S.E_LOCKED == refusal(client, pin)
    for party in range(3):
        today.control(party, "unlock-pins")
    today.down()
    with Client(start_today(today)) as client:
        client.login(S.USER, pin)


def refusal(client, pin):
    with pytest.raises(Failure) as failure:
        client.login(S.USER, pin)
    return failure.value.status


def test_a_halted_party_gives_no_shares_until_its_alarms_are_cleared(old):
    old.down()
    remove_store(old, 0)
    old.sql(1, "INSERT INTO alarms VALUES ('', 'one'), ('', 'two'), ('', 'three')")
    today = spawn_today(old)
    eventually(lambda: says(today, 0, "waits for party 1"))
    assert "give-shares" not in today.file(2, "audit.log").read_text()
    today.control(1, "clear-alarms")
    assert_whole(start_today(old))


def test_a_store_that_cannot_be_written_stops_it_only_for_that_long(old):
    old.down()
    today = spawn_today(old, [2])
    eventually(lambda: says(today, 2, "migrating"))
    with holding(today.file(2, "shares.db"), "BEGIN IMMEDIATE"):
        spawn_today(old, [0, 1])
        eventually(lambda: "has stopped: the store" in log(today, 2))
        eventually(lambda: "waits for party 2" in log(today, 0))
    assert_whole(start_today(old))


def test_a_deleted_key_has_the_longest_grace_that_any_host_gave_it(old):
    old("key", "delete", "key-2")
    old.down()
    for party, days in enumerate([8, 6, 8]):
        old.sql(party, f"UPDATE objects SET since = since - {days * DAY} WHERE name = 'key-3'")
        old.sql(party, f"UPDATE objects SET since = since - {8 * DAY} WHERE name = 'key-2'")
    today = start_today(old)
    eventually(lambda: b"key-2" not in today("key", "list", "--deleted"))
    assert_whole(today, ["key-1"])


# ---- Crashes ----


@pytest.fixture(scope="module")
def crasher(tmp_path_factory):
    shim = tmp_path_factory.mktemp("shim") / "shim.so"
    source = Path(__file__).with_name("crash_at_event.c")
    run("cc", "-shared", "-fPIC", source, "-o", shim)
    return shim


def crashes_before_the_end(today, victim, env):
    """Runs all three, until the victim is killed or has dropped its old rows."""
    today.file(victim, "mpcd.log").write_text("")
    spawn_today(today, {0, 1, 2} - {victim})
    with today.file(victim, "mpcd.log").open("ab") as out:
        command = [MPCD, "-c", today.file(victim, "mpcd.conf")]
        with subprocess.Popen(command, env=os.environ | env, stderr=out) as daemon:
            try:
                eventually(lambda: daemon.poll() or "is migrated" in log(today, victim))
                assert daemon.poll() in (None, -9)
                return daemon.poll() is not None
            finally:
                daemon.kill()


@pytest.mark.parametrize("victim", range(3))
@pytest.mark.in_turns("victim")
def test_a_daemon_is_killed_at_every_step(old, crasher, tmp_path, victim):
    """The steps of settling and of mending are among them, on either side of the mending."""
    unsettled, missing = old.load(VALUE), [old.load(VALUE) for _ in range(3)]
    old.down()
    for party in range(3):
        reopen_creation(old, party, unsettled, "prepared")
        reopen_creation(old, party, missing[party], "unknown")
        old.sql(party, "PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.copy(old.file(party, "shares.db"), tmp_path / str(party))

    for event in sample_of_all_numbers(80, victim):
        for party in range(3):
            remove_store(old, party)
            shutil.copy(tmp_path / str(party), old.file(party, "shares.db"))
        env = {"LD_PRELOAD": str(crasher), "CRASH_AT": str(event)}
        crashed = crashes_before_the_end(Cluster(old.folder), victim, env)
        print("crashed" if crashed else "ended before", event)
        today = start_today(old)
        assert_whole(today, ["key-1", "key-2", unsettled, *missing])
        eventually(lambda: not any(has_old_tables(old, party) for party in range(3)))
        today.down()
        if not crashed:
            break
    assert event > 100


# ---- Many keys ----


def blob(data):
    return struct.pack(">I", len(data)) + data


def sealed_by_the_docs(key, party, metadata, plain):
    associated = blob(b"symphony store") + bytes([1, party]) + blob(metadata)
    nonce, out = os.urandom(24), c.create_string_buffer(len(plain) + 16)
    lengths = c.c_ulonglong(len(plain)), c.c_ulonglong(len(associated))
    SODIUM.crypto_aead_xchacha20poly1305_ietf_encrypt(
        out, None, plain, lengths[0], associated, lengths[1], None, nonce, key
    )
    return nonce + out.raw


def add_copies(cluster, count):
    """Keys like `key-1`, written straight into the stores. They have no commitments."""
    ((model,),) = cluster.sql(0, "SELECT metadata FROM objects WHERE name = 'key-1'")
    keys = [cluster.file(party, "store.key").read_text().split()[-1] for party in range(3)]
    rows = [], [], []
    for number in range(count):
        ids, name, shares = os.urandom(32), f"k{number}", [os.urandom(16), os.urandom(16)]
        shares.append(bytes(a ^ b ^ v for a, b, v in zip(*shares, VALUE)))
        metadata = ids + model[32:].replace(blob(b"key-1"), blob(name.encode()))
        for party in range(3):
            plain = shares[party] + bytes(32) + shares[(party + 1) % 3] + bytes(64)
            sealed = sealed_by_the_docs(bytes.fromhex(keys[party]), party, metadata, plain)
            rows[party].append(
                (ids[:16], ids[16:], name, metadata, sealed, name.encode(), ids[:16])
            )
    for party in range(3):
        with closing(sqlite3.connect(cluster.file(party, "shares.db"))) as store, store:
            insert = "INSERT INTO objects VALUES (?, ?, 'symphony', ?, 1, 0, 0, ?, ?, ?, ?)"
            store.executemany(insert, rows[party])


@pytest.mark.parametrize("count", [2500, pytest.param(100_000, marks=long_run)])
def test_many_keys(old, tmp_path, count):
    old.down()
    add_copies(old, count)
    today = spawn_today(old)
    eventually(lambda: all("is migrated" in log(today, party) for party in range(3)), 600)
    print(log(today, 0))
    today.await_service()
    assert all(f" {count + 4} objects" in Backup(today, p, tmp_path).line for p in range(3))
    with Client(today) as client:
        for number in range(0, count, count // 100):
            assert client.one(client.open(f"k{number}"), "cmac", S.MAC, b"") == TAG
