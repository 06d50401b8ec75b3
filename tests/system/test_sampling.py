"""Over the commits, the samples reach every case."""

import os
import re
import sys
from pathlib import Path

import pytest
import sampling
from cluster import run

SUITE = """
import pytest
missing = pytest.param("b", marks=pytest.mark.skipif(True, reason="it is not installed"))
@pytest.mark.in_turns("tool")
@pytest.mark.parametrize("tool", ["a", missing, "c"])
def test_it(tool): pass
"""


@pytest.mark.parametrize("count, stride", [(66, 4), (3, 3), (5, 13), (200, 61)])
def test_every_case_is_in_some_sample_and_no_sample_is_empty(monkeypatch, count, stride):
    monkeypatch.setattr(sampling, "EVERYTHING", False)
    reached = set()
    for commit in range(1000):
        monkeypatch.setattr(sampling, "SAMPLE", f"{commit:08x}")
        taken = sampling.sample(range(count), stride)
        assert 0 < len(taken) <= count // stride + 1
        assert taken == sampling.sample(range(count), stride)
        reached.update(taken)
    assert reached == set(range(count))


def test_turns_go_among_the_cases_that_can_run(tmp_path):
    (tmp_path / "test_turns.py").write_text(SUITE)
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "SYMPHONY_TEST_ALL": ""}
    listing = sys.executable, "-m", "pytest", "-q", "-rA", "-p", "conftest"

    def report(commit):
        return run(*listing, env=env | {"SYMPHONY_SAMPLE": commit}, cwd=tmp_path)

    chosen = {tuple(re.findall(rb"PASSED \S*\[(\w)\]", report(str(commit)))) for commit in range(4)}
    assert chosen == {(b"a",), (b"c",)}
