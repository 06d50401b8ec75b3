"""Long inputs take constant memory. With SYMPHONY_TEST_ALL the stream has a gigabyte."""

import hashlib
import re
import subprocess
import threading
from pathlib import Path

import oracle
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from sampling import EVERYTHING, long_run

VALUE, IV, MEGABYTE = bytes(range(16)), bytes(16), 1 << 20


def peak_of(pid):
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def pipe_through(cluster, command, pieces):
    """Returns the digest of the output, and the command's peak memory before its input ends."""
    output = hashlib.sha256()
    with cluster.start(*command.split(), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def drain():
            while piece := process.stdout.read(MEGABYTE):
                output.update(piece)

        reader = threading.Thread(target=drain)
        reader.start()
        process.stdin.writelines(pieces)
        process.stdin.flush()
        peak = peak_of(process.pid)
        process.stdin.close()
        reader.join()
    assert process.returncode == 0
    assert all(peak_of(cluster.pid(party)) < 256 * MEGABYTE for party in range(3))
    return output.digest(), peak


def test_a_long_stream(cluster):
    pieces = [bytes(MEGABYTE)] * (1024 if EVERYTHING else 40)
    context, expected = Cipher(algorithms.AES(VALUE), modes.CTR(IV)).encryptor(), hashlib.sha256()
    for piece in pieces:
        expected.update(context.update(piece))
    command = f"encrypt --key {cluster.load(VALUE)} --mode ctr --iv {IV.hex()}"
    digest, peak = pipe_through(cluster, command, pieces)
    assert digest == expected.digest() and peak < 32 * MEGABYTE


@long_run
def test_a_million_lines(cluster):
    lines = [b"user-%d" % number for number in range(1000)]
    tags = "".join(oracle.tag("cmac", VALUE, line).hex() + "\n" for line in lines)
    command = f"mac --key {cluster.load(VALUE)} --alg cmac --lines"
    digest, peak = pipe_through(cluster, command, [b"\n".join(lines) + b"\n"] * 1000)
    assert digest == hashlib.sha256(tags.encode() * 1000).digest() and peak < 32 * MEGABYTE


def test_sealing_a_gigabyte(cluster):
    _, peak = pipe_through(cluster, f"seal --key {cluster.create()}", [bytes(MEGABYTE)] * 1024)
    assert peak < 32 * MEGABYTE


@long_run
def test_gcm_holds_64_mib_back_for_its_tag(cluster):
    data = bytes(64 * MEGABYTE)
    sealed = oracle.encrypt("gcm", VALUE, IV[:12], data)
    command = f"decrypt --key {cluster.load(VALUE)} --mode gcm --iv {IV[:12].hex()}"
    assert pipe_through(cluster, command, [sealed])[0] == hashlib.sha256(data).digest()
