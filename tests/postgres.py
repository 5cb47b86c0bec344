"""A real PostgreSQL server for tests and benchmarks.

    with postgres_server() as server:
        url = server.new_database()

It is a throw-away one on loopback, unless GOLDSIFT_TEST_POSTGRESQL has the URL of one on which the
role may make databases.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

import psycopg

from curation.store.db.database import Database
from curation.store.db.upgrades import upgrade
from curation.workspace.core import URL_VARIABLE
from curation.workspace.core.database_identity import TIE_FILE

# A language's order and letter case, as most real servers have, so that relying on them shows.
LIKE_A_REAL_ONE = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"
QUICK = {"fsync": "off", "shared_buffers": "16MB", "wal_init_zero": "off", "autovacuum": "off"}


class NoServer(Exception):
    pass


class Server:
    def __init__(self, url):
        self.url, self._made = url, set()

    def new_database(self, options=LIKE_A_REAL_ONE):
        """The URL of an empty database."""
        name = f"goldsift_test_{secrets.token_hex(6)}"
        run_sql(self.url, f"CREATE DATABASE {name} {options}")
        url = urlsplit(self.url)._replace(path=f"/{name}").geturl()
        self._made.add(url)
        return url

    def migrated_database(self):
        """One with the tables and no workspace in them, on which `init` is quick."""
        return self.new_database(f"TEMPLATE {self._template} STRATEGY FILE_COPY")

    def drop(self, url):
        self._made.discard(url)
        run_sql(self.url, f"DROP DATABASE {_name(url)} WITH (FORCE)")

    def close(self):
        for url in list(self._made):
            self.drop(url)

    @cached_property
    def _template(self):
        url = self.new_database()
        with closing(Database(url)) as database:
            upgrade(database)
        return _name(url)


class OwnServer(Server):
    """Its `url` is that of a role which is no superuser. `data` is its data folder."""

    running: ClassVar = set()

    def __init__(self, *, durable=False, settings=None):
        self._programs = _programs()
        self._folder = Path(tempfile.mkdtemp(prefix="goldsift-postgres-"))
        self.data = self._folder / "data"
        # PostgreSQL refuses to run as root.
        self._as = {"user": "postgres"} if os.geteuid() == 0 else {}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self._settings = {
            "listen_addresses": "127.0.0.1",
            "port": port,
            "unix_socket_directories": "",
            "timezone": "Asia/Kathmandu",
        }
        self._settings |= ({} if durable else QUICK) | (settings or {})
        self.password = secrets.token_hex(12)
        self.superuser_url = f"postgresql://postgres:{self.password}@127.0.0.1:{port}/postgres"
        super().__init__(f"postgresql://goldsift:{self.password}@127.0.0.1:{port}/postgres")
        self._make_cluster()
        self.start()
        role = f"CREATE ROLE goldsift LOGIN CREATEDB PASSWORD '{self.password}'"
        run_sql(self.superuser_url, f"{role} IN ROLE pg_signal_backend")

    def start(self):
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        log_file = self._folder / "server.log"
        with log_file.open("ab") as log:
            command = [self._programs / "postgres", "-D", self.data, *options]
            self.process = subprocess.Popen(command, cwd="/", stdout=log, stderr=log, **self._as)
        deadline = time.monotonic() + 120
        while not self._answers():
            assert self.process.poll() is None, log_file.read_text()
            assert time.monotonic() < deadline, "PostgreSQL did not start."
            time.sleep(0.05)
        self.running.add(self)

    def stop(self):
        """As a crash would: what was not yet written is lost, and the next start recovers."""
        self.running.discard(self)
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)

    def table_files(self, url):
        """Of the tables, indexes and catalogs of one database, with nothing left in memory."""
        if url not in self._made:
            return []
        run_sql(self.superuser_url, "CHECKPOINT")
        [(oid,)] = run_sql(url, "SELECT oid FROM pg_database WHERE datname = current_database()")
        return list((self.data / "base" / str(oid)).glob("[0-9]*"))

    def _make_cluster(self):
        if self._as:
            shutil.chown(self._folder, **self._as)
        password = self._folder / "password"
        password.write_text(self.password)
        options = ["--username=postgres", f"--pwfile={password}", "--auth=md5", "--no-sync"]
        options += ["--encoding=UTF8", "--locale=C"]
        command = [self._programs / "initdb", *options, self.data]
        subprocess.run(command, cwd="/", check=True, stdout=subprocess.DEVNULL, **self._as)

    def _answers(self):
        try:
            return bool(run_sql(self.superuser_url, "SELECT 1"))
        except psycopg.OperationalError:
            return False


def postgres_server(*, durable=False):
    """For a `with`. A benchmark wants `durable`, which makes commits wait for the disk."""
    given = os.environ.get("GOLDSIFT_TEST_POSTGRESQL")
    return closing(Server(given) if given else OwnServer(durable=durable))


@contextmanager
def fresh_database(server):
    url = server.migrated_database()
    try:
        yield url
    finally:
        server.drop(url)


def files_of(folder):
    """A folder's files and, for a workspace on a server of ours, those of its tables."""
    url = os.environ.get(URL_VARIABLE) if (folder / TIE_FILE).exists() else None
    theirs = (file for server in OwnServer.running for file in server.table_files(url))
    return [*(each for each in folder.rglob("*") if each.is_file()), *theirs]


def run_sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def _name(url):
    return urlsplit(url).path.removeprefix("/")


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if found := shutil.which("initdb") or (debian and debian[-1]):
        return Path(found).resolve().parent
    raise NoServer("Install PostgreSQL 15 or later (`apt install postgresql`).")
