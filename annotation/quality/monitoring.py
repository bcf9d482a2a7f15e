"""How a study is going."""

from concurrent.futures import Future

from django.db.models import Count, Max
from msgspec import Struct

from annotation.quality.flags import flags as flags_of
from annotation.raters import assignment
from annotation.raters.rater import Ending, Stage, decode_progress
from annotation.recruiting import payments
from annotation.studies.kept import kept
from annotation.studies.models import Participant, Study
from benchmarks.store.db import query

# "+ 0": sorting is faster than following the item's index all over the table.
COVERAGE = """
    SELECT count(*), sum(wanted), sum(filled), sum(held - filled), sum(CASE WHEN filled = wanted THEN 1 ELSE 0 END)
    FROM (
        SELECT count(*) AS wanted, sum(CASE WHEN filled THEN 1 ELSE 0 END) AS filled, count(participant_id) AS held
        FROM annotation_slot WHERE study_id = %s GROUP BY item_id + 0
    ) AS by_item
"""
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
    return "arrived" if person.stage == Stage.CONSENT else "at work" if person.lease_until else "left"


def summarise(study_id: int) -> Overview:
    study = Study.objects.get(id=study_id)
    everyone = list(Participant.objects.filter(study=study).select_related("respondent").order_by("-id"))
    progress = {person.respondent_id: decode_progress(person.progress) for person in everyone}
    flags = flags_of(study.source_id, progress)
    finished = [person for person in everyone if person.ending == Ending.COMPLETE]
    seconds, payment = payments.median_seconds(finished), study.rules.protocol.payment
    people = [
        Person(
            person.id,
            person.respondent.name,
            person.platform_id,
            person.platform_status.replace("_", " "),
            status=status_of(person),
            included=person.respondent.included,
            done=(own := progress[person.respondent_id]).done,
            minutes=(person.last_seen - own.consented) / 60 if own.consented else 0,
            flags=flags[person.respondent_id],
        )
        for person in everyone
    ]
    funnel = [
        ("Arrived", len(everyone)),
        ("Consented", sum(bool(own.consented) for own in progress.values())),
        ("Answered an item", sum(bool(own.done) for own in progress.values())),
        ("Finished", len(finished)),
    ]
    items, wanted, filled, leased, complete = (int(figure or 0) for figure in query(COVERAGE, [study_id])[0])
    return Overview(
        funnel,
        sorted(people, key=lambda person: not person.flags),
        items,
        wanted,
        filled,
        leased,
        complete,
        median_minutes=seconds and seconds / 60,
        hourly_pay=payment * 3600 / seconds if payment and seconds else None,
        flagged=sum(map(bool, flags.values())),
    )


def overview(study: Study, as_of: str = "") -> tuple["Future[Overview]", str]:
    def state() -> str:
        assignment.expire_leases(study.id)
        seen = Participant.objects.filter(study=study).aggregate(Max("last_seen"), Count("id"), Count("lease_until"))
        return "-".join(map(str, [study.slug, study.version, study.dataset.revision, *seen.values()]))

    return kept(summarise, (study.id,), state, as_of)
