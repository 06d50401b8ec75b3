"""A cheating daemon, as each party, against two real ones over real links."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import oracle
import pytest
from cheater import Cheater
from cluster import BUILD, eventually, run
from conftest import running_cluster
from library import SANITIZED, Client, Failure, S, call
from sampling import sample

pytestmark = pytest.mark.in_turns("scene")

VALUE, IV, DATA = os.urandom(16), os.urandom(12), os.urandom(1 << 14)
LONGEST_WAIT = 12
ERRORS = S.E_UNAVAILABLE, S.E_CHEATED, S.E_MISMATCH

CHECK = ["COIN", "GRAM", "FOLD", "MASK", "COMPARE_VIEWS", "OPEN_MASKED", "BLIND", "OPEN_BLINDED"]
COMPUTATION = [(step, "block") for step in ["OPEN", "RESHARE", *CHECK]]
COMPUTATION += [("RESHARE", "bulk"), ("HALVE", "bulk"), ("OUTPUT", "forgery")]
CHANGE = ["RENEW", "OPEN_RENEWAL", "COMMITMENTS", "ASK_CHANGES", "TELL_CHANGES"]


class Scene:
    """Each piece of work returns only if its result is right, and raises Failure on an error."""

    def __init__(self, cluster, client, cheater):
        self.cluster, self.client, self.cheater = cluster, client, cheater
        self.name, self.names = cluster.load(VALUE), 0
        self.key = client.open(self.name)
        self.pids = [cluster.pid(party) for party in cheater.honest]
        self.stored = {self.name}

    def ecb(self, data, sbox=S.SBOX_AUTO):
        result = self.client.one(self.key, "ecb", S.ENCRYPT, data, flags=S.NO_PADDING, sbox=sbox)
        assert result == oracle.encrypt("ecb", VALUE, b"", data, pad=False)

    def block(self):
        self.ecb(DATA[:16], S.SBOX_LUT256)

    def bulk(self):
        self.ecb(DATA, S.SBOX_CIRCUIT)

    def forgery(self):
        sealed = oracle.encrypt("gcm", VALUE, IV, DATA[:20])
        assert self.client.one(self.key, "gcm", S.DECRYPT, b"x" + sealed[1:] + b"x", iv=IV) is None

    def stream(self):
        tag = self.client.start(self.key, "cmac", S.MAC).run([DATA[:2000]])
        assert tag == oracle.tag("cmac", VALUE, DATA[:2000])

    def create(self):
        self.names += 1
        self.client.store(f"new-{self.names}", VALUE)
        self.stored.add(f"new-{self.names}")

    def prepare_deletion(self):
        self.create()
        self.stored.remove(f"new-{self.names}")
        self.doomed = self.client.open(f"new-{self.names}")

    def delete(self):
        call("key_delete", self.client.handle, self.doomed)

    def refresh(self):
        call("refresh", self.client.handle, None, None)

    def succeeds(self, work):
        start = time.monotonic()
        try:
            work()
            return True
        except Failure as failure:
            assert failure.status in ERRORS, failure
            return False
        finally:
            assert time.monotonic() - start < LONGEST_WAIT

    def recover(self):
        self.cheater.await_peace(lambda: self.succeeds(self.block))

    def under(self, conduct, step, work, number=0):
        """Returns whether the work gave a result, and whether an honest party raised an alarm."""
        if work == self.delete:
            self.prepare_deletion()
        with self.cheater.doing(conduct, step, number):
            served = self.succeeds(work)
        assert self.cheater.has_acted(), (conduct, step)
        alarmed = self.cheater.alarms() > 0
        self.recover()
        return served, alarmed

    def assert_unharmed(self):
        eventually(lambda: len(self.cluster.await_stores()) == 1)
        assert self.pids == [self.cluster.pid(party) for party in self.cheater.honest]
        listing = self.cluster.listing()
        assert self.stored <= set(listing)
        for name in listing:
            tag = self.client.one(self.client.open(name), "cmac", S.MAC, b"")
            assert tag == oracle.tag("cmac", VALUE, b"")


@contextmanager
def staged(party):
    with (
        running_cluster() as cluster,
        Cheater(cluster, party) as cheater,
        Client(cluster) as client,
    ):
        scene = Scene(cluster, client, cheater)
        scene.forgery()
        scene.bulk()
        yield scene
        scene.assert_unharmed()


@pytest.fixture(params=range(3))
def scene(request):
    with staged(request.param) as ready:
        yield ready


@pytest.mark.parametrize("conduct", ["alter", "equivocate", "replay"])
def test_a_false_message_in_a_computation_is_caught(scene, conduct):
    for step, name in COMPUTATION:
        work = getattr(scene, name)

        for _ in range(3):  # so that every lane has sent something to replay
            work()
        served, alarmed = scene.under(conduct, step, work)

        # A byte that is replayed is now and then the right one.
        assert not served or (conduct, step) == ("replay", "OUTPUT"), step
        assert alarmed or served, step
    for step in "BEGIN", "AGREE":
        scene.under(conduct, step, scene.block)


@pytest.mark.parametrize("conduct", ["cancel-in-a-row", "cancel-across-rows"])
def test_errors_that_cancel_are_caught(scene, conduct):
    for step, number in ("RESHARE", 0), ("RESHARE", 39), ("GRAM", 0), ("HALVE", 1), ("FOLD", 0):
        assert scene.under(conduct, step, scene.bulk, number) == (False, True)


def test_a_delay_changes_nothing(scene):
    for step in "RESHARE", "COIN", "BLIND", "BARRIER":
        assert scene.under("delay", step, scene.block) == (True, False)


@pytest.mark.parametrize("conduct", ["alter", "equivocate"])
def test_lies_in_create_delete_and_refresh_change_and_lose_no_key(scene, conduct):
    for work in scene.create, scene.delete, scene.refresh:
        for step in CHANGE:
            served, _ = scene.under(conduct, step, work)
            assert not served or step.endswith("CHANGES")
        scene.under(conduct, "TELL_CHANGES", work, 1)


def test_silence_and_messages_out_of_order_end_in_an_error_in_time():
    """All at once, since each waits for a deadline."""

    def try_one(party, conduct, step, work, number):
        with staged(party) as scene:
            assert scene.under(conduct, step, getattr(scene, work), number)[0] is False

    cases = [
        ("withhold", "RESHARE", "block", 0),
        ("withhold", "BLIND", "block", 0),
        ("abandon-one", "OPEN_BLINDED", "block", 0),
        ("abandon-one", "TELL_CHANGES", "create", 0),
        ("abandon-one", "TELL_CHANGES", "refresh", 1),
    ]
    cases += [("reorder", step, work, 0) for step, work in COMPUTATION]
    cases += [("reorder", step, "create", 0) for step in CHANGE[:4]]
    cases = [(party, *case) for case in cases for party in sample(range(3), 3, case)]
    with ThreadPoolExecutor(6 if SANITIZED else 16) as pool:
        for done in [pool.submit(try_one, *case) for case in cases]:
            done.result()


def test_no_lie_to_a_client_passes(scene):
    works = [scene.block, scene.block, scene.forgery, scene.stream, scene.block, scene.block]
    for part, work in enumerate(works):
        assert scene.under("lie", part, work) == (False, False)


def test_one_daemon_cannot_falsify_the_list_of_tokens():
    with staged(0) as scene:
        truth = scene.client.tokens()
        assert truth == ([("symphony", 1, 0)], 2)

        def list_tokens():
            assert scene.client.tokens() == truth

        served = [scene.under("forge-tokens", how, list_tokens)[0] for how in range(5)]
        assert served == [True, False, True, True, True]


def test_one_daemon_cannot_keep_a_refresh_going_for_ever(scene):
    with scene.cheater.doing("prolong-refresh"):
        refresh = scene.cluster.start("key", "refresh", stderr=subprocess.PIPE)
        try:
            assert (
                f"last at party {scene.cheater.party}"
                in refresh.communicate(timeout=120)[1].decode()
            )
        finally:
            refresh.kill()


def test_a_false_offer_to_a_party_that_is_being_rebuilt_is_caught(scene):
    cluster, cheater = scene.cluster, scene.cheater
    for lost in cheater.honest:
        for conduct, step in ("alter", "OFFERS"), ("equivocate", "INVENTORY"):
            cluster.kill(lost)
            for path in cluster.file(lost, "").glob("shares.db*"):
                path.unlink()
            with cheater.doing(conduct, step):
                cluster.spawn(lost)
                eventually(lambda: any(party.get("alarms") for party in cluster.status()))
                assert cluster.sql(lost, "SELECT * FROM objects") == []
            scene.recover()
    scene.pids = [cluster.pid(party) for party in cheater.honest]


def rogue(scene, *words):
    return run(BUILD / "tests/rogue_client", *words, env=scene.cluster.env).decode().splitlines()


def test_a_cheater_cannot_help_a_client_to_mix_saved_states(scene):
    with scene.cheater.doing("flatter", "BEGIN"):
        answers = rogue(scene, "mix", scene.name, scene.cheater.honest[0])
    assert scene.cheater.has_acted()
    assert all(answers[party].startswith("refused") for party in scene.cheater.honest)
    scene.recover()


def test_the_proposer_cannot_invent_repeat_split_or_merge_requests(tmp_path):
    with staged(0) as scene:
        cluster = scene.cluster
        assert scene.under("invent", 0, scene.block) == (True, False)
        assert scene.under("repeat", 0, scene.block) == (True, False)
        assert scene.under("split-proposal", 0, scene.block) == (False, True)

        cluster.enrol(tmp_path, "all on *")
        with scene.cheater.doing("merge-clients", "BEGIN"):
            answers = rogue(scene, "copy", scene.name, tmp_path / "client.conf")
        assert [answer[:7] for answer in answers] == ["refused"] * 2 and scene.cheater.alarms() > 0
        scene.recover()

        cluster("key", "delete", scene.name)
        with scene.cheater.doing("purge-early"):
            eventually(scene.cheater.has_acted)
            cluster("key", "undelete", scene.name)
