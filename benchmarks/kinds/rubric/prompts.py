import base64

from benchmarks.kinds.rubric.rubrics import content_of, parent_of
from benchmarks.llm.posing import Briefing, Posing, Prompt, sections
from benchmarks.llm.settings import Answering
from benchmarks.questions.types import Question
from benchmarks.store.items import InContext


class RubricPosing(Posing):
    def prompt(
        self, item: InContext, question: Question, order: str, settings: Answering, briefing: Briefing
    ) -> Prompt:
        parent = parent_of(item)
        text = sections(
            guidelines=parent.guidelines,
            question=parent.text,
            for_reference=parent.reference,
            the_answer_to_grade=content_of(item).text,
        )
        return Prompt(text, question.prompt, base64.b64decode(parent.picture))
