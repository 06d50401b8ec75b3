"""Puts the daemon of tests/cheater in one party's place, between two real ones."""

import os
import re
import subprocess
from contextlib import contextmanager

from cluster import BUILD, eventually
from manual import ROOT

STEPS = re.findall(r"STEP_(\w+),", (ROOT / "mpcd/run/exchange.h").read_text())


class Cheater:
    def __init__(self, cluster, party):
        self.cluster, self.party = cluster, party
        self.honest = [(party + 1) % 3, (party + 2) % 3]
        self.orders, self.proof = cluster.folder / "cheat", cluster.folder / "cheat.done"
        cluster.kill(party)
        self.start()
        cluster.await_stores()

    def start(self):
        config = self.cluster.file(self.party, "mpcd.conf")
        with self.cluster.file(self.party, "mpcd.log").open("ab") as log:
            self.process = subprocess.Popen(
                [BUILD / "tests/cheating_mpcd", "-c", config],
                env=os.environ | {"SYMPHONY_CHEAT": str(self.orders)},
                stderr=log,
            )

    @contextmanager
    def doing(self, conduct, step=0, number=0):
        step = STEPS.index(step) if isinstance(step, str) else step
        self.proof.unlink(missing_ok=True)
        (self.cluster.folder / "draft").write_text(f"{conduct} {step} {number}\n")
        (self.cluster.folder / "draft").rename(self.orders)
        try:
            yield
        finally:
            self.orders.unlink()

    def has_acted(self):
        return self.proof.exists()

    def alarms(self):
        return sum(self.cluster.status()[party]["alarms"] for party in self.honest)

    def await_peace(self, works):
        """Clears the alarms of the honest two, until a request is served again."""

        def peaceful():
            for party, status in enumerate(self.cluster.status()):
                if status.get("alarms"):
                    self.cluster.control(party, "clear-alarms")
            return all(status["state"] == "up" for status in self.cluster.status()) and works()

        eventually(peaceful)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
