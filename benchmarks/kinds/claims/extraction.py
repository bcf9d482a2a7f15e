"""`evenfield extract`: Claimify (Metropolitansky and Larson 2025), and the one-stage methods beside it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from benchmarks.kinds.claims import asks, stages
from benchmarks.kinds.claims.stages import Passage, Stage
from benchmarks.kinds.claims.subjects import content_of, response_of, split, start_of
from benchmarks.kinds.on_demand import store_items
from benchmarks.llm.endpoint import Endpoint
from benchmarks.llm.running import Plan, Work
from benchmarks.llm.settings import Extracting
from benchmarks.store import items
from benchmarks.store.items import InContext
from benchmarks.store.kind_rules import ItemRequest
from benchmarks.store.models import Dataset, Item
from benchmarks.store.rows import AnswerRow, ItemRow, Status
from benchmarks.store.writing.batch import add_rows

TRIES = 3  # a malformed reply is asked for again twice
NEIGHBOURS = 5


class Method(NamedTuple):
    source: str  # its name in reports, with a place for the model's
    ask: str
    stages: Sequence[Stage]


METHODS = {
    "claimify": Method("Claimify ({})", "", (stages.SELECTION, stages.DISAMBIGUATION, stages.DECOMPOSITION)),
    "one-prompt": Method("One prompt ({})", "", (stages.ONE_PROMPT,)),
    "elements": Method("Written by {}", asks.ELEMENTS, (stages.ELEMENTS,)),
    "full-claims": Method("Written by {}", asks.FULL_CLAIM, (stages.FULL_CLAIM,)),
}


def plan(dataset: Dataset, settings: Extracting) -> Plan:
    method = METHODS[settings.method]
    is_about_claims = method.ask == asks.FULL_CLAIM
    add_rows(dataset.name, dataset.kind, _missing_sentences(dataset.id))
    if method.ask:
        store_items(dataset, ItemRequest([method.ask]))
    subjects = Item.objects.filter(
        dataset=dataset, ask=method.ask, content__type="claim" if is_about_claims else "sentence"
    )
    siblings = lru_cache(maxsize=256)(partial(_sentences, dataset.id))

    def work(item: InContext, respondent: str) -> Work:
        content = content_of(item)
        response = response_of(item)
        in_order = siblings(item.parent, response.text)
        at = [sentence.key for sentence in in_order].index(content.sentence_key)
        texts = [content_of(sentence).text for sentence in in_order]
        passage = Passage(
            question=response.question,
            before=texts[max(at - NEIGHBOURS, 0) : at],
            sentence=texts[at],
            after=texts[at + 1 :],
            claim=content.text if is_about_claims else "",
        )
        return partial(_extract, item, method.stages, passage)

    return Plan(
        source=settings.label or method.source.format(settings.model),
        settings=settings,
        item_ids=list(subjects.exclude(parent="").exclude(content__sentence="").values_list("id", flat=True)),
        respondents=[""],
        work=work,
        calls=(method.stages[0].completions, TRIES * sum(stage.completions for stage in method.stages)),
        about=settings.method if method.ask else f"extracting by {settings.method}",
    )


def _sentences(dataset_id: int, response_key: str, whole: str) -> list[ItemRow]:
    """In reading order. If any is not found in the response word for word, in the order of their import."""
    sentences = []
    for part in items.every(Item.objects.filter(dataset_id=dataset_id, ask="").children_of([response_key])):
        content = content_of(part)
        if content.type == "sentence" and content.text:
            sentences.append(part)
    starts = {sentence.key: start_of(sentence, whole) for sentence in sentences}
    if -1 in starts.values():
        return sentences
    return sorted(sentences, key=lambda sentence: starts[sentence.key])


def _span(sentence: ItemRow, whole: str) -> tuple[int, int]:
    start = start_of(sentence, whole)
    return start, start + len(content_of(sentence).text)


def _missing_sentences(dataset_id: int) -> Iterator[ItemRow]:
    """A claims table names only the sentences that have claims. What it does name is never split again."""
    for response in items.every(Item.objects.throughout(dataset_id).prompts()):
        content = content_of(response)
        if content.type != "response":
            continue
        taken = [_span(sentence, content.text) for sentence in _sentences(dataset_id, response.key, content.text)]
        if any(start < 0 for start, _ in taken):  # a reworded sentence could stand for any part
            continue
        for sentence in split(response):
            start, end = _span(sentence, content.text)
            if not any(taken_start < end and start < taken_end for taken_start, taken_end in taken):
                yield sentence


def _extract(item: InContext, steps: Sequence[Stage], passage: Passage, endpoint: Endpoint) -> list[AnswerRow]:
    row = AnswerRow(item.key, None, ask=item.ask, detail={"stages": []})
    for stage in steps:
        result, row.status, record = _vote(endpoint, stage, passage)
        row.detail["stages"].append(record)
        if not result:
            break
        if stage is not steps[-1]:
            passage = passage._replace(sentence=result)
    row.raw = record["replies"][-1]
    if not row.status:
        row.reply = _reply(item.ask, stage, result)
    return [row]


def _reply(ask: str, last_stage: Stage, result: Any) -> Any:
    if ask == asks.FULL_CLAIM:
        return {"text": result}
    if ask:
        return result
    if result:
        return {"claims": result, "outcome": "claims"}
    return {"claims": [], "outcome": "ambiguous" if last_stage is stages.DISAMBIGUATION else "nothing_verifiable"}


def _vote(endpoint: Endpoint, stage: Stage, passage: Passage) -> tuple[Any, str, dict[str, Any]]:
    """The first result, if enough completions gave one; a status, if malformed replies leave that open; a record."""
    messages = stage.messages(passage)
    results = []
    faults = []
    replies = []
    for _ in range(stage.completions):
        for _ in range(TRIES):
            reply = endpoint.ask(messages, stage.temperature)
            replies.append(reply.text)
            result = None if reply.status else stage.read(reply.spoken, passage)
            if result:
                results.append(result)
            if result is not None:
                break
        else:
            faults.append(reply.status or Status.UNREADABLE)
    result = results[0] if len(results) >= stage.needed else None
    is_open = not result and len(results) + len(faults) >= stage.needed
    record = {"name": stage.name, "successes": len(results), "completions": stage.completions, "result": result}
    return result, faults[-1] if is_open else "", record | {"prompt": messages, "replies": replies}
