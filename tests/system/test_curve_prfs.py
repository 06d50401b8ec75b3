"""LowMC, Naor-Reingold and the OPRF, through real daemons."""

import os
from pathlib import Path

import pytest
from cluster import BUILD, run
from curve_prfs import ELEMENTS, FUNCTIONS, random_key
from library import Failure, S
from manual import examples
from prf_model import model, needs_model
from ristretto_reference import P
from sampling import sample

PROTOCOLS = {"lowmc": ["vector", "m4r"], "naor-reingold": ["log", "const"], "oprf": []}
THEIR_CLIENT = BUILD / "oprf_client"

# RFC 9497, appendix A.1.1: the key, and each input with its blinded and evaluated point and output.
RFC_KEY = bytes.fromhex("5ebcea5ee37023ccb9fc2d2019f9d7737be85591ae8652ffa9ef0f4d37063b0e")
RFC_VECTORS = [
    (
        "00",
        "609a0ae68c15a3cf6903766461307e5c8bb2f95e7e6550e1ffa2dc99e412803c",
        "7ec6578ae5120958eb2db1745758ff379e77cb64fe77b0b2d8cc917ea0869c7e",
        "527759c3d9366f277d8c6020418d96bb393ba2afb20ff90df23fb7708264e2f3"
        "ab9135e3bd69955851de4b1f9fe8a0973396719b7912ba9ee8aa7d0b5e24bcf6",
    ),
    (
        "5a" * 17,
        "da27ef466870f5f15296299850aa088629945a17d1f5b7f5ff043f76b3c06418",
        "b4cbf5a4f1eeda5a63ce7b77c7d23f461db3fcab0dd28e4e17cecb5c90d02c25",
        "f4a74c9c592497375e796aa837e907b1a045d34306a749db9f34221f7e750cb4"
        "f2a6413a6bf6fa5e19ba6348eb673934a722a7ede2e7621306d18951e7cf2c73",
    ),
]
INPUTS, BLINDED, EVALUATED, OUTPUTS = map(list, zip(*RFC_VECTORS))


@pytest.fixture
def load(cluster, client):
    """The keys are stored, since those of Naor-Reingold are too long to be temporary."""
    return lambda value, kind: client.open(cluster.load(value, kind=kind))


def protocols_of(kind):
    return PROTOCOLS[kind.removesuffix("-paper")]


def as_lines(words, end="\n"):
    return "".join(word + end for word in words).encode()


def answers(cluster, name, *options, data):
    return cluster("prf", "--key", name, *options, data=data).decode().split()


@pytest.mark.parametrize("kind", FUNCTIONS)
def test_each_protocol_at_lengths_up_to_300(client, load, rng, kind):
    value = random_key(kind, rng)
    key, messages = load(value, kind), [rng.randbytes(length) for length in range(301)]
    expected = [FUNCTIONS[kind](value, message) for message in messages]
    for protocol in protocols_of(kind) or ["auto"]:
        assert client.prfs(key, messages, protocol) == expected, protocol


@pytest.mark.parametrize("kind", ["lowmc", "lowmc-paper"])
def test_auto_on_both_sides_of_its_boundary_and_of_a_request(client, load, rng, kind):
    value = random_key(kind, rng)
    key, messages = load(value, kind), [rng.randbytes(14) for _ in range(33)]
    expected = [FUNCTIONS[kind](value, message) for message in messages]
    for count in 1, 31, 32, 33, 4096, 4097:
        assert client.prfs(key, (messages * 125)[:count]) == (expected * 125)[:count], count


@pytest.mark.parametrize("kind", ELEMENTS)
def test_the_least_and_the_greatest_key(client, load, kind):
    count, order = ELEMENTS[kind]
    for element in 1, order - 1:
        value = element.to_bytes(32, "little") * count
        key = load(value, kind)
        for protocol in ["auto", *protocols_of(kind)]:
            assert client.prfs(key, [b"a"], protocol) == [FUNCTIONS[kind](value, b"a")]


@pytest.mark.parametrize("kind", ELEMENTS)
def test_a_key_with_a_zero_is_not_imported(cluster, rng, kind):
    value = random_key(kind, rng)[32:] + bytes(32)
    cluster("key", "import", "zero", "--type", kind, data=value.hex().encode(), code=2, says="zero")
    assert "zero" not in cluster.listing()


@pytest.mark.parametrize("kind", FUNCTIONS)
def test_the_command_with_a_generated_key(cluster, kind):
    name = cluster.create(kind)
    first, second, third = answers(cluster, name, "--lines", data=b"a\nb\na\n")
    assert first == third != second
    for protocol in ["auto", *protocols_of(kind)]:
        assert answers(cluster, name, "--protocol", protocol, data=b"b") == [second]


@needs_model
@pytest.mark.parametrize("kind", FUNCTIONS)
def test_the_reference_agrees_with_the_oracle(rng, kind):
    for length in sample(range(301), 30, kind):
        value, message = random_key(kind, rng), rng.randbytes(length)
        assert FUNCTIONS[kind](value, message) == model().prf(kind, value, message)


def test_the_vectors_of_rfc_9497(cluster):
    name = cluster.load(RFC_KEY, kind="oprf")
    assert answers(cluster, name, "--lines", "--hex", data=as_lines(INPUTS)) == OUTPUTS
    assert answers(cluster, name, "--lines", "--blinded", data=as_lines(BLINDED)) == EVALUATED
    assert answers(cluster, name, "--blinded", data=as_lines(BLINDED[:1])) == EVALUATED[:1]

    as_windows_saves = b"\xef\xbb\xbf" + as_lines(BLINDED, "\r\n").upper()
    assert answers(cluster, name, "--lines", "--blinded", data=as_windows_saves) == EVALUATED


def test_the_manuals_blinded_point(cluster):
    env = cluster.env | {"PATH": f"{cluster.symphony.parent}:{os.environ['PATH']}"}
    printed = run("sh", "-ec", examples("docs/curve-prfs.md", "sh")[0], env=env).decode()
    assert printed.split()[-1] == examples("docs/curve-prfs.md", "text")[0].strip() == EVALUATED[0]


@pytest.mark.skipif(not THEIR_CLIENT.exists(), reason="scripts/test builds it if it finds Go")
def test_an_oprf_client_that_is_not_ours(cluster, rng):
    value = random_key("oprf", rng)
    server = [cluster.symphony, "prf", "--key", cluster.load(value, kind="oprf")]
    messages = [rng.randbytes(length) for length in (1, 14, 111, 112, 300, 65535)]
    data = as_lines(message.hex() for message in messages)
    printed = run(THEIR_CLIENT, *server, "--blinded", "--lines", data=data, env=cluster.env)
    assert printed == as_lines(FUNCTIONS["oprf"](value, message).hex() for message in messages)


BAD_POINTS = {
    "neutral": bytes(32),
    "negative": (1).to_bytes(32, "little"),
    "no square root": (2).to_bytes(32, "little"),
    "not reduced": (P + 3).to_bytes(32, "little"),
    "top bit": bytes.fromhex(BLINDED[0][:-2] + "bc"),
    "short": bytes.fromhex(BLINDED[0])[:-1],
    "long": bytes.fromhex(BLINDED[0]) + b"\0",
    "empty": b"",
}


@pytest.mark.parametrize("flaw", BAD_POINTS)
def test_a_bad_point_is_refused_by_its_line(cluster, flaw):
    words = "prf", "--key", cluster.load(RFC_KEY, kind="oprf"), "--lines", "--blinded"
    data = as_lines([BLINDED[0], BAD_POINTS[flaw].hex(), BLINDED[1]])
    cluster(*words, data=data, code=2, says="line 2: a blinded point")


def test_the_longest_input_of_an_oprf(client):
    key = client.load(RFC_KEY, "oprf")
    assert client.prfs(key, [bytes(65535)]) == [FUNCTIONS["oprf"](RFC_KEY, bytes(65535))]
    with pytest.raises(Failure, match="65535 bytes at most") as refusal:
        client.prfs(key, [bytes(65536)])
    assert refusal.value.status == S.E_USAGE


def test_a_daemon_reads_no_configuration_of_openssl(own_cluster, rng):
    """This one loads our provider into any program that reads it."""
    cluster, value = own_cluster, random_key("naor-reingold", rng)
    env = cluster.env | {"OPENSSL_CONF": str(BUILD / "lib/ossl-modules/symphony.cnf")}
    assert b"symphony" in run("openssl", "list", "-providers", env=env)
    cluster.down()
    cluster("dev", "up", cluster.folder, env=env)

    printed = answers(cluster, cluster.load(value, kind="naor-reingold"), data=b"a")
    assert printed == [FUNCTIONS["naor-reingold"](value, b"a").hex()]
    for process in (Path(f"/proc/{cluster.pid(party)}") for party in cluster.parties):
        assert b"OPENSSL_CONF=" in (process / "environ").read_bytes()
        assert "ossl-modules" not in (process / "maps").read_text()
