"""Arriving at a study's link, for the first time or again."""

import secrets
import time
from contextlib import suppress

from django.db import IntegrityError, transaction

from annotation.raters import assignment, sequence
from annotation.raters.rater import Ending, Rater, Stage
from annotation.studies.models import Erasure, Participant, Study
from annotation.studies.platforms.choosing import platform_of
from annotation.studies.platforms.link import Identity, TurnedAway
from benchmarks.store.models import Respondent

MOST_RELOADS_KEPT = 50
ERASED = "Your record in this study has been erased, and you cannot take part again. Please contact the researcher."


class StudyWithdrawn(Exception):
    """The study is being deleted, or has been."""


def find(slug: str, token: str) -> Rater | None:
    if not token.isalnum():
        return None
    raters = Rater.locked("p.token = %s AND s.slug = %s", [token, slug])
    return raters[0] if raters else None


@transaction.atomic
def arrive(study: Study, token: str, identity: Identity | None) -> Rater:
    """An id in the link outranks the cookie: people share computers."""
    if identity:
        rater = _identified(study, identity, token)
    else:
        rater = find(study.slug, token) or _unnamed_newcomer(study, token)
    if rater.study_state == Study.State.PREPARING:
        raise StudyWithdrawn
    if rater.stage == Stage.CONSENT:
        assignment.expire_leases(study.id)
        has_room = study.state == Study.State.OPEN and assignment.has_room(study.id)
        rater.ending = "" if has_room else Ending.FULL
    elif not sequence.catch_up_with_corrections(rater):
        _note_reload(rater)
    rater.progress.shown_step = rater.progress.step
    rater.save_own_step()
    return rater


def _note_reload(rater: Rater) -> None:
    progress = rater.progress
    showing = progress.showing
    if showing and progress.shown_step == progress.step and len(showing.reloads) < MOST_RELOADS_KEPT:
        showing.reloads.append(round(rater.now - showing.shown, 1))


def _unnamed_newcomer(study: Study, token: str) -> Rater:
    erasures = Erasure.objects.filter(study=study)
    if token and any(erased.token_hash == erased.hash_of(token) for erased in erasures):
        raise TurnedAway(ERASED)
    protocol = study.rules.protocol
    if platform_of(protocol).needs_id(protocol):
        raise TurnedAway("This link lacks your participant id. Please start again from the site that sent you.")
    return _register(study, Identity(""))


def _with_id(study: Study, identity: Identity) -> list[Rater]:
    return Rater.locked("p.study_id = %s AND p.platform_id = %s AND p.platform_id > ''", [study.id, identity.person])


def _identified(study: Study, identity: Identity, token: str) -> Rater:
    known = _with_id(study, identity)
    if not known:
        erasures = Erasure.objects.filter(study=study)
        if any(erased.id_hash == erased.hash_of(identity.person) for erased in erasures):
            raise TurnedAway(ERASED)
        with suppress(IntegrityError), transaction.atomic():  # they may have opened two tabs at once
            return _register(study, identity)
        known = _with_id(study, identity)
    [rater] = known
    stored = Participant.objects.filter(id=rater.id)
    if rater.stage == Stage.CONSENT:
        stored.update(submission_id=identity.submission)
    elif not stored.filter(submission_id=identity.submission).exists():
        raise TurnedAway("You have already taken part in this study, and it can be done only once.")
    if rater.token != token:  # an id can be guessed, so it must not open an earlier answer
        rater.progress.previous = None
        rater.progress.correcting = False
    return rater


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
    raters = Rater.locked("p.id = %s", [participant.id])
    if not raters:  # the study was deleted while this request waited for the lock
        raise StudyWithdrawn
    return raters[0]
