"""Hosts come and go while the daemons run."""

import re

import oracle
import pytest
from cluster import eventually
from crew import Crew
from etcd import running_etcd
from front_ends import VALUE
from guide import procedure
from library import Client, Failure, S

TAG = oracle.tag("cmac", VALUE, b"")


@pytest.fixture
def three(own_cluster):
    own_cluster("key", "import", "kept", "--type", "aes-128", data=VALUE[:16].hex().encode())
    with Crew(own_cluster) as crew:
        yield crew


@pytest.fixture
def four(four_hosts):
    four_hosts("key", "import", "kept", "--type", "aes-128", data=VALUE[:16].hex().encode())
    with Crew(four_hosts) as crew:
        yield crew


def serves(crew):
    tag = crew.cluster("mac", "--key", "kept", "--alg", "cmac").decode().strip()
    return tag == oracle.tag("cmac", VALUE[:16], b"").hex()


def configured(crew, party):
    text = crew.cluster.file(party, "mpcd.conf").read_text()
    return sorted(int(number) for number in re.findall(r"^\[party (\d)\]", text, re.M))


def audited(crew, party, operation):
    log = crew.cluster.file(party, "audit.log").read_text()
    return [line for line in log.splitlines() if f" op={operation} " in line]


def test_a_host_is_added_with_no_restart_and_stands_in_for_another(three):
    cluster = three.cluster
    pids, epoch = [cluster.pid(party) for party in range(3)], three.status(0)["epoch"]
    with Client(cluster) as client:
        client.login(S.USER, (cluster.folder / "pin").read_bytes())
        temporary, stream = client.load(VALUE), client.start(client.open("kept"), "cmac", S.MAC)
        stream.update(bytes(100))
        stream.save()

        three.add(3)
        three.await_calm()
        assert [cluster.pid(party) for party in range(3)] == pids
        assert stream.finish() == oracle.tag("cmac", VALUE[:16], bytes(100))
        assert client.one(temporary, "cmac", S.MAC, b"") == TAG

        cluster.signal(1, 9)
        assert client.one(temporary, "cmac", S.MAC, b"") == TAG
        client.store("later", VALUE)
    assert serves(three) and audited(three, 3, "mac")
    status = three.status(0)
    assert status["epoch"] != epoch and status["fingerprint"] == three.fingerprint
    assert status["warnings"] == [] and configured(three, 0) == [0, 1, 2, 3]
    assert cluster.metrics(0)["hosts"] == 4
    assert three.fingerprint in audited(three, 0, "add")[0]


def test_a_consent_stops_nothing_and_outlasts_a_restart(four):
    fingerprint = four.agreed("mpcctl remove --party 3", 0, 1, 2)
    consenting = f"mpcctl remove --party 3 --fingerprint {fingerprint}"
    assert "waits for the same from parties 1 and 2" in four.run(consenting, 0)
    assert configured(four, 0) == [0, 1, 2]
    four.run("systemctl restart mpcd", 0)
    four.await_calm()
    four.run(consenting, 1)
    line = "consent      to remove party 3, from parties 0 and 1; it waits for party 2\n"
    four.repeat("mpcctl status", 0, until=lambda status: line in status)
    assert four.status(0)["change"] == {"kind": "remove", "parties": [3], "missing": [2]}
    assert four.status(0)["warnings"] == []
    four.cluster.create()

    assert "has started, with parties 0, 1 and 2" in four.run(consenting, 2)
    four.cluster.parties = [0, 1, 2]
    four.await_calm()
    assert serves(four) and four.status(0)["change"] is None


def test_a_removed_keeper_that_still_runs_serves_nothing_and_says_why(four):
    cluster = four.cluster
    with Client(cluster) as client:
        key, temporary = client.open("kept"), client.load(VALUE)
        fingerprint = four.agreed("mpcctl remove --party 0", 1, 2, 3)
        four.run(f"mpcctl remove --party 0 --fingerprint {fingerprint}", 1, 2, 3)
        assert client.one(key, "cmac", S.MAC, b"") == oracle.tag("cmac", VALUE[:16], b"")
        assert client.one(temporary, "cmac", S.MAC, b"") == TAG
    cluster.parties = [1, 2, 3]
    four.await_calm()
    cluster.create()
    eventually(lambda: "has been removed" in (four.status(0)["error"] or ""))
    assert cluster.fetch(0, "/health")[0] == 503 and audited(four, 0, "mac") == []
    assert four.status(0)["epoch"] != four.status(1)["epoch"]


def test_a_host_is_removed_and_its_number_used_again(four):
    with Client(four.cluster) as client:
        temporary = client.load(VALUE)
        four.remove(1)
        four.await_calm()
        assert serves(four) and not four.cluster.file(1, "shares.db").exists()
        four.add(1)
        four.await_calm()
        assert client.one(temporary, "cmac", S.MAC, b"") == TAG
    four.cluster.signal(2, 9)
    assert serves(four) and audited(four, 1, "mac")


def test_a_host_that_is_replaced_while_it_serves_is_given_no_seeds(four):
    four.new_host(1, [0, 2, 3])
    (old,) = four.former
    four.run("systemctl start mpcd", old)
    with Client(four.cluster) as client, procedure("Replacing a host") as steps:
        temporary = client.load(VALUE)
        four.admit(1, steps)
        assert client.one(temporary, "cmac", S.MAC, b"") == TAG
    four.await_calm()
    eventually(lambda: "has been removed" in (four.status(old)["error"] or ""))
    assert four.status(old)["epoch"] != four.status(1)["epoch"]
    four.cluster.signal(2, 9)
    assert serves(four) and audited(four, 1, "mac")


def test_a_lost_keeper_is_replaced_at_its_address_across_a_restart(four):
    four.new_host(0, [1, 2, 3], f"127.0.0.1:{four.cluster.ports()[0]}")
    consenting = f"mpcctl replace -i parties.txt --fingerprint {four.fingerprint}"
    four.run(f"{consenting}; systemctl restart mpcd", 1)
    four.run(consenting, 2, 3)
    four.await_calm()
    four.cluster.create()
    four.cluster.signal(3, 9)
    assert serves(four) and audited(four, 0, "mac")


def test_tickets_end_with_the_last_trio_that_made_them(three):
    with Client(three.cluster) as client:
        temporary, stream = client.load(VALUE), client.start(client.open("kept"), "cmac", S.MAC)
        stream.update(bytes(100))
        stream.save()
        three.add(3)
        three.await_calm()
        three.remove(0)
        three.await_calm()
        with pytest.raises(Failure, match="stream's state"):
            stream.finish()
        with pytest.raises(Failure) as failure:
            client.one(temporary, "cmac", S.MAC, b"")
        assert failure.value.status == S.E_NO_KEY
        assert client.one(client.load(VALUE), "cmac", S.MAC, b"") == TAG


def test_until_the_refresh_an_added_host_is_in_no_trio_and_none_is_removed(three):
    """Without its sequencer the cluster can start a term, but not refresh."""
    cluster, config = three.cluster, three.home(None) / "trio.conf"
    with running_etcd(1, secure=False) as etcd:
        etcd.adopt(cluster)
    three.new_host(3, [0, 1, 2])
    three.run(f"mpcctl add -i parties.txt --fingerprint {three.fingerprint}", 0, 1, 2)
    assert serves(three) and three.status(0)["refresh_due"]

    client = cluster.config.read_text().split("[party")[0]
    parties = cluster.file(3, "mpcd.conf").read_text().split("[party ")[1:]
    config.write_text("[party ".join([client, *(p for p in parties if p[0] != "0")]))
    with Client(config=config) as unwise, Client(cluster) as wise:
        key = wise.open("kept")
        with pytest.raises(Failure) as failure:
            unwise.one(key, "cmac", S.MAC, b"")
    assert failure.value.status == S.E_UNAVAILABLE

    removing = f"mpcctl remove --party 2 --fingerprint {three.agreed('mpcctl remove --party 2', 1)}"
    three.run(removing, 1, code=4, says="the refresh after the last change")
    assert configured(three, 1) == [0, 1, 2, 3] and serves(three)
    assert ["result=ok" in line for line in audited(three, 1, "remove")] == [True, False]


def test_an_address_that_only_the_start_has_is_found_and_the_file_put_right(three):
    config = three.cluster.file(0, "mpcd.conf")
    before = config.read_text()
    three.add(3)
    config.write_text(before)
    three.run("systemctl restart mpcd", 0)
    three.await_calm()
    (warning,) = three.status(0)["warnings"]
    assert "party 3" in warning
    three.run("mpcctl add -i parties.txt --fingerprint $PRINT", 0, PRINT=three.fingerprint)
    assert configured(three, 0) == [0, 1, 2, 3] and three.status(0)["warnings"] == []


def test_a_change_is_called_off(three):
    three.hand_round("parties.txt", f"symphony-party-v1 3 127.0.0.1:9 {'3' * 64}\n", 0, 1, 2)
    adding = "mpcctl add -i parties.txt"
    adding += f" --fingerprint {three.agreed(adding, 0)}"
    three.run(adding, 0, 1)
    three.run("mpcctl sequencer --keeper 0", 0, 1, 2)
    three.await_calm()
    assert "waits for the same from parties 0 and 1" in three.run(adding, 2)
    assert len(three.status(0)["warnings"]) == 1
    removing = "mpcctl remove --party 3"
    three.run(f"{removing} --fingerprint {three.agreed(removing, 0)}", 0)
    assert configured(three, 0) == [0, 1, 2] and three.status(0)["warnings"] == []


@pytest.mark.parametrize("stopped", [False, True])
def test_one_of_three_is_replaced(three, stopped):
    three.new_host(1, [0, 2])
    if stopped:
        three.run("systemctl stop mpcd", 0, 2)
    with procedure("Replacing one of three") as steps:
        three.run(next(steps), 0, 2, FINGERPRINT=three.fingerprint)
        three.repeat(next(steps), 1)
        three.run(next(steps), FINGERPRINT=three.fingerprint)
    three.await_calm()
    assert serves(three)


def test_two_survivors_of_four_refound_with_one_newcomer(four):
    asking = "mpcctl replace --refound -i parties.txt"
    four.hand_round_lines([0, 1, 2])
    earlier = four.agreed(asking, 1)
    four.cluster.create()
    four.await_calm()
    four.run(f"{asking} --fingerprint {earlier}", 1, code=1, says="this host's table")

    four.new_machine(3)
    four.new_host(0, [1, 2])
    with procedure("Refounding") as steps:
        refounding = four.agreed(next(steps), 1, 2)
        assert refounding != four.fingerprint
        four.run(next(steps), 1, 2, REFOUNDING=refounding)
        four.repeat(next(steps), 0, 1, 2)
        four.run(next(steps), FINGERPRINT=four.fingerprint)
    four.cluster.parties = [0, 1, 2]
    four.run("systemctl restart mpcd", 2)
    four.await_calm()
    assert serves(four) and len(four.cluster.listing()) == 2 and audited(four, 1, "refound")


def test_what_is_no_change_by_one_host_is_refused(four):
    cluster, config = four.cluster, four.cluster.file(0, "mpcd.conf")
    before, lines = config.read_text(), [cluster.control(party, "line") for party in range(4)]

    def line(party, digit):
        return f"symphony-party-v1 {party} 127.0.0.1:9 {digit * 64}\n".encode()

    def refuses(says, *words, data=b"", code=2):
        cluster.control(0, *words, data=data, code=code, says=says)

    refuses("nothing to add", "add", data=b"".join(lines))
    refuses("one can be added at a time", "add", data=line(4, "4") + line(5, "5"))
    refuses("mpcctl replace", "add", data=line(3, "3"))
    refuses("the same public_key", "add", data=lines[3].replace(b" 3 ", b" 4 "))
    refuses("one is not what", "add", "--fingerprint", "0" * 64, data=line(4, "4"), code=1)
    refuses("nothing to replace", "replace", data=lines[3])
    refuses("mpcctl add", "replace", data=line(4, "4"))
    refuses("mpcctl add", "join", data=line(4, "4"))
    refuses("one party can be replaced", "replace", data=line(2, "2") + line(3, "3"))
    refuses("mpcctl line", "replace", data=line(0, "1"))
    refuses("mpcctl line", "replace", "--refound", data=b"".join(lines[1:]))
    refuses("other operators remove it", "remove", "--party", 0)
    refuses("no such party", "remove", "--party", 5)

    alone = lines[0] + line(1, "1") + line(2, "2")
    fingerprint = cluster.control(0, "replace", "--refound", data=alone, code=2).decode().strip()
    refuses("one host alone", "replace", "--refound", "--fingerprint", fingerprint, data=alone)
    four.run("systemctl stop mpcd", 0)
    refuses("is mpcd running", "remove", "--party", 3, code=4)
    refuses("is mpcd running", "replace", data=line(3, "3"), code=4)
    assert config.read_text() == before
