from collections.abc import Sequence

from benchmarks.kinds.claims import judgments
from benchmarks.kinds.claims.asks import ASKS
from benchmarks.llm.posing import Briefing, Posing, Prompt, label_prompt, sections
from benchmarks.llm.settings import Answering
from benchmarks.store.items import InContext
from benchmarks.store.models import Dataset


class ClaimsPosing(Posing):
    def prepare(self, dataset: Dataset, asks: Sequence[str], settings: Answering) -> Sequence[str]:
        return judgments.prepare(dataset, super().prepare(dataset, asks, settings))

    def prompt(self, item: InContext, order: str, settings: Answering, briefing: Briefing) -> Prompt:
        content, ask = item.content, ASKS[item.ask]
        parts = {
            "question": item.context.get("question"),
            "response": item.context.get("text"),
            "evidence": "\n".join(f"{n}. {passage}" for n, passage in enumerate(content.get("evidence", ()), 1)),
            "highlighted_sentence": content.get("sentence"),
            "claims": "\n".join(f"- {claim}" for claim in content.get("claims", ())),
        }
        judged = {} if content["type"] == "sentence" else {content["type"]: content["text"]}
        return label_prompt(sections(**parts, **judged), ask.question, ask.labels)
