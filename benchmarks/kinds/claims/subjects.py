"""Responses, sentences and claims, and what can be written about them."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from benchmarks import limits
from benchmarks.errors import UserError
from benchmarks.store.rows import ItemRow, Role, digest

Outcome = Literal["claims", "nothing_verifiable", "ambiguous"]


class Extraction(Struct):
    claims: list[str]
    outcome: Outcome


class Element(Struct):
    text: str
    verifiable: bool


class FullClaim(Struct):
    text: str
    evidence: list[str] = []


class Content(Struct, forbid_unknown_fields=True):
    type: Literal["response", "sentence", "claim", "element", "prompt"] = "prompt"
    text: str = ""
    question: str = ""  # of a response
    sentence: str = ""
    sentence_key: str = ""
    occurrence: int = 0  # how often the sentence's text stands earlier in the response
    evidence: list[str] = []
    claims: list[str] = []  # that an element is looked for in


def response_item(question: str, text: str, key: str = "", tags: dict[str, str] | None = None) -> ItemRow:
    key = key or f"r-{digest(question, text)[:12]}"
    content = {"type": "response", "question": question, "text": text}
    return ItemRow(key, content, tags=tags or {}, role=Role.SUBJECT)


def sentence_item(response: ItemRow, text: str, start: int | None = None, key: str = "") -> ItemRow:
    whole = response.content["text"]
    occurrence = whole.count(text, 0, max(_first_start(whole, text) if start is None else start, 0)) if text else 0
    key = key or f"{response.key}-{digest(text, occurrence)[:8]}"
    content = {"type": "sentence", "text": text, "sentence": text, "sentence_key": key, "occurrence": occurrence}
    return ItemRow(key, content, role=Role.SUBJECT, parent=response.key)


def start_of(sentence: ItemRow, whole: str) -> int:
    """Where it stands in its response, or -1."""
    text = sentence.content["text"]
    start = whole.find(text)
    for _ in range(sentence.content["occurrence"]):
        start = whole.find(text, start + len(text))
    return start


def _first_start(whole: str, sentence: str) -> int:
    """Prefers a place where a sentence can begin to one in the middle of another."""
    first = start = whole.find(sentence)
    while start > 0 and re.search(r"[\w,] ?\Z", whole[max(start - 2, 0) : start]):
        start = whole.find(sentence, start + len(sentence))
    return first if start < 0 else start


def split(response: ItemRow) -> Iterator[ItemRow]:
    from sentencex import segment

    whole, position = response.content["text"], 0
    if len(whole) > limits.SPLIT_CHARACTERS:
        raise UserError(f"a response that is split into sentences may hold {limits.SPLIT_CHARACTERS:,} characters")
    for line in whole.splitlines():
        start = None
        for piece in filter(None, map(str.strip, segment("en", line))):
            found = whole.find(piece, position)
            if found < 0:
                continue
            start, position = found if start is None else start, found + len(piece)
            if any(map(str.isalpha, piece)):  # a list's number belongs to the sentence after it
                yield sentence_item(response, whole[start:position], start)
                start = None


def claim_identity(sentence_key: str, text: str) -> str:
    return f"c-{digest(sentence_key, ' '.join(text.split()))}"


def claim_item(
    text: str, sentence: ItemRow | None, key: str = "", evidence: Sequence[str] = (), tags: dict[str, str] | None = None
) -> ItemRow:
    """Two extractors' claims are one item if they have the same words and come from the same sentence."""
    content = {"type": "claim", "text": text, "evidence": evidence} if evidence else {"type": "claim", "text": text}
    item = ItemRow(key, content, tags=tags or {}, role=Role.SUBJECT)
    if sentence:
        item.content = sentence.content | content
        item.parent = sentence.parent
        item.identity = claim_identity(sentence.key, text)
        item.key, item.merge = key or item.identity, True
    return item
