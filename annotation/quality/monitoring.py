"""How a study is going."""

from concurrent.futures import Future

from django.db.models import Count, Max
from msgspec import Struct

from annotation.quality.flags import flags as flags_of
from annotation.raters import assignment
from annotation.raters.rater import Ending, Progress, Stage, decode_progress
from annotation.recruiting import payments
from annotation.studies.coverage import coverage_of
from annotation.studies.kept import kept
from annotation.studies.models import Participant, Study

ENDINGS: dict[str, str] = {
    Ending.COMPLETE: "finished",
    Ending.NO_CONSENT: "declined",
    Ending.NOT_UNDERSTOOD: "failed the questions",
    Ending.FULL: "found it full",
}


class Person(Struct):
    id: int
    name: str
    platform_id: str
    platform_status: str
    status: str
    included: bool
    done: int
    minutes: float
    flags: list[str]


class Overview(Struct):
    funnel: list[tuple[str, int]]
    people: list[Person]
    items: int
    wanted: int
    filled: int
    leased: int
    complete_items: int
    median_minutes: float | None
    hourly_pay: float | None
    flagged: int


def status_of(person: Participant) -> str:
    if person.ending:
        return ENDINGS[person.ending]
    if person.stage == Stage.CONSENT:
        return "arrived"
    return "at work" if person.lease_until else "left"


def summarise(study_id: int) -> Overview:
    study = Study.objects.get(id=study_id)
    everyone = list(Participant.objects.filter(study=study).select_related("respondent").order_by("-id"))
    progress = {person.respondent_id: decode_progress(person.progress) for person in everyone}
    flags = flags_of(study.source_id, progress)
    people = [_row(person, progress[person.respondent_id], flags[person.respondent_id]) for person in everyone]
    finished = [person for person in everyone if person.ending == Ending.COMPLETE]
    funnel = [
        ("Arrived", len(everyone)),
        ("Consented", sum(1 for rater in progress.values() if rater.consented)),
        ("Answered an item", sum(1 for rater in progress.values() if rater.done)),
        ("Finished", len(finished)),
    ]
    seconds = payments.median_seconds(finished)
    payment = study.rules.protocol.payment
    coverage = coverage_of(study_id)
    return Overview(
        funnel,
        sorted(people, key=lambda person: not person.flags),
        items=coverage.items,
        wanted=coverage.wanted,
        filled=coverage.filled,
        leased=coverage.leased,
        complete_items=coverage.complete_items,
        median_minutes=None if seconds is None else seconds / 60,
        hourly_pay=payment * 3600 / seconds if payment and seconds else None,
        flagged=sum(1 for person in people if person.flags),
    )


def _row(person: Participant, progress: Progress, flags: list[str]) -> Person:
    return Person(
        person.id,
        person.respondent.name,
        person.platform_id,
        person.platform_status.replace("_", " "),
        status=status_of(person),
        included=person.respondent.included,
        done=progress.done,
        minutes=(person.last_seen - progress.consented) / 60 if progress.consented else 0,
        flags=flags,
    )


def overview(study: Study, as_of: str = "") -> tuple["Future[Overview]", str]:
    def state() -> str:
        assignment.expire_leases(study.id)
        seen = Participant.objects.filter(study=study).aggregate(Max("last_seen"), Count("id"), Count("lease_until"))
        return "-".join(map(str, [study.slug, study.version, study.dataset.revision, *seen.values()]))

    return kept(summarise, (study.id,), state, as_of)
