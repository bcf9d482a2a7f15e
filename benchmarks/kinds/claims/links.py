"""Responses, sentences and claims come from models' answers, and judgments hold copies of them."""

from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any

from msgspec.structs import replace

from benchmarks.kinds.claims.asks import ELEMENTS, FULL_CLAIM
from benchmarks.kinds.claims.subjects import claim_identity, response_item
from benchmarks.store import items
from benchmarks.store.links import Links, Resting
from benchmarks.store.models import Answer, Item
from benchmarks.store.rows import ItemRow, Role

# What an answer gives rise to: a field of those items, its value, and whose they are if they are about a source.
Origin = tuple[str, str, int | None]


class ClaimsLinks(Links):
    def sources_in(self, item: ItemRow) -> Sequence[str]:
        if item.ask != "covered" or not item.parent:
            return ()
        _, _, extractor = item.key.removeprefix(f"{item.content.get('sentence_key')}@").partition("@")
        return [extractor] if extractor else ()

    def renamed(self, item: ItemRow, old: str, new: str) -> ItemRow:
        return replace(item, key=item.key.removesuffix(old) + new)

    def wholes(self, dataset_id: int) -> Iterable[tuple[int, str]]:
        parts = Item.with_pending.filter(dataset_id=dataset_id, content__has_key="sentence_key")
        return [(item_id, content["sentence_key"]) for item_id, content in parts.values_list("id", "content")]

    def copies(self, dataset_id: int, item: ItemRow) -> Iterator[ItemRow]:
        if item.ask or item.role == Role.SCORED:
            return
        if "type" in item.content:
            yield from (judgment for judgment in items.with_keys(dataset_id, [item.key]) if judgment.ask)
            return
        responses = Answer.objects.current().filter(item_id=item.id).values_list("value", flat=True)
        keys = [response_item(item.content["text"], text).key for text in responses if isinstance(text, str)]
        yield from items.with_keys(dataset_id, keys)

    def completed(self, item: ItemRow, reply: Any, earlier: Any, named: Set[str]) -> Any:
        given = {claim_identity(item.key, claim): claim for claim in reply["claims"]}
        stored = {claim_identity(item.key, claim): claim for claim in earlier["claims"]}
        kept = {identity: claim for identity, claim in stored.items() if identity in given or identity not in named}
        return reply | {"claims": list((kept | given).values())}

    def resting_on(self, dataset_id: int, answer_ids: Set[int], revived: Set[int]) -> Resting:
        leaving: set[Origin] = set()
        staying: set[Origin] = set()
        first_written: set[int] = set()
        written = Answer.with_pending.of(dataset_id).filter(value__isnull=False)
        written = written.filter(item__ask__in=["", ELEMENTS, FULL_CLAIM]).select_related("item").order_by("id")
        for answer in written.defer("raw", "detail").iterator():
            if answer.superseded and answer.id not in revived:
                continue
            origins = leaving if answer.id in answer_ids else staying
            if not answer.item.ask:
                origins.update(_origins(answer))
            elif answer.item_id not in first_written:  # only the first set of elements, or full claim, is used
                first_written.add(answer.item_id)
                origins.add((answer.item.ask, answer.item.key, None))
        gone = leaving - staying
        if not gone:
            return Resting()

        made = set()
        for item in Item.objects.filter(dataset_id=dataset_id).defer("solution", "tags").iterator():
            if not gone.isdisjoint(_comes_from(item)):
                made.add(item.id)
        return Resting(made=made)


def _origins(answer: Answer) -> Iterator[Origin]:
    """Of a response to a prompt, or of the claims that were extracted from a sentence."""
    item, value = answer.item, answer.value
    if not item.parent and isinstance(value, str):
        yield "response", response_item(item.content["text"], value).key, None
    elif item.parent and isinstance(value, dict):
        yield f"extraction {value['claims']}", item.key, answer.source_id
        for claim in value["claims"]:
            yield "claim", claim_identity(item.key, claim), None


def _comes_from(item: Item) -> Iterator[Origin]:
    yield "response", item.key, None
    yield "claim", item.identity, None
    if item.ask in ("full_supported", "cross_supported"):
        yield FULL_CLAIM, item.key, None
    if item.ask == "covered" and item.parent:
        sentence = item.content["sentence_key"]
        yield ELEMENTS, sentence, None
        yield f"extraction {item.content['claims']}", sentence, item.first_source_id
