"""--json says what the text says, in the fields that the manual lists."""

import json
import re
import subprocess

import pytest
from cluster import MPCCTL, eventually, run
from manual import ROOT

MANUAL = (ROOT / "docs/json.md").read_text()


def parsed(output):
    assert re.fullmatch(rb"[ -~]*\n", output)
    report = json.loads(output)
    assert names(report) <= set(re.findall(r"`(\w+)`", MANUAL))
    return report


def names(value):
    if isinstance(value, dict):
        return set(value).union(*map(names, value.values()))
    return set().union(*map(names, value)) if isinstance(value, list) else set()


def ask(cluster, party, *words, **options):
    if words == ("status",) and not options:
        cluster.await_service()
    return parsed(cluster.control(party, *words, "--json", **options))


def test_status_has_the_manuals_fields_and_the_facts_of_the_text(cluster):
    cluster.create()
    cluster.await_stores()
    status, text = ask(cluster, 1, "status"), cluster.report(1)
    table = MANUAL.split("## mpcctl status")[1].split("##")[0]
    first_column = "".join(re.findall(r"^\|(.*?)\|", table, re.M))
    assert set(status) == set(re.findall(r"`(\w+)`", first_column))
    for line in [
        "party        1, mpcd {version}, {kernel}, {io}",
        "fingerprint  {fingerprint}",
        "table        term {term}, height {height}, root {root}",
        "keeper       party {keeper}",
        "store        {store} with the peers'",
        "objects      {objects}, and {deleted} deleted",
        "epoch        {epoch}",
    ]:
        assert line.format(**status) in text.splitlines()
    assert {peer["party"]: peer["state"] for peer in status["peers"]} == dict.fromkeys(
        [0, 2], "in step"
    )
    assert status["objects"] > 0
    assert (status["error"], status["changes_stopped"], status["warnings"]) == (None, None, [])


def test_a_failure_keeps_its_exit_code_and_gives_its_cause(own_cluster):
    fields = set(ask(own_cluster, 0, "status"))
    own_cluster.kill(2)
    eventually(lambda: "party 2 is down" in own_cluster.report(0))
    status = ask(own_cluster, 0, "status", code=4)
    assert set(status) == fields and status["peers"][1]["state"] == "down"
    own_cluster.control(0, "status", code=4, says="party 2")
    assert "party 2" in status["error"]
    assert "no daemon answers" in ask(own_cluster, 2, "status", code=4)["error"]

    doctor = parsed(own_cluster("doctor", "--json", code=4))
    assert [answer["party"] for answer in doctor["answers"]] == [0, 1] and not doctor["serves"]
    text = own_cluster("doctor", code=4).decode()
    assert "PROBLEM  {finding}\n         {advice}\n".format(**doctor["problems"][-1]) in text


def test_doctor_of_four_hosts(four_hosts):
    doctor = parsed(four_hosts("doctor", "--json"))
    assert doctor["serves"] and doctor["problems"] == [] and len(doctor["trios"]) == 4
    assert doctor["fingerprint"] == ask(four_hosts, 3, "status")["fingerprint"]


def test_a_client_at_one_host_and_its_audit_line(cluster, tmp_path):
    lines = "".join(ask(cluster, party, "line")["line"] + "\n" for party in range(3)).encode()
    create = ["client", "create", tmp_path, "--json"]
    fingerprint = parsed(cluster(*create, data=lines, code=2))["fingerprint"]
    key = parsed(cluster(*create, "--fingerprint", fingerprint, data=lines))["public_key"]
    watch = [MPCCTL, "audit", "watch", "--json", "-c", cluster.file(0, "mpcd.conf")]
    with (tmp_path / "seen").open("wb") as seen, subprocess.Popen(watch, stdout=seen) as watcher:
        try:
            eventually(lambda: cluster.control(0, "reload") or (tmp_path / "seen").read_bytes())
            enrolled = ask(cluster, 0, "enrol", "new", "--public-key", key, "--allow", "mac on a*")
            eventually(lambda: b'"enrol"' in (tmp_path / "seen").read_bytes())
        finally:
            watcher.terminate()
    assert enrolled == {"client": "new", "public_key": key, "in_force": True, "error": None}
    line = json.loads(re.search('.*"enrol".*', (tmp_path / "seen").read_text())[0])
    assert (line["party"], line["client"], line["detail"]) == (0, "new", "allow:mac on a*")
    difference = {"party": 0, "client": None, "public_key": key, "difference": "only there"}
    eventually(lambda: ask(cluster, 1, "status")["policy_differences"] == [difference])
    assert ask(cluster, 0, "revoke", "new")["revocations_needed"] == 0


@pytest.mark.parametrize("name", ['a"b\\', "clé\x1b[2J\x7f\n"])
def test_a_files_name_stays_text(cluster, tmp_path, name):
    (tmp_path / name).write_bytes(cluster.file(0, "audit.log").read_bytes())
    compared = parsed(run(MPCCTL, "audit", "compare", "--json", tmp_path / name))
    assert compared["files"] == [{"file": str(tmp_path / name), "party": 0}]
    assert compared["differences"] == 0 and not compared["complete"]


def test_a_backup_is_described_alike_when_it_is_read(cluster, tmp_path):
    key, backup = tmp_path / "key", tmp_path / "backup"
    public_key = parsed(run(MPCCTL, "backup-key", "-o", key, "--json"))["public_key"]
    made = ask(cluster, 2, "backup", "--to", public_key, "-o", backup)
    check = ["restore", "--dry-run", "--key", key, "-i", backup, "--fingerprint"]
    assert parsed(run(MPCCTL, *check, made["fingerprint"], "--json")) == made
    assert made["party"] == 2 and made["epoch"] == ask(cluster, 2, "status")["epoch"]


def test_every_command_of_mpcctl_takes_json():
    commands = re.findall(r"^  ([a-z-]+(?: [a-z]+)?) +[A-Z]", run(MPCCTL, "--help").decode(), re.M)
    assert "audit watch" in commands
    assert [c for c in commands if b"--json" not in run(MPCCTL, *c.split(), "--help")] == []
    assert [c for c in commands if f"{c}`" not in MANUAL] == []


def test_a_dry_run_of_join_succeeds_and_changes_nothing(tmp_path):
    configs = [tmp_path / str(party) / "mpcd.conf" for party in range(3)]
    lines = b"".join(
        run(MPCCTL, "init", "-c", config, "--party", party, "--address", f"127.0.0.1:{party + 1}")
        for party, config in enumerate(configs)
    )
    before = {path: path.read_bytes() for path in configs[0].parent.iterdir()}
    join = [MPCCTL, "join", "-c", configs[0]]
    fingerprint = run(*join, "--dry-run", data=lines)
    run(*join, "--dry-run", "--fingerprint", fingerprint.decode().strip(), data=lines)
    run(*join, "--dry-run", "--fingerprint", "00" * 32, data=lines, code=1)
    run(*join, "--dry-run", data=b"", code=2, says="is missing")
    told = parsed(run(*join, "--dry-run", "--json", data=lines))
    assert told["fingerprint"] == fingerprint.decode().strip() and len(told["parties"]) == 3
    assert {path: path.read_bytes() for path in configs[0].parent.iterdir()} == before
    assert run(*join, data=lines, code=2, says="nothing is changed yet") == fingerprint
