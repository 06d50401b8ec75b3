"""A backup is verified, streamed, and as docs/formats.md describes it, in both its versions."""

import ctypes as c
import os
import re
import shutil
import struct
import subprocess
from itertools import groupby

import pytest
from backups import peak_kibibytes
from cluster import MPCCTL, eventually, run
from conftest import running_cluster
from inputs import flip
from sampling import long_run
from stores import PAGE, VALUE, holding, leaves, overwrite, sql, store_keys

SODIUM = c.CDLL("libsodium.so.23")
START, OPENING, CHUNK, OVERHEAD = b"SYMBACK\2", 8 + 80 + 24, 64 << 10, 17
HEAD, OWNER, OBJECT, CHANGE, SHELF, SEEDS, PIN_TRIES, ALARM = 1, 2, 3, 4, 8, 9, 10, 11
TABLES = "owner", "shelves", "seeds", "catalog", "catalog_size", "pin_tries", "alarms"
OLD_TABLES = "owner", "objects", "tally", "changes", "tries"
STATE_SHELF = 4


def long(number):
    return c.c_ulonglong(number)


def blob(data):
    return struct.pack(">I", len(data)) + data


class Host:
    """A copy of a party's folder, with no daemon, and its operator's key."""

    def __init__(self, cluster, party, folder):
        self.folder, self.key, self.file = folder / "party", folder / "key", folder / "backup"
        self.store, self.fingerprint = self.folder / "shares.db", cluster.fingerprint()
        self.new = folder / "new"
        shutil.copytree(
            cluster.file(party, ""),
            self.folder,
            ignore=shutil.ignore_patterns("shares.db*", "*sock*"),
        )
        cluster.sql(party, f"VACUUM INTO '{self.store}'")
        sql(self.store, "PRAGMA journal_mode = WAL")
        self.public = bytes.fromhex(run(MPCCTL, "backup-key", "-o", self.key).decode())

    def backing_up(self):
        to = ["--to", self.public.hex(), "-o", self.file]
        return [MPCCTL, "backup", "-c", self.folder / "mpcd.conf", *to]

    def restoring(self, *words, into=None):
        config = (into or self.new) / "mpcd.conf"
        trust = ["--key", self.key, "--fingerprint", self.fingerprint]
        return [MPCCTL, "restore", "-c", config, *trust, *words]

    def refuses(self, backup, says=None):
        run(*self.restoring("--dry-run"), data=backup, code=1, says=says)
        run(*self.restoring(), data=backup, code=1, says=says)
        assert not [path for path in self.new.rglob("*") if path.is_file()]

    def seal(self, plain):
        box = c.create_string_buffer(len(plain) + 48)
        assert not SODIUM.crypto_box_seal(box, plain, long(len(plain)), self.public)
        return box.raw

    def entries(self):
        """Makes a backup, and reads it by the docs."""
        run(*self.backing_up())
        backup, key, state = self.file.read_bytes(), *map(c.create_string_buffer, (32, 64))
        secret = bytes.fromhex(re.search("[0-9a-f]{64}", self.key.read_text())[0])
        assert backup.startswith(START)
        assert not SODIUM.crypto_box_seal_open(key, backup[8:88], long(80), self.public, secret)
        SODIUM.crypto_secretstream_xchacha20poly1305_init_pull(state, backup[88:OPENING], key)
        plain, entries = b"", []
        for at in range(OPENING, len(backup), CHUNK + OVERHEAD):
            chunk, out = backup[at : at + CHUNK + OVERHEAD], c.create_string_buffer(CHUNK)
            assert not SODIUM.crypto_secretstream_xchacha20poly1305_pull(
                state, out, None, None, chunk, long(len(chunk)), START, long(8)
            )
            plain += out.raw[: len(chunk) - OVERHEAD]
        while plain:
            kind, version, length = struct.unpack(">BBI", plain[:6])
            entries.append((kind, version, plain[6 : 6 + length]))
            plain = plain[6 + length :]
        return entries

    def version_2(self, entries):
        plain = b"".join(bytes([kind, version]) + blob(body) for kind, version, body in entries)
        key, state, header = os.urandom(32), *map(c.create_string_buffer, (64, 24))
        SODIUM.crypto_secretstream_xchacha20poly1305_init_push(state, header, key)
        backup = START + self.seal(key) + header.raw
        for at in range(0, len(plain) + 1, CHUNK):
            part = plain[at : at + CHUNK]
            out, tag = c.create_string_buffer(len(part) + OVERHEAD), 3 * (len(part) < CHUNK)
            SODIUM.crypto_secretstream_xchacha20poly1305_push(
                state, out, None, part, long(len(part)), START, long(8), tag
            )
            backup += out.raw
        return backup

    def version_1(self):
        def file(name):
            return (self.folder / name).read_bytes()

        config = file("mpcd.conf").decode()
        named = dict(re.findall(r"^(\w+) = (.*)", config, re.M))
        secrets = [file(named[name]).decode() for name in ("identity", "store_key")]
        keys = re.findall("public_key = (.*)", config) + [text.split()[-1] for text in secrets]
        head = bytes([int(named["party"])]) + bytes(8) + blob(b"0" * 16) + bytes(8)
        files = b"".join(blob(file(name)) for name in ("mpcd.conf", "policy.conf", "shares.db"))
        return b"SYMBACK\1" + self.seal(head + bytes.fromhex("".join(keys)) + files)


@pytest.fixture(scope="module")
def filled(cluster):
    store_keys(cluster, 200)
    cluster("key", "delete", "k1")
    cluster.await_stores()
    return cluster


@pytest.fixture
def host(filled, tmp_path):
    return Host(filled, 1, tmp_path)


@pytest.fixture(scope="module")
def old(release):
    with running_cluster(release) as released:
        for _ in range(3):
            released.load(VALUE)
        released("key", "delete", "key-1")
        yield released


@pytest.fixture
def old_host(old, tmp_path):
    """Its store is of version 1."""
    return Host(old, 1, tmp_path)


def contents(store, tables):
    return {table: sorted(sql(store, f"SELECT * FROM {table}")) for table in tables}


def tables_of(store):
    return {name for (name,) in sql(store, "SELECT name FROM sqlite_schema WHERE type = 'table'")}


def assert_is_sound(store):
    assert sql(store, "PRAGMA integrity_check") == [("ok",)]
    assert store.stat().st_mode & 0o777 == 0o600


def damage(store, how):
    if how.startswith(("UPDATE", "DELETE")):
        sql(store, how)
    else:
        overwrite(store, leaves(store, f"name = '{how}'")[-1], bytes(PAGE))


ONE_ROW = "WHERE key = (SELECT key FROM catalog WHERE name = 'k7')"
DAMAGE = [
    f"UPDATE shelves SET sealed = zeroblob(length(sealed)) {ONE_ROW}",
    f"UPDATE shelves SET key = randomblob(32) {ONE_ROW}",
    f"UPDATE shelves SET sealed = zeroblob(length(sealed)) WHERE shelf = {STATE_SHELF}",
    "UPDATE seeds SET sealed = zeroblob(length(sealed))",
    "DELETE FROM owner",
    "shelves",
    "seeds",
    "catalog_by_label",
]
OLD_DAMAGE = [
    "UPDATE objects SET sealed = zeroblob(length(sealed)) WHERE name = 'key-2'",
    "UPDATE objects SET name = 'other' WHERE name = 'key-2'",
    "UPDATE objects SET current = false WHERE name = 'key-2'",
    "DELETE FROM owner",
    "objects",
    "changes",
    "objects_by_label",
]


@pytest.mark.parametrize("how", DAMAGE)
def test_no_backup_is_made_of_a_damaged_store(host, how):
    damage(host.store, how)
    run(*host.backing_up(), code=1, says="damaged")
    assert {path.name for path in host.file.parent.iterdir()} == {"party", "key"}


@pytest.mark.parametrize("how", OLD_DAMAGE)
def test_a_damaged_store_of_version_1_is_refused_and_is_offered_from_a_backup(old_host, how):
    host = old_host
    damage(host.store, how)
    run(*host.backing_up(), code=1, says="damaged")
    run(*host.restoring("--dry-run"), data=host.version_1(), code=1, says="damaged")
    run(*host.restoring(), data=host.version_1(), code=1, says="shares.db.damaged")
    assert not (host.new / "shares.db").exists()
    assert (host.new / "shares.db.damaged").read_bytes()[20:] == host.store.read_bytes()[20:]


def test_every_row_of_every_table_is_restored(host):
    sql(host.store, "INSERT INTO pin_tries VALUES (randomblob(16), 1, 7, 2)")
    sql(host.store, "INSERT INTO alarms VALUES ('early', '', NULL), ('late', 'why', zeroblob(96))")
    assert tables_of(host.store) == set(TABLES)
    run(*host.restoring(), data=host.version_2(host.entries()))
    assert_is_sound(host.new / "shares.db")
    before, after = (contents(store, TABLES) for store in (host.store, host.new / "shares.db"))

    # The one record that differs says that the store was restored.
    changed = set(before.pop("shelves")) ^ set(after.pop("shelves"))
    assert [shelf for shelf, _, _ in changed] == [STATE_SHELF] * 2 and before == after


@pytest.mark.parametrize("version", [1, 2])
def test_every_row_of_a_store_of_version_1_is_restored(old_host, version):
    host, restored = old_host, old_host.new / "shares.db"
    sql(host.store, "INSERT INTO tries VALUES (randomblob(16), 7)")
    sql(host.store, "INSERT INTO alarms VALUES ('early', ''), ('late', 'why')")
    assert tables_of(host.store) == {*OLD_TABLES, "alarms"}
    run(
        *host.restoring(), data=host.version_1() if version == 1 else host.version_2(host.entries())
    )
    assert_is_sound(restored)
    assert contents(restored, OLD_TABLES) == contents(host.store, OLD_TABLES)
    assert sql(restored, "SELECT * FROM alarms") == [("early", "", None), ("late", "why", None)]


def test_a_restore_verifies_the_entries_of_version_1(old_host):
    entries = old_host.entries()
    assert [kind for kind, _, _ in entries] == [HEAD, OWNER] + [OBJECT] * 5 + [CHANGE] * 6
    altered = OBJECT, 1, flip(entries[2][2], 200)
    old_host.refuses(old_host.version_2([*entries[:2], altered]), "damaged")


def test_a_restore_verifies_every_entry(host):
    entries = host.entries()
    assert [kind for kind, _ in groupby(kind for kind, _, _ in entries)] == [
        HEAD,
        OWNER,
        SHELF,
        SEEDS,
    ]
    row = entries[200][2]
    host.refuses(host.version_2([*entries[:200], (SHELF, 1, flip(row, -1))]), "damaged")
    host.refuses(host.version_2([*entries, (PIN_TRIES, 1, blob(b"one column"))]), "damaged")
    host.refuses(host.version_2([entries[0], *entries[2:]]), "no owner")
    for kind, version in (ALARM + 1, 1), (SHELF, 2), (HEAD, 1):
        host.refuses(host.version_2([*entries, (kind, version, row)]), "upgrade it")


def test_a_cut_or_altered_backup_restores_nothing(host):
    run(*host.backing_up())
    backup, step = host.file.read_bytes(), CHUNK + OVERHEAD
    assert len(backup) > OPENING + step
    for end in 8, OPENING, OPENING + step, -1:
        host.refuses(backup[:end])
    for at in 8, 100, OPENING, -1:
        host.refuses(flip(backup, at))
    host.refuses(backup + b"\0")


def test_a_backup_needs_no_write_lock_and_is_audited(filled, tmp_path):
    key = run(MPCCTL, "backup-key", "-o", tmp_path / "key").decode().strip()
    with holding(filled.file(0, "shares.db"), "BEGIN IMMEDIATE"):
        line = filled.control(0, "backup", "--to", key, "-o", tmp_path / "backup").decode()
    epoch = re.search(r"epoch (\w+)", line)[1]
    assert {epoch} == filled.await_stores()
    assert re.search(f"op=backup.*{epoch}", filled.file(0, "audit.log").read_text())


def test_a_killed_restore_leaves_no_part_of_a_store(host):
    sql(host.store, "INSERT INTO alarms VALUES ('', zeroblob(4 << 20), NULL)")
    run(*host.backing_up())
    with subprocess.Popen(host.restoring(), stdin=subprocess.PIPE) as restore:
        restore.stdin.write(host.file.read_bytes()[: 2 << 20])
        restore.stdin.flush()
        restore.kill()
    eventually(lambda: [path.name for path in host.new.iterdir()] == ["mpcd.conf"])


@pytest.mark.parametrize("mebibytes", [100, pytest.param(2200, marks=long_run)])
def test_a_store_may_be_far_larger_than_the_memory(host, mebibytes):
    rows = f"WITH RECURSIVE up(n) AS (SELECT 1 UNION SELECT n + 1 FROM up WHERE n < {mebibytes})"
    sql(host.store, f"{rows} INSERT INTO alarms SELECT n, hex(zeroblob(1 << 19)), NULL FROM up")
    reading = "-i", host.file
    for command in (
        host.backing_up(),
        host.restoring("--dry-run", *reading),
        host.restoring(*reading),
    ):
        assert peak_kibibytes(command) < 48 << 10
    assert sql(host.new / "shares.db", "SELECT sum(length(cause)) FROM alarms") == [
        (mebibytes << 20,)
    ]
