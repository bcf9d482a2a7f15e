"""What the readers of harness logs share."""

from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.files.records import as_text
from benchmarks.kinds.qa.graders import as_key, usual_rule
from benchmarks.kinds.qa.options import picked_among
from benchmarks.kinds.qa.schema import question
from benchmarks.questions.grading.stated import without_reasoning
from benchmarks.store.rows import AnswerRow, ItemRow

TAGS = ("subject", "category", "level", "type", "difficulty", "domain", "subdomain", "topic")
# These compare a reply with its target, as Evenfield does. What any other scorer found, only its verdict can say.
REPRODUCED = {"", "acc", "answer", "choice", "em", "exact", "exact_match", "includes", "match", "math_verify"}
LONGEST_KEY = 200
SIGNS_OF_CODE = set("\\\n={[<")


def written_question(text: str, targets: Sequence[str], scorer: str, context: str = "") -> ItemRow:
    keys = [as_key(target) for target in targets if target.strip()]
    rule = usual_rule(keys) if keys and scorer in REPRODUCED else "none"
    if rule == "text" and any(len(key) > LONGEST_KEY or set(key) & SIGNS_OF_CODE for key in keys):
        rule = "none"
    if rule == "text" and scorer == "includes":
        rule = "contains"
    return question(text, rule, keys, context=context)


def logged_answer(item: ItemRow, reply: Any, scorer: str, verdict: float | None, model: str) -> AnswerRow:
    """`item` is the question as this log has it. A stored one that it joins may have its options in another order."""
    row = AnswerRow(item.key, reply, ask=item.ask, verdict=verdict, likely_source=model)
    if isinstance(reply, str) and "choices" in item.content:
        row.reply = picked_among(without_reasoning(reply), item.content["choices"])
        row.raw = reply
        row.detail = {"options": item.content["choices"]}
    if verdict is not None and (scorer not in REPRODUCED or item.solution["rule"] == "none"):
        row.reply = None
        row.raw = as_text(reply)
    return row


def tags_of(fields: Mapping[str, Any]) -> dict[str, str]:
    return {name: as_text(fields[name])[:100] for name in TAGS if isinstance(fields.get(name), str | int)}
