"""What the readers of harness logs share."""

from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.importing.records import as_text
from benchmarks.kinds.questions.graders import is_number, last_number
from benchmarks.kinds.questions.options import read_choice
from benchmarks.kinds.questions.schema import question
from benchmarks.rows import ItemRow

TAGS = ("subject", "category", "level", "type", "difficulty", "domain", "subdomain", "topic")
RULES = {
    "": "alias",
    "match": "alias",
    "exact": "alias",
    "exact_match": "alias",
    "acc": "alias",
    "includes": "contains",
}


def written_question(text: str, targets: Sequence[str], scorer: str, **shown: Any) -> ItemRow:
    """Formulas, code and judged answers have no grader here, so they keep the harness's verdicts."""
    targets = [(last_number(t) or t) if "####" in t else t.strip() for t in targets if t.strip()]
    if targets and all(map(is_number, targets)) and scorer != "pass@1":
        return question(text, "number", [last_number(target) or "" for target in targets], **shown)
    is_plain = targets and not any(len(t) > 200 or set(t) & set("\\\n=^{[<+/") or t[0] == "-" for t in targets)
    return question(text, RULES.get(scorer, "none") if is_plain else "none", targets, **shown)


def as_option(reply: str, choices: Sequence[str]) -> Any:
    """A letter means nothing outside its own log, whose options may have been shuffled."""
    index = read_choice(reply, choices)
    return "" if index is None else {"option": choices[index].strip()}


def tags_of(fields: Mapping[str, Any]) -> dict[str, str]:
    return {name: as_text(fields[name])[:100] for name in TAGS if isinstance(fields.get(name), str | int)}
