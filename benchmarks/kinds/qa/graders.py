"""Which rule suits a key, and a reply's grade by that rule. docs/grading.md states each of them."""

import re
from collections.abc import Sequence
from typing import Any

from benchmarks.files.records import as_text, whole
from benchmarks.kinds.qa.options import read_probabilities
from benchmarks.kinds.qa.schema import content_of, solution_of
from benchmarks.questions.grading import maths, numbers, texts
from benchmarks.questions.grading.choices import LETTERS, read_choices
from benchmarks.questions.grading.stated import to_this_question
from benchmarks.questions.grading.values import Key
from benchmarks.store.rows import Graded, ItemRow, Status

UNREADABLE = Graded(None, 0.0, Status.UNREADABLE)
OPTION_RULES = ("choice", "share", "several")
MATHS_RULES = ("number", "formula")
LONGEST_SPELLING = 300
DIGITS_ALONE = re.compile(r"-?\$?(?:\d++|\d{1,3}(?:,\d{3})++)(?:\.\d++)?")
NAME_WITH_A_NUMBER = re.compile(r"\d\ds$|\d [A-Z]")  # the 1960s, 50 Cent


def usual_rule(answers: Sequence[str]) -> str:
    """For a question without options whose file names no grader."""
    if all(map(is_number, answers)):
        return "number"
    if all(is_number(answer) or maths.is_maths(answer) for answer in answers):
        return "formula"
    return "text"


def is_number(key: str) -> bool:
    if not re.search(r"\d", key) or NAME_WITH_A_NUMBER.search(key):
        return False
    has_a_marked_unit = re.search(r"\d.*\\(?:text|mbox)", key)
    return bool(numbers.read_number(key) if has_a_marked_unit else numbers.spelling_of(key))


def as_key(answer: str) -> str:
    """Files join on their keys, so `1,000`, `$1000.00` and a worked solution that ends `#### 1000` are all one."""
    if "####" in answer:
        answer = answer.partition("####")[2].lstrip().partition("\n")[0]
    answer = answer.strip()
    if DIGITS_ALONE.fullmatch(answer):
        return numbers.spelling_of(answer) or answer
    return answer


def spelling(value: Any, reply: str) -> str:
    """What those who gave the same written answer have in common."""
    return " ".join(as_text(value or reply).casefold().split()).strip(". ")


def grade(item: ItemRow, reply: Any) -> Graded:
    """It runs for every answer, so it looks up the few fields that it needs and does not decode a long context."""
    if item.solution["rule"] in OPTION_RULES:
        return _grade_options(item, reply)
    text = as_text(reply).strip()
    graded = _grade_written(item, text) if text else UNREADABLE
    accepted = item.solution.get("accepted")
    if accepted and graded.score != 1 and spelling(graded.value, text) in accepted:
        return graded.overruled_to(1.0)
    return graded


def _grade_written(item: ItemRow, text: str) -> Graded:
    rule = item.solution["rule"]
    answers = item.solution.get("answers", ())
    if rule == "none":
        return Graded(text)
    text = to_this_question(text)
    question = item.content.get("text", "")
    if rule in MATHS_RULES:
        return _grade_maths(text, answers, question)
    if rule == "contains":
        line = text.partition("\n")[0].strip()
        return Graded(line, float(texts.contains(line, answers)))
    stated = texts.stated_text(text)
    if stated != text and not texts.is_alias(text, answers):  # a key may itself read "The Answer Is No"
        text = stated
    if rule == "alias":
        return Graded(text, float(texts.is_alias(text, answers)))
    return Graded(text, float(texts.holds_an_answer(text, answers, question)))


def why_unclear(item: ItemRow, entry: str) -> str:
    """What to tell a person whose entry is not one clear number or formula. Empty if it is one."""
    solution = solution_of(item)
    if spelling(None, entry) in solution.accepted:
        return ""
    question = content_of(item).text
    doubts = [maths.why_unclear(entry, Key(key, question)) for key in maths.readings(solution.answers)]
    return doubts[0] if all(doubts) else ""


def _grade_maths(text: str, answers: Sequence[str], question: str) -> Graded:
    wrong = []
    for reading in maths.readings(answers):
        key = Key(reading, question)
        value = maths.stated_value(text, key)
        is_right = maths.is_right(value, key) if value else None
        if is_right:
            return Graded(value, 1.0)
        if is_right is not None:
            wrong.append(Graded(value, 0.0))
    return wrong[0] if wrong else UNREADABLE


def _grade_options(item: ItemRow, reply: Any) -> Graded:
    rule = item.solution["rule"]
    right = item.solution["answers"]
    choices = item.content["choices"]
    shares = None if rule == "several" else read_probabilities(reply, choices)
    if shares:
        if rule == "share":
            on_right = sum(share for share, choice in zip(shares, choices, strict=True) if choice in right)
            return Graded(shares, min(on_right, 1))
        return Graded(shares, float(choices[shares.index(max(shares))] in right), confidence=min(max(shares), 1))
    if isinstance(reply, dict) and "options" in reply:  # by their texts, which could be mistaken for letters
        picked = {choices.index(text) for text in reply["options"] if text in choices}
    else:
        picked = read_choices(as_text(reply), choices)
    if rule == "several" and picked:
        letters = ", ".join(LETTERS[index] for index in sorted(picked))
        return Graded(letters, float({choices[index] for index in picked} == set(right)))
    if len(picked) == 1:
        index = picked.pop()
        return Graded(LETTERS[index], float(choices[index] in right))
    if whole(as_text(reply).strip()).isdecimal():  # it could count from 0 or from 1, so from a person it is refused
        return UNREADABLE._replace(score=None)
    return UNREADABLE
