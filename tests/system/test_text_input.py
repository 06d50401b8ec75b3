"""Text as people save it gives the clean file's result, or a refusal that names the cause."""

import hashlib

import pytest

MARK, WINDOW = b"\xef\xbb\xbf", 512 << 10
LINES = ["hash", "--alg", "sha3-256", "--lines"]


def digests(*lines):
    return "".join(hashlib.sha3_256(line).hexdigest() + "\n" for line in lines).encode()


@pytest.mark.parametrize(
    "text",
    [
        MARK + b"anna\r\n" + MARK + b"bert\r\n",
        b"anna\n" + MARK + MARK + b"bert",
        b"anna\nbert\n" + MARK,
    ],
)
def test_files_with_marks_may_be_joined(cluster, text):
    assert cluster(*LINES, data=text) == digests(b"anna", b"bert")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("text", ["anna\nbert\n", "anna\r\nbert", "anna", "李\n王\n", "李\r王"])
def test_utf16_is_refused(cluster, encoding, text):
    assert cluster(*LINES, data=text.encode(encoding), code=2, says="UTF-16") == b""


@pytest.mark.parametrize(
    "text, says",
    [
        (b"anna\rbert\r", "line 1 has a carriage return"),
        (b"anna\nbert\rcarl\n", "line 2 has a carriage return"),
        (b"anna\r\r\n", "line 1 has a carriage return"),
        (b"anna\r" * WINDOW, "line 1 has a carriage return"),
        (MARK + b"anna" + MARK + b"bert\n", "line 1 has a byte order mark"),
        (b"x" * (WINDOW - 2) + MARK, "line 1 has a byte order mark"),
        (b"anna\n" + "bert\n".encode("utf-16"), "line 2 is UTF-16"),
    ],
    ids=range(7),
)
def test_a_line_that_may_be_two_is_refused(cluster, text, says):
    assert cluster(*LINES, data=text, code=2, says=says) == b""


def test_raw_takes_such_bytes_as_data(cluster):
    text = MARK + b"a\rb\r\n" + MARK + b"c\0\n"
    assert cluster(*LINES, "--raw", data=text) == digests(b"a\rb", MARK + b"c\0")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_hex_in_utf16_is_refused_as_that(cluster, encoding):
    parent = cluster.create("aes-128", "--allow", "wrap")
    wrapped = cluster("key", "wrap", cluster.create("aes-128", "--extractable"), "--with", parent)
    unwrap = ["key", "unwrap", "copy", "--with", parent, "--type", "aes-128"]
    cluster(*unwrap, data=f"{wrapped.hex()}\r\n".encode(encoding), code=2, says="UTF-16")


def test_a_configuration_may_be_joined_from_files_with_marks(cluster):
    joined = cluster.folder / "joined.conf"
    joined.write_bytes(cluster.config.read_bytes().replace(b"[", MARK + b"["))
    cluster("status", env=cluster.env | {"SYMPHONY_CONFIG": str(joined)})
