"""Responses, sentences and claims, and what can be written about them."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct, convert

from benchmarks import limits
from benchmarks.errors import UserError
from benchmarks.store.items import InContext
from benchmarks.store.rows import ItemRow, Role, digest

CODE_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})[\w+#.-]*\s*")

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


def content_of(item: ItemRow) -> Content:
    return convert(item.content, Content)


def response_of(item: InContext) -> Content:
    """Its parent's content, which is blank if it has no parent."""
    return convert(item.context, Content)


def response_item(question: str, text: str, key: str = "", tags: dict[str, str] | None = None) -> ItemRow:
    key = key or f"r-{digest(question, text)[:12]}"
    content = {"type": "response", "question": question, "text": text}
    return ItemRow(key, content, tags=tags or {}, role=Role.SUBJECT)


def sentence_item(response: ItemRow, text: str, start: int | None = None, key: str = "") -> ItemRow:
    whole = content_of(response).text
    if start is None:
        start = _first_start(whole, text)
    occurrence = whole.count(text, 0, max(start, 0)) if text else 0
    key = key or f"{response.key}-{digest(text, occurrence)[:8]}"
    content = {"type": "sentence", "text": text, "sentence": text, "sentence_key": key, "occurrence": occurrence}
    return ItemRow(key, content, role=Role.SUBJECT, parent=response.key)


def start_of(sentence: ItemRow, whole: str) -> int:
    """Where it stands in its response, or -1."""
    content = content_of(sentence)
    start = whole.find(content.text)
    for _ in range(content.occurrence):
        start = whole.find(content.text, start + len(content.text))
    return start


def _first_start(whole: str, sentence: str) -> int:
    """Prefers a place where a sentence can begin to one in the middle of another."""
    first = start = whole.find(sentence)
    while start > 0 and re.search(r"[\w,] ?\Z", whole[max(start - 2, 0) : start]):
        start = whole.find(sentence, start + len(sentence))
    return first if start < 0 else start


def split(response: ItemRow) -> Iterator[ItemRow]:
    from sentencex import segment

    whole = content_of(response).text
    position = 0
    if len(whole) > limits.SPLIT_CHARACTERS:
        raise UserError(f"a response that is split into sentences may hold {limits.SPLIT_CHARACTERS:,} characters")
    for line in whole.splitlines():
        if CODE_FENCE.fullmatch(line):
            position = whole.find(line, position) + len(line)
            continue
        start = None
        for piece in filter(None, map(str.strip, segment("en", line))):
            piece_start = whole.find(piece, position)
            if piece_start < 0:
                continue
            if start is None:
                start = piece_start
            position = piece_start + len(piece)
            if any(map(str.isalpha, piece)):  # a list's number belongs to the sentence after it
                yield sentence_item(response, whole[start:position], start)
                start = None


def claim_identity(sentence_key: str, text: str) -> str:
    return f"c-{digest(sentence_key, ' '.join(text.split()))}"


def claim_item(
    text: str, sentence: ItemRow | None, key: str = "", evidence: Sequence[str] = (), tags: dict[str, str] | None = None
) -> ItemRow:
    """Two extractors' claims are one item if they have the same words and come from the same sentence."""
    content: dict[str, str | Sequence[str]] = {"type": "claim", "text": text}
    if evidence:
        content["evidence"] = evidence
    item = ItemRow(key, content, tags=tags or {}, role=Role.SUBJECT)
    if sentence:
        item.content = sentence.content | content
        item.parent = sentence.parent
        item.identity = claim_identity(sentence.key, text)
        item.key = key or item.identity
        item.merge = True
    return item
