"""The items that raters and judges answer, made from the subjects when an ask is first used."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any

from django.db.models import F, OuterRef, Subquery
from msgspec.json import decode

from benchmarks.errors import UserError
from benchmarks.kinds.claims.asks import ASKS, ELEMENTS, FULL_CLAIM
from benchmarks.kinds.claims.subjects import Content, content_of
from benchmarks.store import items
from benchmarks.store.db import stream_values
from benchmarks.store.models import Answer, Dataset, Item
from benchmarks.store.rows import ItemRow, Role

NEEDS = {"verifiable": "sentences", "covered": "elements and extractors' claims", "full_supported": "full claims"}


def written(dataset_id: int, ask: str) -> dict[str, dict[str, Any]]:
    """By subject and source, what was written under this ask, the earliest first."""
    subjects = Item.with_pending.filter(dataset_id=dataset_id, ask=ask).subjects().exclude(parent="")
    # An import asks for these while its own answers are still unpublished.
    answers = Answer.with_pending.current().filter(item__in=subjects, value__isnull=False).order_by("id")
    by_subject: dict[str, dict[str, Any]] = defaultdict(dict)
    for rows in stream_values(answers.values_list("item__key", "source__name", "value")):
        for key, source, value in rows:
            by_subject[key].setdefault(source, decode(value))
    return by_subject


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
    needs_full_claims = "full_supported" in asks or "cross_supported" in asks
    full_claims = first_written(dataset_id, FULL_CLAIM) if needs_full_claims else {}
    elements = first_written(dataset_id, ELEMENTS) if "covered" in asks else {}
    extractions = written(dataset_id, "") if elements else {}

    def from_sentence(sentence: ItemRow, content: Content) -> Iterator[ItemRow]:
        if "verifiable" in asks and content.text:
            yield _judgment(sentence, "verifiable")
        if ELEMENTS in asks:
            yield _judgment(sentence, ELEMENTS, Role.SUBJECT)
        for extractor, output in extractions.get(sentence.key, {}).items():
            if not output["claims"]:
                continue
            for number, element in enumerate(elements.get(sentence.key, ()), 1):
                item = _judgment(sentence, "covered", type="element", text=element["text"], claims=output["claims"])
                item.key = coverage_key(sentence.key, number, extractor)
                yield item

    def from_claim(claim: ItemRow, content: Content) -> Iterator[ItemRow]:
        shown_with: dict[str, dict[str, Any]] = {
            "entailed": {},
            "supported": {"evidence": content.evidence},
            "relevant": {},
        }
        full_claim = full_claims.get(claim.key)
        if full_claim and not is_same(content.text, full_claim["text"]):
            shown_with["full_supported"] = full_claim
            shown_with["cross_supported"] = full_claim | {"evidence": content.evidence}
        for ask, shown in shown_with.items():
            if ask in asks:
                yield _judgment(claim, ask, Role.SCORED, **shown)
        if FULL_CLAIM in asks:
            yield _judgment(claim, FULL_CLAIM, Role.SUBJECT)

    subjects = items.every(Item.with_pending.throughout(dataset_id).subjects().filter(ask=""), order=("parent", "id"))
    for parent, siblings in groupby(subjects, lambda subject: subject.parent):
        for subject in _in_reading_order(list(siblings)) if parent else siblings:
            content = content_of(subject)
            if content.type == "sentence":
                yield from from_sentence(subject, content)
            elif content.type == "claim":
                yield from from_claim(subject, content)


def possible_asks(dataset: Dataset, named: Sequence[str]) -> Sequence[str]:
    """The named asks, if the data allows them all. Without any, the one that suits the data."""
    claims = Item.objects.filter(dataset=dataset, content__type="claim")
    # A claim that came with neither sentence nor response stands in for its own, and would always follow from it.
    sources = Item.objects.filter(dataset=dataset, ask="", key=OuterRef("parent")).values("content__text")
    can_follow = (
        claims.annotate(source=Subquery(sources)).filter(source__isnull=False).exclude(source=F("content__text"))
    )
    if named:
        asks = named
    elif can_follow.exists():
        asks = ["entailed"]
    elif claims.exists():
        asks = ["supported"]
    else:
        asks = ["verifiable"]

    for ask in asks:
        if ask not in ASKS:
            raise UserError(f"There is no ask named {ask!r}. There are: {', '.join(ASKS)}.")
    if "entailed" in asks and claims.exists() and not can_follow.exists():
        raise UserError(f"The claims of {dataset.name} have no sentence or response, which `entailed` needs.")
    for ask in asks:
        is_stored = Item.objects.filter(dataset=dataset, ask=ask).exists()
        if not is_stored and next(make(dataset.id, [ask]), None) is None:
            raise UserError(f"{dataset.name} has no {NEEDS.get(ask, 'claims')}, which `{ask}` needs.")
    return asks


def _in_reading_order(subjects: list[ItemRow]) -> list[ItemRow]:
    """Within a sentence by digest, so that the order says nothing of which extractor wrote a claim."""
    positions = {subject.key: subject.id for subject in subjects}

    def place(subject: ItemRow) -> tuple[int, str]:
        return positions.get(content_of(subject).sentence_key, subject.id), subject.identity

    return sorted(subjects, key=place)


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
