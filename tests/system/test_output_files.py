"""-o with links, descriptors and lesser file systems, and what a killed program leaves."""

import hashlib
import os
import signal
import subprocess
from pathlib import Path

import pytest
from cluster import MPCCTL, SYMPHONY, eventually, run

HASH = ["hash", "--alg", "sha3-256"]
DIGEST = hashlib.sha3_256(b"").hexdigest() + "\n"


@pytest.fixture(scope="module", params=["local", "NFS", "NO_LINKS"])
def env(request, cluster, tmp_path_factory):
    """For a program that sees such a file system."""
    if request.param == "local":
        return cluster.env
    shim = tmp_path_factory.mktemp("shim") / "shim.so"
    source = Path(__file__).with_name("lesser_file_system.c")
    run("cc", "-shared", "-fPIC", f"-D{request.param}", source, "-o", shim)
    return cluster.env | {"LD_PRELOAD": str(shim)}


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_program_leaves_nothing(cluster, env, tmp_path, number):
    key, out = cluster.create("secret"), tmp_path / "out"
    sealed = cluster("seal", "--key", key, data=bytes(2 << 20))
    out.write_text("old")
    command = [SYMPHONY, "unseal", "--key", key, "-o", out]
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, process_group=0) as process:
        process.stdin.write(sealed[:-1])
        process.stdin.flush()
        os.killpg(process.pid, number)
    eventually(lambda: list(tmp_path.iterdir()) == [out], seconds=5)
    assert out.read_text() == "old"


def test_a_file_is_made_private_and_replaced_with_its_mode(cluster, env, tmp_path):
    out = tmp_path / "out"
    cluster(*HASH, "-o", out, data=b"x", env=env)
    assert out.stat().st_mode & 0o777 == 0o600
    out.chmod(0o640)
    cluster(*HASH, "-o", out, env=env)
    assert (out.read_text(), out.stat().st_mode & 0o777) == (DIGEST, 0o640)
    assert list(tmp_path.iterdir()) == [out]


def test_a_set_up_is_written_and_a_backup_replaces_nothing(cluster, env, tmp_path):
    cluster.enrol(tmp_path / "first", "mac on */*")
    command = ["client", "create", tmp_path / "c", "--fingerprint", cluster.confirmed]
    key = cluster(*command, data=cluster.lines, env=env).decode().strip()
    assert sorted(os.listdir(tmp_path / "c")) == ["client.conf", "client.key"]
    backup = ["backup", "--to", key, "-o", tmp_path / "backup", "-c", cluster.file(0, "mpcd.conf")]
    run(MPCCTL, *backup, env=env)
    first = (tmp_path / "backup").read_bytes()
    run(MPCCTL, *backup, env=env, code=2, says="exists")
    assert (tmp_path / "backup").read_bytes() == first
    assert sorted(os.listdir(tmp_path)) == ["backup", "c", "first"]


@pytest.mark.parametrize("name", ["/dev/fd/1", "/proc/self/fd/1"])
@pytest.mark.parametrize("mode", ["a", "w"])
def test_a_descriptor_is_written_where_it_stands(cluster, tmp_path, name, mode):
    # A link like /dev/stdout. A faulty program that root runs would replace the real one.
    link = tmp_path / "stdout"
    link.symlink_to(name)
    with (tmp_path / "log").open(mode) as log:
        print("before", file=log, flush=True)
        assert cluster.start(*HASH, "-o", link, stdin=subprocess.DEVNULL, stdout=log).wait() == 0
        print("after", file=log)
    assert (tmp_path / "log").read_text() == f"before\n{DIGEST}after\n"


def test_a_dangling_link_is_written_through(cluster, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "first").symlink_to("sub/second")
    (tmp_path / "sub/second").symlink_to("file")
    cluster(*HASH, "-o", "first", cwd=tmp_path)
    assert (tmp_path / "first").is_symlink() and (tmp_path / "sub/file").read_text() == DIGEST


def test_a_loop_of_links_is_refused(cluster, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    cluster(*HASH, "-o", tmp_path / "loop", code=2, says="symbolic links")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's link")
def test_a_strangers_link_in_a_shared_folder_is_not_followed(cluster, tmp_path):
    tmp_path.chmod(0o1777)
    (tmp_path / "link").symlink_to("victim")
    os.lchown(tmp_path / "link", 12345, 12345)
    cluster(*HASH, "-o", tmp_path / "link", code=2, says="Permission denied")
    assert not (tmp_path / "victim").exists()
