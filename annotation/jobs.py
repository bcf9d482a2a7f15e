"""Long work, queued in the database. The server starts a worker when there is some; it ends when there is none."""

import logging
import multiprocessing
import socket
import threading
import time
from contextlib import AbstractContextManager
from typing import Any

from django.conf import settings
from django.db import connections
from django_tasks import task

from annotation import work
from annotation.models import Job
from annotation.site.offload import DIED, run_worker
from benchmarks.db import exclusively
from benchmarks.errors import UserError
from benchmarks.rows import digest

QUEUE = digest(socket.gethostname(), str(settings.HOME))  # uploads are on this server's disk
STOPPED = "You stopped it."
STOPPED_LATE = "You stopped it, but its last step was already under way, so its work is complete."
_workers = threading.BoundedSemaphore(3)


def start(title: str, function: Any, **arguments: Any) -> Job:
    job = Job.objects.create(title=title, work=function.__name__, arguments=arguments, queue=QUEUE)
    _enqueue(job.id)
    return job


def go_on(job: Job) -> Job:
    """As a new job, because a stopped one's worker may still be winding down."""
    return start(job.title, getattr(work, job.work), **job.arguments)


def resume() -> None:
    """After a restart. Every kind of work is safe to begin again."""
    for job_id in Job.objects.filter(queue=QUEUE, state__in=["waiting", "running"]).values_list("id", flat=True):
        _enqueue(job_id)
    connections.close_all()


def stop(job_id: int) -> None:
    """The work notices when it next reports its progress."""
    Job.objects.filter(id=job_id, state__in=["waiting", "running"]).update(state="failed", result=STOPPED)


def _enqueue(job_id: int) -> None:
    if not settings.OFFLOAD:
        return run.call(job_id)
    run.using(queue_name=QUEUE).enqueue(job_id)
    return threading.Thread(target=_supervise, daemon=True).start()


def _supervise() -> None:
    with _workers:
        worker = multiprocessing.get_context("spawn").Process(target=run_worker, args=[QUEUE], daemon=True)
        worker.start()
        worker.join()
    if worker.exitcode == -9:  # killed, as when memory runs out
        for job_id in Job.objects.filter(queue=QUEUE, state="running").values_list("id", flat=True):
            with _turn_at(job_id):  # one that another worker is running has ended by then
                Job.objects.filter(id=job_id, state="running").update(state="failed", result=DIED)
        connections.close_all()


def _turn_at(job_id: int) -> AbstractContextManager[None]:
    return exclusively(f"job-{job_id % 64}")


@task()
def run(job_id: int) -> None:
    stored, reported = Job.objects.filter(id=job_id), 0.0
    running = stored.filter(state="running")  # a job that was stopped stays so, whatever its work does next

    def progress(step: str, done: int, total: int) -> None:
        nonlocal reported
        if not running.exists():
            raise UserError(STOPPED)
        if time.monotonic() - reported > 0.3:
            reported = time.monotonic()
            running.update(step=step, done=done, total=total)

    with _turn_at(job_id):  # it may have been queued twice
        if not stored.filter(state__in=["waiting", "running"]).update(state="running"):
            return
        job = stored.get()
        try:
            lines, link = getattr(work, job.work)(progress, **job.arguments)
            if not running.update(state="done", result="\n".join(lines), link=link):
                stored.update(result="\n".join([STOPPED_LATE, *lines]), link=link)
        except UserError as error:
            running.update(state="failed", result=str(error))
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", job.title)
            running.update(state="failed", result=f"It stopped on an error of the server's, not yours: {error}")
