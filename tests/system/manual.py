"""The examples in the manual, for tests to run."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def command_lines(page):
    return [
        line for block in examples(page, "sh") for line in block.replace("\\\n", "").splitlines()
    ]
