"""The questions that a user has defined, which their dataset keeps by ask."""

import msgspec
from django.db import transaction

from benchmarks.questions.types import Question
from benchmarks.store.models import Dataset


def stored_questions(dataset: Dataset) -> dict[str, Question]:
    return msgspec.convert(dataset.questions, dict[str, Question])


@transaction.atomic
def store_question(dataset: Dataset, ask: str, question: Question) -> None:
    """It replaces any earlier question under that ask."""
    dataset.refresh_from_db(fields=["questions"], from_queryset=Dataset.objects.select_for_update())
    dataset.questions[ask] = msgspec.to_builtins(question)
    dataset.save(update_fields=["questions"])
