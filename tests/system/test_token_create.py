"""symphony token create."""

import json
import os
import pty
import subprocess
from ctypes import c_char_p

import pytest
from library import Client, Failure, S, call, call_for_handle


def tokens(cluster):
    return {token["name"]: token for token in json.loads(cluster("token", "list", "--json"))}


def log_in(cluster, name, officer, user):
    with Client(cluster) as client:
        token = call_for_handle("open_token", client.handle, c_char_p(name.encode()))
        call("login", token, S.OFFICER, officer)
        call("login", token, S.USER, user)


@pytest.mark.parametrize(
    "text", [b"so 1\n 2345\n", b"so 1\r\n 2345", b"\xef\xbb\xbfso 1\r\xef\xbb\xbf 2345\r\r"]
)
def test_pins_come_from_standard_input(cluster, text):
    name = cluster.new_name()
    assert cluster("token", "create", name, data=text) == b""
    assert tokens(cluster)[name]["label"] == name
    log_in(cluster, name, b"so 1", b" 2345")
    cluster("token", "create", name, data=b"other\nother\n", code=2, says="exists already")
    with pytest.raises(Failure, match="wrong"):
        log_in(cluster, name, b"so 1", b"other")


def test_pins_come_from_files(cluster, tmp_path):
    (tmp_path / "so").write_text("officer\n")
    (tmp_path / "pin").write_text("user")
    files = ["--so-pin-file", tmp_path / "so", "--pin-file", tmp_path / "pin"]
    cluster("token", "create", "both", "--label", "Both files", *files)
    cluster("token", "create", "one", *files[:2], data=b"piped\n")
    assert tokens(cluster)["both"]["label"] == "Both files"
    log_in(cluster, "both", b"officer", b"user")
    log_in(cluster, "one", b"officer", b"piped")


@pytest.mark.parametrize("last, code", [(b"wxyz", 0), (b"wxyy", 2)])
def test_a_terminal_asks_twice_and_shows_nothing(cluster, last, code):
    name, (screen, terminal), shown = cluster.new_name(), pty.openpty(), b""
    with cluster.start("token", "create", name, stdin=terminal, stderr=terminal) as process:
        for asked, pin in enumerate([b"abcd", b"abcd", b"wxyz", last], 1):
            while shown.count(b"(not shown): ") < asked:
                shown += os.read(screen, 4096)
            os.write(screen, pin + b"\n")
    shown += os.read(screen, 4096)
    assert process.returncode == code and b"abcd" not in shown and b"wxy" not in shown
    assert (name in tokens(cluster)) == (code == 0)


@pytest.mark.parametrize(
    "data, says",
    [
        (b"", "no line with the officer's PIN"),
        (b"officer\n", "no line with the user's PIN"),
        (b"officer\n123\n", "the user's PIN has 3 bytes"),
        (b"officer\nuser\nmore\n", "more lines"),
        ("officer\nuser\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_pin_makes_no_token(cluster, data, says):
    cluster("token", "create", "bad", data=data, code=2, says=says)
    assert "bad" not in tokens(cluster)


def test_it_needs_the_grant(cluster, tmp_path):
    env = cluster.enrol(tmp_path, "mac on */*")
    cluster("token", "create", "t", data=b"1234\n5678\n", env=env, code=3, says="init on t/*")


def test_a_half_made_token_is_finished_by_its_officer_alone(cluster):
    slot = max(token["slot"] for token in tokens(cluster).values()) + 1
    with Client(cluster) as client:
        token = call_for_handle("open_token", client.handle, c_char_p(b"half"))
        call("token_init", token, slot, b"half", b"1234")
    cluster("token", "create", "half", data=b"4321\n5678\n", code=1, says="another officer's PIN")
    cluster("token", "create", "half", data=b"1234\n5678\n")
    log_in(cluster, "half", b"1234", b"5678")


def test_tokens_that_are_made_at_once_all_get_a_slot(cluster):
    runs = [cluster.start("token", "create", f"t{i}", stdin=subprocess.PIPE) for i in range(5)]
    for process in runs:
        process.stdin.write(b"1234\n5678\n")
        process.stdin.close()
    assert [process.wait() for process in runs] == [0] * 5
    assert len({tokens(cluster)[f"t{i}"]["slot"] for i in range(5)}) == 5
