"""Puts bench/delay_relay between the daemons of a cluster. Its client still goes straight."""

import re
import socket
import subprocess

from cluster import BUILD


def free_ports(count):
    holders = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [holder.getsockname()[1] for holder in holders]
    for holder in holders:
        holder.close()
    return ports


class Relay:
    def __init__(self, cluster, microseconds):
        cluster.down()
        self.routes = dict(zip(cluster.ports(), free_ports(3)))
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
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
