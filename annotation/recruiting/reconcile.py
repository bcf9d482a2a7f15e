"""Setting Prolific's demographics export beside what happened here."""

from collections import defaultdict
from pathlib import Path

from django.db import transaction

from annotation.raters import assignment
from annotation.raters.rater import Ending, Rater
from annotation.studies.models import Participant, Study
from benchmarks.errors import UserError
from benchmarks.files.blaming import blaming
from benchmarks.files.documents import Document
from benchmarks.files.records import Record, slug

LEFT = ("returned", "timed_out")
SUBMITTED = ("awaiting_review", "approved", "partially_approved")
NOT_DEMOGRAPHIC = {"submission_id", "participant_id", "status", "time_taken", "completion_code"}
WITHHELD = ("CONSENT_REVOKED", "DATA_EXPIRED")


def reconcile(study_id: int, path: Path) -> dict[str, list[str]]:
    """Platform ids under what was found of them."""
    study = Study.objects.get(id=study_id)
    document = Document(path, path.name)
    with blaming(document):
        table = document.table("participant_id", "status")
        if not table:
            raise UserError("this is not Prolific's demographics export, which has `Participant id` and `Status`")
        records = [(document.spot, record) for record in table]
    ours = {person.platform_id: person for person in Participant.objects.filter(study=study, platform_id__gt="")}
    ids_by_finding: dict[str, list[str]] = defaultdict(list)
    for spot, record in records:
        person_id = record.text("participant_id").lower()
        status = slug(record.text("status"))
        person = ours.get(person_id)
        if not person_id or not status:
            ids_by_finding["Rows without an id or a status, passed over"].append(spot)
        elif not person or record.text("submission_id").lower() not in ("", person.submission_id):
            ids_by_finding["Only Prolific knows them"].append(f"{person_id} ({status.replace('_', ' ')})")
        else:
            for finding in _update(person, status, record):
                ids_by_finding[finding].append(person_id)
    only_here = sorted(ours.keys() - set(ids_by_finding.get("Matched", ())))
    if only_here:
        ids_by_finding["Only Evenfield knows them"] = only_here
    study.dataset.touch()
    return dict(ids_by_finding)


@transaction.atomic
def _update(person: Participant, status: str, record: Record) -> list[str]:
    told = {name: text for name, text in record.tags(NOT_DEMOGRAPHIC).items() if text and not name.endswith("_at")}
    kept = {name: text for name, text in (person.demographics | told).items() if text not in WITHHELD}
    [rater] = Rater.locked("p.id = %s", [person.id])
    Participant.objects.filter(id=person.id).update(platform_status=status, demographics=kept)
    findings = ["Matched"]
    finished = rater.ending == Ending.COMPLETE
    if status in LEFT and not finished:
        assignment.abandon(rater)
        findings.append("Returned or timed out; their unanswered items are open again")
    if finished and status not in SUBMITTED:
        findings.append("Finished here, but not submitted on Prolific: see that they are paid")
    if status in SUBMITTED and not finished:
        findings.append("Submitted on Prolific, but did not finish here")
    if "CONSENT_REVOKED" in told.values():
        findings.append("Revoked their consent on Prolific: consider erasing them")
    return findings
