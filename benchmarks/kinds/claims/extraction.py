"""`evenfield extract`: Claimify (Metropolitansky and Larson 2025), and the one-stage methods beside it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

from benchmarks.kinds.claims import asks, judgments, stages
from benchmarks.kinds.claims.stages import Passage, Stage
from benchmarks.kinds.claims.subjects import split, start_of
from benchmarks.llm.endpoint import Endpoint
from benchmarks.llm.running import Plan, Work
from benchmarks.llm.settings import Extracting
from benchmarks.store import items
from benchmarks.store.items import InContext
from benchmarks.store.models import Dataset, Item
from benchmarks.store.rows import AnswerRow, ItemRow, Status
from benchmarks.store.writing.batch import add_rows

TRIES = 3  # a malformed reply is asked for again twice
NEIGHBOURS = 5
METHODS: dict[str, tuple[str, str, Sequence[Stage]]] = {  # the source's name, the ask, the stages
    "claimify": ("Claimify ({})", "", (stages.SELECTION, stages.DISAMBIGUATION, stages.DECOMPOSITION)),
    "one-prompt": ("One prompt ({})", "", (stages.ONE_PROMPT,)),
    "elements": ("Written by {}", asks.ELEMENTS, (stages.ELEMENTS,)),
    "full-claims": ("Written by {}", asks.FULL_CLAIM, (stages.FULL_CLAIM,)),
}


def plan(dataset: Dataset, settings: Extracting) -> Plan:
    name, ask, steps = METHODS[settings.method]
    add_rows(dataset.name, dataset.kind, _missing_sentences(dataset.id))
    if ask:
        add_rows(dataset.name, dataset.kind, judgments.make(dataset.id, [ask]))
    found = Item.objects.filter(
        dataset=dataset, ask=ask, content__type="claim" if ask == asks.FULL_CLAIM else "sentence"
    )
    siblings = lru_cache(maxsize=256)(partial(_sentences, dataset.id))

    def work(item: InContext, respondent: str) -> Work:
        in_order = siblings(item.parent, item.context["text"])
        at = [sentence.key for sentence in in_order].index(item.content["sentence_key"])
        texts = [sentence.content["text"] for sentence in in_order]
        claim = item.content["text"] * (ask == asks.FULL_CLAIM)
        before, after = texts[max(at - NEIGHBOURS, 0) : at], texts[at + 1 :]
        return partial(_extract, item, steps, Passage(item.context["question"], before, texts[at], after, claim))

    return Plan(
        settings.label or name.format(settings.model),
        settings,
        list(found.exclude(parent="").exclude(content__sentence="").values_list("id", flat=True)),
        [""],
        work,
        (steps[0].completions, TRIES * sum(stage.completions for stage in steps)),
        settings.method if ask else f"extracting by {settings.method}",
    )


def _sentences(dataset_id: int, response_key: str, whole: str) -> list[ItemRow]:
    """In reading order. If any is not found in the response word for word, in the order of their import."""
    parts = items.every(dataset_id, "parent = %s AND parent > '' AND ask = ''", [response_key])
    found = [part for part in parts if part.content["type"] == "sentence" and part.content["text"]]
    starts = {sentence.key: start_of(sentence, whole) for sentence in found}
    return found if -1 in starts.values() else sorted(found, key=lambda sentence: starts[sentence.key])


def _missing_sentences(dataset_id: int) -> Iterator[ItemRow]:
    """A claims table names only the sentences that have claims. What it does name is never split again."""
    for response in items.every(dataset_id, "parent = '' AND ask = '' AND role = 'subject'"):
        if response.content.get("type") == "response":
            whole = response.content["text"]
            taken = [(start_of(s, whole), len(s.content["text"])) for s in _sentences(dataset_id, response.key, whole)]
            for sentence in split(response) if all(start >= 0 for start, _ in taken) else ():
                first, length = start_of(sentence, whole), len(sentence.content["text"])
                if not any(start < first + length and first < start + size for start, size in taken):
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
    if item.ask:
        row.reply = {"text": result} if item.ask == asks.FULL_CLAIM else result
    else:
        outcome = "claims" if result else "ambiguous" if stage is stages.DISAMBIGUATION else "nothing_verifiable"
        row.reply = {"claims": result or [], "outcome": outcome}
    row.raw = record["replies"][-1]
    row.reply = None if row.status else row.reply
    return [row]


def _vote(endpoint: Endpoint, stage: Stage, passage: Passage) -> tuple[Any, str, dict[str, Any]]:
    """The first result, if enough completions gave one; a status, if malformed replies leave that open; a record."""
    messages, results, faults, replies = stage.messages(passage), [], [], []
    for _ in range(stage.completions):
        for _ in range(TRIES):
            reply = endpoint.ask(messages, stage.temperature)
            replies.append(reply.text)
            if (result := None if reply.status else stage.read(reply.spoken, passage)) is not None:
                results += [result] if result else []
                break
        else:
            faults.append(reply.status or Status.UNREADABLE)
    result = results[0] if len(results) >= stage.needed else None
    is_open = not result and len(results) + len(faults) >= stage.needed
    record = {"name": stage.name, "successes": len(results), "completions": stage.completions, "result": result}
    return result, faults[-1] if is_open else "", record | {"prompt": messages, "replies": replies}
