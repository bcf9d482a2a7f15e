"""Marking a sentence inside a formatted response.

Marks are put into the finished HTML: in the Markdown they would break the lists and tables that they fall in.
The sentence is found by its letters and digits, which formatting leaves as they are.
"""

import html
import re
from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from django.utils.html import escape
from django.utils.safestring import SafeString

from annotation.site.markdown import stimulus

TAG = re.compile(r"(<[^>]*>)")
TOKEN = re.compile(r"<[^>]*>|&\w+;|([^\W_]+|[^\w\s!-~]+)")  # words, and symbols outside ASCII such as emoji
ENTITY = re.compile(r"&#?\w{1,32};")
LIST_NUMBER = re.compile(r"^[\s>*+-]{0,20}\d{1,9}[.)]\s", re.MULTILINE)
PUNCTUATION = r"(?:&\w+;|[!-%'-/:;=?@\[-`{-~]|</?(?:strong|em|code|s)>)"
OPENING = re.compile(PUNCTUATION + r"{1,8}\Z")
CLOSING = re.compile(PUNCTUATION + "*")
LEAST_OVERLAP = 0.4


class Rendered(NamedTuple):
    html: str
    letters: str
    offsets: Sequence[int]  # of each letter in the HTML


@lru_cache(maxsize=128)
def _rendered(response: str) -> Rendered:
    text = stimulus(response)
    offsets = array("I", (at for word in TOKEN.finditer(text) if word[1] for at in range(*word.span())))
    return Rendered(text, "".join(TOKEN.findall(text)), offsets)


def _letters(markdown: str) -> str:
    text = ENTITY.sub(lambda entity: html.unescape(entity[0]), LIST_NUMBER.sub("", markdown))
    return "".join(TOKEN.findall(html.escape(text, quote=False)))


def _source_span(response: str, sentence: str, occurrence: int) -> tuple[int, int] | None:
    start = -len(sentence)
    for _ in range(occurrence + 1):
        start = response.find(sentence, start + len(sentence))
        if start < 0:
            break
    else:
        return start, start + len(sentence)
    # Some datasets reword a sentence. Then the stretch that shares the most words with it is marked.
    wanted = set(re.findall(r"\w+", sentence.casefold()))

    def overlap(match: re.Match[str]) -> float:
        words = set(re.findall(r"\w+", match[0].casefold()))
        return 2 * len(words & wanted) / (len(words) + len(wanted) or 1)

    best = max(re.finditer(r"(?:[^.!?\n]|[.!?](?=\S))+[.!?]?", response), key=overlap, default=None)
    return best.span() if best and overlap(best) >= LEAST_OVERLAP else None


def highlighted(response: str, sentence: str, occurrence: int = 0) -> SafeString:
    text, letters, offsets = _rendered(response)
    wanted = _letters(sentence)
    span = _source_span(response, sentence, occurrence) if sentence else None
    if span and wanted not in letters:
        wanted = _letters(response[slice(*span)])
    first_letter = letters.find(wanted)
    if not wanted or first_letter < 0:
        return SafeString(text)
    if span and letters.find(wanted, first_letter + 1) > 0:
        expected = len(_letters(response[: span[0]]))
        nearby = letters.rfind(wanted, 0, expected + len(wanted)), letters.find(wanted, expected)
        first_letter = min((at for at in nearby if at >= 0), key=lambda at: abs(at - expected))
    start = offsets[first_letter]
    end = offsets[first_letter + len(wanted) - 1] + 1
    opening = OPENING.search(text, max(start - 30, 0), start)
    if opening:
        start = opening.start()
    closing = CLOSING.match(text, end)
    if closing:
        end = closing.end()
    pieces = TAG.split(text[start:end])
    marked = "".join(f"<mark>{piece}</mark>" if piece.strip() and piece[0] != "<" else piece for piece in pieces)
    return SafeString(text[:start] + marked + text[end:])


def with_brackets(claim: str) -> SafeString:
    """Marks the words that an extractor brought in from the context."""
    return SafeString(re.sub(r"\[[^\[\]]*\]", r'<span class="inferred">\g<0></span>', escape(claim)))
