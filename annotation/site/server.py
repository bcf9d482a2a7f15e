import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection

from django.conf import settings
from django.core.management import call_command
from django.db import connections

from annotation.site import address
from benchmarks.errors import UserError

UNUSED_STATIC_FILES = ["rest_framework", "ext", "htmax*", "htmx-4*", "htmx-2.js", "django-htmx.js"]


def reserve(host: str, port: int) -> int:
    """Granian would share a busy port with whatever is already there."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot listen on {host}, port {port}: {error}. Choose another with --port.") from None


def serve(host: str, port: int, greeting: Callable[[], str]) -> None:
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels

    port = reserve(host, port)
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address.remember(f"http://{f'[{reachable}]' if ':' in reachable else reachable}:{port}")
    if host != "127.0.0.1" and not settings.PUBLIC_URL:
        os.environ["EVENFIELD_ANY_HOST"] = "1"
    call_command("collectstatic", interactive=False, verbosity=0, ignore_patterns=UNUSED_STATIC_FILES)
    text = greeting()
    connections.close_all()

    def greet_when_ready() -> None:
        while True:
            with suppress(OSError):
                probe = HTTPConnection(reachable, port, timeout=30)
                probe.request("GET", "/health")
                probe.getresponse().read()
                probe.close()
                return print(text, flush=True)
            time.sleep(0.05)

    threading.Thread(target=greet_when_ready, daemon=True).start()
    Granian(
        "annotation.site.wsgi:application",
        socket.getaddrinfo(host, port)[0][4][0],  # type: ignore[arg-type]
        port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        blocking_threads=settings.SERVER_THREADS,
        backlog=4096,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
    ).serve()
