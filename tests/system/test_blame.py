"""Four hosts, of which one cheats: the others serve, and only the cheater is blamed."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import combinations

import oracle
import pytest
from cheater import Cheater
from cluster import BUILD, eventually, run
from holdings import pkcs11_tool
from library import Client, Failure, S
from sampling import sample
from tpms import Tpm, cipher_template, enrol, hmac_template

pytestmark = pytest.mark.in_turns("scene")

VALUE, IV, TEXT = os.urandom(32), os.urandom(16), os.urandom(1600)
TAG = oracle.tag("cmac", VALUE, TEXT)
TPM_CIPHER, TPM_HMAC = "0x81000010", "0x81000011"
SPARE = 3  # which no client asks while the first trio serves
ROUNDS = ["RESHARE", "COIN", "GRAM", "FOLD", "MASK", "OPEN_MASKED", "BLIND", "OPEN_BLINDED"]


class Scene:
    """Each front end runs in a new process, which knows of no trouble yet."""

    def __init__(self, cluster, cheater, folder):
        self.cluster, self.cheater, self.folder = cluster, cheater, folder
        self.honest_trio = sorted(cheater.honest)
        self.its_trios = [t for t in combinations(cluster.parties, 3) if cheater.party in t]
        self.name, self.pin = cluster.load(VALUE), (cluster.folder / "pin").read_text().strip()
        self.id = cluster.listing()[self.name]["id"]
        self.reference = cluster("key", "ref", self.name).decode().strip()
        self.front_ends = [self.command, self.provider, self.module, self.vtpm]
        (folder / "text").write_bytes(TEXT)

    def command(self):
        tag = self.cluster("mac", "--key", self.name, "--alg", "cmac", data=TEXT)
        assert tag.decode().strip() == TAG.hex()

    def provider(self):
        line = "openssl mac -provider symphony -provider default -binary"
        line += f" -macopt hexkey:{self.reference} SYMPHONY-CMAC"
        env = self.cluster.env | {"OPENSSL_MODULES": str(BUILD / "lib/ossl-modules")}
        assert run(*line.split(), data=TEXT, env=env) == TAG

    def module(self):
        how = f"--encrypt -m AES-CBC-PAD --iv {IV.hex()} -i {self.folder}/text"
        sealed = pkcs11_tool(self.cluster, f"--pin {self.pin} --id {self.id} {how}")
        assert sealed == oracle.encrypt("cbc", VALUE, IV, TEXT)

    def make_tpm(self):
        enrol(self.cluster, self.folder / "vm.conf")
        self.tpm = Tpm(self.folder / "tpm", self.folder / "vm.conf")
        with self.tpm.running() as tpm:
            tpm.write(text=TEXT)
            for template, handle in (cipher_template(256), TPM_CIPHER), (hmac_template(), TPM_HMAC):
                tpm(f"evictcontrol -c {tpm.create(template, VALUE):#x} {handle}")

    def guest(self):
        tag = self.tpm(f"hmac -c {TPM_HMAC} -g sha256 text")
        assert tag == oracle.tag("hmac-sha256", VALUE, TEXT)
        assert self.tpm.encrypt(TPM_CIPHER, TEXT) == oracle.encrypt("cfb", VALUE, bytes(16), TEXT)

    def vtpm(self):
        with self.tpm.running():
            self.guest()

    def client_of(self, trio):
        """It knows only these three, so it cannot turn to others."""
        head, *sections = self.cluster.config.read_text().split("[party ")
        config = self.cluster.folder / "trio.conf"
        config.write_text("[party ".join([head, *(sections[party] for party in trio)]))
        return Client(config=config)

    def mac(self, client):
        assert client.one(client.open(self.name), "cmac", S.MAC, TEXT) == TAG

    def trios_at(self, party):
        """The state and the number of alarms of each trio that it is in."""
        pattern = r"^trio +parties (\d), (\d) and (\d): (\w+), \d+ lanes up, (\d+) alarms"
        found = re.findall(pattern, self.cluster.report(party), re.M)
        assert len(found) == 3
        return {tuple(map(int, line[:3])): (line[3], int(line[4])) for line in found}

    def suspects_at(self, party):
        line = re.search("^suspects +(.*)", self.cluster.report(party), re.M)[1]
        assert "at least two" not in line
        return set(map(int, re.findall(r"\d", line)))

    def assert_blame_is_just(self):
        for party in self.honest_trio:
            state, alarms = self.trios_at(party)[tuple(self.honest_trio)]
            assert state != "closed" and alarms == 0
            suspects = self.suspects_at(party)
            assert not suspects or self.cheater.party in suspects

    def meets(self, work, *orders):
        """Repeats the work until the cheater has had its chance. Says if that caused an alarm."""

        def met():
            work()
            return self.cheater.has_acted() or self.cheater.party == SPARE

        with self.cheater.doing(*orders):
            eventually(met)
        self.assert_blame_is_just()
        alarmed = self.cheater.alarms() > 0
        for party in self.honest_trio if alarmed else ():
            self.cluster.control(party, "clear-alarms")
        return alarmed


@contextmanager
def staged(cluster, party, folder):
    with Cheater(cluster, party) as cheater:
        scene = Scene(cluster, cheater, folder)
        pids = [cluster.pid(party) for party in cheater.honest]
        yield scene
        scene.assert_blame_is_just()
        assert len(cluster.await_stores()) == 1
        assert pids == [cluster.pid(party) for party in cheater.honest]


@pytest.fixture(params=range(4))
def scene(request, four_hosts, tmp_path):
    with staged(four_hosts, request.param, tmp_path) as ready:
        yield ready


def on_orders(stride, *orders):
    return pytest.mark.parametrize("orders", sample(orders, stride, orders[0]), ids=str)


def failure_of(work, *arguments):
    with pytest.raises(Failure) as failure:
        work(*arguments)
    return failure.value


@pytest.mark.parametrize("conduct", sample(["alter", "equivocate", "break-off"], 3))
def test_every_front_end_is_served_beside_a_cheater_in_the_rounds(scene, conduct):
    scene.make_tpm()
    for work in scene.front_ends:
        for step in sample(ROUNDS, len(ROUNDS), (conduct, work.__name__)):
            alarmed = scene.meets(work, conduct, step)
            assert alarmed == (conduct != "break-off" and scene.cheater.party != SPARE), step


def test_every_front_end_is_served_beside_one_that_withholds(scene):
    """All at once, since each waits for a deadline in each of the cheater's trios."""

    def all_at_once():
        works = scene.command, scene.provider, scene.module, scene.guest
        with ThreadPoolExecutor() as pool:
            for done in [pool.submit(work) for work in works]:
                done.result()

    scene.make_tpm()
    with scene.tpm.running():
        assert not scene.meets(all_at_once, "withhold", "RESHARE")


@on_orders(
    4,
    ("lie", "own share"),
    ("lie", "other share"),
    ("lie", "ticket"),
    ("lie", "ticket's tag"),
    ("lie", "another request"),
    ("refuse", S.E_NO_KEY),
    ("refuse", S.E_DENIED),
    ("refuse", S.E_CHEATED),
)
def test_every_front_end_is_served_beside_one_that_lies_in_its_replies(scene, orders):
    scene.make_tpm()
    for work in scene.front_ends:
        assert not scene.meets(work, *orders)


def test_a_key_is_missing_only_if_all_three_say_so(four_hosts):
    """Rule 20. The second liar stands for an honest host that is behind."""
    cluster, name = four_hosts, four_hosts.load(VALUE)
    with Cheater(cluster, 1) as cheater, Cheater(cluster, 2) as stale, Client(cluster) as client:
        assert failure_of(client.open, "nothing").status == S.E_NO_KEY
        with cheater.doing("refuse", S.E_NO_KEY), stale.doing("refuse", S.E_NO_KEY):
            assert failure_of(client.open, name).status == S.E_MISMATCH


def test_the_cheaters_trios_close_and_it_alone_is_named(scene):
    cluster, cheater = scene.cluster, scene.cheater
    scene.make_tpm()

    def is_closed(client, trio):
        assert failure_of(scene.mac, client).status in (S.E_CHEATED, S.E_UNAVAILABLE)
        honest = set(trio) - {cheater.party}
        return all(scene.trios_at(party)[trio][0] == "closed" for party in honest)

    def close(trio, suspects):
        with scene.client_of(trio) as client:
            eventually(lambda: is_closed(client, trio))
        eventually(lambda: all(scene.suspects_at(party) == suspects for party in cheater.honest))
        scene.assert_blame_is_just()

    with cheater.doing("alter", "RESHARE"):
        suspects = set(cluster.parties)
        for trio in scene.its_trios:
            suspects &= set(trio)
            close(trio, suspects)
        for work in scene.front_ends:
            work()
        cluster.create()

    for party in cheater.honest:
        assert f"party {cheater.party} is faulty" in cluster.control(party, "status").decode()
    assert [party["party"] for party in cluster.status() if party.get("suspect")] == [cheater.party]
    with scene.client_of(scene.its_trios[0]) as client:
        assert "has closed the trio" in str(failure_of(scene.mac, client))


def test_a_cheater_cannot_frame_the_honest_trio(scene):
    """Rule 24. Its peers hear its summary when they next look at the policies."""
    cluster, hosts = scene.cluster, sum(1 << party for party in scene.honest_trio)
    with scene.cheater.doing("accuse", hosts):
        eventually(scene.cheater.has_acted)
        assert [scene.suspects_at(party) for party in scene.honest_trio] == [set()] * 3
        assert not any(party.get("suspect") for party in cluster.status())
        scene.command()


@on_orders(
    2,
    ("alter", "OUTPUT"),
    ("equivocate", "SIGNATURES"),
    ("break-off", "SIGNATURES"),
    ("lie", "public part"),
    ("refuse", S.E_EXISTS),
)
def test_each_change_is_made_once(scene, orders):
    """A trio may have made it without the client hearing so. The next must not say "it exists"."""
    cluster, names = scene.cluster, {scene.name}

    def create_and_delete():
        names.add(cluster.load(VALUE))
        cluster("key", "delete", cluster.create())

    scene.meets(create_and_delete, *orders)
    assert set(cluster.listing()) == names
    for scene.name in names:
        with scene.client_of(scene.honest_trio) as client:
            scene.mac(client)


@pytest.mark.in_turns("party")
@pytest.mark.parametrize("party", [1, 2, 3])
def test_changes_need_no_signature_of_a_cheater_that_is_not_the_keeper(four_hosts, tmp_path, party):
    with staged(four_hosts, party, tmp_path) as scene, scene.cheater.doing("alter-ledger", "NEWS"):
        for _ in range(3):
            scene.name = four_hosts.load(VALUE)
            scene.command()
        assert scene.cheater.has_acted()


def tries_at(scene, party):
    return sum(count for (count,) in scene.cluster.sql(party, "SELECT count FROM pin_tries"))


@on_orders(
    2,
    ("lie", "wrong PIN"),
    ("deny-pin", "RESHARE"),
    ("refuse", S.E_LOCKED),
    ("break-off", "OUTPUT"),
)
def test_the_right_pin_is_accepted_whatever_the_cheater_says(scene, orders):
    """Also once the cheater's trios get no further try."""
    with scene.cheater.doing(*orders):
        for _ in range(5):
            scene.module()
    assert scene.cheater.has_acted() or scene.cheater.party == SPARE


@on_orders(1, ("lie", "public part"), ("cry-wolf",))
def test_a_wrong_pin_stays_wrong_and_goes_to_no_other_trio(scene, orders):
    with scene.cheater.doing(*orders), Client(scene.cluster) as client:
        assert failure_of(client.login, S.USER, b"not the PIN").status == S.E_VERDICT
    assert [tries_at(scene, party) for party in range(4)] == [1, 1, 1, 0]


@pytest.mark.parametrize("step", sample(["RESHARE", "OUTPUT"], 2))
def test_a_cheater_cannot_lock_a_pin_by_breaking_tries_off(scene, step):
    """Each try counts at two honest hosts, and here no right one ever resets the count."""
    with scene.cheater.doing("break-off", step):
        for trio in scene.its_trios:
            with scene.client_of(trio) as client:
                for _ in range(S.MAX_PIN_TRIES + 1):
                    failure = failure_of(client.login, S.USER, scene.pin.encode())
                    assert failure.status in (S.E_UNAVAILABLE, S.E_MISMATCH), failure
        assert all(0 < tries_at(scene, party) <= 5 for party in scene.honest_trio)
        scene.module()
    assert scene.cheater.party == SPARE or not any(tries_at(scene, p) for p in scene.honest_trio)


def test_nor_by_raising_the_count_after_a_crash_in_the_honest_trio(four_hosts, tmp_path):
    """Party 2 breaks one try off, as a crash would. From then on party 1 is the cheater."""
    with Cheater(four_hosts, 2) as crasher, staged(four_hosts, 1, tmp_path) as scene:
        with crasher.doing("break-off", "OUTPUT"), scene.client_of((0, 2, 3)) as client:
            failure_of(client.login, S.USER, scene.pin.encode())
        with scene.cheater.doing("break-off", "OUTPUT"):
            with scene.client_of((0, 1, 3)) as client:
                eventually(
                    lambda: "broke off" in str(failure_of(client.login, S.USER, scene.pin.encode()))
                )
            scene.module()
