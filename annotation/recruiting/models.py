"""The ledger of pay."""

from django.db import models

from annotation.studies.models import Participant, Study


class PayList(models.Model):
    """What was once handed to the researcher to paste. Nobody is listed again for what a list holds."""

    class Purpose(models.TextChoices):
        APPROVAL = "approval", "Approvals"
        SOLVED = "solved", "Bonus for solved items"
        TOP_UP = "top_up", "Top-up to an hourly rate"

    study = models.ForeignKey(Study, models.CASCADE)
    purpose = models.TextField(choices=Purpose)
    created = models.DateTimeField(auto_now_add=True)


class Payment(models.Model):
    pay_list = models.ForeignKey(PayList, models.CASCADE)
    participant = models.ForeignKey(Participant, models.SET_NULL, null=True)  # the total outlives an erasure
    cents = models.BigIntegerField()
