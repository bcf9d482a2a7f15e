"""The process that holds the port and restarts the web process if it dies. It never loads Django."""

import multiprocessing
import os
import socket
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection
from importlib import import_module
from multiprocessing.connection import Connection
from typing import NamedTuple

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from annotation.site.children import die_with_parent


class Plan(NamedTuple):
    """What the listener needs to know from Django's side."""

    host: str
    port: int
    reachable_host: str
    threads: int
    environment: dict[str, str]  # for the web process
    greeting: str


Prepare = Callable[[Namespace], Plan]


def prepare_and_listen(prepare: Prepare, arguments: Namespace) -> None:
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # it tidies up after the report processes
    try:
        plan = _prepare_elsewhere(prepare, arguments)
    except KeyboardInterrupt:
        sys.exit(130)
    os.environ.update(plan.environment)
    threading.Thread(target=_greet_when_ready, args=[plan], daemon=True).start()
    Granian(
        "annotation.wsgi:application",
        socket.getaddrinfo(plan.host, plan.port)[0][4][0],  # type: ignore[arg-type]
        plan.port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        blocking_threads=plan.threads,
        backlog=4096,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
    ).serve(target_loader=_load_application)


def _load_application(target: str) -> Callable[..., object]:
    """Granian's own loader would search the working folder first, where a researcher may have a `benchmarks/`."""
    module, _, name = target.partition(":")
    application: Callable[..., object] = getattr(import_module(module), name)
    return application


def _prepare_elsewhere(prepare: Prepare, arguments: Namespace) -> Plan:
    """In a process that then ends, and so gives back the memory that Django and an upgrade took."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    preparer = context.Process(target=_send_plan, args=[prepare, arguments, sender], daemon=True)
    preparer.start()
    sender.close()
    with receiver:
        try:
            plan = receiver.recv()
        except EOFError:
            plan = None
    preparer.join()
    if plan:
        return plan
    if preparer.exitcode and preparer.exitcode < 0:
        sys.exit("evenfield: the process that prepares the server was killed, perhaps because it ran out of memory.")
    sys.exit(preparer.exitcode)  # it has said why


def _send_plan(prepare: Prepare, arguments: Namespace, sender: Connection) -> None:
    die_with_parent()
    sender.send(prepare(arguments))


def _greet_when_ready(plan: Plan) -> None:
    while True:
        with suppress(OSError), closing(HTTPConnection(plan.reachable_host, plan.port, timeout=30)) as probe:
            probe.request("GET", "/health")
            probe.getresponse().read()
            print(plan.greeting, flush=True)
            return
        time.sleep(0.05)
