from collections.abc import Sequence

from benchmarks.kinds.claims import judgments
from benchmarks.kinds.claims.subjects import content_of, response_of
from benchmarks.llm.posing import Briefing, Posing, Prompt, sections
from benchmarks.llm.settings import Answering
from benchmarks.questions.types import Question
from benchmarks.store.items import InContext
from benchmarks.store.models import Dataset


class ClaimsPosing(Posing):
    def asks(self, dataset: Dataset, named: Sequence[str]) -> Sequence[str]:
        return judgments.possible_asks(dataset, super().asks(dataset, named))

    def prompt(
        self, item: InContext, question: Question, order: str, settings: Answering, briefing: Briefing
    ) -> Prompt:
        content = content_of(item)
        response = response_of(item)
        parts = {
            "question": response.question,
            "response": response.text,
            "evidence": "\n".join(f"{number}. {passage}" for number, passage in enumerate(content.evidence, 1)),
            "highlighted_sentence": content.sentence,
            "claims": "\n".join(f"- {claim}" for claim in content.claims),
        }
        if content.type != "sentence":
            parts[content.type] = content.text
        return Prompt(sections(**parts), question.prompt)
