"""Reading a label from a table's cell or from a judge's reply."""

import re
from collections.abc import Mapping
from typing import Any

from benchmarks.importing.records import BLANKS, as_text, slug
from benchmarks.rows import Graded, ItemRow, Status

CONCLUSION = re.compile(
    r"\b(?:answer|verdict|label|winner)\b[\s*]{0,5}(?:is\b|:)[\s*:\"']{0,8}([^\n]{1,300})|\\boxed\{([^{}]{1,300})\}",
    re.IGNORECASE,
)
CLAUSE_END = re.compile(r"([,;:]|\.(?:\s|$)| [-–—(])")


def spellings(**labels: str) -> dict[str, str]:
    """`yes="true 1"` gives each spelling's label."""
    return {written: label for label, others in labels.items() for written in (label, *others.split())}


def conclusion(text: str) -> str:
    """What a reply last says that its answer is."""
    return "".join((CONCLUSION.findall(text) or [()])[-1]).strip()


def read_label(text: str, known: Mapping[str, str]) -> str | None:
    """The whole text, or else its stated conclusion, or else what its first and last lines open with and agree on."""
    if label := known.get(slug(text[:60])):
        return label
    lines = text.strip().splitlines() or [""]
    found = _opening(conclusion(text), known) or {
        label for line in (lines[0], lines[-1]) for label in _opening(re.sub(r"^\d+[.)] ", "", line), known)
    }
    return found.pop() if len(found) == 1 else None


def _opening(line: str, known: Mapping[str, str]) -> set[str]:
    first, mark, second, *_ = [*CLAUSE_END.split(line.strip()[:100]), "", ""]
    first, second = (known.get(slug(clause.strip("*`\"'[]()!. ")), "") for clause in (first, second))
    if mark == ":" and second:  # "Entailed: no"
        return {second}
    return {first, second} - {""} if first else set()


def grade_label(item: ItemRow, reply: Any, known: Mapping[str, str]) -> Graded:
    text = as_text(reply).strip()
    label = read_label(text, known)
    if label is None and text.casefold() in BLANKS:
        return Graded(None, None, Status.SKIPPED)
    score = float(label == item.solution["label"]) if item.solution else None
    return Graded(label, score, Status.UNREADABLE if label is None else Status.ANSWERED)
