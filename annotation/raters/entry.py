"""Arriving at a study's link, for the first time or again."""

import secrets
import time
from contextlib import suppress

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from annotation.raters import assignment
from annotation.raters.rater import Ending, Rater, Stage
from annotation.studies.models import Erasure, Participant, Study
from annotation.studies.platforms.choosing import platform_of
from annotation.studies.platforms.link import Identity, TurnedAway
from benchmarks.store.models import Respondent

MOST_RELOADS_KEPT = 50
ERASED = "Your record in this study has been erased, and it can be done only once. Please contact the researcher."


def find(slug: str, token: str) -> Rater | None:
    found = Rater.locked("p.token = %s AND s.slug = %s", [token, slug]) if token.isalnum() else []
    return found[0] if found else None


@transaction.atomic
def arrive(study: Study, token: str, identity: Identity | None) -> Rater:
    """An id in the link outranks the cookie: people share computers."""
    rater = _identified(study, identity, token) if identity else find(study.slug, token)
    if not rater and token and any(erased.token_hash == erased.hash_of(token) for erased in _erasures(study)):
        raise TurnedAway(ERASED)
    if not rater and platform_of(study.rules.protocol).needs_id(study.rules.protocol):
        raise TurnedAway("This link lacks your participant id. Please start again from the site that sent you.")
    rater = rater or _register(study, Identity(""))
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


def _identified(study: Study, identity: Identity, token: str) -> Rater:
    where = "p.study_id = %s AND p.platform_id = %s AND p.platform_id > ''", [study.id, identity.person]
    if not Rater.locked(*where):
        if any(erased.id_hash == erased.hash_of(identity.person) for erased in _erasures(study)):
            raise TurnedAway(ERASED)
        with suppress(IntegrityError), transaction.atomic():  # they may have opened two tabs at once
            return _register(study, identity)
    [rater] = Rater.locked(*where)
    stored = Participant.objects.filter(id=rater.id)
    if rater.stage == Stage.CONSENT:
        stored.update(submission_id=identity.submission)
    elif not stored.filter(submission_id=identity.submission).exists():
        raise TurnedAway("You have already taken part in this study, and it can be done only once.")
    if rater.token != token:  # an id can be guessed, so it must not open an earlier answer
        rater.progress.previous, rater.progress.correcting = None, False
    return rater


def _erasures(study: Study) -> QuerySet[Erasure]:
    return Erasure.objects.filter(study=study)


def _register(study: Study, identity: Identity) -> Rater:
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
        platform_id=identity.person,
        submission_id=identity.submission,
    )
    return Rater.locked("p.id = %s", [participant.id])[0]
