"""Barbican's real server, on the loopback, with SQLite and without Keystone."""

import json
import subprocess
import urllib.request
from contextlib import contextmanager

from cluster import BUILD
from manual import ROOT

VENV = BUILD / "barbican"
CALLER = {
    "X-Identity-Status": "Confirmed",
    "X-Project-Id": "shop",
    "X-User-Id": "anna",
    "X-Roles": "member",
}


class Barbican:
    def __init__(self, host, settings):
        self.host, self.log, self.address = host, host.home / "barbican.log", None
        self.database = host.home / "barbican.sqlite"
        (host.home / "barbican.conf").write_text(
            "[DEFAULT]\ndb_auto_create = true\n"
            f"[database]\nconnection = sqlite:///{self.database}\n{settings}"
        )

    def manage(self, script):
        self.host.sh(script, PATH=f"{VENV}/bin:{self.host.variables['PATH']}")

    @contextmanager
    def serving(self):
        program = f"exec {VENV}/bin/python {ROOT}/tests/programs/barbican_api.py"
        command = self.host.command(f"{program} 2>>{self.log}")
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                self.address = server.stdout.readline().strip()
                assert self.address, "Barbican did not start"
                yield
            finally:
                server.terminate()
                print(self.log.read_text())

    def ask(self, path, body=None, **headers):
        request = urllib.request.Request(f"http://{self.address}/v1/{path}", body, CALLER | headers)
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with without_proxy.open(request) as reply:
            return reply.read().decode()

    def store(self, secret):
        """Returns its id."""
        body = json.dumps({"payload": secret, "payload_content_type": "text/plain"}).encode()
        reply = self.ask("secrets", body, **{"Content-Type": "application/json"})
        return json.loads(reply)["secret_ref"].rpartition("/")[2]

    def fetch(self, secret_id):
        return self.ask(f"secrets/{secret_id}/payload", Accept="text/plain")
