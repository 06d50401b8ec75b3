"""A web server that passes requests on to a real etcd, and whose answers a test can change."""

import http.client
import json
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


def honestly(request):
    return request.pass_on()


def offer_in(request):
    """The value that a transaction would put, in base64, or None."""
    if "compare" in request.json and request.json["compare"][0]["result"] == "EQUAL":
        return request.json["success"][0]["request_put"]["value"]
    return None


def as_found(request, value):
    """What etcd would say if it had that value, or with None if it had none."""
    found = {} if value is None else {"kvs": [{"value": value}]}
    if request.path.endswith("txn"):
        found = {"responses": [{"response_range": found}]}
    return 200, {"header": request.header} | found


def as_won(request):
    return 200, {"header": request.header, "succeeded": True}


class Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize, disable_nagle_algorithm = "HTTP/1.1", -1, True

    def do_POST(self):
        body, server = self.rfile.read(int(self.headers["Content-Length"])), self.server
        request = SimpleNamespace(path=self.path, json=json.loads(body), header=server.header)
        request.pass_on = lambda: server.ask(self.path, body, self.headers)
        server.requests += 1
        status, answer, *headers = server.conduct(request)
        answer = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in ("Content-Length", len(answer)), *headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


class FalseEtcd(ThreadingHTTPServer):
    """`conduct` takes a request, and gives a status, JSON or bytes, and perhaps headers."""

    def __init__(self, etcd):
        super().__init__(("127.0.0.1", 0), Handler)
        self.real, self.conduct, self.requests = etcd.urls[0].removeprefix("http://"), honestly, 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.header = self.ask("/v3/kv/range", b'{"key": "AA=="}', {})[1]["header"]

    def ask(self, path, body, headers):
        with closing(http.client.HTTPConnection(self.real)) as connection:
            connection.request("POST", path, body, dict(headers))
            response = connection.getresponse()
            return response.status, json.load(response)

    def finish_request(self, *arguments):
        with suppress(ConnectionError):  # a daemon has given up
            super().finish_request(*arguments)

    @contextmanager
    def doing(self, conduct):
        self.conduct = conduct
        try:
            yield
        finally:
            self.conduct = honestly

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
