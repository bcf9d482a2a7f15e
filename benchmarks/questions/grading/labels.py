"""Reading a label from a table's cell or from a judge's reply."""

import re
from collections.abc import Mapping
from typing import Any

from benchmarks.files.records import BLANKS, as_text, slug
from benchmarks.questions.grading.markup import plain
from benchmarks.questions.grading.stated import ANSWER_WORDS, edge_lines, statements, to_this_question
from benchmarks.store.rows import Graded, ItemRow, Status

LABEL_WORDS = (*ANSWER_WORDS, "verdict", "label", "winner", "judgment", "judgement", "decision", "score", "rating")
CLAUSE_END = re.compile(r"([,;:]|\.(?:\s|$)| [-–—(]| because | since |(?<=\d) ?/ ?(?=\d)| out of )")
ALTERNATIVE = re.compile(r",? or |/")


def spellings(**labels: str) -> dict[str, str]:
    """`yes="true 1"` gives each spelling's label."""
    return {written: label for label, others in labels.items() for written in (label, *others.split())}


def read_label(text: str, known: Mapping[str, str]) -> str | None:
    """The whole text, or else its last statement of a label, or else what its first and last lines agree on."""
    label = known.get(slug(text[:60]))
    if label:
        return label
    text = to_this_question(text)
    stated = (_opening(statement.text, known) for statement in statements(text, LABEL_WORDS))
    labels = next(filter(None, stated), set())
    if not labels:
        for line in edge_lines(text):
            labels |= _opening(re.sub(r"^\d+[.)] ", "", line), known)
    return labels.pop() if len(labels) == 1 else None


def _opening(line: str, known: Mapping[str, str]) -> set[str]:
    """The labels that the line opens with."""

    def named(clause: str) -> set[str]:
        parts = [known.get(slug(part.strip("*`\"'[](){}!. "))) for part in ALTERNATIVE.split(clause)]
        return {label for label in parts if label} if all(parts) else set()

    first, mark, second, *_ = [*CLAUSE_END.split(plain(line[:200])[:100]), "", ""]
    if mark == ":" and named(second):  # "Entailed: no"
        return named(second)
    if mark.strip() in ("/", "out of"):  # "4/6"
        return named(first)
    labels = named(first)
    if labels:
        labels |= named(second.strip().removeprefix("or "))
    return labels


def grade_label(item: ItemRow, reply: Any, known: Mapping[str, str]) -> Graded:
    text = as_text(reply).strip()
    label = read_label(text, known)
    if label is None and text.casefold() in BLANKS:
        return Graded(None, None, Status.SKIPPED)
    score = float(label == item.solution["label"]) if item.solution else None
    return Graded(label, score, Status.UNREADABLE if label is None else Status.ANSWERED)
