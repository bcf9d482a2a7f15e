"""What every measurement needs: peers' environments, scratch installations, clocks and a line of output."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from tests.support.installation import Installation
from tests.support.postgres import Postgres

ROOT = Path(__file__).parents[2]
ROUNDS = 3
PEERS = {
    "arena": ["arena-rank==0.1.1"],
    "gguf": ["gguf", "huggingface_hub", "ml_dtypes", "safetensors"],
    "harnesses": ["inspect-ai", "lm-eval"],
    "otree": ["otree==6.0.15", "psycopg2-binary"],
    "potato": ["potato-annotation==2.12.1", "gunicorn"],
}


def peer(name):
    """The `bin` folder of an environment that holds this peer alone."""
    folder = ROOT / ".perf" / name
    if not (folder / "ready").exists():
        folder.parent.mkdir(exist_ok=True)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *PEERS[name]], check=True)
        (folder / "ready").touch()
    return folder / "bin"


@contextmanager
def scratch():
    folder = Path(tempfile.mkdtemp(prefix="run-", dir=(ROOT / ".perf")))  # on a real disk, so that syncing costs
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


@contextmanager
def installation(postgres=None):
    with scratch() as folder, Installation(folder / "home") as site:
        if postgres:
            site.env["DATABASE_URL"] = postgres.new_database()
        site.run("get")
        site.pids = lambda: [site.servers[0].pid, *([postgres.pid] if postgres else [])]
        yield site


def databases():
    yield "SQLite", None
    with Postgres() as cluster:
        yield "PostgreSQL", cluster


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(command, **options):
    """Memory is sampled: the system's own figure for a child starts from its parent's."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.DEVNULL, **options)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        assert process.returncode == 0, command
        output.seek(0)
        return Run(time.perf_counter() - start, peak / 2**20, output.read(10_000))


def timed_command(site, *arguments):
    return timed([*site.command, *arguments], env=site.env)


def interleaved(measures):
    """Medians of rounds that take each in turn, so that a change in the machine's speed meets all alike."""
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS)]
    return [median(figures) for figures in zip(*rounds, strict=True)]


def family(*pids):
    return [member for pid in pids for member in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True))]


def cpu_seconds(*pids):
    return sum(sum(process.cpu_times()[:4]) for process in family(*pids))


def row(measure, ours, against=""):
    print(f"| {measure} | {ours} | {against} |", flush=True)


def machine():
    return f"{os.cpu_count()} cores, Python {sys.version.split()[0]}"
