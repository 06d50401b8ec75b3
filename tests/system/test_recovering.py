"""Hosts that have forgotten, and backups of any dates: the guide's procedures on real daemons."""

import json
import re
import shutil
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from backups import Backup, peak_kibibytes, restore_only
from cluster import MPCCTL, eventually, run
from conftest import running_cluster
from crew import Crew
from etcd import running_etcd
from guide import procedure, procedures
from library import Client
from sampling import long_run
from stores import TAG, VALUE, mac, remove_store


class Archive(Crew):
    """Each operator also has a safe, with a backup key and the last backup."""

    def safe(self, party):
        return self.cluster.folder / f"safe{party}"

    def back_up(self, party):
        """The first time, that is all of the procedure."""
        safe = self.safe(party)
        if not safe.exists():
            safe.mkdir()
            with procedure("Backup") as steps:
                key = self.run(next(steps), safe).strip()
                (safe / "public").write_text(key)
                self.run(next(steps), party, BACKUP_KEY=key)
                eventually(lambda: self.status(party)["seeds_sealed"])
                next(steps)
        (safe / "backup").unlink(missing_ok=True)
        given = {"BACKUP_KEY": (safe / "public").read_text(), "BACKUP": safe / "backup"}
        line = self.run(procedures()["Backup"][-1], party, **given)
        (safe / "fingerprint").write_text(line.split()[-1])

    def restore(self, script, party, **options):
        shutil.copy(self.safe(party) / "backup.key", self.home(party))
        fingerprint = (self.safe(party) / "fingerprint").read_text()
        backup = self.safe(party) / "backup"
        return self.run(script, party, FINGERPRINT=fingerprint, BACKUP=backup, **options)

    def refound(self, *survivors):
        with procedure("Refounding") as steps:
            refounding = self.agreed(next(steps), *survivors)
            self.run(next(steps), *survivors, REFOUNDING=refounding)
            self.repeat(next(steps), *self.cluster.parties)
            fingerprint = self.status(survivors[0])["fingerprint"]
            self.run(next(steps), FINGERPRINT=fingerprint)

    def refound_with(self, *parties):
        """Of hosts that are all up."""
        self.cluster.parties = parties
        self.hand_round_lines(parties)
        for party in parties:
            eventually(lambda party=party: self.are_in_step(party, parties))
        self.refound(*parties)

    def are_in_step(self, party, parties):
        status = self.status(party)
        return all(
            (peer["term"], peer["height"]) == (status["term"], status["height"])
            for peer in status["peers"]
            if peer["party"] in parties
        )

    def assert_serves(self, *names):
        self.await_calm()
        assert set(self.cluster.listing()) == set(names)
        assert all(mac(self.cluster, name) == TAG for name in names)
        self.cluster("key", "delete", self.cluster.create())
        assert not any(self.status(party)["signed_twice"] for party in self.cluster.parties)


@pytest.fixture
def four(four_hosts):
    with Archive(four_hosts) as made:
        yield made


def lose_store(cluster, party):
    cluster.kill(party)
    remove_store(cluster, party)


# ---- Rule 27 ----


@pytest.mark.parametrize("party", [0, 3], ids=["keeper", "other"])
@pytest.mark.in_turns("party")
def test_one_host_is_restored(four, party):
    cluster = four.cluster
    kept, ended = cluster.load(VALUE), cluster.create()
    four.back_up(party)
    cluster("key", "refresh")
    cluster("key", "delete", ended)
    later = cluster.load(VALUE)
    four.new_machine(party)
    with procedure("Restoring one host") as steps:
        four.restore(next(steps), party)
    four.assert_serves(kept, later)
    cluster.kill(1)
    assert mac(cluster, later) == TAG


@pytest.mark.parametrize("store", ["restored", "empty"])
@pytest.mark.parametrize("absent", ["comes back", "is lost"])
@pytest.mark.in_turns("store")
def test_a_host_that_has_forgotten_waits_for_every_other(four, tmp_path, store, absent):
    cluster, name = four.cluster, four.cluster.load(VALUE)
    backup = Backup(cluster, 3, tmp_path)
    cluster.kill(2)
    lose_store(cluster, 3)
    if store == "restored":
        backup.restore(says="when all the others have answered")
    cluster.spawn(3)
    eventually(lambda: "it waits for party 2:" in four.status(3)["error"])
    eventually(lambda: four.status(0)["peers"][-1]["state"] == "recovering")
    assert four.status(3)["waits_for"] == [2] and cluster.fetch(3, "/health")[0] == 503
    mac(cluster, name, code=4)

    if absent == "comes back":
        cluster.spawn(2)
    else:
        four.refound_with(0, 1, 3)
    four.assert_serves(name)


def test_with_etcd_a_backup_has_the_account_that_an_empty_store_must_be_given(four, tmp_path):
    cluster, name = four.cluster, four.cluster.load(VALUE)
    with running_etcd(1) as etcd:
        etcd.adopt(cluster)
        backup = Backup(cluster, 3, tmp_path)
        lose_store(cluster, 3)
        backup.restore()
        cluster.spawn(3)
        four.assert_serves(name)

        lose_store(cluster, 0)
        cluster.spawn(0)
        eventually(lambda: "mpcctl sequencer --etcd" in four.status(0)["error"])
        cluster.control(0, "sequencer", *etcd.options(0))
        four.assert_serves(name)


@pytest.mark.parametrize("parties", [4, pytest.param(7, marks=long_run)])
def test_all_hosts_are_restored_from_two_backups_of_one_epoch_and_older_ones(tmp_path, parties):
    with running_cluster(parties=parties) as cluster, Archive(cluster) as archive:
        kept = cluster.load(VALUE)
        early = [Backup(cluster, party, tmp_path) for party in range(parties - 2)]
        cluster("key", "refresh")
        first = Backup(cluster, parties - 2, tmp_path)
        later = cluster.load(VALUE)
        cluster.await_stores()
        restore_only(cluster, *early, first, Backup(cluster, parties - 1, tmp_path))
        for party in cluster.parties:
            cluster.spawn(party)
        eventually(lambda: "no quorum is left" in archive.status(0)["error"])
        mac(cluster, kept, code=4)
        archive.refound_with(*cluster.parties)
        archive.assert_serves(kept, later)


# ---- Backups of any dates ----


def test_the_whole_cluster_is_restored_from_two_backups_of_different_dates(four):
    cluster = four.cluster
    kept, ended = cluster.load(VALUE), cluster.create()
    four.back_up(1)

    # Party 1 sleeps through a refresh, and then sees a peer replaced.
    four.run("systemctl stop mpcd", 1)
    cluster("key", "refresh", code=4)
    four.run("systemctl start mpcd", 1)
    four.await_calm()
    four.replace(2)
    four.await_calm()
    cluster("key", "delete", ended)
    later = cluster.load(VALUE)
    eventually(lambda: four.status(1)["seeds_sealed"])
    four.back_up(2)
    cluster.create()

    for party in range(4):
        four.new_machine(party)
    with procedure("Restoring the whole cluster") as steps:
        four.restore(next(steps), 2)
        assert "sealed seeds of parties 1 and 2" in four.run(next(steps), 2)
        shutil.copy(four.home(2) / "table.bin", four.home(1))
        printed = four.restore(next(steps), 1, says="now has the table's members")
        assert len(set(re.findall(r"epoch (\w+)", printed))) == 2
        four.run(next(steps), 1, 2)
    four.new_host(0, [1, 2])
    cluster.parties = [0, 1, 2]
    eventually(lambda: four.are_in_step(1, [2]) and four.are_in_step(2, [1]))
    four.refound(1, 2)
    four.assert_serves(kept, later)


class Restore:
    """An old backup of party 1, a later table of party 2, and nowhere to restore them yet."""

    def __init__(self, archive):
        cluster, safe = archive.cluster, archive.safe(1)
        archive.back_up(1)
        cluster("key", "refresh")
        self.name = cluster.load(VALUE)
        eventually(lambda: archive.status(1)["seeds_sealed"])
        cluster.await_stores()
        self.cluster, self.table = cluster, cluster.folder / "table.bin"
        self.written = json.loads(cluster.control(2, "table", "-o", self.table, "--json"))
        self.trust = ["--key", safe / "backup.key", "--fingerprint", cluster.fingerprint()]
        self.backup = safe / "backup"

    def command(self, folder, table, *words):
        files = ["-c", folder / "mpcd.conf", "-i", self.backup, "--table", table]
        return [MPCCTL, "restore", *self.trust, *files, *words]

    def refuses(self, folder, contents, says):
        (folder / "table").write_bytes(contents)
        for words in [], ["--dry-run"]:
            run(*self.command(folder / "new", folder / "table", *words), code=1, says=says)
        assert not [path for path in (folder / "new").rglob("*") if path.is_file()]


@pytest.fixture(scope="module")
def restore():
    with running_cluster() as cluster, Archive(cluster) as archive:
        yield Restore(archive)


def records(file):
    """As docs/formats.md has them."""
    assert file.startswith(b"SYMTABLE\1")
    at = 9
    while at < len(file):
        (length,) = struct.unpack_from(">I", file, at)
        yield at + 4, length
        at += 4 + length
    assert at == len(file)


def test_a_table_is_described_alike_when_it_is_taken_and_is_audited(restore, tmp_path):
    assert restore.written["table"]["sealed_seeds"] == [1]
    for words in ["--dry-run"], []:
        taken = json.loads(run(*restore.command(tmp_path, restore.table, "--json", *words)))
        assert taken["table"] == restore.written["table"]
        assert taken["epoch"] != taken["table"]["epoch"]
        assert (tmp_path / "shares.db").exists() == (not words)
    assert " op=table " in restore.cluster.file(2, "audit.log").read_text()
    assert restore.table.stat().st_mode & 0o077 == 0
    restore.cluster.control(2, "table", "-o", restore.table, code=None, says="exists")


def test_a_table_that_is_altered_restores_nothing(restore, tmp_path):
    file = restore.table.read_bytes()
    for at, length in records(file):
        last = at + length - 1
        restore.refuses(
            tmp_path, file[:last] + bytes([file[last] ^ 1]) + file[last + 1 :], "damaged"
        )
    restore.refuses(tmp_path, file[:-1], "cut short")
    restore.refuses(tmp_path, file + b"\n", "damaged")
    restore.refuses(tmp_path, b"SYMTABLE\2" + file[9:], "upgrade it")
    restore.refuses(tmp_path, restore.backup.read_bytes(), "not a file that `mpcctl table` wrote")
    run(*restore.command(tmp_path, tmp_path / "none", "--dry-run"), code=2, says="cannot read")


@long_run
def test_a_table_may_be_larger_than_the_memory(own_cluster, tmp_path):
    with Archive(own_cluster) as archive:
        restore = Restore(archive)

    def peaks(name):
        table = tmp_path / f"{name}.bin"
        writing = [MPCCTL, "table", "-c", own_cluster.file(2, "mpcd.conf"), "-o", table]
        taking = restore.command(tmp_path / name, table)
        return [peak_kibibytes(command) for command in (writing, [*taking, "--dry-run"], taking)]

    small = peaks("small")
    with Client(own_cluster) as client, ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: client.store(f"k{number}", VALUE), range(10_000)))
    growth = max(after - before for before, after in zip(small, peaks("large"), strict=True))
    assert growth << 10 < (tmp_path / "large.bin").stat().st_size / 3


def test_a_backup_key_must_be_a_public_key_and_no_partys(restore, tmp_path):
    text = restore.cluster.file(0, "mpcd.conf").read_text()
    refusals = {
        "12": "64 hex digits",
        "00" * 32: "64 hex digits",
        re.findall(r"public_key = (\w+)", text)[2]: "is the public_key of party 2",
    }
    for key, says in refusals.items():
        (tmp_path / "conf").write_text(text.replace("[daemon]", f"[daemon]\nbackup_key = {key}"))
        run(MPCCTL, "line", "-c", tmp_path / "conf", code=2, says=says)


def test_a_backup_to_another_key_than_the_boxs_gets_a_warning(restore, tmp_path):
    other = run(MPCCTL, "backup-key", "-o", tmp_path / "key").decode().strip()
    making = "backup", "--to", other, "-o", tmp_path / "backup"
    restore.cluster.control(1, *making, says="is not the backup_key")
