"""Lists to paste into a platform. No money moves here. Amounts are whole cents or pence."""

import statistics
from collections.abc import Iterable
from decimal import ROUND_CEILING, Decimal

from django.db import transaction
from django.db.models import Count, Sum

from annotation.raters.rater import Ending, decode_progress
from annotation.recruiting.models import PayList, Payment
from annotation.studies.models import Participant, Study, rules_for
from benchmarks.errors import UserError
from benchmarks.store.models import Answer
from benchmarks.store.rows import Role

Purpose = PayList.Purpose


def cents(amount: Decimal | float) -> int:
    """Rounded up, so that rounding never costs the rater."""
    return int((Decimal(str(amount)) * 100).quantize(Decimal("0.0001")).to_integral_value(ROUND_CEILING))


def written(amount: int) -> str:
    return f"{amount // 100}.{amount % 100:02}"


def median_seconds(finished: Iterable[Participant]) -> float | None:
    """From consent to the last step."""
    times = [person.last_seen - decode_progress(person.progress).consented for person in finished]
    return statistics.median(times) if times else None


def owed(study: Study, purpose: str, rate: Decimal) -> dict[Participant, int]:
    """What no list holds yet. Being excluded from the analysis changes nothing here."""
    finished = list(Participant.objects.filter(study=study, ending=Ending.COMPLETE).order_by("id"))
    payable = [person for person in finished if person.platform_id and person.platform_status != "rejected"]
    ledger = Payment.objects.filter(pay_list__study=study, pay_list__purpose=purpose)
    listed = dict(ledger.values_list("participant_id").annotate(Sum("cents")))

    def reward(person: Participant) -> int:
        return cents(rules_for(study.slug, person.version).protocol.payment or study.rules.protocol.payment)

    if purpose == Purpose.APPROVAL:
        waiting = (person for person in payable if person.platform_status in ("", "active", "awaiting_review"))
        return {person: reward(person) for person in waiting if person.id not in listed}
    if purpose == Purpose.SOLVED:
        right = Answer.objects.filter(source=study.source, score=1, superseded=False).exclude(item__role=Role.PRACTICE)
        solved = dict(right.values_list("respondent_id").annotate(Count("id")))
        earned = {person: cents(rate * solved.get(person.respondent_id, 0)) for person in payable}
    else:
        if not study.rules.protocol.payment:
            raise UserError("A top-up needs the study's payment. Edit the study and give it.")
        # By the median, as Prolific does: paying each for their own time would reward leaving the page open.
        fair = cents(rate * Decimal(str(median_seconds(finished) or 0)) / 3600)
        earned = {person: fair - reward(person) for person in payable}
    return {person: due for person, amount in earned.items() if (due := amount - listed.get(person.id, 0)) > 0}


@transaction.atomic
def make_list(study: Study, purpose: str, rate: Decimal) -> PayList:
    Study.objects.select_for_update(no_key=True).get(id=study.id)  # two researchers may press the button at once
    if not (due := owed(study, purpose, rate)):
        raise UserError("Nobody is owed anything that is not already on a list.")
    pay_list = PayList.objects.create(study=study, purpose=purpose)
    Payment.objects.bulk_create(Payment(pay_list=pay_list, participant=person, cents=due[person]) for person in due)
    return pay_list


def lines(pay_list: PayList) -> list[str]:
    rows = (
        pay_list.payment_set.exclude(participant=None).order_by("id").values_list("participant__platform_id", "cents")
    )
    return [
        person if pay_list.purpose == Purpose.APPROVAL else f"{person},{written(amount)}" for person, amount in rows
    ]
