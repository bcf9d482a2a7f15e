"""What jobs may hold of a person."""

from annotation.jobs.models import Job
from benchmarks.errors import UserError

CLEARED = "Its report was cleared when a participant was erased, in case it quoted them."
ENDED = ("done", "failed")


def refuse_while_importing() -> None:
    """Such a job needs its upload, and may be about to store the person again."""
    job = Job.objects.filter(arguments__has_key="upload").exclude(state__in=ENDED).first()
    if job:
        raise UserError(f"Nothing was erased, because “{job.title}” is under way. Let it finish, or stop it.")


def clear_jobs() -> None:
    """All that have ended: a report may quote a part of a cell, which no search would find."""
    ended = Job.objects.filter(state__in=ENDED)
    ended.exclude(result="").update(result=CLEARED)
    # A model run that failed can go on, from its settings.
    ended.exclude(work="run_model", state="failed").update(arguments={})
