"""A name server on loopback, for a network namespace of a test's own.

It appends each name that it is asked for to the file in its argument, and says when it is ready.
Port 7400 of 127.0.0.1 takes connections, and never speaks.
"""

import socket
import struct
import sys

TYPE_A, SERVFAIL, NXDOMAIN = 1, 2, 3
ADDRESSES = {"two.test": ["127.0.0.1", "127.0.0.3"]}


def question_of(query):
    labels, at = [], 12
    while query[at]:
        labels.append(query[at + 1 : at + 1 + query[at]].decode())
        at += 1 + query[at]
    return ".".join(labels), int.from_bytes(query[at + 1 : at + 3]), query[12 : at + 5]


def answer(query, name, kind, question):
    code = 0 if name in ADDRESSES else SERVFAIL if name.startswith("failing.") else NXDOMAIN
    records = [
        struct.pack(">HHHIH", 0xC00C, TYPE_A, 1, 60, 4) + socket.inet_aton(address)
        for address in ADDRESSES.get(name, []) * (kind == TYPE_A)
    ]
    header = query[:2] + struct.pack(">5H", 0x8180 | code, 1, len(records), 0, 0)
    return header + question + b"".join(records)


def serve(path):
    with (
        socket.create_server(("127.0.0.1", 7400)),
        socket.socket(type=socket.SOCK_DGRAM) as server,
        open(path, "a") as log,
    ):
        server.bind(("127.0.0.1", 53))
        print("ready", flush=True)
        while True:
            query, asker = server.recvfrom(512)
            name, kind, question = question_of(query)
            print(name, file=log, flush=True)
            if not name.startswith("silent."):
                server.sendto(answer(query, name, kind, question), asker)


if __name__ == "__main__":
    serve(sys.argv[1])
