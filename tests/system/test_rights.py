"""Grants hold against detours: copies, narrowing, short tags and a token's officer."""

import ctypes as c
import os

import oracle
import pytest
from library import Client, Failure, KeySpec, S, Wrapping, call, call_for_bytes, call_for_handle

VALUE, IV, PIN = os.urandom(16), os.urandom(12), b"123456"
EVERYTHING = "all, export, purge on */*"


@pytest.fixture(autouse=True)
def with_every_right(cluster):
    cluster.grant(EVERYTHING)


def refused(words):
    return pytest.raises(Failure, match=words)


def new(client, how, name, *arguments, before=(), **spec):
    spec = c.byref(KeySpec(**spec))
    name = c.c_char_p(name.encode())
    return call_for_handle("key_" + how, client.handle, *before, name, spec, *arguments)


@pytest.mark.parametrize("flags", [0, S.KEY_TEMPORARY])
def test_a_copy_brings_no_chosen_value_past_the_pattern_of_an_import(cluster, client, flags):
    theirs, name = client.open(cluster.load(VALUE)), cluster.new_name()
    cluster.grant("import on mine-*", "create, copy on *")
    mine = new(client, "import", f"mine-{name}", VALUE, type=S.KEY_AES_128, flags=flags)
    with refused("needs the right to import"):
        new(client, "copy", name, before=[mine])
    new(client, "copy", f"mine-copy-{name}", before=[mine])
    new(client, "copy", name, before=[theirs])


def test_a_copy_of_data_is_no_way_round_the_right_to_read_it(cluster, client):
    data = new(client, "import", "closed", b"secret", type=S.KEY_DATA)
    cluster.grant("create, import, copy on *", "read on open-*")
    with refused("needs the right to read"):
        new(client, "copy", "open-x", before=[data])
    new(client, "copy", "also-closed", before=[data])


def test_a_login_to_one_token_exports_no_child_of_a_parent_in_another(cluster):
    parent = cluster.create("aes-128", "--allow", "wrap", "--child-extractable")
    blob = cluster("key", "wrap", cluster.load(VALUE, "--extractable"), "--with", parent)
    with Client(cluster) as here, Client(cluster, token="second") as there:
        there.make_token(PIN)
        there.login(S.USER, PIN)
        cluster.grant("all on */*", "export on */* after login")
        how, rules = Wrapping(mechanism=S.AES_KW), {"flags": S.KEY_EXTRACTABLE}
        with refused("needs the right to export"):
            new(there, "unwrap", "x", here.open(parent), c.byref(how), blob, type=1, **rules)


@pytest.mark.parametrize(
    "kind, rules",
    [
        ("aes-128", {"usages": S.NO_USAGE}),
        ("aes-128", {"usages": S.MAC, "min_tag_bytes": 65}),
        ("secret", {"usages": S.ENCRYPT}),
        ("secret", {"usages": S.VERIFY, "min_tag_bytes": 5000}),
    ],
)
def test_narrowing_a_key_to_nothing_needs_the_right_to_purge(cluster, client, kind, rules):
    key, passing = client.open(cluster.load(VALUE, kind=kind)), client.load(VALUE, kind)
    cluster.grant("all on *")
    with refused("needs the right to purge"):
        client.update(key, **rules)
    assert client.one(key, "hmac-sha256", S.MAC, b"") == oracle.tag("hmac-sha256", VALUE, b"")
    client.update(passing, flags=S.KEY_TEMPORARY, **rules)
    client.update(key, usages=S.MAC | S.VERIFY | S.ENCRYPT)
    cluster.grant("all, purge on *")
    client.update(key, **rules)


def check(cluster, name, way, length, **options):
    """Has a right tag of that length checked."""
    if way == "gcm":
        sealed = oracle.encrypt("gcm", VALUE, IV, b"text")[: 4 + length]
        words = ["decrypt", "--mode", "gcm", "--iv", IV.hex(), "--tag-bytes", length]
        return cluster(*words, "--key", name, data=sealed, **options)
    words = ["mac", "--alg", way, "--verify", oracle.tag(way, VALUE, b"")[:length].hex()]
    return cluster(*words, "--tag-bytes", length, "--key", name, **options)


@pytest.mark.parametrize("way", ["gcm", "cmac", "hmac-sha256"])
def test_a_client_that_may_only_check_tags_needs_twelve_bytes(cluster, way):
    name, lenient = cluster.load(VALUE), cluster.load(VALUE, "--min-tag-bytes", 8)
    only_checks = cluster.load(VALUE, "--allow", "verify,decrypt")
    check(cluster, name, way, 4)
    check(cluster, only_checks, way, 4, code=3, says="could guess")

    cluster.grant("verify, decrypt on *", parties=[1])
    check(cluster, name, way, 11, code=3, says="min_tag_bytes = 11")
    check(cluster, name, way, 12)
    check(cluster, lenient, way, 8)
    check(cluster, lenient, way, 7, code=3, says="fewer than 8")

    policy = cluster.file(1, "policy.conf")
    before = policy.read_text()
    policy.write_text(before + "min_tag_bytes = 6\n")
    cluster.control(1, "reload")
    check(cluster, name, way, 6)
    check(cluster, name, way, 5, code=3, says="could guess")
    check(cluster, lenient, way, 7, code=3, says="fewer than 8")
    policy.write_text(before)


def test_such_a_client_cannot_give_a_key_a_lower_limit(cluster, client):
    key = client.open(cluster.load(VALUE))
    cluster.grant("verify, decrypt, update, copy, create on *")
    with refused("could guess"):
        client.update(key, min_tag_bytes=4)
    with refused("could guess"):
        client.copy(key, min_tag_bytes=4)
    client.update(key, min_tag_bytes=12)


def test_gcm_wrap_keeps_to_the_shortest_tag_of_its_key(cluster, client):
    kek = client.load(VALUE, usages=S.WRAP | S.UNWRAP, min_tag_bytes=12)
    key, blob = client.load(VALUE, flags=S.KEY_EXTRACTABLE), oracle.encrypt("gcm", VALUE, IV, VALUE)

    def wrap(length):
        how = c.byref(Wrapping(mechanism=S.AES_GCM_WRAP, iv=IV, tag_bytes=length))
        return call_for_bytes("key_wrap", client.handle, key, kek, how, room=64)

    def unwrap(length):
        how = c.byref(Wrapping(mechanism=S.AES_GCM_WRAP, iv=IV, tag_bytes=length))
        client.make("unwrap", "aes-128", kek, how, blob[: 16 + length])

    assert wrap(12) == blob[:28]
    unwrap(12)
    for work in wrap, unwrap:
        with refused("fewer than 12"):
            work(4)


def test_a_grant_on_some_names_makes_nobody_an_officer(cluster):
    with Client(cluster, token="made") as made, Client(cluster, token="unmade") as unmade:
        made.make_token(PIN)
        slot = made.tokens()[1]
        made.login(S.OFFICER, PIN)
        cluster.grant("all on */app-*")
        assert made.tokens()[1] == 0
        for work in (
            lambda: call("set_pin", made.handle, S.USER, b"chosen"),
            lambda: made.login(S.OFFICER, PIN),
            lambda: call("token_init", unmade.handle, slot, b"label", PIN),
        ):
            with refused(r"made/\*"):
                work()
        made.login(S.USER, PIN)


@pytest.mark.parametrize(
    "words",
    [
        "encrypt --mode gcm --iv 000000000000000000000000",
        "encrypt --mode gcm",
        "encrypt --mode ctr",
        "encrypt --mode cbc",
        "encrypt --mode cfb",
        "encrypt --mode ecb",
        "decrypt --mode gcm",
        "decrypt --mode cbc",
        "mac --alg cmac",
        "seal",
    ],
)
def test_a_short_message_is_one_operation(own_cluster, words):
    cluster, data = own_cluster, bytes(5000 if "mac" in words else 40)
    words = [*words.split(), "--key", cluster.create()]
    if words[0] == "decrypt":
        data = cluster("encrypt", *words[1:], data=data)
    cluster.grant("all on *\nrate = 3/day", parties=[1])
    for _ in range(3):
        cluster(*words, data=data)
    cluster(*words, data=data, code=3, says="slow down")


def test_a_gcm_stream_is_one_operation_and_a_tag_alone_is_one_too(own_cluster):
    with Client(own_cluster) as client:
        key = client.load(VALUE)
        own_cluster.grant("all on *\nrate = 3/day", parties=[1])
        sealed = client.start(key, "gcm", S.ENCRYPT, iv=IV).run([b"text"])
        assert client.start(key, "gcm", S.DECRYPT, iv=IV).run([sealed]) == b"text"
        client.start(key, "gcm", S.ENCRYPT, iv=IV).run([])
        with refused("slow down"):
            client.start(key, "gcm", S.ENCRYPT, iv=IV).run([])


def test_a_key_that_the_caller_keeps_wrapped_counts_as_volume(own_cluster):
    with Client(own_cluster) as client:
        root = client.make("create", "secret", usages=S.WRAP | S.UNWRAP)
        tweak = {"wrap_class": S.WRAPPED_FIXED_KEY, "type": S.KEY_SECRET}
        key = client.open_wrapped(root, os.urandom(200), **tweak)
        own_cluster.grant("all on *\nvolume = 300 B/day")
        client.one(key, "kmac-128", S.MAC, b"")
        with refused("slow down"):
            client.one(key, "kmac-128", S.MAC, b"")
