"""Gives each pair of daemons a relay of its own, so that one host can be cut off from its peers.
Clients still reach every host."""

import random
import signal
import subprocess
from contextlib import contextmanager
from itertools import combinations

from cluster import BUILD
from relay import PORTS, is_free


class Wires:
    def __init__(self, cluster):
        cluster.down()
        ports, free = cluster.ports(), filter(is_free, random.sample(PORTS, 200))
        self.commands, self.relays = {}, {}
        for pair in combinations(cluster.parties, 2):
            routes = [(next(free), ports[target]) for target in pair]
            for caller, (detour, port) in zip(reversed(pair), routes):
                config = cluster.file(caller, "mpcd.conf")
                config.write_text(config.read_text().replace(f":{port}\n", f":{detour}\n"))

            # A relay has three routes. Nobody takes the last.
            routes.append((next(free), ports[pair[0]]))
            self.commands[pair] = [str(port) for route in routes for port in route]
            self.start(pair)
        cluster.up()

    def start(self, pair):
        self.relays[pair] = subprocess.Popen(
            [BUILD / "bench/delay_relay", "0", *self.commands[pair]]
        )

    def stop(self, pair):
        assert self.relays[pair].poll() is None, "a relay had ended by itself"
        self.relays[pair].kill()
        self.relays[pair].wait()

    @contextmanager
    def cut(self, party, silently):
        """Its links are closed and refused, or else nothing passes on them."""
        pairs = [pair for pair in self.relays if party in pair]
        for pair in pairs:
            self.relays[pair].send_signal(signal.SIGSTOP) if silently else self.stop(pair)
        try:
            yield
        finally:
            for pair in pairs:
                self.relays[pair].send_signal(signal.SIGCONT) if silently else self.start(pair)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for relay in self.relays.values():
            relay.kill()
            relay.wait()
