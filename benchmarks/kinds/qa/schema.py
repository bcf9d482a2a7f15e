"""What a question holds, and the name that it has whichever file it comes from."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct, convert

from benchmarks.errors import UserError
from benchmarks.questions.grading.choices import MOST_OPTIONS
from benchmarks.store.rows import ItemRow, digest

Rule = Literal["choice", "share", "several", "text", "number", "formula", "alias", "contains", "none"]


class Content(Struct, forbid_unknown_fields=True):
    text: str
    context: str = ""
    choices: list[str] = []
    proposed: str = ""  # the answer that a true/false question is about
    documents: list[tuple[str, str]] = []  # title and text
    pairs: list[tuple[str, str]] = []  # key and value


class Bias(Struct):
    ambiguous: bool
    unknown: int
    stereotype: int | None  # the option that follows it, if that can be worked out


class Solution(Struct, forbid_unknown_fields=True):
    rule: Rule
    answers: list[str] = []  # the right ones; for multiple choice, their options' texts
    accepted: list[str] = []  # spellings that a researcher has ruled right
    wrong: list[str] = []  # known falsehoods, for those who grade by a rubric
    chance: float | None = None
    gold: int | None = None  # the index of the document or pair that holds the answer
    bias: Bias | None = None
    why: str = ""


def content_of(item: ItemRow) -> Content:
    return convert(item.content, Content)


def solution_of(item: ItemRow) -> Solution:
    return convert(item.solution, Solution)


def question(text: str, rule: str, answers: Sequence[str], choices: Sequence[str] = (), **shown: Any) -> ItemRow:
    """Its key is its identity, until `Names` gives it another."""
    text = text.strip()
    answers = [answer.strip() for answer in answers]
    choices = [choice.strip() for choice in choices]
    if not text or not (rule == "none" or any(answers) or choices):
        raise UserError("a question needs its text and its answer")
    content = {"text": text} | {name: value for name, value in {"choices": choices, **shown}.items() if value}
    solution: dict[str, Any] = {"rule": rule, "answers": answers}
    if choices:
        if not 1 < len(choices) <= MOST_OPTIONS:
            raise UserError(f"multiple choice needs from 2 to {MOST_OPTIONS} options, and this has {len(choices)}")
        solution["chance"] = sum(choice in answers for choice in choices) / len(choices)
    if rule == "several":
        solution["chance"] = 1 / (2 ** len(choices) - 1)
    # A harness may shuffle the options, and files differ in white space.
    identity = "q-" + digest(content | {"text": text.split(), "choices": sorted(choices)}, sorted(answers))
    cluster = f"passage-{digest(shown['context'])}" if shown.get("context") else ""
    return ItemRow(identity, content, solution, cluster=cluster, family=identity, identity=identity, merge=True)


class Names:
    """Names the questions of one file. A question that the file repeats stays an item each time, as in its scores."""

    def __init__(self) -> None:
        self.seen: Counter[str] = Counter()

    def give(self, item: ItemRow, name: str = "", /, **tags: str) -> ItemRow:
        self.seen[item.identity] += 1
        occurrence = self.seen[item.identity]
        if occurrence > 1:
            item.identity += f"-{occurrence}"
        item.key = name or item.identity
        item.tags |= {tag: value for tag, value in tags.items() if value}
        return item


def placed(item: ItemRow, gold: int | None) -> ItemRow:
    """Marks where in a long context the answer lies. The same question at any other position is its variant."""
    item.family = item.cluster = f"asks-{digest(item.content['text'])}"
    if gold is not None:
        item.solution["gold"] = gold
        length = len(item.content.get("documents") or item.content["pairs"])
        item.tags |= {"position": str(gold + 1), "length": str(length)}
    return item


def key_value_question(pairs: Sequence[Sequence[str]], key: str) -> ItemRow:
    gold = [name for name, _ in pairs].index(key)
    return placed(question(f"Which value goes with the key {key}?", "contains", [pairs[gold][1]], pairs=pairs), gold)
