"""A throw-away PostgreSQL cluster on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def postgres_bin():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="evenfield-pg-")), free_port()
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self.run("initdb", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.control("start")
        return self

    def __exit__(self, *error):
        self.control("stop", "--mode=immediate")
        shutil.rmtree(self.folder)

    def run(self, program, *arguments):
        command = [postgres_bin() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def control(self, *action):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder}"
        self.run("pg_ctl", "--wait", "--log", self.folder / "log", "-o", options, *action)

    @property
    def pid(self):
        return int((self.folder / "data/postmaster.pid").read_text().split()[0])

    def new_database(self):
        name, server = f"db_{secrets.token_hex(4)}", f"postgres://test@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


if __name__ == "__main__":  # runs a command with a new cluster as its DATABASE_URL
    with Postgres() as cluster:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": cluster.new_database()}))
