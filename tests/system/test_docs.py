"""The examples in the manual work."""

import os
import re

import oracle
from cluster import BUILD, run
from manual import ROOT, examples


def test_the_readmes_first_steps(tmp_path):
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "README.md").write_text("first\nsecond\n")
    script = examples("README.md", "sh")[1].replace("/tmp/", f"{tmp_path}/")
    assert re.fullmatch(b"first\n[0-9a-f]{64}\n", run("bash", "-c", script, cwd=tmp_path))


def test_the_c_example(cluster, tmp_path):
    value = os.urandom(32)
    cluster("key", "import", "ids", "--type", "secret", "--raw", data=value)
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "example.c").write_text(examples("docs/library.md", "c")[0])
    printed = run("sh", "-ec", examples("docs/library.md", "sh")[0], cwd=tmp_path, env=cluster.env)
    assert printed.decode() == oracle.tag("hmac-sha256", value, b"hello").hex()


def test_the_map_of_rules_names_the_tests_that_kill_the_mutants():
    table = (ROOT / "docs/security.md").read_text().split("| Rule | Tests")[1]
    mutants = (ROOT / "tests/mutants.cmake").read_text()
    killers = set(re.findall(r"\s\w+_test\s+(\w+)\s", mutants)) | {"daemon_time_test"}
    assert set(re.findall(r"`(\w+)`", table)) == killers
