"""By default the slow tests take a sample of their cases. SYMPHONY_TEST_ALL leaves nothing out.

SYMPHONY_SAMPLE says which sample. ctest sets it from the commit: see tests/sample.cmake.
"""

import os
import random
from collections import defaultdict
from itertools import count

import pytest

EVERYTHING = bool(os.environ.get("SYMPHONY_TEST_ALL"))
SAMPLE = os.environ.get("SYMPHONY_SAMPLE", "0")

long_run = pytest.mark.skipif(not EVERYTHING, reason="SYMPHONY_TEST_ALL=1 runs it")


def dice(*purpose):
    """They fall alike for one sample and purpose, and independently for any other."""
    return random.Random(repr((SAMPLE, purpose)))


def sample(cases, stride, purpose=None):
    """One case in each `stride`. Every case is in some sample."""
    if EVERYTHING:
        return cases
    return cases[dice(purpose, len(cases)).randrange(min(stride, len(cases))) :: stride]


def sample_of_all_numbers(stride, purpose=None):
    return count(sample(range(stride), stride, purpose)[0], 1 if EVERYTHING else stride)


def can_run(item):
    return not any(mark.args[0] for mark in item.iter_markers("skipif"))


def out_of_turn(items):
    """Of the cases that differ only in a parameter that is marked `in_turns`, all but one."""
    groups, left_out = defaultdict(list), []
    for item in items:
        mark = item.get_closest_marker("in_turns")
        params = item.callspec.params if hasattr(item, "callspec") else {}
        if mark and mark.args[0] in params and not EVERYTHING:
            others = repr(params | {mark.args[0]: None})
            groups[item.path, item.originalname, others].append(item)
    for turn, group in enumerate(groups.values()):
        able = list(filter(can_run, group)) or group
        first = dice(group[0].path.name).randrange(len(able))
        left_out += [item for item in group if item is not able[(first + turn) % len(able)]]
    return left_out
