#!/usr/bin/python3
"""Times the vTPM's commands at their largest sizes, beside what Linux's driver allows them."""

import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "system"))
from cluster import Cluster
from tpms import HASHES, MODES, SEALED_TEMPLATE, Tpm, cipher_template, enrol, hmac_template

RUNS = 15
DATA = bytes(1024)

# In milliseconds, from tpm2_calc_ordinal_duration() in drivers/char/tpm/tpm2-cmd.c.
LIMITS = {"SequenceUpdate": 750, "SequenceComplete": 750}
LIMITS |= {"VerifySignature": 30000, "CreateLoaded": 30000}
DEFAULT_LIMIT = 120000

times: dict[tuple[str, str], list[float]] = defaultdict(list)


def timed(command: str, case: str, function: Callable[..., object], *arguments: object) -> object:
    start = time.perf_counter()
    result = function(*arguments)
    times[command, case].append(1000 * (time.perf_counter() - start))
    return result


def run_once(tpm: Tpm) -> None:
    """Each key is new, so its first command finds nothing in the daemons' caches."""
    item = timed("CreateLoaded", "seal", tpm.create, SEALED_TEMPLATE, os.urandom(128))
    timed("Unseal", "", tpm.unseal, item)
    for mode in MODES:
        tpm.flush_all()
        key, iv = tpm.create(cipher_template(256)), b"" if mode == "ecb" else bytes(16)
        timed("EncryptDecrypt2", mode, tpm.cipher, key, mode, iv, DATA)
    for name in ["cmac", *HASHES]:
        template = cipher_template(256) if name == "cmac" else hmac_template(name)
        tpm.flush_all()
        timed("MAC", name, tpm.mac, tpm.create(template), name, DATA)
        tpm.flush_all()
        key = tpm.create(template)
        sequence = tpm.start(key, name)
        for _ in range(2):
            timed("SequenceUpdate", name, tpm.update, sequence, DATA)
        timed("SequenceComplete", name, tpm.complete, sequence, DATA)
    signature = timed("Sign", name, tpm.sign, key, DATA[:64])
    timed("VerifySignature", name, tpm.verify, key, DATA[:64], signature)
    tpm.flush_all()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cluster = Cluster(folder / "cluster")
        try:
            cluster.up()
            enrol(cluster, folder / "client.conf")
            with Tpm(folder, folder / "client.conf").running() as tpm:
                for _ in range(RUNS):
                    run_once(tpm)
        finally:
            cluster.down()

    print(f"{'command':26}{'median ms':>10}{'worst ms':>10}{'limit ms':>10}")
    for (command, case), each in sorted(times.items()):
        figures = statistics.median(each), max(each), LIMITS.get(command, DEFAULT_LIMIT)
        print(f"{command + ' ' + case:26}" + "".join(f"{figure:10.0f}" for figure in figures))


if __name__ == "__main__":
    main()
