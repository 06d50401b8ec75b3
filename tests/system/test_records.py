"""Records and children: what the PRFs over prime fields are used for inside the cluster."""

import re
from itertools import combinations

import pytest
from cluster import BUILD, run
from field_prfs import WITH_PURPOSES, child, random_key, record, record_of
from library import Client, Failure, S
from manual import examples
from sampling import sample
from test_failover import assert_no_alarm, config_of

KIND = "mimc-256"


@pytest.fixture
def load(cluster, rng):
    def load(kind, purpose, *options):
        value = random_key(kind, rng)
        return cluster.load(value, "--allow", purpose, *options, kind=kind), value

    return load


def convert(cluster, way, name, data, *options, **expected):
    return cluster(way, "--key", name, "--mode", "record", *options, data=data, **expected)


def encrypt(client, key, messages):
    return client.many(key, "record", S.ENCRYPT, messages)


def decrypt(client, key, messages):
    return client.many(key, "record", S.DECRYPT, messages)


@pytest.mark.parametrize("kind", WITH_PURPOSES)
def test_records_are_those_of_the_reference(client, load, rng, kind):
    name, value = load(kind, "record")
    lengths = [0, 30, 31, *sample(range(301), 20 if kind == KIND else 301, kind)]
    plain = [{"input": rng.randbytes(n), "aad": rng.randbytes(n % 7)} for n in lengths]
    made = encrypt(client, client.open(name), plain)
    assert made == [record(kind, value, r[:16], m["aad"], m["input"]) for r, m in zip(made, plain)]
    assert len({each[:16] for each in made}) == len(made)
    sealed = [m | {"input": r} for r, m in zip(made, plain)]
    assert decrypt(client, client.open(name), sealed) == [m["input"] for m in plain]


@pytest.mark.parametrize("kind", WITH_PURPOSES)
def test_the_command_takes_4_kib_and_no_more(cluster, rng, kind):
    name, plain = cluster.create(kind, "--allow", "record"), rng.randbytes(4094) + b"\1\0"
    made = convert(cluster, "encrypt", name, plain, "--aad", "0102")
    assert len(made) == 16 + 133 * 32 + 32
    assert convert(cluster, "decrypt", name, made, "--aad", "0102") == plain
    assert convert(cluster, "encrypt", name, plain + b"!", code=2, says="4096 bytes at most") == b""


def test_plaintext_that_looks_like_padding(client, load):
    key = client.open(load(KIND, "record")[0])
    plain = [fill * length for fill in (b"\0", b"\1", b"\xff") for length in (1, 30, 31, 62)]
    assert decrypt(client, key, encrypt(client, key, plain)) == plain


def test_each_flipped_bit_is_a_wrong_record(cluster, client, load):
    name, _ = load(KIND, "record")
    made = convert(cluster, "encrypt", name, b"a secret")
    number = int.from_bytes(made, "little")
    flipped = [(number ^ 1 << bit).to_bytes(len(made), "little") for bit in range(8 * len(made))]
    results = decrypt(client, client.open(name), [*flipped, made])
    assert results == [None] * len(flipped) + [b"a secret"]
    for damaged in sample(flipped, 64):
        assert convert(cluster, "decrypt", name, damaged, code=1, says="is damaged") == b""
    assert_no_alarm(cluster)


def test_other_damage_exits_with_1_and_leaves_the_output_file(cluster, load, tmp_path):
    (name, _), (other, _) = load(KIND, "record"), load(KIND, "record")
    made, out = convert(cluster, "encrypt", name, b"x" * 40), tmp_path / "out"
    nonce, first, second, tag = made[:16], made[16:48], made[48:80], made[80:]
    out.write_bytes(b"before")
    for damaged in (
        b"",
        made[:-1],
        made + b"\n",
        made * 50,
        nonce + tag,
        nonce + first + tag,
        nonce + second + first + tag,
        nonce + b"\xff" * 32 + second + tag,
        nonce + first + second + b"\xff" * 32,
    ):
        convert(cluster, "decrypt", name, damaged, "-o", out, code=1, says="is damaged")
    convert(cluster, "decrypt", name, made, "-o", out, "--aad", "00", code=1, says="AAD")
    convert(cluster, "decrypt", other, made, "-o", out, code=1, says="another key")
    assert out.read_bytes() == b"before"


def test_a_record_of_elements_that_are_no_bytes_gives_nothing(client, load):
    name, value = load(KIND, "record")
    rows = [[0], [2], [1, 0], [1 << 248], [1 << 248, 1], [0] * 132 + [1 << 40], [0x0141]]
    made = [record_of(KIND, value, bytes(16), b"", row) for row in rows]
    assert decrypt(client, client.open(name), made) == [None] * 6 + [b"A"]


def test_what_a_record_does_not_take(cluster, client, load):
    name, _ = load(KIND, "record")
    convert(cluster, "encrypt", name, b"", "--iv", "00" * 16, code=2, says="takes no IV")
    convert(cluster, "encrypt", name, b"", "--tag-bytes", "16", code=2, says="32 to 32 bytes")
    for kind in "aes-128", "mimc":
        convert(cluster, "encrypt", cluster.create(kind), b"", code=2, says="legendre2, mimc-256")
    cluster("encrypt", "--key", name, "--mode", "gcm", code=2, says="takes no key of a PRF")
    with pytest.raises(Failure, match="use symphony_many"):
        client.start(client.open(name), "record", S.ENCRYPT)


def derive(cluster, name, parent, *options, **expected):
    words = "key", "derive", name, "--from", parent, "--label", "disk", *options
    return cluster(*words, **expected)


def test_a_key_has_one_use(cluster):
    """Rule F8."""
    for purpose in "prf", "record", "derive":
        name = cluster.create(KIND, "--allow", purpose)
        code = {use: 0 if use == purpose else 3 for use in ("prf", "record", "derive")}
        cluster("prf", "--key", name, code=code["prf"])
        made = convert(cluster, "encrypt", name, b"", code=code["record"])
        convert(cluster, "decrypt", name, made, code=code["record"])
        derive(cluster, cluster.new_name(), name, "--type", "aes-256", code=code["derive"])


def test_rights_costs_and_audit_of_records(own_cluster):
    cluster, name = own_cluster, own_cluster.create(KIND, "--allow", "record")
    cluster.grant("encrypt on symphony/*")
    made = convert(cluster, "encrypt", name, b"private")
    convert(cluster, "decrypt", name, made, code=3, says="decrypt")
    cluster.grant("decrypt on symphony/*\nrate = 2/day")
    assert convert(cluster, "decrypt", name, made) == b"private"
    convert(cluster, "decrypt", name, made, "--aad", "00", code=1)
    convert(cluster, "decrypt", name, made, code=None, says="2 operations per day")
    log = cluster.file(0, "audit.log").read_text()
    lines = re.findall(rf"result=ok .* op=(\w+) mechanism=record .*key={name} .*count=1 (.*) ", log)
    assert lines == [
        ("encrypt", "bytes=80"),
        ("decrypt", "bytes=32"),
        ("decrypt", "bytes=32 wrong=1"),
    ]


@pytest.mark.parametrize("kind", WITH_PURPOSES)
def test_children_are_those_of_the_reference(cluster, client, load, rng, kind):
    """The input crosses into another element at 29 bytes, and again after each 31."""
    name, value = load(kind, "derive")
    parent = client.open(name)
    sizes = [(32, 0), (1, 1), (16, 28), (24, 29), (32, 128)]
    for length, input_bytes in sizes if kind == KIND else sizes[::4]:
        label, context, other = rng.randbytes(length - 1), rng.randbytes(9), b""
        how = {"mechanism": S.PRF_KDF, "label": label, "context": context}
        if input_bytes:
            other = rng.randbytes(input_bytes)
            second = cluster.load(other, "--allow", "derive", "--extractable", kind="secret")
            how["input"] = client.open(second)
        made = client.export(client.derive(parent, length, **how))
        assert made == child(kind, value, length, label, context, other)


def test_the_command_derives_and_the_log_names_both_keys(cluster, load, rng):
    (parent, value), other, name = load(KIND, "derive"), rng.randbytes(16), cluster.new_name()
    second = cluster.load(other, "--allow", "derive", "--extractable")
    derive(cluster, name, parent, "--type", "aes-256", "--context", "2a", "--input", second)
    twin = cluster.load(child(KIND, value, 32, b"disk", b"*", other))
    assert len({cluster("mac", "--alg", "cmac", "--key", key) for key in (name, twin)}) == 1
    for party in cluster.parties:
        line = f"op=derived mechanism=prf-kdf .*key={name} .*with={parent} input={second} "
        assert re.search(line, cluster.file(party, "audit.log").read_text())


def test_what_a_derivation_does_not_take(cluster, client):
    parent, aes = (cluster.create(kind, "--allow", "derive") for kind in (KIND, "aes-256"))
    long = cluster.create("secret", "--bytes", "129", "--allow", "derive")
    narrow = cluster.create("aes-128", "--allow", "kbkdf")
    for key, options, code, says in (
        (parent, "secret --bytes 33", 2, "32 bytes at most"),
        (parent, "mimc", 2, "created, or imported whole"),
        (parent, "aes-256 --prf cmac", 2, "takes its PRF from the parent"),
        (parent, "aes-256 --kdf hkdf", 2, "takes no key of a PRF"),
        (parent, f"aes-256 --input {long}", 2, "128 bytes at most"),
        (parent, f"aes-256 --input {parent}", 2, "AES key or secret"),
        (parent, f"aes-256 --input {cluster.create()}", 3, "must allow derive"),
        (parent, f"aes-256 --input {narrow}", 3, "with any mechanism"),
        (parent, "aes-256 --input nobody", 2, "no key"),
        (aes, f"aes-256 --input {aes}", 2, "needs a parent of type"),
        (aes, "aes-256 --kdf prf-kdf", 2, "takes a key of type"),
    ):
        derive(cluster, "bad", key, "--type", *options.split(), code=code, says=says)
    temporary = client.make("create", "aes-128", usages=S.DERIVE)
    with pytest.raises(Failure, match="a stored AES key"):
        client.derive(client.open(parent), 16, mechanism=S.PRF_KDF, input=temporary)
    assert "bad" not in cluster.listing()


def test_the_rights_that_a_child_needs(own_cluster):
    cluster = own_cluster
    cluster("key", "create", "p-made", "--type", KIND, "--allow", "derive")
    cluster("key", "import", "p-known", "--type", KIND, "--allow", "derive", data=b"01" * 32)
    cluster("key", "create", "input", "--type", "secret", "--allow", "derive", "--extractable")
    cluster("key", "create", "p-fixed", "--type", "secret", "--allow", "derive")

    def attempt(parent, options, **expected):
        derive(cluster, cluster.new_name(), parent, "--type", *options.split(), **expected)

    cluster.grant("create, list on symphony/*", "derive on symphony/p-*")
    attempt("p-known", "aes-256")
    attempt("p-made", "aes-256 --input input", code=3, says="derive")
    for options in "secret", "aes-128", "aes-256 --extractable":
        attempt("p-made", options, code=3, says="fixes another type, length or use")

    cluster.grant("create, derive on symphony/*", "export on symphony/p-*")
    attempt("p-made", "aes-256 --input input")
    attempt("p-known", "aes-256 --input input", code=3, says="compute the input from a child")
    attempt("p-made", "aes-256 --input p-fixed")
    attempt("p-known", "aes-256 --input p-fixed", code=3, says="not made extractable")
    cluster.grant("create, derive on symphony/*", "export on symphony/input")
    attempt("p-known", "aes-256 --input input")
    log = cluster.file(0, "audit.log").read_text()
    assert re.search("result=denied .* with=p-made input=input ", log)


def test_every_trio_reads_and_derives_alike_and_a_lost_host_stops_neither(four_hosts):
    cluster = four_hosts
    name, parent = (cluster.create(KIND, "--allow", use) for use in ("record", "derive"))
    second = cluster.create("secret", "--allow", "derive")
    made, children = convert(cluster, "encrypt", name, b"kept"), set()

    def use(config):
        with Client(config=config) as client:
            assert decrypt(client, client.open(name), [made]) == [b"kept"]
            how = {"mechanism": S.PRF_KDF, "input": client.open(second)}
            children.add(client.export(client.derive(client.open(parent), 32, **how)))
            return encrypt(client, client.open(name), [b"kept"])[0]

    cluster("key", "refresh")
    cluster.await_stores()
    for trio in combinations(range(4), 3):
        made = use(config_of(cluster, trio))
    cluster.kill(1)
    made = use(cluster.config)
    assert convert(cluster, "decrypt", name, made) == b"kept" and len(children) == 1


def test_the_manuals_examples(own_cluster, tmp_path):
    env = own_cluster.env | {"PATH": f"{BUILD / 'bin'}:/usr/bin:/bin"}
    script = "".join(examples("docs/field-prfs.md", "sh"))
    result = run("bash", "-eo", "pipefail", "-c", script, cwd=tmp_path, env=env).decode()
    assert result == examples("docs/field-prfs.md", "text")[0]
    assert own_cluster.listing()["disk-7"]["origin"] == "derived"
