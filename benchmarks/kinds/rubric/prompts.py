import base64

from benchmarks.kinds.rubric.rubrics import ASKS, labels_of
from benchmarks.llm.posing import Briefing, Posing, Prompt, label_prompt, sections
from benchmarks.llm.settings import Answering
from benchmarks.store.items import InContext


class RubricPosing(Posing):
    def prompt(self, item: InContext, order: str, settings: Answering, briefing: Briefing) -> Prompt:
        about = item.context
        text = sections(
            guidelines=about.get("guidelines"),
            question=about["text"],
            for_reference=about.get("reference"),
            the_answer_to_grade=item.content["text"],
        )
        prompt = label_prompt(text, ASKS[item.ask].question, labels_of(item))
        return prompt._replace(picture=base64.b64decode(about.get("picture", "")))
