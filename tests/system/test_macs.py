"""Every hash and MAC equals OpenSSL, and its state can be copied and saved."""

import oracle
import pytest
from inputs import around, flip, split
from library import Client, Failure, S

ALL = oracle.HASHES + oracle.MACS


class Subject:
    """One hash, or one MAC under a random key."""

    def __init__(self, client, rng, name):
        self.client, self.name, self.block = client, name, oracle.block_bytes(name)
        self.value, self.iv = rng.randbytes(32), rng.randbytes(oracle.IV_BYTES.get(name, 0))
        self.usage = S.HASH if name in oracle.HASHES else S.MAC
        self.key = client.load(self.value, oracle.key_type(name)) if self.usage == S.MAC else None

    def start(self, usage=None):
        return self.client.start(self.key, self.name, usage or self.usage, iv=self.iv)

    def expected(self, data):
        return oracle.tag(self.name, self.value, data, self.iv)

    def step(self):
        """The most that one request absorbs."""
        if self.name in ("cmac", "gmac"):
            return 96 * 16 if self.name == "cmac" else 256 << 10
        if "sha3-" in self.name or "kmac" in self.name:
            return 42 * self.block
        return 128


@pytest.mark.parametrize("name", ALL)
def test_streams_around_each_block_padding_and_step(client, rng, name):
    subject = Subject(client, rng, name)
    block, step = subject.block, subject.step()
    for length in around(0, block - block // 8, block, step, 2 * step):
        data = rng.randbytes(length)
        assert subject.start().run(split(rng, data)) == subject.expected(data), length


@pytest.mark.parametrize("name", ALL)
def test_every_length_up_to_two_blocks_in_one_call(client, rng, name):
    subject = Subject(client, rng, name)
    lengths = range(2 * subject.block + 2)
    messages = [{"input": rng.randbytes(length), "iv": subject.iv} for length in lengths]
    expected = [subject.expected(message["input"]) for message in messages]
    assert client.many(subject.key, name, subject.usage, messages) == expected


@pytest.mark.parametrize("name", ["sha256", "sha512", "hmac-sha1", "hmac-sha256", "hmac-sha384"])
def test_a_batch_that_is_large_enough_for_the_circuit_of_few_ands(client, rng, name):
    subject = Subject(client, rng, name)
    messages = [rng.randbytes(rng.randrange(40)) for _ in range(2100)]
    assert client.many(subject.key, name, subject.usage, messages) == list(
        map(subject.expected, messages)
    )


@pytest.mark.parametrize("name", oracle.MACS)
def test_only_the_right_tag_verifies(client, rng, name):
    subject, data = Subject(client, rng, name), rng.randbytes(50)
    tag = subject.expected(data)
    tags = [tag] + [flip(tag, at) for at in range(len(tag))]
    messages = [{"input": data, "iv": subject.iv, "tag": tag} for tag in tags]
    assert client.many(subject.key, name, S.VERIFY, messages) == [b""] + [None] * len(tag)
    assert subject.start(S.VERIFY).run([data], tag) == b""
    with pytest.raises(Failure, match="the tag is wrong"):
        subject.start(S.VERIFY).run([flip(data)], tag)


@pytest.mark.parametrize("name", oracle.HMACS + ["kmac-128", "kmac-256"])
def test_keys_around_the_block_and_at_the_limits(client, rng, name):
    # OpenSSL's KMAC takes keys of 4 to 512 bytes.
    limits = [4, 512] if "kmac" in name else [1, 1024]
    for length in [*limits, *around(oracle.block_bytes(name))]:
        value = rng.randbytes(length)
        key = client.load(value, "secret")
        assert client.one(key, name, S.MAC, b"abc") == oracle.tag(name, value, b"abc"), length


@pytest.mark.parametrize("xof", [0, 1])
@pytest.mark.parametrize("name", ["kmac-128", "kmac-256"])
def test_kmac_with_any_customisation_and_length(client, rng, name, xof):
    value, data, rate = rng.randbytes(20), rng.randbytes(9), oracle.block_bytes(name)
    key = client.load(value, "secret")
    # The openssl command makes tags of 8 KiB at most.
    for size in [1, *around(32, rate), 8192]:
        custom = rng.randbytes(rng.choice([1, rate - 10, rate, 256]))
        options = f"size:{size}", f"hexcustom:{custom.hex()}", f"xof:{xof}"
        params = {"tag_bytes": size, "custom": custom, "flags": S.XOF * xof}
        expected = oracle.openssl_mac(name, value, data, *options)
        assert client.start(key, name, S.MAC, **params).run([data]) == expected


def test_a_kmac_output_of_several_steps(client, rng):
    value, size = rng.randbytes(32), 3 * 64 * 136 + 1
    stream = client.start(client.load(value, "secret"), "kmac-256", S.MAC, tag_bytes=size)
    assert stream.run([b"abc"]) == oracle.long_kmac_256(value, b"abc", size)


@pytest.mark.parametrize("name", ALL)
def test_a_copy_and_a_saved_state_go_on_apart(client, rng, name):
    subject = Subject(client, rng, name)
    for length in 0, subject.block, subject.step() + 3:
        data, stream = rng.randbytes(length), subject.start()
        stream.update(data)
        copy, restored = stream.copy(), subject.start().restore(stream.save())
        for each, ending in (stream, b""), (copy, b"b"), (restored, b"c" * 17):
            assert each.run([ending]) == subject.expected(data + ending)


def test_a_saved_mac_is_bound_to_its_key_and_position(client, rng):
    subject, other = Subject(client, rng, "cmac"), Subject(client, rng, "cmac")
    stream = subject.start()
    stream.update(bytes(40))
    saved = stream.save()
    for taker, state in (other, saved), (subject, flip(saved)), (subject, flip(saved, 8)):
        with pytest.raises(Failure, match="damaged, or is that of another"):
            taker.start().restore(state)


def test_open_and_saved_states_outlast_a_restart(own_cluster, rng):
    value, data = rng.randbytes(32), rng.randbytes(300)
    with Client(own_cluster) as client:
        key = client.open(own_cluster.load(value, kind="secret"))
        stream = client.start(key, "hmac-sha256", S.MAC)
        stream.update(data)
        saved = stream.save()
        own_cluster.down()
        own_cluster.up()
        restored = client.start(key, "hmac-sha256", S.MAC).restore(saved)
        assert stream.finish() == restored.finish() == oracle.tag("hmac-sha256", value, data)
