from decimal import Decimal

import pytest

from annotation.recruiting import payments
from annotation.recruiting.models import PayList, Payment
from annotation.studies import discarding, lifecycle
from annotation.studies.models import Assignment, Participant, ProtocolVersion, Slot, Study
from benchmarks.errors import UserError
from benchmarks.store.models import Answer, Respondent, Source
from tests.support.datasets import open_study, solve
from tests.support.raters import ScriptedRater

OF_A_STUDY = (Study, Slot, Assignment, Payment, PayList, Participant, ProtocolVersion)


def counts(models):
    return {model.__name__: model.objects.count() for model in models}


def with_paid_raters(study):
    for number in range(3):
        assert solve(ScriptedRater(f"{study.link}?id=p{number}").start()).code
    payments.make_list(study, "approval", Decimal(0))
    return study


@pytest.mark.parametrize("crash_at", range(7))
def test_all_but_the_answers_goes_even_after_a_crash(puzzle_study, monkeypatch, crash_at):
    with_paid_raters(puzzle_study(items_per_rater=1, payment=1))
    of_the_other = counts(OF_A_STUDY)
    study = with_paid_raters(open_study("d", name="doomed", items_per_rater=1, payment=1, checks=0))
    answers = counts([Source, Respondent, Answer])
    monkeypatch.setattr(discarding, "ROWS_A_TRANSACTION", 2)
    delete_in_chunks, calls = discarding._delete_in_chunks, iter(range(100))

    def crashing(rows):
        if next(calls) == crash_at:
            raise KeyboardInterrupt
        delete_in_chunks(rows)

    monkeypatch.setattr(discarding, "_delete_in_chunks", crashing)
    try:
        discarding.discard(study)
    except KeyboardInterrupt:
        assert Study.objects.get(name="doomed").state == "preparing"
    monkeypatch.undo()
    discarding.discard(study)
    assert counts(OF_A_STUDY) == of_the_other
    assert counts([Source, Respondent, Answer]) == answers


def test_a_source_without_answers_goes_with_its_study(puzzle_study):
    study = puzzle_study()
    ScriptedRater(study.link).start()
    lifecycle.set_state(study, "closed")
    lifecycle.delete(study)
    assert not any(counts([*OF_A_STUDY, Source, Respondent]).values())


def test_a_study_that_is_being_deleted_cannot_be_opened_or_edited(puzzle_study):
    study = puzzle_study()
    discarding.hide(study)
    with pytest.raises(UserError, match="has been removed"):
        lifecycle.set_state(study, "open")
    with pytest.raises(UserError, match="has been removed"):
        lifecycle.revise(study, study.protocol)
