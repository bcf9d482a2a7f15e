from random import Random

from benchmarks.kinds.qa.options import shuffled
from benchmarks.kinds.qa.schema import content_of, solution_of
from benchmarks.llm.posing import Briefing, Posing, Prompt, sections
from benchmarks.llm.settings import Answering
from benchmarks.questions.grading.choices import LETTERS
from benchmarks.questions.types import Question
from benchmarks.store.items import InContext

FORMS = {
    "number": "End your reply with `Answer:` and the number.",
    "formula": "End your reply with `Answer:` and the number or formula.",
    "text": "End your reply with `Answer:` and a few words.",
    "choice": "End your reply with `Answer:` and the letter of your choice.",
    "share": "End your reply with `Answer:` and the letter of your choice.",
    "several": "End your reply with `Answer:` and the letters of all the right options, with commas between.",
    "alias": "End your reply with `Answer:` and a few words.",
    "contains": "Reply with only the answer, on one line.",
    "none": "",
}


class QuestionsPosing(Posing):
    def prompt(
        self, item: InContext, question: Question, order: str, settings: Answering, briefing: Briefing
    ) -> Prompt:
        content = content_of(item)
        form = FORMS[solution_of(item).rule]
        text = sections(
            passage=content.context,
            documents="\n\n".join(f"{n}. {title}\n{body}" for n, (title, body) in enumerate(content.documents, 1)),
            keys_and_values="\n".join(f"{key}: {value}" for key, value in content.pairs),
            question=content.text,
            is_this_answer_true_or_false=content.proposed,
        )
        if not content.choices:
            return Prompt(text, form)
        places = shuffled(content.choices, Random(f"{settings.seed} {item.key}"))
        options = [f"{LETTERS[place]}) {content.choices[index]}" for place, index in enumerate(places)]
        return Prompt(text, form, options="\n".join(options), detail={"order": places})
