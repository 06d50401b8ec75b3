"""What users store. Each format is rebuilt here from docs/formats.md."""

import ctypes as c
import hashlib

import oracle
import pytest
from inputs import around, flip
from library import S

CHUNK, OVERHEAD, HEADER = 64 << 10, 17, 80
SODIUM = c.CDLL("libsodium.so.23")


def prf(key, purpose, data, length):
    return oracle.cshake_256(b"Symphony", key, bytes([purpose]) + data, length)


def digest(*fields):
    joined = b"".join(len(field).to_bytes(8, "big") + field for field in fields)
    return hashlib.blake2b(joined, digest_size=32).digest()


def unseal_by_the_docs(value, key_id, sealed):
    header, state, plain = sealed[:HEADER], c.create_string_buffer(64), b""
    assert header[:24] == b"SYMSEAL\1" + digest(b"symphony sealed file", key_id)[:16]
    file_key = prf(value, 1, key_id + header[24:56], 32)
    SODIUM.crypto_secretstream_xchacha20poly1305_init_pull(state, header[56:], file_key)
    for at in range(HEADER, len(sealed), CHUNK + OVERHEAD):
        chunk, mark = sealed[at : at + CHUNK + OVERHEAD], c.c_ubyte()
        out, lengths = c.create_string_buffer(CHUNK), map(c.c_ulonglong, (len(chunk), HEADER))
        assert not SODIUM.crypto_secretstream_xchacha20poly1305_pull(
            state, out, None, c.byref(mark), chunk, next(lengths), header, next(lengths)
        )
        assert mark.value == (0 if len(chunk) == CHUNK + OVERHEAD else 3)
        plain += out.raw[: len(chunk) - OVERHEAD]
    return plain


@pytest.mark.parametrize("length", [*around(0, CHUNK), 40 * CHUNK])
def test_a_sealed_file_is_as_documented(cluster, rng, length):
    value, data = rng.randbytes(32), rng.randbytes(length)
    name = cluster.load(value)
    sealed, again = (cluster("seal", "--key", name, data=data) for _ in range(2))
    assert sealed[24:56] != again[24:56]
    assert unseal_by_the_docs(value, bytes.fromhex(cluster.listing()[name]["id"]), sealed) == data
    assert cluster("unseal", "--key", name, data=sealed) == data


def test_a_cut_reordered_or_altered_file_is_refused(cluster, rng, tmp_path):
    name, step = cluster.create(), CHUNK + OVERHEAD
    sealed = cluster("seal", "--key", name, data=rng.randbytes(2 * CHUNK + 5))
    head, (first, second, last) = (
        sealed[:HEADER],
        (sealed[at : at + step] for at in range(HEADER, len(sealed), step)),
    )
    damaged = [sealed[:end] for end in (0, 40, HEADER, HEADER + step, HEADER + 2 * step, -1)]
    damaged += [flip(sealed, at) for at in (0, 7, 8, 24, 56, HEADER, step, -1)]
    damaged += [head + second + first + last, head + first + last, sealed + b"\0", sealed + last]
    for data in damaged:
        cluster("unseal", "--key", name, "-o", tmp_path / "out", data=data, code=1)
    cluster("unseal", "--key", cluster.create(), data=sealed, code=1, says="another key")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("length", [1, 16, 137])
def test_the_tweaked_wrap_is_as_documented(client, rng, length):
    root_value, value = rng.randbytes(32), rng.randbytes(length)
    root = client.load(root_value, "secret", usages=S.WRAP | S.UNWRAP)
    tweak = {"wrap_class": S.WRAPPED_DATA, "type": S.KEY_SECRET, "tweak": b"abc"}
    expected = oracle.tweaked_wrap(root_value, S.WRAPPED_DATA, S.KEY_SECRET, b"abc", value)
    assert client.tweaked_wrap(root, S.WRAP, value, **tweak) == expected
    assert client.tweaked_wrap(root, S.UNWRAP, expected, **tweak) == value


def test_a_saved_state_is_as_documented(cluster, client, rng):
    value, data = rng.randbytes(16), rng.randbytes(20)
    name = cluster.load(value)
    stream = client.start(client.open(name), "cmac", S.MAC)
    stream.update(data)

    public_key = cluster.file(0, "policy.conf").read_text().split("public_key = ")[1][:64]
    ids = bytes.fromhex(public_key + cluster.listing()[name]["id"])
    binding = digest(b"symphony chain", ids + bytes(10) + bytes([S.AES_CMAC]) + bytes(8))
    state, position = (
        oracle.encrypt("ecb", value, b"", data[:16], pad=False),
        (16).to_bytes(8, "big"),
    )
    tag = prf(value, 2, binding + position + state, 16)
    masked = bytes(a ^ b for a, b in zip(state, prf(value, 3, tag, 16)))
    assert stream.save() == bytes([1, S.AES_CMAC]) + position + b"\4" + data[16:] + tag + masked
