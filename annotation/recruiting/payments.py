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

    if purpose == Purpose.APPROVAL:
        waiting = [person for person in payable if person.platform_status in ("", "active", "awaiting_review")]
        return {person: _reward(study, person) for person in waiting if person.id not in listed}
    if purpose == Purpose.SOLVED:
        solved = _solved_by_respondent(study)
        earned = {person: cents(rate * solved.get(person.respondent_id, 0)) for person in payable}
    else:
        if not study.rules.protocol.payment:
            raise UserError("A top-up needs the study's payment. Edit the study and give it.")
        # By the median, as Prolific does: paying each for their own time would reward leaving the page open.
        fair = cents(rate * Decimal(str(median_seconds(finished) or 0)) / 3600)
        earned = {person: fair - _reward(study, person) for person in payable}
    due = {person: amount - listed.get(person.id, 0) for person, amount in earned.items()}
    return {person: amount for person, amount in due.items() if amount > 0}


def _reward(study: Study, person: Participant) -> int:
    """What they were promised when they arrived, or else what the study pays now."""
    return cents(rules_for(study.slug, person.version).protocol.payment or study.rules.protocol.payment)


def _solved_by_respondent(study: Study) -> dict[int, int]:
    # The versions say what was practice. An item's role does not, once it has been retired.
    practice = set()
    for item_ids in study.protocolversion_set.values_list("practice", flat=True):
        practice.update(item_ids)
    right = Answer.objects.current().filter(source=study.source, score=1).exclude(item_id__in=practice)
    return dict(right.values_list("respondent_id").annotate(Count("id")))


@transaction.atomic
def make_list(study: Study, purpose: str, rate: Decimal) -> PayList:
    Study.objects.select_for_update(no_key=True).get(id=study.id)  # two researchers may press the button at once
    due = owed(study, purpose, rate)
    if not due:
        raise UserError("Nobody is owed anything that is not already on a list.")
    pay_list = PayList.objects.create(study=study, purpose=purpose)
    Payment.objects.bulk_create(Payment(pay_list=pay_list, participant=person, cents=due[person]) for person in due)
    return pay_list


def lines(pay_list: PayList) -> list[str]:
    payments = pay_list.payment_set.exclude(participant=None).order_by("id")
    rows = payments.values_list("participant__platform_id", "cents")
    if pay_list.purpose == Purpose.APPROVAL:
        return [platform_id for platform_id, _ in rows]
    return [f"{platform_id},{written(amount)}" for platform_id, amount in rows]
