"""Puts bench/delay_relay between the daemons of a cluster. Its client still goes straight."""

import random
import re
import socket
import subprocess

from cluster import BUILD

# Below the ports of outgoing connections, one of which could take the relay's while it is stopped,
# and below those of `symphony dev up`.
PORTS = range(10000, 20000)


def is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


class Relay:
    def __init__(self, cluster, microseconds):
        cluster.down()
        self.routes = dict(zip(cluster.ports(), filter(is_free, random.sample(PORTS, 100))))
        for party, port in enumerate(self.routes):
            config = cluster.file(party, "mpcd.conf")
            others = f"(?<=address = 127.0.0.1:)(?!{port})\\d+"
            config.write_text(re.sub(others, self.detour, config.read_text()))
        self.command = [BUILD / "bench/delay_relay", str(microseconds)]
        self.command += [str(port) for real, ours in self.routes.items() for port in (ours, real)]
        self.start()
        cluster.up()

    def detour(self, match):
        return str(self.routes[int(match[0])])

    def start(self):
        self.process = subprocess.Popen(self.command)

    def stop(self):
        assert self.process.poll() is None, "the relay had ended by itself"
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
