"""A GCM message that is known to be too long is refused before any work."""

import subprocess

import pytest

GIB = 1 << 30


@pytest.mark.parametrize("command, size", [("encrypt", GIB + 1), ("decrypt", 12 + GIB + 16 + 1)])
def test_a_file_past_the_limit_is_not_read(cluster, tmp_path, command, size):
    options = ["--key", cluster.create(), "--mode", "gcm"]
    with (tmp_path / "sparse").open("w+b", buffering=0) as file:
        file.truncate(size)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with cluster.start(command, *options, stdin=file, **pipes) as process:
            assert process.stdout.read(1) == b""
            assert b"1 GiB at most" in process.stderr.read()
        assert process.returncode == 2 and file.tell() <= 12
