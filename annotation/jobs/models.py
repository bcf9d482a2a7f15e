"""The queue of long work."""

from django.db import models


class Job(models.Model):
    """Long work, and how far it has got."""

    title = models.TextField()
    work = models.TextField()  # a function in `datasets/work.py`
    arguments = models.JSONField()
    queue = models.TextField()  # the server that has its files
    state = models.TextField(default="waiting")  # then running, and done or failed
    step = models.TextField(default="")
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    result = models.TextField(default="")
    link = models.TextField(default="")

    @property
    def finished(self) -> bool:
        return self.state in ("done", "failed")
