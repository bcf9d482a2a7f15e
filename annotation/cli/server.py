"""Getting ready to serve."""

import socket
from collections.abc import Callable

from django.conf import settings
from django.core.management import call_command

from annotation.cli.listener import Plan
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


def prepare(host: str, port: int, greeting: Callable[[], str]) -> Plan:
    port = reserve(host, port)
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address.remember(f"http://{f'[{reachable}]' if ':' in reachable else reachable}:{port}")
    environment = {}
    if host != "127.0.0.1" and not settings.PUBLIC_URL:
        environment["EVENFIELD_ANY_HOST"] = "1"
    call_command("collectstatic", interactive=False, verbosity=0, ignore_patterns=UNUSED_STATIC_FILES)
    return Plan(host, port, reachable, settings.SERVER_THREADS, environment, greeting())
