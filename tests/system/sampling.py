"""By default the slow tests take a sample of their cases. SYMPHONY_TEST_ALL leaves nothing out."""

import os
from collections import defaultdict

import pytest

EVERYTHING = bool(os.environ.get("SYMPHONY_TEST_ALL"))

long_run = pytest.mark.skipif(not EVERYTHING, reason="SYMPHONY_TEST_ALL=1 runs it")


def sample(cases, stride):
    return cases if EVERYTHING else cases[::stride]


def out_of_turn(items):
    """Of the cases that differ only in a parameter that is marked `in_turns`, all but one."""
    groups = defaultdict(list)
    for item in items:
        mark = item.get_closest_marker("in_turns")
        params = item.callspec.params if hasattr(item, "callspec") else {}
        if mark and mark.args[0] in params:
            others = repr(params | {mark.args[0]: None})
            groups[item.path, item.originalname, others].append(item)
    return [
        item
        for turn, group in enumerate(groups.values())
        for item in group
        if not EVERYTHING and item is not group[turn % len(group)]
    ]
