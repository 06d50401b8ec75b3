"""docs/etcd.md and the guide's procedures for etcd, as they are written."""

import getpass
import os
import shutil
import signal
from contextlib import contextmanager

from cluster import BUILD, Cluster, eventually, run
from etcd import free_ports, running_etcd, status_of
from guide import Guide, procedure, procedures
from manual import examples

PAGE = procedures("docs/etcd.md")

# As Debian's unit does it.
SYSTEMCTL = """#!/bin/sh -e
set -a; . "$HOME/etc/default/etcd"
etcd >>"$HOME/etcd.log" 2>&1 &
echo $! >"$HOME/etcd.pid"
"""


class Machines:
    """The administrator's, and one for each member. They share an address, and not their ports."""

    def __init__(self, folder):
        self.own, self.members = folder / "own", [folder / str(n) for n in range(3)]
        self.client_ports, self.peer_ports = (ports := free_ports(6))[:3], ports[3:]
        self.urls = ",".join(f"https://127.0.0.1:{port}" for port in self.client_ports)
        for home in self.own, *self.members:
            (home / "etc/default").mkdir(parents=True)
            for name, script in ("systemctl", SYSTEMCTL), ("apt", "#!/bin/sh\nwhich etcd etcdctl"):
                (home / name).write_text(script)
                (home / name).chmod(0o755)

    def run(self, script, member=None, **variables):
        home = self.own if member is None else self.members[member]
        for n in range(3):
            script = script.replace(f"$ADDRESS{n}:2380", f"$ADDRESS{n}:{self.peer_ports[n]}")
        if member is not None:
            script = script.replace(":2380", f":{self.peer_ports[member]}")
            script = script.replace(":2379", f":{self.client_ports[member]}")
            variables["N"] = member
        script = script.replace("/etc/etcd", f"{home}/etc/etcd").replace("/var/", f"{home}/var/")
        script = script.replace("/etc/default", f"{home}/etc/default")
        script = script.replace("-o etcd", f"-o {getpass.getuser()}")
        variables |= {f"ADDRESS{n}": "127.0.0.1" for n in ("", 0, 1, 2)}
        variables |= {"URLS": self.urls, "HOME": home, "PATH": f"{home}:{os.environ['PATH']}"}
        environment = {name: str(value) for name, value in variables.items()}
        run("timeout", 60, "sh", "-euc", script, env=environment, cwd=home)

    def kill(self, member):
        path = self.members[member] / "etcd.pid"
        if path.exists():
            os.kill(int(path.read_text()), signal.SIGKILL)
            path.unlink()


@contextmanager
def three_members(folder):
    machines, (certify, install, add_accounts) = Machines(folder), PAGE["Running three members"]
    try:
        machines.run(certify)
        for member, home in enumerate(machines.members):
            for name in "etcd-ca.crt", f"member{member}.crt", f"member{member}.key":
                shutil.copy(machines.own / name, home)
            machines.run(install, member)
        machines.run(add_accounts)
        yield machines
    finally:
        for member in range(3):
            machines.kill(member)


def test_a_cluster_moves_to_three_members_and_outlives_them(four_hosts, tmp_path):
    cluster = four_hosts
    with three_members(tmp_path) as machines, Guide(cluster) as guide:
        with procedure("Moving to etcd") as steps:
            move = next(steps)
        for party in cluster.parties:
            shutil.copy(machines.own / "etcd-ca.crt", guide.home(party))
            shutil.copy(
                machines.own / f"party{party}.password", guide.home(party) / "etcd.password"
            )
            guide.run(move, party, URLS=machines.urls, N=party)
        assert {status_of(cluster, party)["sequencer"] for party in cluster.parties} == {"etcd"}

        (close,) = PAGE["Closing an account"]
        machines.run(close, N=3)
        eventually(lambda: "refuses this host's password" in cluster.report(3))
        cluster.kill(3)
        machines.kill(0)
        name = cluster.create()

        machines.kill(1)
        with procedure("etcd is lost") as steps:
            assert "party 1 is its keeper" in guide.run(next(steps), 0, 1, 2)
        eventually(lambda: guide.succeeds(f"symphony key delete {name}"))


def test_the_trial(tmp_path):
    trial = Cluster(tmp_path / "trial", parties=4)
    with running_etcd(1, secure=False) as etcd:
        variables = {"URLS": etcd.urls[0], "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
        try:
            run("sh", "-euc", examples("docs/etcd.md", "sh")[0], env=variables, cwd=tmp_path)
        finally:
            trial.down()
        assert etcd.contents()
