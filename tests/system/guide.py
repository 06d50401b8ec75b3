"""The procedures of the operator's guide, run from its own text on a cluster in a folder.

with Guide(cluster) as guide, procedure("The keeper is lost") as steps:
    guide.run(next(steps), 1, 2, 3, KEEPER=1)
"""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

from cluster import BUILD, eventually, run
from loopback import free_addresses
from manual import ROOT

# A host is a party's folder. These stand in for its /etc/symphony, its systemd and its packages.
STAND_INS = {
    "mpcctl": """
        case "$1 $2" in
        backup-key* | "audit compare") exec "$HOME/installed/mpcctl" "$@" ;;
        init*) set -- "$@" --listen "$ADDRESS" ;;
        esac
        exec "$HOME/installed/mpcctl" "$@" -c "$HOME/mpcd.conf" """,
    "systemctl": """
        runs() { [ -s mpcd.pid ] && grep -qs "^State:.[^Z]" "/proc/$(cat mpcd.pid)/status"; }
        [ "$1" != reload ] || exec kill -HUP "$(cat mpcd.pid)"
        case "$1" in stop | restart | disable)
            ! runs || kill "$(cat mpcd.pid)"
            while runs; do sleep 0.02; done
            rm -f mpcd.pid ;;
        esac
        case "$1" in start | restart | enable)
            runs && exit
            grep -q ^pid_file mpcd.conf ||
                sed -i 's/^.daemon./&\\npid_file = mpcd.pid\\nmetrics = off/' mpcd.conf
            setsid installed/mpcd -c "$HOME/mpcd.conf" >>mpcd.log 2>&1 </dev/null &
            until mpcctl alarms >/dev/null 2>&1; do kill -0 $!; sleep 0.02; done ;;
        esac""",
    "apt": f'ln -sfn {BUILD}/bin "$HOME/installed"',
}


def procedures(page="docs/operations.md"):
    """The blocks of commands under each heading."""
    sections = re.split(r"^#{2,} (.*)\n", (ROOT / page).read_text(), flags=re.M)[1:]
    return {
        heading: [dedent(block) for block in re.findall(r"```sh\n(.*?) *```", text, re.DOTALL)]
        for heading, text in zip(sections[::2], sections[1::2], strict=True)
    }


@contextmanager
def procedure(heading, page="docs/operations.md"):
    """Gives its blocks in their order, and sees that none is left out."""
    steps = iter(procedures(page)[heading])
    yield steps
    assert list(steps) == []


class Guide:
    """Each party's operator works in that party's folder, and a client's user in the cluster's."""

    def __init__(self, cluster):
        self.cluster, self.tools, self.former = cluster, cluster.folder / "tools", []
        self.new_homes = set()
        self.addresses = iter(free_addresses(16))
        self.tools.mkdir()
        for name, script in STAND_INS.items():
            (self.tools / name).write_text(f"#!/bin/sh -e\n{script}\n")
            (self.tools / name).chmod(0o755)

    def home(self, who):
        """Of a party, of None for the client, or the folder itself."""
        if isinstance(who, Path):
            return who
        return self.cluster.folder if who is None else self.cluster.file(who, "")

    def command(self, script, who, **variables):
        home = self.home(who)
        if not (home / "installed").exists():
            (home / "installed").symlink_to(self.cluster.build / "bin")
        for folder in "/etc/symphony", "/var/lib/symphony":
            script = script.replace(folder, str(home))
        script = script.replace("~/.config/symphony", str(self.cluster.folder))
        variables |= {"HOME": home, "SYMPHONY_CONFIG": self.cluster.config}
        variables["PATH"] = f"{self.tools}:{home}/installed:{os.environ['PATH']}"
        settings = [f"{name}={value}" for name, value in variables.items()]
        return ["env", "-C", home, *settings, "sh", "-euc", script]

    def run(self, script, *whom, code=0, says=None, **variables):
        """Each in turn runs it, or with nobody named the client. Returns what they print."""
        return "".join(
            run(*self.command(script, who, **variables), code=code, says=says).decode()
            for who in whom or [None]
        )

    def succeeds(self, script, who=None, **variables):
        command = self.command(script, who, **variables)
        return subprocess.run(command, capture_output=True).returncode == 0

    def repeat(self, script, *whom, until=lambda printed: True, **variables):
        """Each runs it again and again, until it succeeds and prints what is waited for."""

        def is_done(who):
            command = self.command(script, who, **variables)
            done = subprocess.run(command, capture_output=True, text=True)
            return done.returncode == 0 and until(done.stdout)

        for who in whom or [None]:
            eventually(lambda who=who: is_done(who), 60)

    def hand_round(self, name, text, *whom):
        for who in whom:
            (self.home(who) / name).write_text(text)

    def new_machine(self, party):
        """Returns its address. The party's old machine is switched off, and joins `former`."""
        home = self.home(party)
        if home.exists():
            self.run("[ ! -f mpcd.pid ] || kill -KILL $(cat mpcd.pid) || true", party)
            self.run("systemctl stop mpcd", party)
            self.former.append(home.rename(home.with_name(f"former{len(self.former)}")))
        home.mkdir()
        self.new_homes.add(home)
        return next(self.addresses)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """The `dev down` of the release knows no party but 0 to 2."""
        for home in *self.former, *self.new_homes:
            self.run("systemctl stop mpcd", home)
