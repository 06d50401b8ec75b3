"""Every AES mode equals OpenSSL, through the library."""

import oracle
import pytest
from inputs import around, flip, split
from library import Failure, S

pytestmark = pytest.mark.in_turns("key_bytes")

MODES = ["ecb", "cbc", "cfb", "ofb", "ctr", "gcm"]
SERIAL_STEP, PARALLEL_STEP, GHASH_STEP = 96 * 16, 32 << 10, 256 << 10


def assert_streams_equal_openssl(client, rng, mode, value, lengths, **params):
    key = client.load(value)
    for length in lengths:
        data, iv = rng.randbytes(length), rng.randbytes(oracle.IV_BYTES[mode])
        expected = oracle.encrypt(mode, value, iv, data)
        for usage, given, wanted in (S.ENCRYPT, data, expected), (S.DECRYPT, expected, data):
            for pieces in [given], split(rng, given):
                stream = client.start(key, mode, usage, iv=iv, **params)
                assert stream.run(pieces) == wanted, (usage, [len(piece) for piece in pieces])


@pytest.mark.parametrize("sbox", ["AUTO", "CIRCUIT", "LUT16", "LUT256"])
@pytest.mark.parametrize("key_bytes", [16, 24, 32])
@pytest.mark.parametrize("mode", ["ecb", "ctr"])
def test_each_sbox_protocol_from_nothing_to_many_steps(client, rng, mode, key_bytes, sbox):
    lengths = [*around(0, 16, 256, 2048, PARALLEL_STEP), 9 * PARALLEL_STEP + 5]
    sbox = getattr(S, "SBOX_" + sbox)
    assert_streams_equal_openssl(client, rng, mode, rng.randbytes(key_bytes), lengths, sbox=sbox)


@pytest.mark.parametrize("key_bytes", [16, 24, 32])
@pytest.mark.parametrize("mode", ["cbc", "cfb", "ofb", "gcm"])
def test_each_mode_around_its_blocks_and_steps(client, rng, mode, key_bytes):
    steps = [PARALLEL_STEP, GHASH_STEP] if mode == "gcm" else [SERIAL_STEP, 2 * SERIAL_STEP]
    lengths = around(0, 16, 32, *steps)
    assert_streams_equal_openssl(client, rng, mode, rng.randbytes(key_bytes), lengths)


@pytest.mark.parametrize("mode", ["cbc", "cfb"])
def test_feedback_carries_over_parallel_steps_of_decryption(client, rng, mode):
    value, iv, data = rng.randbytes(16), rng.randbytes(16), rng.randbytes(3 * PARALLEL_STEP + 7)
    stream = client.start(client.load(value), mode, S.DECRYPT, iv=iv)
    assert stream.run(split(rng, oracle.encrypt(mode, value, iv, data))) == data


@pytest.mark.parametrize("mode", MODES)
def test_a_message_may_be_split_at_any_point(client, rng, mode):
    value, iv, data = rng.randbytes(16), rng.randbytes(oracle.IV_BYTES[mode]), rng.randbytes(35)
    key, expected = client.load(value), oracle.encrypt(mode, value, iv, data)
    for usage, given, wanted in (S.ENCRYPT, data, expected), (S.DECRYPT, expected, data):
        for at in range(len(given) + 1):
            assert client.start(key, mode, usage, iv=iv).run([given[:at], given[at:]]) == wanted


@pytest.mark.parametrize("mode", MODES)
def test_many_messages_of_mixed_lengths(client, rng, mode):
    value = rng.randbytes(24)
    key = client.load(value)
    plain = [
        {"input": rng.randbytes(length), "iv": rng.randbytes(oracle.IV_BYTES[mode])}
        for length in [*range(200), 7000]
    ]
    expected = [oracle.encrypt(mode, value, m["iv"], m["input"]) for m in plain]
    assert client.many(key, mode, S.ENCRYPT, plain) == expected
    sealed = [{**m, "input": ciphertext} for m, ciphertext in zip(plain, expected)]
    assert client.many(key, mode, S.DECRYPT, sealed) == [m["input"] for m in plain]


@pytest.mark.parametrize("iv", [b"\xff" * 16, bytes(8) + b"\xff" * 8, bytes(12) + b"\xff" * 4])
def test_the_counter_carries_over_all_128_bits(client, rng, iv):
    value, data = rng.randbytes(16), rng.randbytes(PARALLEL_STEP + 40)
    stream = client.start(client.load(value), "ctr", S.ENCRYPT, iv=iv)
    assert stream.run([data]) == oracle.encrypt("ctr", value, iv, data)


@pytest.mark.parametrize("mode", ["ecb", "cbc"])
def test_only_sound_padding_passes(client, rng, mode):
    value, iv = rng.randbytes(16), rng.randbytes(oracle.IV_BYTES[mode])
    sound = [(b"x" * (16 - n) + bytes([n]) * n) for n in range(1, 17)]
    unsound = [bytes(16), b"\x11" * 16, b"\xff" * 16]
    unsound += [flip(block, -block[-1]) for block in sound[1:]]
    messages = [
        {"input": oracle.encrypt(mode, value, iv, block, pad=False), "iv": iv}
        for block in sound + unsound
    ]
    expected = [block[: -block[-1]] for block in sound] + [None] * len(unsound)
    assert client.many(client.load(value), mode, S.DECRYPT, messages) == expected


@pytest.mark.parametrize("iv_bytes", [8, 11, 12, 13, 16, 17, 128])
def test_gcm_with_each_length_of_iv_aad_and_tag(client, rng, iv_bytes):
    value, iv = rng.randbytes(32), rng.randbytes(iv_bytes)
    key = client.load(value)
    for tag_bytes, aad_bytes in zip(range(4, 17), around(0, 16, 32, 512, GHASH_STEP)[1:]):
        aad, data = rng.randbytes(aad_bytes), rng.randbytes(rng.choice([0, 5, 600, 40000]))
        expected = oracle.encrypt("gcm", value, iv, data, aad=aad)[: len(data) + tag_bytes]
        params = {"iv": iv, "aad": aad, "tag_bytes": tag_bytes}
        assert client.start(key, "gcm", S.ENCRYPT, **params).run(split(rng, data)) == expected
        assert client.start(key, "gcm", S.DECRYPT, **params).run(split(rng, expected)) == data
        assert client.one(key, "gcm", S.DECRYPT, flip(expected), **params) is None


@pytest.mark.parametrize("at", [0, GHASH_STEP + 1, -1])
def test_gcm_releases_nothing_of_an_altered_message(client, rng, at):
    value, iv = rng.randbytes(16), rng.randbytes(12)
    altered = flip(oracle.encrypt("gcm", value, iv, rng.randbytes(2 * GHASH_STEP)), at)
    stream = client.start(client.load(value), "gcm", S.DECRYPT, iv=iv)
    assert stream.update(altered) == b""
    with pytest.raises(Failure, match="the tag is wrong"):
        stream.finish()


def test_early_plaintext_needs_a_key_that_allows_ctr(client, rng):
    value, iv, data = rng.randbytes(16), rng.randbytes(12), rng.randbytes(100)
    sealed = oracle.encrypt("gcm", value, iv, data)
    params = {"iv": iv, "flags": S.EARLY_PLAINTEXT | S.READ_AHEAD}

    stream = client.start(client.load(value), "gcm", S.DECRYPT, **params)
    assert stream.update(sealed[:-16]) == data
    assert stream.finish(sealed[-16:]) == b""
    stream = client.start(client.load(value, mechanisms=1 << S.AES_GCM), "gcm", S.DECRYPT, **params)
    with pytest.raises(Failure, match="does not allow ctr"):
        stream.update(sealed[:-16])
