"""The width of a register is no part of the protocol: a wider daemon works with two others."""

import os

import oracle
import pytest
from cluster import BUILD, Cluster
from curve_prfs import FUNCTIONS
from library import Client, S

pytestmark = pytest.mark.in_turns("mixed")

# On both sides of where a plane fills one narrow register, one wide one, and several.
BLOCKS = 1, 15, 16, 17, 32, 33, 100, 257, 513, 1500


@pytest.fixture(params=range(3))
def mixed(own_cluster, request):
    """A client of a cluster in which one party has registers of 64 bytes."""
    wide, party = Cluster(own_cluster.folder), request.param
    wide.mpcd = BUILD / "tests/wide_mpcd"
    wide.kill(party)
    wide.spawn(party)
    wide.await_stores()
    wide.await_service()
    assert os.path.samefile(f"/proc/{wide.pid(party)}/exe", wide.mpcd)
    with Client(own_cluster) as client:
        yield client
    assert [party["alarms"] for party in own_cluster.status()] == [0, 0, 0]


@pytest.mark.parametrize("sbox", ["CIRCUIT", "LUT16", "LUT256"])
def test_each_sbox_protocol(mixed, rng, sbox):
    value, how = rng.randbytes(32), {"flags": S.NO_PADDING, "sbox": getattr(S, f"SBOX_{sbox}")}
    key = mixed.load(value)
    for blocks in BLOCKS:
        data = rng.randbytes(16 * blocks)
        sealed = oracle.encrypt("ecb", value, b"", data, pad=False)
        assert mixed.one(key, "ecb", S.ENCRYPT, data, **how) == sealed
        assert mixed.one(key, "ecb", S.DECRYPT, sealed, **how) == data


def test_the_hashes(mixed, rng):
    value = rng.randbytes(32)
    key = mixed.load(value, "secret")
    for name in oracle.HMACS:
        for count in 1, 9, 257:
            messages = [rng.randbytes(20) for _ in range(count)]
            expected = [oracle.tag(name, value, message) for message in messages]
            assert mixed.many(key, name, S.MAC, messages) == expected


def test_gcm_and_its_verdict(mixed, rng):
    value, iv, data = rng.randbytes(16), rng.randbytes(12), rng.randbytes(5000)
    key, sealed = mixed.load(value), oracle.encrypt("gcm", value, iv, data)
    assert mixed.one(key, "gcm", S.ENCRYPT, data, iv=iv) == sealed
    assert mixed.one(key, "gcm", S.DECRYPT, sealed, iv=iv) == data
    assert mixed.one(key, "gcm", S.DECRYPT, sealed, iv=iv, aad=b"other") is None


@pytest.mark.parametrize("protocol", ["vector", "m4r"])
def test_lowmc(mixed, rng, protocol):
    value, message = rng.randbytes(16), rng.randbytes(14)
    key, expected = mixed.load(value, "lowmc-paper"), FUNCTIONS["lowmc-paper"](value, message)
    for count in 1, 257, 513:
        assert mixed.prfs(key, [message] * count, protocol) == [expected] * count
