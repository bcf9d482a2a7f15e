"""Reading a label from a table's cell or from a judge's reply."""

import re
from collections.abc import Mapping
from typing import Any

from benchmarks.importing.records import BLANKS, as_text, slug
from benchmarks.rows import Graded, ItemRow, Status

CONCLUSION = re.compile(r"\b(?:answer|verdict|label)\b[\s*]{0,5}(?:is\b|:)[\s*:\"']{0,8}([^\n]{1,60})", re.IGNORECASE)


def spellings(**labels: str) -> dict[str, str]:
    """`yes="true 1"` gives each spelling's label."""
    return {written: label for label, others in labels.items() for written in (label, *others.split())}


def read_label(text: str, known: Mapping[str, str]) -> str | None:
    """The whole text, or else its stated conclusion, its last line or its opening clause."""
    if label := known.get(slug(text[:60])):
        return label
    for part in (*CONCLUSION.findall(text)[-1:], text.strip().rpartition("\n")[2], text):
        clause = re.split(r"[,;:\n]|\.(?:\s|$)| [-–—(]", part.strip()[:100])[0]
        if label := known.get(slug(clause.strip("*`\"'[]!. "))):
            return label
    return None


def grade_label(item: ItemRow, reply: Any, known: Mapping[str, str]) -> Graded:
    text = as_text(reply).strip()
    label = read_label(text, known)
    if label is None and text.casefold() in BLANKS:
        return Graded(None, None, Status.SKIPPED)
    score = float(label == item.solution["label"]) if item.solution else None
    return Graded(label, score, Status.UNREADABLE if label is None else Status.ANSWERED)
