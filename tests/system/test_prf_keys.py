"""Keys of PRFs live as other keys do. The functions have tests of their own."""

import ctypes as c
import json
import re
from itertools import combinations

import pytest
from backups import Backup, replace_party, restore_only
from cluster import BUILD, run
from holdings import pkcs11_tool
from library import LIBRARY, Client, Failure, KeySpec, S, call, constant
from test_failover import assert_no_alarm, config_of

TWINS = {"legendre-bit": (32, 16), "legendre": (8192, 2048), "legendre2": (16384, 4096)}
TWINS |= {"mimc": (16, 16), "naor-reingold": (8224, 4128), "lowmc": (16, 16)}
BYTES = {"mimc-256": 32, "oprf": 32}
for twin, (usual, paper) in TWINS.items():
    BYTES |= {twin: usual, f"{twin}-paper": paper}


def outputs(client, name, kind=None):
    """Enough to tell one key from another, even if an output is one bit."""
    count = 64 if (kind or name).startswith("legendre-bit") else 1
    return client.prfs(client.open(name), [bytes([n]) for n in range(count)])


def all_outputs(config):
    with Client(config=config) as client:
        return {kind: outputs(client, kind) for kind in BYTES}


def create(client, name, kind):
    spec = KeySpec(type=constant(kind))
    call("key_create", client.handle, c.c_char_p(name.encode()), c.byref(spec), None)


def create_all(cluster):
    with Client(cluster) as client:
        for kind in BYTES:
            create(client, kind, kind)
    return all_outputs(cluster.config)


def test_every_trio_gives_the_same_outputs_before_and_after_a_refresh(four_hosts):
    cluster, expected = four_hosts, create_all(four_hosts)
    assert len({b"".join(each) for each in expected.values()}) == len(BYTES)
    assert {name: key["bytes"] for name, key in cluster.listing().items()} == BYTES
    for refreshed in False, True:
        if refreshed:
            cluster("key", "refresh")
        cluster.await_stores()
        for trio in combinations(range(4), 3):
            assert all_outputs(config_of(cluster, trio)) == expected
    assert_no_alarm(cluster)


def test_lines_go_on_when_a_host_is_killed_in_their_midst(four_hosts):
    cluster, name = four_hosts, four_hosts.create("lowmc-paper")
    lines = b"".join(b"%d\n" % n for n in range(100_000))
    expected = cluster("prf", "--key", name, "--lines", data=lines)
    (cluster.folder / "lines").write_bytes(lines)
    with cluster.start(
        "prf", "--key", name, "--lines", "-i", cluster.folder / "lines", stdout=-1
    ) as process:
        first = process.stdout.readline()
        cluster.kill(1)
        assert first + process.stdout.read() == expected
    assert process.returncode == 0
    assert re.search(r"trio=0\+2\+3 .* op=prf ", cluster.file(3, "audit.log").read_text())


def test_keys_outlast_a_restore_and_a_replacement(own_cluster, tmp_path):
    """So many long keys take several steps of a refresh, and several answers to a new host."""
    cluster, expected = own_cluster, create_all(own_cluster)
    names = [f"long-{n}" for n in range(70)]
    with Client(cluster) as client:
        for name in names:
            create(client, name, "legendre2")
        long_ones = [outputs(client, name) for name in names[::10]]

    restore_only(cluster, *(Backup(cluster, party, tmp_path) for party in (0, 2)))
    replace_party(cluster, 1, tmp_path / "lost")
    cluster.up()
    cluster.await_service()
    cluster("key", "refresh")
    assert all_outputs(cluster.config) == expected
    with Client(cluster) as client:
        assert [outputs(client, name) for name in names[::10]] == long_ones
    assert set(cluster.listing()) == {*BYTES, *names}
    assert_no_alarm(cluster)


@pytest.mark.parametrize("kind", ["legendre2", "mimc", "lowmc"])
def test_a_key_is_copied_updated_deleted_and_brought_back(cluster, client, kind):
    name, copy = cluster.create(kind), cluster.new_name()
    expected, spec = outputs(client, name), KeySpec(attributes=b"x" * S.MAX_ATTRIBUTE_BYTES)
    call(
        "key_copy", client.handle, client.open(name), c.c_char_p(copy.encode()), c.byref(spec), None
    )
    client.update(client.open(name), attributes=b"other")
    cluster("key", "delete", name)
    cluster("prf", "--key", name, code=2, says="no key")
    cluster("key", "undelete", name)
    assert outputs(client, name) == outputs(client, copy) == expected


def test_a_short_key_may_be_temporary_and_outlasts_refreshes(cluster, client):
    value = bytes(range(1, 17))
    key, name = client.load(value, "mimc"), cluster.load(value, kind="mimc")
    for _ in range(2):
        cluster("key", "refresh")
        assert client.prfs(key, [b"\0"]) == outputs(client, name)
    with pytest.raises(Failure, match="too long to be temporary"):
        client.make("create", "legendre")


def test_no_key_leaves_or_comes_from_another(cluster, client):
    name, kek = cluster.create("lowmc"), cluster.create("aes-128", "--allow", "wrap")
    cluster("key", "wrap", name, "--with", kek, code=3, says="not made extractable")
    with pytest.raises(Failure, match="not made extractable"):
        client.export(client.open(name))
    with pytest.raises(Failure, match="can only narrow"):
        client.copy(client.open(name), flags=S.KEY_EXTRACTABLE)
    parent = cluster.create("aes-128", "--allow", "derive")
    line = f"key derive child --from {parent} --type lowmc --label x"
    cluster(*line.split(), code=2, says="created, or imported whole")


@pytest.mark.parametrize(
    "options, value, says",
    [
        ("mimc", "ff" * 16, "below the prime"),
        ("legendre-paper", "00" * 2032 + "2d" + "00" * 14 + "80", "below the prime"),
        ("mimc", "01" * 15, "a mimc key has 16 bytes, not 15"),
        ("legendre2", "01" * 16385, "16384"),
        ("secret", "01" * 1025, "1 to 1024 bytes"),
        ("oprf", "00" * 32, "may be zero"),
        ("naor-reingold", "01" * 3200 + "00" * 32 + "01" * 4992, "may be zero"),
        ("mimc --extractable", "01" * 16, "never extractable"),
        ("mimc --component 1/2", "01" * 16, "imported whole"),
        ("mimc --check 000000", "01" * 16, "check value"),
        ("mimc --allow record", "01" * 16, "take mimc-256, legendre or legendre2"),
        ("legendre-paper --allow derive", "01" * 2048, "take mimc-256, legendre or legendre2"),
        ("mimc-256 --allow record,prf", "01" * 32, "one use"),
        ("mimc-256 --allow mac", "01" * 32, "prf, record or derive"),
        ("aes-128 --allow prf", "01" * 16, "cannot have"),
        ("aes-128 --allow wrap --child-type lowmc", "01" * 16, "a child is an AES key or a secret"),
    ],
    ids=lambda word: word[:30],
)
def test_an_unsound_key_is_refused(cluster, options, value, says):
    cluster(
        "key", "import", "bad", "--type", *options.split(), data=value.encode(), code=2, says=says
    )
    assert "bad" not in cluster.listing()


def test_a_long_key_is_read_as_an_editor_saves_it(cluster, client):
    value = bytes(range(1, 129)) * 128
    text = "\ufeff" + "".join(
        value[at : at + 16].hex(" ") + "\r\n" for at in range(0, len(value), 16)
    )
    cluster("key", "import", "saved", "--type", "legendre2", data=text.encode())
    cluster("key", "import", "raw", "--type", "legendre2", "--raw", data=value)
    assert outputs(client, "saved") == outputs(client, "raw")


def test_only_a_papers_key_warns(cluster):
    for kind in "mimc", "mimc-paper":
        for how, data in ("create", b""), ("import", b"01" * 16):
            with cluster.start(
                "key", how, cluster.new_name(), "--type", kind, stdin=-1, stderr=-1
            ) as process:
                said = process.communicate(data)[1]
            assert process.returncode == 0
            assert said.endswith(b"for real data take mimc\n") if "paper" in kind else said == b""


def test_a_purpose_is_shown(cluster):
    for allow, usages in (
        ("prf", ["prf"]),
        ("record", ["encrypt", "decrypt"]),
        ("derive", ["derive"]),
    ):
        key = json.loads(
            cluster("key", "show", cluster.create("mimc-256", "--allow", allow), "--json")
        )
        assert (key["type"], key["usages"]) == ("mimc-256", usages)
        assert key.get("child", {}).get("type") == ("aes-256" if allow == "derive" else None)
        cluster("prf", "--key", key["name"], code=0 if allow == "prf" else 3)


def test_the_policy_grants_counts_and_logs_each_message(own_cluster):
    cluster, name = own_cluster, own_cluster.create("lowmc")
    line, five = ("prf", "--key", name, "--lines"), b"secret\n" * 5
    cluster.grant("mac, encrypt, hash on symphony/*")
    cluster(*line, data=five, code=3, says="prf")
    cluster.grant("prf on symphony/*\nrate = 8/day")
    before = cluster.metrics(0)["operations_total"]
    cluster(*line, data=five)
    assert 5 <= cluster.metrics(0)["operations_total"] - before <= 6
    cluster(*line, data=five, code=None, says="8 operations per day")
    log = cluster.file(0, "audit.log").read_text()
    assert re.search(f"result=ok .* op=prf mechanism=prf .*key={name} .*count=5 ", log)


def test_no_front_end_takes_it_for_a_secret_key(own_cluster):
    cluster = own_cluster
    names = [cluster.create(kind) for kind in ("lowmc", "legendre2", "aes-128")]
    objects = pkcs11_tool(cluster, f"--pin {(cluster.folder / 'pin').read_text()} --list-objects")
    assert re.findall(rb"label: +(\S+)", objects) == [names[2].encode()]

    env = cluster.env | {"OPENSSL_MODULES": str(BUILD / "lib/ossl-modules")}
    line = "openssl mac -provider symphony -provider default -digest sha256"
    run(*line.split(), "-macopt", f"key:symphony:{names[2]}", "SYMPHONY-HMAC", env=env)
    for name in names[:2]:
        options = "-macopt", f"key:symphony:{name}", "SYMPHONY-HMAC"
        run(*line.split(), *options, env=env, code=1, says="takes no key of a PRF")
        cluster("key", "ref", name, code=2, says="OpenSSL cannot use")
        cluster("seal", "--key", name, code=2, says="takes no key of a PRF")
        with Client(cluster) as client:
            key = client.open(name)
            assert LIBRARY.symphony_key_get_reference(key, c.create_string_buffer(32)) == 0
            with pytest.raises(Failure, match="takes no key of a PRF"):
                client.tweaked_wrap(
                    key, S.UNWRAP, bytes(32), wrap_class=S.WRAPPED_DATA, type=S.KEY_SECRET
                )
