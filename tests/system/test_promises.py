"""The two promises: what the release stored opens whole, and its programs keep working.

The release stores one of everything. Today's daemons take it over, in each way that there is. Then
today's programs and the release's must both find it all.
"""

import json
import re

import oracle
import pytest
from cluster import BUILD, Cluster, run
from conftest import running_cluster
from holdings import (
    BEGINNING,
    CHECK,
    FILE,
    KEK,
    NOTE,
    OFFICER_PIN,
    PARTS,
    PERSISTENT_DATA,
    PERSISTENT_KEY,
    PIN,
    SECRET,
    VALUE,
    WHOLE,
    Holdings,
    pkcs11_tool,
)
from library import S
from release import compile_with_release, released_examples, upgrade_by_backups, upgrade_in_place

IV, TEXT = bytes(range(16)), b"thirty-two bytes of plain text.."
BACKED_UP = {"three backups": (0, 1, 2), "two backups": (0, 2)}


@pytest.fixture(scope="module", params=["in place", *BACKED_UP, "never released"])
def upgraded(release, request, tmp_path_factory):
    """Today's daemons and the holdings. In the last way, the release's programs store with them."""
    way, folder = request.param, tmp_path_factory.mktemp("held")
    with running_cluster(BUILD if way == "never released" else release) as cluster:
        holdings = Holdings(Cluster(cluster.folder, release), folder)
        if way == "in place":
            cluster = upgrade_in_place(cluster)
        elif way in BACKED_UP:
            cluster = upgrade_by_backups(cluster, folder, BACKED_UP[way])
        yield cluster, holdings
        assert [party["alarms"] for party in cluster.status()] == [0, 0, 0]


@pytest.fixture
def today(upgraded):
    return upgraded[0]


@pytest.fixture
def held(upgraded):
    return upgraded[1]


@pytest.fixture(params=["today's programs", "released programs"])
def either(today, release, request):
    return today if request.param == "today's programs" else Cluster(today.folder, release)


def assert_is(cluster, name, value):
    tag = cluster("mac", "--key", name, "--alg", "cmac", data=TEXT)
    assert bytes.fromhex(tag.decode()) == oracle.tag("cmac", value, TEXT), name


def test_keys_of_each_origin_have_their_values_and_rules(either, held):
    listing = either.listing()
    for name, key in held.listing.items():
        assert key.items() <= listing[name].items()
    for name, value in held.values.items():
        assert listing[name]["origin"] == name
        assert_is(either, name, value)
    either("mac", "--key", "kek", "--alg", "cmac", code=3)
    either("mac", "--key", "purged", "--alg", "cmac", code=None, says="purged")


def test_files_open(either, held):
    assert either("unseal", "--key", "imported", data=held.sealed) == FILE
    assert held.encrypted[12:] == oracle.encrypt("gcm", VALUE, held.encrypted[:12], NOTE)
    assert either("decrypt", "--key", "fresh-ivs", "--mode", "gcm", data=held.encrypted) == NOTE


def test_a_wrap_opens(either, held):
    name = f"from-a-wrap-{len(either.listing())}"
    either("key", "unwrap", name, "--with", "kek", "--type", "aes-256", data=held.wrap)
    assert_is(either, name, held.values["generated"])
    assert either("key", "wrap", "generated", "--with", "kek") == held.wrap


def test_a_released_application_resumes_its_mac_and_opens_its_tweaked_wrap(either, held):
    tag = held.call(either, "resume", "ids", "the end", data=held.saved)
    assert tag == oracle.tag("hmac-sha256", SECRET, f"{BEGINNING}the end".encode())
    assert held.tweaked == oracle.tweaked_wrap(KEK, S.WRAPPED_DATA, S.KEY_SECRET, b"abc", VALUE)
    assert held.call(either, "unwrap", "root", "abc", data=held.tweaked) == VALUE


def test_the_released_library_example(either, tmp_path):
    (tmp_path / "example.c").write_text(released_examples("docs/library.md", "c")[0])
    example = compile_with_release(tmp_path / "example.c", tmp_path / "example")
    env = either.env | {"LD_LIBRARY_PATH": str(either.build / "lib")}
    assert f"{either.build}/lib/libsymphony" in run("ldd", example, env=env).decode()
    assert run(example, env=env).decode() == oracle.tag("hmac-sha256", SECRET, b"hello").hex()


def test_the_provider_takes_a_key_reference(either, held):
    env = either.env | {"OPENSSL_MODULES": str(either.build / "lib/ossl-modules")}
    line = "openssl enc -provider symphony -provider default -SYMPHONY-AES-256-CBC"
    sealed = run(*line.split(), "-K", held.reference, "-iv", IV.hex(), data=TEXT, env=env)
    assert sealed == oracle.encrypt("cbc", VALUE, IV, TEXT)
    assert either("key", "ref", "imported").decode().strip() == held.reference


def test_a_token_keeps_its_pins_objects_and_attributes(either, held):
    user = f"--slot 2 --pin {PIN}"
    pkcs11_tool(either, "--slot 2 --pin wrong --list-objects", code=1, says="CKR_PIN_INCORRECT")
    pkcs11_tool(either, f"{user} --login --login-type so --so-pin {OFFICER_PIN} --init-pin")
    objects = pkcs11_tool(either, f"{user} --list-objects")
    assert all(word in objects for word in (b"cards", b"c0de", b"tills"))
    assert described(objects) == described(held.objects)
    assert pkcs11_tool(either, f"{user} --read-object --type data --label note") == NOTE
    line = f"{user} --encrypt --id c0de -m AES-CBC-PAD --iv {IV.hex()}"
    assert pkcs11_tool(either, line, data=TEXT) == oracle.encrypt("cbc", VALUE, IV, TEXT)


def described(objects):
    """Handles, and the order of a search, are not promised."""
    return sorted(re.sub(rb"Data object \d+", b"", objects).splitlines())


def test_a_vtpm_has_its_state(either, held, tmp_path):
    with held.tpm(either, tmp_path).running() as tpm:
        sealed, _ = tpm.cipher(PERSISTENT_KEY, "cfb", IV, TEXT)
        assert sealed == oracle.encrypt("cfb", VALUE, IV, TEXT)
        assert tpm.unseal(PERSISTENT_DATA) == NOTE
        held.first_tpm.give(tpm, "aes.pub", "aes.priv")
        tpm.make_parent()
        tpm.load("aes")
        assert tpm.encrypt("aes", TEXT) == oracle.encrypt("cfb", SECRET, bytes(16), TEXT)


def test_a_deleted_key_comes_back_and_a_purged_one_does_not(today):
    deleted = json.loads(today("key", "list", "--deleted", "--json"))
    assert {key["name"] for key in deleted} & {"deleted", "purged"} == {"deleted"}
    today("key", "undelete", "deleted")
    assert_is(today, "deleted", VALUE)


def test_a_component_still_waits(today):
    options = "--raw", "--type", "aes-256", "--component", "2/2"
    today("key", "import", "waiting", *options, data=PARTS[1])
    today("key", "combine", "waiting", "--check", CHECK)
    assert_is(today, "waiting", WHOLE)


def test_released_programs_are_never_shown_later_keys(own_cluster, release):
    today, released = own_cluster, Cluster(own_cluster.folder, release)
    pin, officer_pin = ((today.folder / name).read_text() for name in ("pin", "so-pin"))
    known = today.load(VALUE)
    short, long, ended = (today.create(kind) for kind in ("mimc", "legendre2", "legendre"))
    today("key", "delete", ended)
    tag = today("prf", "--key", long)

    assert set(released.listing()) == {known}
    assert json.loads(released("key", "list", "--deleted", "--json")) == []
    objects = pkcs11_tool(released, f"--pin {pin} --list-objects")
    assert re.findall(rb"label: +(\S+)", objects) == [known.encode()]
    for name in short, long:
        for line in "key show", "key ref", "key delete", "mac --alg hmac-sha256 --key":
            released(*line.split(), name, code=2, says="too old")
    released("key", "create", short, "--type", "aes-128", code=2, says="exists")

    # Clearing the token would leave them to its next owner.
    pkcs11_tool(released, f"--init-token --label new --so-pin {officer_pin}", code=1)
    assert re.search("result=denied .* op=set-pin", today.file(0, "audit.log").read_text())
    released("key", "refresh")
    assert_is(released, known, VALUE)
    assert set(today.listing()) == {known, short, long} and today("prf", "--key", long) == tag


def test_a_refresh_keeps_every_value(either, held):
    either("key", "refresh")
    for name, value in held.values.items():
        assert_is(either, name, value)


def test_the_audit_logs_go_on_in_one_chain(released_cluster):
    before = released_cluster.create()
    today = upgrade_in_place(released_cluster)
    after, logs = today.create(), [today.file(party, "audit.log") for party in range(3)]
    today.down()
    assert all(name in log.read_text() for log in logs for name in (before, after))
    run(today.mpcctl, "audit", "compare", *logs)
    logs[0].write_text(logs[0].read_text().replace(before, "other"))
    run(today.mpcctl, "audit", "compare", *logs, code=1)


@pytest.mark.parametrize(
    "library", ["libsymphony.so", "pkcs11/symphony-pkcs11.so", "ossl-modules/symphony.so"]
)
def test_every_released_symbol_is_still_there(release, library):
    def symbols(build):
        return set(run("nm", "-Dj", "--defined-only", build / "lib" / library).split())

    assert set() < symbols(release) <= symbols(BUILD)
