"""A call of the PKCS#11 module costs no more among many sessions and objects than among few."""

import re
import shutil

import pytest
from cluster import BUILD, run

FEW, MANY = 50, 1000


def instructions(cluster, folder, size):
    """For one call of each function, in tests/pkcs11/crowd.c."""
    counts = folder / f"counts-{size}"
    pin = (cluster.folder / "pin").read_text()
    env = cluster.env | {"CROWD": str(size), "PIN": pin, "CK_FORK": "no", "LD_BIND_NOW": "1"}
    options = ["--tool=callgrind", "--compress-strings=no", f"--callgrind-out-file={counts}"]
    assert b"100%" in run("valgrind", *options, BUILD / "tests/pkcs11_user", env=env)

    # A call site has the callee's name, the number of calls, and then their whole cost.
    sites = re.findall(
        r"^cfn=(C_\w+)\ncalls=(\d+) .*\n\S+ (\d+)$", counts.read_text(), re.MULTILINE
    )
    busiest = sorted(sites, key=lambda site: int(site[1]))
    return {name: int(cost) / int(calls) for name, calls, cost in busiest}


@pytest.mark.skipif(not shutil.which("valgrind"), reason="it needs valgrind")
def test_calls_do_not_grow_with_the_crowd(own_cluster, tmp_path):
    few, many = (instructions(own_cluster, tmp_path, size) for size in (FEW, MANY))
    growth = {
        name: many[name] / few[name] for name in ("C_CloseSession", "C_FindObjects", "C_Login")
    }

    # A tree of handles gets deeper, which is all the growth that there may be.
    assert max(growth.values()) < 1.5, growth
