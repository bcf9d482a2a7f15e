"""Arriving at a study's link, for the first time or again."""

import secrets
import time

from django.db import transaction

from annotation import assignment
from annotation.models import Participant, Study
from annotation.rater import Ending, Rater, Stage
from benchmarks.models import Respondent

MOST_RELOADS_KEPT = 50


def find(slug: str, token: str) -> Rater | None:
    found = Rater.locked("p.token = %s AND s.slug = %s", [token, slug]) if token.isalnum() else []
    return found[0] if found else None


@transaction.atomic
def arrive(study: Study, token: str) -> Rater:
    rater = find(study.slug, token) or _register(study)
    progress = rater.progress
    if rater.stage == Stage.CONSENT:
        assignment.expire_leases(study.id)
        rater.ending = "" if study.state == Study.State.OPEN and assignment.has_room(study.id) else Ending.FULL
    elif (
        progress.showing and progress.shown_step == progress.step and len(progress.showing.reloads) < MOST_RELOADS_KEPT
    ):
        progress.showing.reloads.append(round(rater.now - progress.showing.shown, 1))
    progress.shown_step = progress.step
    rater.save_own_step()
    return rater


def _register(study: Study) -> Rater:
    now = time.time()
    participant = Participant.objects.create(
        study=study,
        respondent=Respondent.objects.create(source_id=study.source_id, name=f"rater-{secrets.token_hex(5)}"),
        token=secrets.token_hex(24),
        version=study.version,
        stage=Stage.CONSENT,
        progress="{}",
        arrived=now,
        last_seen=now,
    )
    return Rater.locked("p.id = %s", [participant.id])[0]
