"""A party's store as files and pages, and what its daemon says about it."""

import http.client
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import oracle
from cluster import MPCCTL
from library import Client

VALUE = bytes(range(16))
TAG = oracle.tag("cmac", VALUE, b"")
PAGE = 4096


def mac(cluster, name, **options):
    return bytes.fromhex(cluster("mac", "--key", name, "--alg", "cmac", **options).decode())


def store_keys(cluster, count):
    names = [f"k{number}" for number in range(count)]
    with Client(cluster) as client:
        for name in names:
            client.store(name, VALUE)
    return names


def sealed_rows(cluster, party, which="true"):
    """Of the objects whose entries in the catalog pass that condition."""
    rows = f"SELECT sealed FROM shelves JOIN catalog USING (key) WHERE shelf = 0 AND {which}"
    return [sealed for (sealed,) in cluster.sql(party, rows)]


def sealed_seeds(cluster, party):
    return [sealed for (sealed,) in cluster.sql(party, "SELECT sealed FROM seeds")]


def alarms(cluster):
    return sum(status["alarms"] for status in cluster.status())


def store_files(cluster, party):
    return b"".join(path.read_bytes() for path in cluster.file(party, "").glob("shares.db*"))


def remove_store(cluster, party):
    for path in cluster.file(party, "").glob("shares.db*"):
        path.unlink()


def sql(store, statement):
    with closing(sqlite3.connect(store, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def leaves(store, which):
    """Moves all of the store into its main file. Returns where some b-trees' leaves begin in it."""
    sql(store, "PRAGMA wal_checkpoint(TRUNCATE)")
    trees = f"SELECT name FROM sqlite_schema WHERE {which}"
    pages = f"SELECT pageno FROM dbstat WHERE pagetype = 'leaf' AND ncell AND name IN ({trees})"
    return [(number - 1) * PAGE for (number,) in sql(store, pages)]


def overwrite(store, at, data):
    with store.open("r+b") as file:
        file.seek(at)
        file.write(data)


@contextmanager
def holding(store, begin="BEGIN"):
    """Another process, in a transaction. This one would lose its locks with any file it closes."""
    script = f"""import sqlite3, sys
store = sqlite3.connect(sys.argv[1], isolation_level=None)
store.execute("{begin}")
print(store.execute("SELECT count(*) FROM owner").fetchall(), flush=True)
sys.stdin.read()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, store], **pipes) as holder:
        assert holder.stdout.readline()
        yield


def report(cluster, party):
    command = [MPCCTL, "status", "-c", cluster.file(party, "mpcd.conf")]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stdout + done.stderr


def fetch(cluster, party, path):
    address = re.search("metrics = (.*)", cluster.file(party, "mpcd.conf").read_text())[1]
    with closing(http.client.HTTPConnection(address)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode()
