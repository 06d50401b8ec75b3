"""Hosts as in hosts.py, but without root: each is a home folder, and all share the loopback."""

import os
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from cluster import BUILD, MPCCTL, MPCD, run

# Below the ports of development clusters, and below those that Linux gives to outgoing connections.
PORTS = range(14_000, 20_000)

# These put a host's own folder and address in the place of /etc/symphony and of every address.
STAND_INS = {
    "mpcctl": f"""
        [ "$1" != init ] || set -- "$@" --listen "$ADDRESS"
        exec {MPCCTL} "$@" -c "$HOME/mpcd.conf" """,
    "systemctl": f"""
        if [ "$1" = enable ]; then
            flock --no-fork mpcd.log {MPCD} -c "$HOME/mpcd.conf" >>mpcd.log 2>&1 &
            echo $! >mpcd.pid
        elif [ -f mpcd.pid ]; then
            kill "$(cat mpcd.pid)"; flock mpcd.log true
        fi""",
}


def is_free(port):
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def free_addresses(count):
    """Tests that run at once begin their search in different places."""
    start = os.getpid() * count
    ports = filter(is_free, (PORTS[(start + n) % len(PORTS)] for n in range(len(PORTS))))
    return [f"127.0.0.1:{next(ports)}" for _ in range(count)]


class Host:
    def __init__(self, home, variables):
        self.home = home
        self.variables = {"HOME": home, "PATH": f"{home}:{BUILD}/bin:{os.environ['PATH']}"}
        self.variables |= variables
        home.mkdir()
        for name, script in STAND_INS.items():
            (home / name).write_text(f"#!/bin/sh{script}\n")
            (home / name).chmod(0o755)

    def command(self, script, **variables):
        settings = [f"{name}={value}" for name, value in (self.variables | variables).items()]
        return ["env", "-i", "-C", self.home, *settings, "sh", "-ec", script]

    def sh(self, script, data=b"", code=0, says=None, **variables):
        return run(*self.command(script, **variables), data=data, code=code, says=says).decode()

    def tries(self, script):
        return subprocess.run(self.command(script), capture_output=True).returncode == 0


class Site:
    def __init__(self, folder, variables):
        self.folder, self.variables, self.parties = folder, variables, {}
        self.addresses = free_addresses(4)
        self.client = self.new_host()

    def new_host(self):
        return Host(Path(tempfile.mkdtemp(dir=self.folder)) / "home", self.variables)

    def replace_host(self, party):
        if party in self.parties:
            self.parties[party].sh("systemctl stop mpcd")
        self.parties[party] = self.new_host()
        return self.parties[party]


@contextmanager
def loopback_site(variables):
    """Every script on its hosts has these variables."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        site = Site(Path(folder), variables)
        try:
            yield site
        finally:
            for host in site.parties.values():
                host.tries("systemctl stop mpcd")
