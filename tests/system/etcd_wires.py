"""Relays the traffic between etcd's members, so that one can be cut off from the others. Hosts
still reach every member."""

import socket
import threading
from contextlib import contextmanager, suppress


class EtcdWires:
    """For an etcd that is yet to be started."""

    def __init__(self, etcd):
        self.listeners = [socket.create_server(("127.0.0.1", 0)) for _ in etcd.members]
        self.ports = etcd.advertised_ports = [each.getsockname()[1] for each in self.listeners]
        self.real_ports, self.connected = etcd.peer_ports, [threading.Event() for _ in self.ports]
        for member in etcd.members:
            self.connected[member].set()
            self.in_background(self.accept, member)

    def in_background(self, function, *arguments):
        def run():
            with suppress(OSError):
                function(*arguments)

        threading.Thread(target=run, daemon=True).start()

    def accept(self, member):
        while True:
            self.in_background(self.connect, self.listeners[member].accept()[0], member)

    def connect(self, caller, member):
        """A member's first request says who it is."""
        with caller, socket.create_connection(("127.0.0.1", self.real_ports[member])) as callee:
            headers = caller.recv(4096, socket.MSG_PEEK)
            ends = [n for n, port in enumerate(self.ports) if f":{port}\r".encode() in headers]
            self.in_background(self.pass_on, callee, caller, ends)
            self.pass_on(caller, callee, ends)

    def pass_on(self, source, sink, ends):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            while data := source.recv(65536):
                for member in ends:
                    self.connected[member].wait()
                sink.sendall(data)
        finally:
            sink.shutdown(socket.SHUT_RDWR)

    @contextmanager
    def cut(self, member):
        self.connected[member].clear()
        try:
            yield
        finally:
            self.connected[member].set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for listener in self.listeners:
            listener.shutdown(socket.SHUT_RDWR)
            listener.close()
