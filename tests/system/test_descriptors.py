"""No socket or file takes the place of a closed standard stream."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from cluster import MPCCTL, MPCD, SYMPHONY, run


def closing(redirections, *command, **options):
    return run("sh", "-c", f'exec "$@" {redirections}', "sh", *command, **options)


@pytest.mark.parametrize("plain", [b"secret", b""])
@pytest.mark.parametrize("out", [[], ["-o", "/proc/self/fd/1"]])
def test_a_closed_output_is_an_error(cluster, plain, out):
    key = cluster.create("secret")
    sealed = cluster("seal", "--key", key, data=plain)
    command = [SYMPHONY, "unseal", "--key", key, *out]
    closing(">&-", *command, data=sealed, env=cluster.env, code=2, says="cannot write")


@pytest.mark.parametrize("source", [[], ["-i", "/dev/stdin"]])
def test_a_closed_input_is_not_an_empty_one(cluster, tmp_path, source):
    command = [SYMPHONY, "hash", "--alg", "sha256", *source, "-o", tmp_path / "out"]
    closing("<&-", *command, env=cluster.env, code=2, says="cannot read")
    assert list(tmp_path.iterdir()) == []


def test_every_program_reports_what_it_could_not_print(cluster):
    config = cluster.file(0, "mpcd.conf")
    for command in (
        [SYMPHONY, "token", "list"],
        [MPCCTL, "status", "-c", config],
        [MPCD, "--check", "-c", config],
        [MPCD, "--version"],
    ):
        closing(">&-", *command, env=cluster.env, code=None, says="cannot write the output")


def test_a_stream_that_is_not_used_may_be_closed(cluster, tmp_path):
    key, file = cluster.create("secret"), tmp_path / "file"
    file.write_bytes(b"plain")
    command = [SYMPHONY, "seal", "--key", key, "-i", file, "-o", file]
    closing("<&- >&- 2>&-", *command, env=cluster.env)
    assert cluster("unseal", "--key", key, "-i", file) == b"plain"


def test_a_daemon_without_streams_logs_into_none_of_its_files(own_cluster):
    own_cluster.kill(0)
    config = own_cluster.file(0, "mpcd.conf")
    with subprocess.Popen(["sh", "-c", 'exec "$0" -c "$1" <&- >&- 2>&-', MPCD, config]) as daemon:
        try:
            own_cluster.await_service()
            assert own_cluster.pid(0) == daemon.pid
            assert [os.readlink(f"/proc/{daemon.pid}/fd/{fd}") for fd in range(3)] == ["/"] * 3
        finally:
            daemon.terminate()


LIBRARY_USER = """
import ctypes, os, sys
from library import call, call_for_handle
for fd in range(3):
    os.close(fd)
client = call_for_handle("open", None)
call_for_handle("key_open", client, ctypes.c_char_p(sys.argv[1].encode()))
os._exit(10 + sum(os.path.lexists(f"/proc/self/fd/{fd}") for fd in range(3)))
"""


def test_the_library_leaves_closed_streams_closed(cluster):
    command = [sys.executable, "-c", LIBRARY_USER, cluster.create()]
    run(*command, env=cluster.env, cwd=Path(__file__).parent, code=10)
