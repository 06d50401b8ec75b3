"""What the command prints of tokens, of the cluster and of text that others wrote."""

import hashlib
import json
import re
import struct
from ctypes import c_char_p

import pytest
from cluster import MPCCTL, MPCD, run
from library import Failure, S, call, call_for_handle

CONTROLS = [b"\x1b[2J", b"\x7f", b"\xc2\x9b", b"\x9b", b"\xc0\x9b", b"\xed\xa0\x80", b"\xe9"]


def is_printable(output):
    return not re.search("[\0-\t\v-\x1f\x7f-\x9f]", output.decode())


def tokens(cluster):
    return {token["name"]: token for token in json.loads(cluster("token", "list", "--json"))}


def new_token(cluster, client, label):
    name, slot = cluster.new_name(), len(tokens(cluster)) + 1
    token = call_for_handle("open_token", client.handle, c_char_p(name.encode()))
    call("token_init", token, slot, label, b"1234")
    return name, token


@pytest.mark.parametrize("label", ["clé", '"\\', "🔑", "\x1b[2J\x7f\x9b"])
def test_json_gives_a_label_back(cluster, client, label):
    name, _ = new_token(cluster, client, label.encode())
    assert tokens(cluster)[name]["label"] == label
    assert is_printable(cluster("token", "list", "--json") + cluster("token", "list"))
    assert not label.isprintable() or label.encode() in cluster("token", "list")


def test_a_label_that_is_not_utf8_gives_valid_json(cluster, client):
    name, _ = new_token(cluster, client, b"cl\xe9 \xc3")
    assert tokens(cluster)[name]["label"] == "cl\ufffd \ufffd"
    assert is_printable(cluster("token", "list"))


@pytest.mark.parametrize("role", ["user", "officer"])
def test_a_locked_pin_shows(cluster, client, role):
    name, token = new_token(cluster, client, b"label")
    call("login", token, S.OFFICER, b"1234")
    call("set_pin", token, S.USER, b"5678")
    warning = f"the {role}'s PIN of token '{name}' is locked".encode()
    for _ in range(S.MAX_PIN_TRIES):
        assert tokens(cluster)[name].get(f"{role}_pin") == "set"
        assert warning not in cluster("doctor")
        with pytest.raises(Failure, match="wrong"):
            call("login", token, getattr(S, role.upper()), b"wrong")
    assert tokens(cluster)[name][f"{role}_pin"] == "locked"
    assert re.search(f"{name} .*{role}('s)? PIN locked", cluster("token", "list").decode())
    assert warning in cluster("doctor")


def public_lines(cluster):
    return b"".join(cluster.control(party, "line") for party in range(3))


def test_the_fingerprint_has_256_bits_and_its_released_half_is_taken(cluster, tmp_path):
    lines = public_lines(cluster)
    keys = [bytes.fromhex(line.split()[3]) for line in lines.decode().splitlines()]
    fields = b"".join(struct.pack(">Q", len(x)) + x for x in [b"symphony cluster", *keys])
    whole = hashlib.blake2b(fields, digest_size=32).digest()
    assert cluster.fingerprint() == whole.hex(":", 2)
    cluster("client", "create", tmp_path, "--fingerprint", whole[:16].hex(":", 2), data=lines)
    for given, code in [
        (whole, 0),
        (whole[:16], 0),
        (whole[:31] + bytes([whole[31] ^ 1]), 1),
        (whole[16:], 1),
        (whole[:24], 2),
        (whole[:8], 2),
        (b"", 2),
    ]:
        cluster("client", "update", tmp_path, "--fingerprint", given.hex(), data=lines, code=code)
        cluster.control(0, "join", "--fingerprint", given.hex(), data=lines, code=code)


@pytest.mark.parametrize("control", CONTROLS)
def test_a_public_line_cannot_steer_the_terminal(cluster, tmp_path, control):
    lines = public_lines(cluster)
    create = ["client", "create", tmp_path, "--fingerprint", cluster.fingerprint()]
    address = lines.replace(b"127.0.0.1", b"a" + control, 1)
    cluster(*create, data=address, code=2, says="the address 'a?")
    cluster(*create, data=lines.replace(b" 0 ", b" a" + control + b" ", 1), code=2, says="'a?")


def test_a_daemons_failure_reaches_terminal_and_log_printable(own_cluster):
    with own_cluster.file(0, "policy.conf").open("ab") as policy:
        policy.write(b"allow = a" + b"".join(CONTROLS) + b" on */*\n")
    own_cluster.control(0, "reload", code=2, says="'a?[2J")
    run(MPCD, "--check", "-c", own_cluster.file(0, "mpcd.conf"), code=2, says="'a?[2J")
    log = own_cluster.file(0, "mpcd.log").read_bytes()
    assert b"a?[2J" in log and is_printable(log)


def test_a_backup_opens_with_the_released_half_of_the_fingerprint(cluster, tmp_path):
    key, backup = tmp_path / "key", tmp_path / "backup"
    public_key = run(MPCCTL, "backup-key", "-o", key).decode().strip()
    cluster.control(0, "backup", "--to", public_key, "-o", backup)
    whole = cluster.fingerprint().replace(":", "")
    for given, code in (whole, 0), (whole[:32], 0), (whole[32:], 1), (whole[:32] * 2, 1):
        files = ["--key", key, "-i", backup]
        run(MPCCTL, "restore", "--dry-run", *files, "--fingerprint", given, code=code)
