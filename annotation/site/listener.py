"""The process that holds the port and restarts the web process if it dies. It never loads Django."""

import socket
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels


def listen(host: str, port: int, threads: int, reachable: str, greeting: str) -> None:
    def greet_when_ready() -> None:
        while True:
            with suppress(OSError), closing(HTTPConnection(reachable, port, timeout=30)) as probe:
                probe.request("GET", "/health")
                probe.getresponse().read()
                return print(greeting, flush=True)
            time.sleep(0.05)

    threading.Thread(target=greet_when_ready, daemon=True).start()
    Granian(
        "annotation.site.wsgi:application",
        socket.getaddrinfo(host, port)[0][4][0],  # type: ignore[arg-type]
        port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        blocking_threads=threads,
        backlog=4096,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
    ).serve()
