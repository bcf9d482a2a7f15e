from random import Random

from benchmarks.kinds.qa.options import shuffled
from benchmarks.llm.posing import Briefing, Posing, Prompt, sections
from benchmarks.llm.settings import Answering
from benchmarks.questions.grading.choices import LETTERS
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
    def prompt(self, item: InContext, order: str, settings: Answering, briefing: Briefing) -> Prompt:
        content = item.content
        text = sections(
            passage=content.get("context"),
            documents="\n\n".join(
                f"{n}. {title}\n{body}" for n, (title, body) in enumerate(content.get("documents", ()), 1)
            ),
            keys_and_values="\n".join(map(": ".join, content.get("pairs", ()))),
            question=content["text"],
            is_this_answer_true_or_false=content.get("proposed"),
        )
        if "choices" not in content:
            return Prompt(text, FORMS[item.solution["rule"]])
        places = shuffled(content["choices"], Random(f"{settings.seed} {item.key}"))
        choices = [content["choices"][index] for index in places]
        return Prompt(
            text,
            FORMS[item.solution["rule"]],
            options="\n".join(map("{}) {}".format, LETTERS, choices)),
            detail={"order": places},
        )
