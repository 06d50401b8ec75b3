"""The Legendre PRFs and MiMC, through real daemons."""

from hashlib import sha256

import pytest
from field_prfs import TYPES, WITH_PURPOSES, child, integer, prf, random_key, record, to_bytes
from prf_model import model, needs_model
from sampling import sample
from test_failover import assert_no_alarm

MIMC = [kind for kind in TYPES if kind.startswith("mimc")]
EDGES = [0, 14, 15, 30, 31, 255, 256]


def protocols_of(kind):
    return ["basic", "cube"] if kind in MIMC else ["open", "shared"]


def stride_for(kind):
    """The reference is slow, the more so the longer the key."""
    return 1 if kind.startswith("legendre-bit") else 5 if kind in MIMC else 100


@pytest.fixture
def load(cluster, client):
    return lambda value, kind: client.open(cluster.load(value, kind=kind))


@pytest.mark.parametrize("kind", TYPES)
def test_each_protocol_at_lengths_up_to_300(client, load, rng, kind):
    value, stride = random_key(kind, rng), stride_for(kind)
    lengths = [*EDGES, *sample(range(301), stride, kind)]
    key, messages = load(value, kind), [rng.randbytes(length) for length in lengths]
    expected = [prf(kind, value, message) for message in messages]
    for protocol in protocols_of(kind):
        assert client.prfs(key, messages, protocol) == expected, protocol


@pytest.mark.parametrize("kind", MIMC)
def test_auto_on_both_sides_of_its_boundary_and_of_a_request(client, load, rng, kind):
    value = random_key(kind, rng)
    key, messages = load(value, kind), [rng.randbytes(14) for _ in range(65)]
    expected = [prf(kind, value, message) for message in messages]
    for count in 1, 64, 65, 257 if kind == "mimc-256" else 1025:
        assert client.prfs(key, (messages * 16)[:count]) == (expected * 16)[:count], count


@pytest.mark.parametrize("kind", TYPES)
def test_the_least_and_the_greatest_key(client, load, kind):
    for element in 0, -1:
        value = to_bytes(kind, [element] * TYPES[kind][1])
        key, messages = load(value, kind), [b"", b"\xff" * 31]
        for protocol in protocols_of(kind):
            assert client.prfs(key, messages, protocol) == [prf(kind, value, m) for m in messages]


@pytest.mark.parametrize("kind", ["legendre-bit", "legendre-bit-paper"])
def test_the_symbol_of_zero_is_zero_and_no_alarm(cluster, client, load, kind):
    """Twenty times, since the daemons and the client flip symbols at random."""
    key = load(to_bytes(kind, [-integer(sha256(b"guess").digest())]), kind)
    for protocol in protocols_of(kind):
        assert client.prfs(key, [b"guess"] * 20, protocol) == [b"\0"] * 20
    assert_no_alarm(cluster)


@needs_model
@pytest.mark.parametrize("kind", TYPES)
def test_the_reference_agrees_with_the_oracle(rng, kind):
    for length in 256, *sample(range(301), 3 * stride_for(kind), kind):
        value, message = random_key(kind, rng), rng.randbytes(length)
        assert prf(kind, value, message) == model().prf(kind, value, message)


@needs_model
@pytest.mark.parametrize("kind", WITH_PURPOSES)
def test_records_and_children_agree_with_the_oracle(rng, kind):
    value, nonce = random_key(kind, rng), rng.randbytes(16)
    for text, data in (b"", b""), (b"text", rng.randbytes(31)):
        assert record(kind, value, nonce, text, data) == model().record(
            kind, value, nonce, text, data
        )
        how = kind, value, rng.randint(1, 32), text, nonce, data
        assert child(*how) == model().derive(*how)
