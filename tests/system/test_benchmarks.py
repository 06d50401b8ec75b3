"""bench/failover.py still runs. Only a count is judged here, and no time."""

import re
import sys

import pytest
from cluster import run
from manual import ROOT
from sampling import long_run


def study(*words):
    return run(sys.executable, ROOT / "bench/failover.py", *words).decode()


@long_run
@pytest.mark.parametrize("name, size, targets", [("work", 20, 2), ("catch-up", 200, 1)])
def test_a_study_gives_each_figure_with_its_target(name, size, targets):
    assert len(re.findall("target: at most .*, (met|MISSED)", study(name, size))) == targets


@long_run
def test_a_host_that_stalls_holds_a_client_up_only_once():
    """A client that only rested from such a trio would be back within a minute."""
    assert re.findall(r"pauses in 70 s +(\d+)", study("staller", 70)) == ["1", "1"]
