"""A real PostgreSQL on loopback, started when first asked for and stopped at exit."""

import atexit
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import psycopg

from tests.support.loopback import free_ports, missing, wait_until_ready

PASSWORD = "not-for-printing"


@cache
def postgres():
    server = Postgres()
    atexit.register(server.remove)
    server.start()
    return server


class Postgres:
    def __init__(self):
        self._programs = _programs()
        self._folder = Path(tempfile.mkdtemp(prefix="thinkaloud-postgres-"))
        self._numbers = itertools.count(1)
        self._process = None
        [self.port] = free_ports(1)
        self._how = {"cwd": self._folder}
        if os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(self._folder, "nobody")
            self._how["user"] = "nobody"
        (self._folder / "password").write_text(PASSWORD)
        initdb = [self._programs / "initdb", "-D", "data", "-U", "thinkaloud", "--no-sync"]
        initdb += ["--auth=password", "--pwfile=password", "--encoding=UTF8", "--locale=C"]
        # As on most real servers, text is not ordered as SQLite orders it.
        initdb += ["--locale-provider=icu", "--icu-locale=en-US"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self._how)

    def new_database(self):
        """The URL of an empty one, for THINKALOUD_DATABASE_URL."""
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def url(self, database):
        return f"postgresql://thinkaloud:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def files(self, engine):
        """Those that hold its own tables, with their indexes and long values."""
        query = "SELECT pg_relation_filepath(oid) FROM pg_class WHERE oid >= 16384"
        with engine.connect() as connection:
            paths = connection.exec_driver_sql(query).scalars().all()
        return [self._folder / "data" / path for path in paths if path]

    def start(self):
        command = [self._programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-k", ""]
        command += ["-p", str(self.port), "-F", "-c", "shared_buffers=32MB"]
        log = self._folder / "log"
        with log.open("a") as file:
            self._process = subprocess.Popen(command, stdout=file, stderr=file, **self._how)
        url = self.url("postgres")
        wait_until_ready(self._process, log, lambda: psycopg.connect(url).close(), psycopg.Error)

    def stop(self, how=signal.SIGINT):
        """Drops every connection. `start` brings it back with its data, on the same port."""
        if self._process:
            self._process.send_signal(how)
            self._process.wait()

    def remove(self):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self._folder, ignore_errors=True)


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := debian[-1] if debian else shutil.which("initdb")):
        missing("PostgreSQL 15 or later is not installed. Try `apt-get install postgresql`.")
    return Path(initdb).resolve().parent
