"""Evenfield as its users run it: a command and a server in processes of their own."""

import csv
import io
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psycopg

from tests.support.postgres import free_port


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Installation:
    def __init__(self, home, command=None):
        self.home, self.port, self.servers = Path(home), free_port(), []
        self.command = command or [sys.executable, str(Path(__file__).parents[2] / "manage.py")]
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("DJANGO", "DATABASE"))}
        self.env = inherited | {"EVENFIELD_HOME": str(home), "EVENFIELD_URL": self.url}

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    def attempt(self, *arguments):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, env=self.env, cwd=self.home.parent, capture_output=True, text=True, timeout=7200)

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def study(self, **fields):
        path = self.home.parent / f"{fields['name']}.toml"
        path.write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in fields.items()))
        return self.run("study", "create", path).splitlines()[-1]

    def rows(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.run(*arguments, "--format", "csv"))))

    def serve(self, command="serve", port=None, options=()):
        """Returns what the server printed once it was ready."""
        server = subprocess.Popen(
            [*self.command, command, "--port", str(port or self.port), *options],
            env=self.env,
            cwd=self.home.parent,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.servers.append(server)
        printed = ""
        for line in server.stdout:
            printed += line
            if "sign-in" in line:
                return printed
        raise AssertionError(f"The server ended: {printed}")

    def kill(self, server=None):
        for process in [server] if server else list(self.servers):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
            self.servers.remove(process)

    def sql(self, statement):
        url = self.env.get("DATABASE_URL")
        with closing(psycopg.connect(url) if url else sqlite3.connect(self.home / "evenfield.sqlite3")) as connection:
            cursor = connection.execute(statement)
            rows = cursor.fetchall() if cursor.description else []
            connection.commit()
            return rows
