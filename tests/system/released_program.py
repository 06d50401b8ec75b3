"""A program that keeps making MACs with the release's libsymphony, in a process of its own."""

import json
import os
import select
import shutil
import subprocess
import sys

import oracle
from library import Client, Failure, S

VALUE = bytes(range(16))


class ReleasedProgram:
    """At work inside a `with`. It has a copy of client.conf, since today's clients rewrite it."""

    def __init__(self, cluster, release, folder, pause):
        for name in "client.conf", "client.key":
            shutil.copy(cluster.folder / name, folder)
        self.command = sys.executable, __file__, folder / "client.conf", cluster.load(VALUE), pause
        self.env = os.environ | {"SYMPHONY_BUILD": str(release)}

    def failures(self):
        """Has it make one more call, and returns the failures since it was last asked."""
        self.process.stdin.write(b"\n")
        return json.loads(self.process.stdout.readline())

    def __enter__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self.process = subprocess.Popen(list(map(str, self.command)), env=self.env, **pipes)
        assert self.failures() == []
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def work(config, name, pause):
    with Client(config=config.encode()) as client:
        key, failures = client.open(name), []
        while True:
            is_asked, text = select.select([0], [], [], float(pause))[0], os.urandom(20)
            try:
                assert client.one(key, "cmac", S.MAC, text) == oracle.tag("cmac", VALUE, text)
            except Failure as failure:
                failures.append([failure.status, str(failure)])
            if is_asked:
                if not os.read(0, 1):
                    return
                print(json.dumps(failures), flush=True)
                failures.clear()


if __name__ == "__main__":
    work(*sys.argv[1:])
