"""Hosts of their own: each has a network and a file system on which the package is installed."""

import os
import subprocess

from cluster import eventually, run

NAMES = "192.0.2.10 hsm0.example.org\n2001:db8::11 hsm1.example.org\n"

# There is no systemd in a namespace. test_systemd.py has a real one.
SYSTEMCTL = """#!/bin/sh
if [ "$1" != enable ] && [ -f /var/mpcd.pid ]; then
    kill "$(cat /var/mpcd.pid)"; rm /var/mpcd.pid; flock /var/mpcd.log true
fi
[ "$1" = stop ] && exit
mkdir -p /var/lib/symphony
flock --no-fork /var/mpcd.log mpcd >>/var/mpcd.log 2>&1 &
echo $! >/var/mpcd.pid
"""


def have_namespaces():
    probe = ["unshare", "--net", "--mount", "ip", "link", "add", "name", "v0", "type", "veth"]
    return os.geteuid() == 0 and subprocess.run(probe, capture_output=True).returncode == 0


class Host:
    def __init__(self, folder, package):
        self.home = folder / "home"
        self.home.mkdir(parents=True)
        self.holder = subprocess.Popen(["unshare", "--net", "--mount", "sleep", "infinity"])
        ours = os.readlink("/proc/self/ns/mnt")
        eventually(lambda: open_name(self.holder.pid) == "sleep")
        assert os.readlink(f"/proc/{self.holder.pid}/ns/mnt") != ours
        for name in "usr", "etc", "var":
            upper, work = folder / name, folder / f"{name}-work"
            options = f"lowerdir=/{name},upperdir={upper},workdir={work}"
            self.sh(f"mkdir {upper} {work}; mount -t overlay -o {options} overlay /{name}")
        self.sh(f"mount -t tmpfs tmpfs /run; dpkg --no-triggers -i {package}; ip link set lo up")
        self.sh("cat >>/etc/hosts", data=NAMES.encode())
        self.sh(f"install /dev/stdin {self.home}/systemctl", data=SYSTEMCTL.encode())

    def command(self, script, **variables):
        settings = {"HOME": self.home, "PATH": f"{self.home}:/usr/sbin:/usr/bin", **variables}
        enter = ["nsenter", f"--target={self.holder.pid}", "--net", "--mount", f"--wd={self.home}"]
        return [
            *enter,
            "env",
            "-i",
            *(f"{k}={v}" for k, v in settings.items()),
            "sh",
            "-ec",
            script,
        ]

    def sh(self, script, data=b"", code=0, says=None, **variables):
        return run(*self.command(script, **variables), data=data, code=code, says=says).decode()

    def tries(self, script):
        return subprocess.run(self.command(script), capture_output=True).returncode == 0

    def connect(self, device, number):
        self.sh(f"ip address add 192.0.2.{number}/24 dev {device}; ip link set {device} up")
        self.sh(f"ip address add 2001:db8::{number}/64 dev {device} nodad")

    def destroy(self):
        self.tries("ip link delete eth0")
        self.tries("systemctl stop mpcd")
        self.holder.kill()
        self.holder.wait()


def open_name(pid):
    with open(f"/proc/{pid}/comm") as name:
        return name.read().strip()


class Site:
    """A client, whose host is also the switch, and the hosts of up to four parties."""

    addresses = (
        "hsm0.example.org:7400",
        "hsm1.example.org:7400",
        "[2001:db8::12]:7400",
        "192.0.2.13:7400",
    )

    def __init__(self, folder, package):
        self.folder, self.package, self.made, self.parties = folder, package, 0, {}
        self.client = self.new_host()
        self.client.sh("ip link add name switch type bridge")
        self.client.connect("switch", 1)

    def new_host(self):
        self.made += 1
        return Host(self.folder / str(self.made), self.package)

    def replace_host(self, party):
        """A fresh one, at the addresses of any that was there."""
        if party in self.parties:
            self.parties.pop(party).destroy()
        host = self.parties[party] = self.new_host()
        peer = f"peer name eth0 address 02:00:00:00:00:1{party} netns {host.holder.pid}"
        self.client.sh(f"ip link add name port{self.made} up master switch type veth {peer}")
        host.connect("eth0", 10 + party)
        return host

    def destroy(self):
        for host in *self.parties.values(), self.client:
            host.destroy()
