"""What slows down the guessing of passwords."""

from django.db import models


class FailedSignIn(models.Model):
    username = models.TextField(db_index=True)
    time = models.FloatField(db_index=True)
