"""Serves Barbican's API on a free port of the loopback, and prints the address."""

import sys
from wsgiref.simple_server import make_server

from paste.deploy import loadapp, loadfilter
from paste.urlmap import URLMap

# Barbican logs to standard output, which is for the address alone.
output, sys.stdout = sys.stdout, sys.stderr

# Barbican's pipeline, without the filter that asks Keystone. The caller sends its headers.
PARTS = f"config:{sys.prefix}/etc/barbican/barbican-api-paste.ini"
application = loadapp(PARTS, "apiapp")
for name in "microversion", "context", "request_id":
    application = loadfilter(PARTS, name)(application)

paths = URLMap()
paths["/v1"] = application
server = make_server("127.0.0.1", 0, paths)
print(f"127.0.0.1:{server.server_port}", file=output, flush=True)
server.serve_forever()
