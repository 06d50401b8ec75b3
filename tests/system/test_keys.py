"""Making keys, and what keys and policies then allow."""

import os

import oracle
import pytest
from cluster import run
from cryptography.hazmat.primitives import keywrap
from inputs import flip
from library import SANITIZED, Client, Failure, S


def fingerprint(cluster, name):
    return cluster("mac", "--key", name, "--alg", "hmac-sha3-256").decode().strip()


def fingerprint_of(value):
    return oracle.tag("hmac-sha3-256", value, b"").hex()


def test_keys_are_listed_shown_and_deleted(cluster):
    names = [cluster.create("secret", "--bytes", "20") for _ in range(140)]
    assert len({fingerprint(cluster, name) for name in names[:3]}) == 3
    listed = cluster.listing()
    assert all(listed[name]["bytes"] == 20 for name in names)
    assert listed[names[0]]["id"] in cluster("key", "show", names[0]).decode()
    cluster("key", "delete", names[0])
    cluster("mac", "--key", names[0], "--alg", "kmac-128", code=2, says="there is no key")
    assert cluster.listing().keys() == listed.keys() - {names[0]}


def test_a_handle_never_names_a_later_key_of_its_name(cluster, client):
    name = cluster.create()
    key = client.open(name)
    client.one(key, "cmac", S.MAC, b"")
    cluster("key", "delete", name)
    cluster("key", "create", name, "--type", "aes-128")
    with pytest.raises(Failure, match="has been deleted"):
        client.one(key, "cmac", S.MAC, b"")


@pytest.mark.parametrize("kind", ["aes-256", "secret"])
def test_derive_equals_the_kbkdf_defaults_of_openssl(cluster, rng, kind):
    value, name = rng.randbytes(32), cluster.new_name()
    parent = cluster.load(value, "--allow", "derive", kind=kind)
    cluster(*f"key derive {name} --from {parent} --type {kind} --label db --context 0a0b".split())
    prf = ["mac:HMAC", "digest:SHA256"] if kind == "secret" else ["mac:CMAC", "cipher:aes-256-cbc"]
    expected = oracle.kdf("KBKDF", value, 32, *prf, "salt:db", "hexinfo:0a0b")
    assert fingerprint(cluster, name) == fingerprint_of(expected)


@pytest.mark.parametrize("prf", oracle.HMACS)
def test_hkdf_equals_openssl(client, rng, prf):
    for length, salt_bytes, expand_only in (1, 0, 0), (65, 200, 0), (40, 0, 1):
        value, salt, info = rng.randbytes(64), rng.randbytes(salt_bytes), rng.randbytes(length)
        options = [f"digest:{prf[5:]}", f"hexsalt:{salt.hex()}", f"hexinfo:{info.hex()}"]
        expected = oracle.kdf("HKDF", value, length, *options, *["mode:EXPAND_ONLY"] * expand_only)
        parent = client.load(value, "secret", usages=S.DERIVE)
        how = {"prf": getattr(S, prf.upper().replace("-", "_")), "expand_only": expand_only}
        child = client.derive(parent, length, mechanism=S.HKDF, label=salt, context=info, **how)
        assert client.export(child) == expected


@pytest.mark.parametrize("length", [1, 8, 16, 20, 1024])
def test_wrap_and_unwrap_equal_openssl(cluster, rng, length):
    kek_value, value, name = rng.randbytes(24), rng.randbytes(length), cluster.new_name()
    kek = cluster.load(kek_value, "--allow", "wrap")
    plain = length >= 16 and length % 8 == 0
    wrap = keywrap.aes_key_wrap if plain else keywrap.aes_key_wrap_with_padding
    key = cluster.load(value, "--extractable", kind="secret")
    assert cluster("key", "wrap", key, "--with", kek) == wrap(kek_value, value)

    unwrap = f"key unwrap {name} --with {kek} --type secret".split()
    cluster(*unwrap, data=flip(wrap(kek_value, value)), code=1, says="is damaged")
    cluster(*unwrap, data=wrap(kek_value, value).hex().encode())
    assert fingerprint(cluster, name) == fingerprint_of(value)


def test_only_an_extractable_key_leaves(cluster, client):
    name, kek = cluster.create(), cluster.create("aes-128", "--allow", "wrap")
    cluster("key", "wrap", name, "--with", kek, code=3, says="not made extractable")
    with pytest.raises(Failure, match="not made extractable"):
        client.export(client.open(name))


def test_components_combine_only_when_all_are_in_and_the_check_value_fits(cluster, rng):
    parts = [rng.randbytes(16) for _ in range(3)]
    value = bytes(a ^ b ^ c for a, b, c in zip(*parts))
    check = oracle.encrypt("ecb", value, b"", bytes(16))[:3]
    for number, part in enumerate(parts, 1):
        cluster(
            "key", "combine", "whole", "--check", check.hex(), code=2, says=f"component {number}"
        )
        cluster(*f"key import whole --type aes-128 --raw --component {number}/3".split(), data=part)
    cluster("mac", "--key", "whole+1", "--alg", "cmac", code=2, says="one component")
    cluster("key", "combine", "whole", "--check", flip(check).hex(), code=1, says="check value")
    cluster("key", "combine", "whole", "--check", check.hex())
    assert fingerprint(cluster, "whole") == fingerprint_of(value)
    assert "whole+1" not in cluster.listing()


@pytest.mark.parametrize("mode", ["gcm", "ctr"])
def test_a_key_may_demand_the_clusters_ivs(cluster, client, rng, mode):
    value, data, cut = rng.randbytes(16), rng.randbytes(100_000), oracle.IV_BYTES[mode]
    name = cluster.load(value, "--allow", mode, "--cluster-iv")
    options = ["--key", name, "--mode", mode]
    sealed = cluster("encrypt", *options, data=data)
    assert sealed[cut:] == oracle.encrypt(mode, value, sealed[:cut], data)
    assert cluster("decrypt", *options, data=sealed) == data
    cluster("encrypt", *options, "--iv", sealed[:cut].hex(), data=b"x", code=3, says="chooses")
    with pytest.raises(Failure, match="cannot be copied"):
        client.start(client.open(name), mode, S.ENCRYPT, flags=S.CLUSTER_IV).copy()


def test_a_temporary_key_belongs_to_its_process_alone(cluster, client):
    key = client.load(bytes(16))
    assert "temporary" not in cluster.listing()
    with Client(cluster) as other, pytest.raises(Failure, match="temporary"):
        other.one(key, "cmac", S.MAC, b"")
    assert client.one(key, "cmac", S.MAC, b"") == oracle.tag("cmac", bytes(16), b"")


@pytest.mark.parametrize("name, length", [("cmac", 16), ("hmac-sha256", 1), ("kmac-128", 200)])
def test_the_caller_may_keep_a_key_wrapped(client, rng, name, length):
    value, root = rng.randbytes(length), client.make("create", "secret", usages=S.WRAP | S.UNWRAP)
    kind = S.KEY_AES_128 if name == "cmac" else S.KEY_SECRET
    tweak = {"wrap_class": S.WRAPPED_FIXED_KEY, "type": kind, "tweak": b"here"}
    wrapped = client.tweaked_wrap(root, S.WRAP, value, **tweak)
    tag = client.one(client.open_wrapped(root, wrapped, **tweak), name, S.MAC, b"abc")
    assert tag == oracle.tag(name, value, b"abc")
    with pytest.raises(Failure, match="never unwrapped"):
        client.tweaked_wrap(root, S.UNWRAP, wrapped, **tweak)


def test_one_operators_refusal_is_enough(own_cluster):
    cluster = own_cluster
    for name in "app-1", "other":
        cluster("key", "create", name, "--type", "aes-128")
    cluster.grant("encrypt, list on symphony/app-*", parties=[1])
    sealed = cluster("encrypt", "--key", "app-1", "--mode", "gcm")
    cluster("decrypt", "--key", "app-1", "--mode", "gcm", data=sealed, code=3, says="party 1")
    cluster("encrypt", "--key", "other", "--mode", "gcm", code=3, says="symphony/other")
    cluster("key", "delete", "app-1", code=3, says="allow = delete on symphony/app-1")
    cluster("hash", "--alg", "sha256", code=3, says="allow = hash")


def test_what_would_let_a_caller_compute_a_key_needs_the_right_to_export(own_cluster):
    cluster = own_cluster
    cluster.grant("all on *", "export on mine-*")

    def create(name, options):
        cluster("key", "create", name, "--type", "aes-128", *options.split())

    def refused(command, data=b""):
        cluster(*command.split(), data=data, code=3, says="needs the right to export")

    create("x", "--extractable")
    create("parent", "--allow derive")
    create("kek", "--allow wrap --child-extractable")
    create("mine-kek", "--allow wrap")
    wrapped = cluster("key", "wrap", "x", "--with", "kek")
    cluster(*["key", "unwrap", "copy", "--with", "kek", "--type", "aes-128"], data=wrapped)
    assert fingerprint(cluster, "copy") == fingerprint(cluster, "x")
    cluster(*["key", "derive", "child", "--from", "parent", "--type", "aes-128", "--label", "a"])

    refused(f"key wrap x --with {cluster.load(os.urandom(16), '--allow', 'wrap')}")
    refused("key wrap x --with mine-kek")
    refused("key unwrap mine-copy --with kek --type aes-128 --extractable", wrapped)
    refused("key unwrap y --with kek --type secret", wrapped)
    refused("key derive y --from parent --type secret --bytes 1 --label a")
    refused("key derive y --from parent --type aes-128 --extractable --label a")
    with Client(cluster) as client:
        with pytest.raises(Failure, match="allow = export"):
            client.export(client.open("x"))
        tweak = {"wrap_class": S.WRAPPED_EXPORTABLE_KEY, "type": S.KEY_AES_128}
        with pytest.raises(Failure, match="needs the right to export"):
            client.tweaked_wrap(client.open("kek"), S.UNWRAP, bytes(16), **tweak)
        with pytest.raises(Failure, match="export with the original"):
            client.copy(client.open("mine-kek"), usages=S.WRAP | S.UNWRAP)


def test_two_clients_together_export_no_more_than_each(own_cluster):
    cluster = own_cluster
    name = cluster.create("aes-128", "--extractable")
    cluster.grant(f"all on *\n[client b]\npublic_key = {'1' * 64}", "export on temporary")
    with Client(cluster) as client, pytest.raises(Failure, match="export with the copy"):
        client.copy(client.open(name), flags=S.KEY_EXTRACTABLE)


def test_a_data_object_has_no_check_value(client):
    with pytest.raises(Failure, match="import of a key"):
        client.load(bytes(100), "data", check=bytes(3))


@pytest.mark.skipif(SANITIZED, reason="it would read the sanitizer's terabytes")
def test_an_imported_key_is_in_no_daemons_files_or_memory(own_cluster):
    cluster, value = own_cluster, run("openssl", "rand", 32)
    name = cluster.load(value)
    for mode in "ecb", "gcm":
        cluster("encrypt", "--key", name, "--mode", mode, data=bytes(5000))
    fingerprint(cluster, name)

    for party in range(3):
        on_disk = b"".join(
            path.read_bytes() for path in cluster.file(party, "").iterdir() if path.is_file()
        )
        for place in on_disk, memory_of(cluster.pid(party)):
            assert name.encode() in place
            for part in (value[at : at + 8] for at in range(0, 32, 8)):
                assert part not in place and part.hex().encode() not in place


def memory_of(pid):
    try:
        with open(f"/proc/{pid}/maps") as maps, open(f"/proc/{pid}/mem", "rb", 0) as memory:
            spans = [line.split()[0].split("-") for line in maps if " rw-p " in line]
            spans = [(int(start, 16), int(end, 16)) for start, end in spans]
            return b"".join(os.pread(memory.fileno(), end - start, start) for start, end in spans)
    except PermissionError:
        pytest.skip("a daemon lets only a privileged process read its memory")
