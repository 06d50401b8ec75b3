"""Real members of etcd on the loopback.

with running_etcd() as etcd:
    etcd.adopt(cluster)
"""

import base64
import json
import os
import random
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from cluster import eventually, run
from relay import PORTS, is_free

PARTIES = range(7)


def free_ports(count):
    return [*filter(is_free, random.sample(PORTS, 10 * count))][:count]


def make_certificate(path, *options):
    """Writes PATH.crt and PATH.key. Without options it is an authority's."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
    files = ["-keyout", f"{path}.key", "-out", f"{path}.crt"]
    run("openssl", "req", "-x509", *key, "-subj", f"/CN={path.name}", *files, *options)
    return Path(f"{path}.crt")


class Etcd:
    """If it is `secure` it has TLS, and an account for each party. `flags` go to every member."""

    def __init__(self, folder, members, secure, flags):
        self.folder, self.members, self.secure = folder, range(members), secure
        self.flags, self.processes = list(flags), {}
        ports, scheme = free_ports(2 * members), "https" if secure else "http"
        self.urls = [f"{scheme}://127.0.0.1:{port}" for port in ports[:members]]
        self.peer_ports = ports[members:]
        self.advertised_ports = list(self.peer_ports)
        if secure:
            self.ca = make_certificate(folder / "ca")
            signed = ["-CA", self.ca, "-CAkey", folder / "ca.key"]
            make_certificate(folder / "member", *signed, "-addext", "subjectAltName=IP:127.0.0.1")

    def command(self, member):
        peers = [f"http://127.0.0.1:{port}" for port in self.advertised_ports]
        settings = {
            "name": member,
            "data-dir": self.data(member),
            "listen-client-urls": self.urls[member],
            "advertise-client-urls": self.urls[member],
            "listen-peer-urls": f"http://127.0.0.1:{self.peer_ports[member]}",
            "initial-advertise-peer-urls": peers[member],
            "initial-cluster": ",".join(f"{n}={url}" for n, url in enumerate(peers)),
            "bcrypt-cost": 4,
            "pre-vote": "true",
        }
        if len(self.members) == 1:  # which need not wait long for its own vote
            settings |= {"heartbeat-interval": 10, "election-timeout": 100}
        if self.secure:
            settings |= {"cert-file": "member.crt", "key-file": "member.key"}
        return ["etcd", *(f"--{name}={value}" for name, value in settings.items()), *self.flags]

    def data(self, member):
        return self.folder / f"data{member}"

    def start(self, *members):
        """These, or all. Returns once they answer."""
        for member in members or self.members:
            with (self.folder / f"{member}.log").open("ab") as log:
                self.processes[member] = subprocess.Popen(
                    self.command(member), cwd=self.folder, stdout=log, stderr=log
                )
        for member in members or self.members:
            self.await_member(member)

    def await_member(self, member):
        def answers():
            assert self.processes[member].poll() is None, self.log(member)
            command = self.client_command([self.urls[member]], "endpoint", "health")
            return subprocess.run(command, capture_output=True).returncode == 0

        eventually(answers)

    def log(self, member):
        return (self.folder / f"{member}.log").read_text()

    def kill(self, *members):
        for member in members or list(self.processes):
            process = self.processes.pop(member)
            process.kill()
            process.wait()

    @contextmanager
    def frozen(self, *members):
        for member in members:
            self.processes[member].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            for member in members:
                self.processes[member].send_signal(signal.SIGCONT)

    def client_command(self, urls, *words):
        account = ["--cacert", self.ca, "--user", "root:root"] if self.secure else []
        return ["etcdctl", "--dial-timeout=500ms", "--endpoints", ",".join(urls), *account, *words]

    def control(self, *words, **options):
        """Runs etcdctl, as root."""
        urls = [self.urls[member] for member in self.processes]
        return run(*self.client_command(urls, "--dial-timeout=10s", *words), **options)

    def leader(self):
        leaders = []

        def is_elected():
            for state in json.loads(self.control("endpoint", "status", "-w", "json")):
                if state["Status"]["header"]["member_id"] == state["Status"].get("leader"):
                    leaders.append(self.urls.index(state["Endpoint"]))
            return leaders

        eventually(is_elected)
        return leaders[0]

    def contents(self, *options):
        reply = json.loads(self.control("get", "--prefix", "symphony/", "-w", "json", *options))
        return {
            base64.b64decode(pair["key"]).decode(): base64.b64decode(pair.get("value", ""))
            for pair in reply.get("kvs", [])
        }

    def password_file(self, party):
        return self.folder / f"party{party}.password"

    def add_accounts(self, parties=PARTIES):
        self.control("role", "add", "symphony")
        self.control("role", "grant-permission", "symphony", "--prefix", "readwrite", "symphony/")
        for party in parties:
            if not self.password_file(party).exists():
                self.password_file(party).write_text(os.urandom(16).hex() + "\n")
            self.control(
                "user", "add", f"party{party}:{self.password_file(party).read_text()[:-1]}"
            )
            self.control("user", "grant-role", f"party{party}", "symphony")
        self.control("user", "add", "root:root")
        self.control("auth", "enable")

    def options(self, party):
        """For that party's `mpcctl sequencer`."""
        options = ["--etcd", ",".join(self.urls)]
        if self.secure:
            options += ["--ca", self.ca, "--user", f"party{party}"]
            options += ["--password-file", self.password_file(party)]
        return options

    def adopt(self, cluster, parties=None):
        """The operators consent to a new term with this etcd. Returns once it has started."""
        parties = parties or cluster.parties
        before = term_of(cluster, parties[0])
        for party in parties:
            cluster.control(party, "sequencer", *self.options(party))
        eventually(lambda: all(term_of(cluster, party) > before for party in parties))


def status_of(cluster, party):
    command = [cluster.mpcctl, "status", "--json", "-c", cluster.file(party, "mpcd.conf")]
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def term_of(cluster, party):
    return status_of(cluster, party)["term"]


@contextmanager
def etcd_at_rest(members=3, secure=True, flags=()):
    """It is yet to be started."""
    with tempfile.TemporaryDirectory(prefix="etcd-", dir="/dev/shm") as folder:
        etcd = Etcd(Path(folder), members, secure, flags)
        try:
            yield etcd
        finally:
            etcd.kill()


@contextmanager
def running_etcd(members=3, secure=True, flags=()):
    with etcd_at_rest(members, secure, flags) as etcd:
        etcd.start()
        if secure:
            etcd.add_accounts()
        yield etcd
