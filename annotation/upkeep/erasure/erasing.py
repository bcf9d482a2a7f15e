"""The steps of an erasure, in their order."""

from django.db import transaction

from annotation.raters import assignment
from annotation.raters.rater import Rater
from annotation.site import uploads
from annotation.studies import kept, sampler
from annotation.studies.models import Erasure, Participant
from annotation.upkeep import saved_answers
from annotation.upkeep.erasure import copies, database_file, leftovers
from benchmarks.errors import UserError
from benchmarks.store import overruling, withdrawing
from benchmarks.store.db import chunked, exclusively
from benchmarks.store.models import Answer, Respondent
from benchmarks.store.sweeping import sweep


def erase(person: Participant) -> None:
    """Their slots open again. What others were paid to say about their answers stays, but leaves the reports."""
    # These locks keep anything from making another copy meanwhile. Raters need neither.
    with exclusively("derive"), exclusively("import"):
        if not Participant.objects.filter(id=person.id).exists():
            raise UserError("That participant has already been erased.")
        leftovers.refuse_while_importing()
        sweep()
        respondents = copies.respondents_for(person)
        item_ids = [item_id for respondent in respondents for item_id in copies.items_about(respondent)]
        # Before the rows: if this fails, the participant is still there to be erased again.
        uploads.delete_all()
        saved_answers.forget({respondent.name for respondent in respondents})
        with transaction.atomic():
            [rater] = Rater.locked("p.id = %s", [person.id])
            assignment.release(rater, filled_too=True)
            Erasure.record(person)
            for chunk in chunked(item_ids):
                withdrawing.withdraw(chunk)
                sampler.drop_slots(chunk, only_unfilled=False)
            for respondent in respondents:
                _delete(respondent)
            leftovers.clear_jobs()
    kept.forget_kept()
    transaction.on_commit(database_file.purge_deleted_rows)


def _delete(respondent: Respondent) -> None:
    dataset = respondent.source.dataset
    answers = Answer.objects.filter(source=respondent.source, respondent=respondent)
    overruling.forget_spellings(dataset, answers)
    answers.delete()
    respondent.delete()
    dataset.touch()
