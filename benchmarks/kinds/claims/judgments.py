"""The items that raters and judges answer, made from the subjects when an ask is first used."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any

from django.db.models import F, OuterRef, Subquery
from msgspec.json import decode

from benchmarks.errors import UserError
from benchmarks.kinds.claims.asks import ASKS, ELEMENTS, FULL_CLAIM
from benchmarks.store import items
from benchmarks.store.db import query
from benchmarks.store.models import Dataset, Item
from benchmarks.store.rows import ItemRow, Role
from benchmarks.store.writing.batch import add_rows

NEEDS = {"verifiable": "sentences", "covered": "elements and extractors' claims", "full_supported": "full claims"}


def written(dataset_id: int, ask: str) -> dict[str, dict[str, Any]]:
    """By subject and source, what was written under this ask, the earliest first."""
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, source, value in query(
        "SELECT i.key, s.name, a.value FROM benchmarks_item i JOIN benchmarks_answer a ON a.item_id = i.id "
        "JOIN benchmarks_source s ON s.id = a.source_id WHERE i.dataset_id = %s AND i.ask = %s AND i.role = 'subject' "
        "AND i.parent <> '' AND a.value IS NOT NULL AND NOT a.superseded ORDER BY a.id",
        [dataset_id, ask],
    ):
        found[key].setdefault(source, decode(value))
    return found


def first_written(dataset_id: int, ask: str) -> dict[str, Any]:
    """A sentence is cut into elements once, and a claim put in full once, for all extractors."""
    return {key: next(iter(by_source.values())) for key, by_source in written(dataset_id, ask).items()}


def coverage_key(sentence_key: str, element: int, extractor: str) -> str:
    return f"{sentence_key}@{element}@{extractor}"


def is_same(claim: str, full_claim: str) -> bool:
    def words(text: str) -> list[str]:
        return text.replace("[", "").replace("]", "").rstrip(". ").casefold().split()

    return words(claim) == words(full_claim)


def make(dataset_id: int, asks: Collection[str]) -> Iterator[ItemRow]:
    full_claims = first_written(dataset_id, FULL_CLAIM) if {"full_supported", "cross_supported"} & set(asks) else {}
    elements = first_written(dataset_id, ELEMENTS) if "covered" in asks else {}
    extractions = written(dataset_id, "") if elements else {}

    def from_sentence(sentence: ItemRow) -> Iterator[ItemRow]:
        if "verifiable" in asks and sentence.content["text"]:
            yield _judgment(sentence, "verifiable")
        if ELEMENTS in asks:
            yield _judgment(sentence, ELEMENTS, Role.SUBJECT)
        for extractor, output in extractions.get(sentence.key, {}).items():
            for number, element in enumerate(elements.get(sentence.key, ()) if output["claims"] else (), 1):
                item = _judgment(sentence, "covered", type="element", text=element["text"], claims=output["claims"])
                item.key = coverage_key(sentence.key, number, extractor)
                yield item

    def from_claim(claim: ItemRow) -> Iterator[ItemRow]:
        evidence, full = claim.content.get("evidence", []), full_claims.get(claim.key)
        made: dict[str, dict[str, Any]] = {"entailed": {}, "supported": {"evidence": evidence}, "relevant": {}}
        if full and not is_same(claim.content["text"], full["text"]):
            made |= {"full_supported": full, "cross_supported": full | {"evidence": evidence}}
        yield from (_judgment(claim, ask, Role.SCORED, **content) for ask, content in made.items() if ask in asks)
        if FULL_CLAIM in asks:
            yield _judgment(claim, FULL_CLAIM, Role.SUBJECT)

    subjects = items.every(dataset_id, "ask = '' AND role = 'subject'", order="parent, id")
    for parent, siblings in groupby(subjects, lambda subject: subject.parent):
        for subject in _in_reading_order(list(siblings)) if parent else siblings:
            if subject.content.get("type") == "sentence":
                yield from from_sentence(subject)
            elif subject.content.get("type") == "claim":
                yield from from_claim(subject)


def prepare(dataset: Dataset, asks: Sequence[str]) -> Sequence[str]:
    """Make the items for these asks, or without any for the one that suits the data."""
    claims = Item.objects.filter(dataset=dataset, content__type="claim")
    # A claim that came with neither sentence nor response stands in for its own, and would always follow from it.
    sources = Item.objects.filter(dataset=dataset, ask="", key=OuterRef("parent")).values("content__text")
    can_follow = (
        claims.annotate(source=Subquery(sources)).filter(source__isnull=False).exclude(source=F("content__text"))
    )
    asks = asks or ["entailed" if can_follow.exists() else "supported" if claims.exists() else "verifiable"]
    if unknown := set(asks) - ASKS.keys():
        raise UserError(f"There is no ask named {unknown.pop()!r}. There are: {', '.join(ASKS)}.")
    if "entailed" in asks and claims.exists() and not can_follow.exists():
        raise UserError(f"The claims of {dataset.name} have no sentence or response, which `entailed` needs.")
    add_rows(dataset.name, dataset.kind, make(dataset.id, asks))
    for ask in asks:
        if not Item.objects.filter(dataset=dataset, ask=ask).exists():
            raise UserError(f"{dataset.name} has no {NEEDS.get(ask, 'claims')}, which `{ask}` needs.")
    return asks


def _in_reading_order(subjects: list[ItemRow]) -> list[ItemRow]:
    """Within a sentence by digest, so that the order says nothing of which extractor wrote a claim."""
    positions = {subject.key: subject.id for subject in subjects}
    return sorted(subjects, key=lambda s: (positions.get(s.content.get("sentence_key", ""), s.id), s.identity))


def _judgment(subject: ItemRow, ask: str, role: Role = Role.SCORED, **content: Any) -> ItemRow:
    return ItemRow(
        subject.key,
        {name: value for name, value in subject.content.items() if name != "evidence"} | content,
        ask=ask,
        tags=subject.tags,
        role=role,
        parent=subject.parent,
        bundle=subject.parent,
    )
