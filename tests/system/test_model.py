"""spin tries every run of the ledger's model: the rules suffice, and each of them is needed."""

import re
import subprocess
from pathlib import Path

import pytest
from sampling import long_run

MODEL = Path(__file__).parents[1] / "model" / "ledger.pml"


def run(folder, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def search(folder, settings, optimise):
    """The verifier's report. It stops at the first violation."""
    run(folder, "spin", *(f"-D{setting}" for setting in settings.split()), "-a", MODEL)
    run(folder, "cc", optimise, "-w", "-DSAFETY", "-DNOREDUCE", "-DMEMLIM=4096", "pan.c", "-opan")
    return run(folder, "nice", "-n", "19", "./pan", "-n", "-w22")


def violation(folder, settings):
    report = search(folder, settings, "-O0")
    found = re.search(r"assertion violated (\w+)", report)
    assert found, report
    return found[1]


@pytest.mark.parametrize(
    "size",
    [
        "TERMS=3 HEIGHTS=2",
        "TERMS=4 HEIGHTS=1",
        "TERMS=3 HEIGHTS=1 REPLACE",
        pytest.param("TERMS=3 HEIGHTS=2 REPLACE", marks=long_run),
    ],
)
def test_no_run_breaks_an_invariant(tmp_path, size):
    report = search(tmp_path, size, "-O1")
    print(report)
    assert "errors: 0" in report
    # A search that is cut short reports no errors either.
    assert not re.search("MEMLIM|out of memory|depth too small|not completed", report)


@pytest.mark.parametrize("size", ["HEIGHTS=2", "HEIGHTS=1 REPLACE"])
def test_a_change_is_acknowledged_in_the_last_term(tmp_path, size):
    assert violation(tmp_path, f"SHOW_PROGRESS {size}") == "no_progress"


FORKED = "no_fork"
LOST = "nothing_lost|nothing_stale"
EITHER = f"{FORKED}|{LOST}"


@pytest.mark.parametrize(
    ("fault", "harm"),
    [
        ("QUORUM=2", EITHER),
        ("STARTS_FROM_OLDER", LOST),
        ("REPORTS_AFTER_START", LOST),
        ("FORGETS_BLOCK", FORKED),
        ("FORGETS_START", EITHER),
        ("ACKNOWLEDGES_ALONE", LOST),
        ("ACKNOWLEDGES_ACROSS_TERMS TERMS=4 HEIGHTS=1", LOST),
        ("COUNTS_OLD_HOST REPLACE HEIGHTS=1", LOST),
        ("KEEPS_OLD_HOST REPLACE HEIGHTS=1", LOST),
    ],
)
def test_an_invariant_breaks_without_each_rule(tmp_path, fault, harm):
    assert re.fullmatch(harm, violation(tmp_path, fault))
