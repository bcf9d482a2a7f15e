"""Marking a sentence inside its response, and the added words inside a claim."""

import re

from django.utils.safestring import SafeString

from annotation.site.formatting import Marks, formatted, literals
from benchmarks import limits

# What a dataset may change when it copies a sentence out: spaces, Markdown's emphasis, capitals and the last stop.
KEPT = re.compile(r"[^\s*`]|(?<=\w)\*(?=\w)")
STOPS = ".!?。"
WORD_GOES_ON = re.compile(r"[-'’.,]?\w")
WORD_HAS_BEGUN = re.compile(r"(?:\w['’.,]?|-)\Z")
BRACKETS = re.compile(r"\[[^\[\]]*\]")


def highlighted(response: str, sentence: str, occurrence: int = 0) -> SafeString:
    span = find_sentence(response, sentence, occurrence)
    if not span:
        return formatted(response)
    return formatted(response, Marks((span,)))


def find_sentence(response: str, sentence: str, occurrence: int = 0) -> tuple[int, int] | None:
    """A reworded sentence is not found: the one that is most like it may be about somebody else."""
    if not sentence.strip():
        return None
    end = 0
    for _ in range(occurrence + 1):
        start = response.find(sentence, end)
        if start < 0:
            return _find_tidied(response, sentence)
        end = start + len(sentence)
    return start, end


def _find_tidied(response: str, sentence: str) -> tuple[int, int] | None:
    """The one place that has the same words and signs, in the same order."""
    if len(response) > limits.SPLIT_CHARACTERS:
        return None
    wanted = "".join(sign.lower()[0] for sign in KEPT.findall(sentence)).rstrip(STOPS)
    places = [sign.start() for sign in KEPT.finditer(response)]
    tidied = "".join(response[place].lower()[0] for place in places)
    first = tidied.find(wanted)
    if not wanted or first < 0 or tidied.find(wanted, first + 1) >= 0:
        return None
    start = places[first]
    end = places[first + len(wanted) - 1] + 1
    if WORD_HAS_BEGUN.search(response, max(start - 2, 0), start) or WORD_GOES_ON.match(response, end):
        return None
    if response.startswith(tuple(STOPS), end):
        end += 1
    return start, end


def with_brackets(claim: str) -> SafeString:
    """Marks the words that an extractor brought in from the context. Brackets in code and formulas are not those."""
    if "[" not in claim or len(claim) > limits.FORMATTED_CHARACTERS:
        return formatted(claim)
    prose = literals.covered(claim, list(literals.find(claim)))
    spans = tuple(brackets.span() for brackets in BRACKETS.finditer(prose))
    return formatted(claim, Marks(spans, '<span class="inferred">', "</span>"))
