"""Long work. The `Job` table is the queue: each unfinished row gets a process of its own, three at a time."""

import logging
import multiprocessing
import pickle
import socket
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from functools import partial
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection

from annotation.jobs.models import Job
from annotation.jobs.offload import DIED, run_pickled
from benchmarks.errors import UserError
from benchmarks.store.db import exclusively
from benchmarks.store.rows import digest

QUEUE = digest(socket.gethostname(), str(settings.HOME))  # uploads are on this server's disk
STOPPED = "You stopped it."
STOPPED_LATE = "You stopped it, but its last step was already under way, so its work is complete."
UNFINISHED = ("waiting", "running")
SHUTDOWN_SECONDS = 5  # longer than the listener lets a web process take to stop
Result = tuple[list[str], str]  # what to tell the researcher, and where to go next
Work = Callable[..., Result]
W = TypeVar("W", bound=Work)

_known_work: dict[str, Work] = {}
_workers = threading.BoundedSemaphore(3)


def runs_as_job(function: W) -> W:
    """A job's row names its work, so that it can begin again after a restart."""
    _known_work[function.__name__] = function
    return function


def start(title: str, function: Work, **arguments: Any) -> Job:
    job = Job.objects.create(title=title, work=function.__name__, arguments=arguments, queue=QUEUE)
    _dispatch(job.id, function)
    return job


def go_on(job: Job) -> Job:
    """As a new job, because a stopped one's worker may still be winding down."""
    return start(job.title, _known_work[job.work], **job.arguments)


def resume() -> None:
    """After a restart. Every kind of work is safe to begin again."""
    for job_id, name in Job.objects.filter(queue=QUEUE, state__in=UNFINISHED).values_list("id", "work"):
        _dispatch(job_id, _known_work[name])
    connection.close()


def stop(job_id: int) -> None:
    """The work notices when it next reports its progress."""
    Job.objects.filter(id=job_id, state__in=UNFINISHED).update(state="failed", result=STOPPED)


def was_stopped(job: Job) -> bool:
    """Its state is `failed`, since the API promises that a job ends as done or failed."""
    return job.state == "failed" and job.result.startswith((STOPPED, STOPPED_LATE))


def _dispatch(job_id: int, work: Work) -> None:
    if settings.OFFLOAD:
        threading.Thread(target=_run_in_worker, args=[job_id, work], daemon=True).start()
    else:
        run(job_id, work)


def _run_in_worker(job_id: int, work: Work) -> None:
    call = pickle.dumps(partial(run, job_id, work))
    with _workers:
        worker = multiprocessing.get_context("spawn").Process(target=run_pickled, args=[call], daemon=True)
        worker.start()
        worker.join()
    if worker.exitcode == 0:
        return
    # A server that is stopping ends its workers too. Then this thread ends here, and the job resumes after a restart.
    time.sleep(SHUTDOWN_SECONDS)
    with closing(connection), _turn_at(job_id):
        Job.objects.filter(id=job_id, state__in=UNFINISHED).update(state="failed", result=DIED)


def _turn_at(job_id: int) -> AbstractContextManager[None]:
    return exclusively(f"job-{job_id % 64}")


def run(job_id: int, work: Work) -> None:
    stored = Job.objects.filter(id=job_id)
    reported = 0.0
    running = stored.filter(state="running")  # a job that was stopped stays so, whatever its work does next

    def progress(step: str, done: int, total: int) -> None:
        nonlocal reported
        if not running.exists():
            raise UserError(STOPPED)
        if time.monotonic() - reported > 0.3:
            reported = time.monotonic()
            running.update(step=step, done=done, total=total)

    with _turn_at(job_id):  # the worker of an earlier web process may still have it
        if not stored.filter(state__in=UNFINISHED).update(state="running"):
            return
        job = stored.get()
        try:
            lines, link = work(progress, **job.arguments)
            if not running.update(state="done", result="\n".join(lines), link=link):
                stored.update(result="\n".join([STOPPED_LATE, *lines]), link=link)
        except UserError as error:
            running.update(state="failed", result=str(error))
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", job.title)
            running.update(state="failed", result=f"It stopped on an error of the server's, not yours: {error}")
