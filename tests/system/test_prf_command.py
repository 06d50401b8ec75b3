"""`symphony prf` reads its messages rightly, whatever the function. So does the library."""

import hashlib
import json
import re

import pytest
from cluster import BUILD, run
from library import Failure, S
from manual import examples
from test_memory import MEGABYTE, pipe_through

MARK, WINDOW = b"\xef\xbb\xbf", 512 << 10


@pytest.fixture(scope="module")
def keys(cluster):
    return {kind: cluster.create(kind) for kind in ("mimc", "lowmc", "legendre-bit", "oprf")}


def printed(client, name, messages):
    return b"".join(out.hex().encode() + b"\n" for out in client.prfs(client.open(name), messages))


@pytest.mark.parametrize("kind", ["mimc", "lowmc", "oprf"])
def test_each_line_gets_the_output_of_that_message_alone(cluster, client, keys, kind):
    lines = [b"a" * length for length in (40, 0, 300, 14, 15, 3, 40)]
    expected = b"".join(printed(client, keys[kind], [line]) for line in lines)
    command = "prf", "--key", keys[kind]
    for text in b"\n".join(lines), MARK + b"\r\n".join(lines) + b"\r\n":
        assert cluster(*command, "--lines", data=text) == expected
    in_hex = MARK + b"".join(line.hex(" ").upper().encode() + b" \r\n" for line in lines)
    assert cluster(*command, "--lines", "--hex", data=in_hex) == expected
    assert cluster(*command, "--lines") == b""

    whole = printed(client, keys[kind], [b"a\n"])
    assert cluster(*command, data=b"a\n") == whole
    assert cluster(*command, "--hex", data=MARK + b"61\r\n0a\r\n") == whole
    assert cluster(*command) == printed(client, keys[kind], [b""])


@pytest.mark.parametrize("kind", ["mimc", "lowmc"])
def test_a_message_too_long_to_hold_is_hashed_as_it_comes(cluster, client, keys, kind):
    for length in WINDOW - 1, WINDOW, 2 * WINDOW + 5:
        lines = [b"before", b"x" * length, b"after"]
        expected = printed(client, keys[kind], lines)
        assert cluster("prf", "--key", keys[kind], "--lines", data=b"\r\n".join(lines)) == expected
        assert cluster("prf", "--key", keys[kind], data=lines[1]) == expected.splitlines(True)[1]


def test_a_digest_stands_for_its_long_message(client, keys):
    key, messages = client.open(keys["legendre-bit"]), [bytes([n]) * 256 for n in range(64)]
    digests = [hashlib.sha256(message).digest() for message in messages]
    assert client.prfs(key, digests, flags=S.HASHED) == client.prfs(key, messages)
    with pytest.raises(Failure, match="has 32 bytes, not 31"):
        client.prfs(key, [bytes(31)], flags=S.HASHED)
    with pytest.raises(Failure, match="has no flags"):
        client.prfs(client.open(keys["oprf"]), digests, flags=S.HASHED)


@pytest.mark.parametrize(
    "kind, options, text, says",
    [
        ("mimc", "--lines --hex", b"00\n0g\n", "line 2: it is not hex"),
        ("mimc", "--hex", b"abc", "standard input: it is not hex"),
        ("mimc", "--hex", "00".encode("utf-16"), "not hex in UTF-8"),
        ("mimc", "--hex", b"00" * WINDOW, "too long for --hex"),
        ("mimc", "--lines", "anna\n".encode("utf-16"), "UTF-16"),
        ("mimc", "--protocol m4r", b"", "one of auto, basic, cube"),
        ("mimc", "--protocol fast", b"", "--protocol"),
        ("mimc", "--blinded", b"", "only an oprf key"),
        ("oprf", "--protocol log", b"", "only one protocol"),
        ("oprf", "--lines", b"a\n" + b"b" * 65536, "line 2"),
        ("oprf", "--lines", b"b" * 2 * WINDOW, "line 1 is too long"),
        ("oprf", "--blinded --lines", b"00" * 32, "line 1"),
    ],
    ids=lambda word: word if isinstance(word, str) else "",
)
def test_bad_input_is_refused_with_its_place(cluster, keys, kind, options, text, says):
    assert (
        cluster("prf", "--key", keys[kind], *options.split(), data=text, code=2, says=says) == b""
    )


def test_another_key_is_refused(cluster):
    cluster("prf", "--key", cluster.create(), code=2, says="takes the key of a PRF")


def test_lines_take_constant_memory(cluster, client, keys):
    line, count = b"x" * 399, 100_000
    pieces = [(line + b"\n") * 1000] * (count // 1000)
    digest, peak = pipe_through(cluster, f"prf --key {keys['lowmc']} --lines", pieces)
    assert digest == hashlib.sha256(printed(client, keys["lowmc"], [line]) * count).digest()
    assert peak < 32 * MEGABYTE


def test_bench_puts_the_papers_figures_beside_both_protocols(cluster):
    rows = json.loads(cluster("bench", "--op", "lowmc-paper", "--json"))["prfs"]
    assert [(row["protocol"], row["paper_per_second"]) for row in rows] == [
        ("vector", 591),
        ("m4r", 475),
    ]
    assert all(row["per_second"] > 0 and row["rounds"] > 13 for row in rows)


def test_the_manuals_private_join(own_cluster, tmp_path):
    env = own_cluster.env | {"PATH": f"{BUILD / 'bin'}:/usr/bin:/bin"}
    script = "".join(examples("docs/prfs.md", "sh")[:4])
    result = run("bash", "-eo", "pipefail", "-c", script, cwd=tmp_path, env=env).decode()
    assert result == examples("docs/prfs.md", "text")[0]
    for name in "clinic.tags", "pharmacy.tags":
        assert re.fullmatch(r"([0-9a-f]{32},\w+\n){3}", (tmp_path / name).read_text())
    assert own_cluster.listing() == {}


def test_the_manuals_c_example(cluster, client, tmp_path):
    cluster("key", "create", "tags", "--type", "mimc")
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "example.c").write_text(examples("docs/prfs.md", "c")[0])
    result = run("sh", "-ec", examples("docs/library.md", "sh")[0], cwd=tmp_path, env=cluster.env)
    assert result == printed(client, "tags", [b"anna", b"bert"])
