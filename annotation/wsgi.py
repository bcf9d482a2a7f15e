import gc
import os
import threading
from collections.abc import Iterable
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from django.urls import get_resolver

from annotation.site.children import die_with_parent


def _resume_jobs() -> None:
    from annotation.jobs import queue  # only once Django is set up

    queue.resume()


os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.site.settings"
django_application = get_wsgi_application()
get_resolver().check()  # loads every view now, and not during the first rater's request
die_with_parent()
_resume_jobs()
gc.freeze()
_thread = threading.local()


class Closer:
    def __init__(self, connection: Any) -> None:
        self.connection = connection

    def __del__(self) -> None:
        self.connection.close()


@receiver(connection_created)
def close_with_thread(connection: Any, **_: Any) -> None:
    """The server ends idle threads, whose connections would pile up until the next full garbage collection."""
    if connection.vendor == "postgresql":
        _thread.closer = Closer(connection.connection)


def application(environ: Any, start_response: Any) -> Iterable[bytes]:
    """The server sends a list in one write, and anything else as a stream, which costs more."""
    response: Any = django_application(environ, start_response)
    if response.streaming:
        return response
    response.close()
    return [response.content]
