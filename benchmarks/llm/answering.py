"""`evenfield run`: a model answers items, or writes responses to prompts."""

import base64
from functools import partial
from typing import Any

from msgspec.structs import replace

from benchmarks.errors import UserError, counted
from benchmarks.llm.confidence import AFTER, BEFORE, ask_confidence
from benchmarks.llm.endpoint import Endpoint, Message, assistant, user
from benchmarks.llm.posing import Briefing, Posing, Prompt
from benchmarks.llm.running import Plan, Work
from benchmarks.llm.settings import Answering
from benchmarks.store.items import InContext
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.models import Answer, Dataset, Item
from benchmarks.store.prompts import stored_prompts
from benchmarks.store.rows import AnswerRow, Role, Status


def plan(dataset: Dataset, posing: Posing, settings: Answering, briefing: Briefing) -> Plan:
    if settings.temperature is None:
        settings = replace(settings, temperature=float(settings.samples > 1))
    samples = ["", *map(str, range(2, settings.samples + 1))]
    if settings.respond or (dataset.provisional and not Answer.objects.filter(source__dataset=dataset).exists()):
        ids = [prompt.id for prompt in stored_prompts(dataset.id)]
        return Plan(
            settings.label or settings.model, settings, ids, samples, partial(_response, settings), (1, 1), "responding"
        )

    if settings.attempts > 1 and not posing.attempts:
        raise UserError(f"People get one attempt at {dataset.kind.title}, so `attempts` cannot be more. Try `samples`.")
    settings = replace(settings, attempts=settings.attempts or briefing.attempts or posing.attempts or 1)
    if settings.ask and set(settings.ask) != set(briefing.asks):
        briefing = Briefing(item_ids=briefing.item_ids)
    asks = posing.prepare(dataset, settings.ask or briefing.asks, settings)
    ids = list(Item.objects.filter(dataset=dataset, role=Role.SCORED, ask__in=asks).values_list("id", flat=True))
    orders = {f"{order} {sample}".strip(): (order, sample) for sample in samples for order in posing.orders}

    def work(item: InContext, respondent: str) -> Work:
        order, sample = orders[respondent]
        instructions = briefing.instructions or dataset.kind.instructions([item.ask])
        prompt = posing.prompt(item, order, settings, briefing)
        asks_before = settings.confidence_before and not sample
        return partial(_answer, dataset.kind, item, respondent, instructions, prompt, settings, asks_before)

    extra = settings.confidence + settings.confidence_before  # each may be asked twice, if the first way fails
    return Plan(
        settings.label or settings.model,
        settings,
        ids if briefing.item_ids is None else list(set(ids) & set(briefing.item_ids)),
        list(orders),
        work,
        (1 + settings.confidence, settings.attempts + 2 * extra),
        "answering",
        settings.attempts,
    )


def _response(settings: Answering, item: InContext, respondent: str) -> Work:
    def work(endpoint: Endpoint) -> list[AnswerRow]:
        reply = endpoint.ask(messages := [user(item.content["text"])], settings.temperature or 0)
        raw = reply.text * (bool(reply.status) or reply.text != reply.spoken)
        return [
            AnswerRow(
                item.key, reply.spoken, respondent=respondent, status=reply.status, raw=raw, detail={"prompt": messages}
            )
        ]

    return work


def _opening(text: str, picture: bytes) -> Message:
    if not picture:
        return user(text)
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{base64.b64encode(picture).decode()}"}}
    return {"role": "user", "content": [{"type": "text", "text": text}, image]}


def _answer(
    kind: KindRules,
    item: InContext,
    respondent: str,
    instructions: str,
    prompt: Prompt,
    settings: Answering,
    asks_before: bool,
    endpoint: Endpoint,
) -> list[AnswerRow]:
    """One respondent's attempts at one item. They are stored together, or else all made again."""
    system = {"role": "system", "content": instructions}
    text = "\n\n".join(filter(None, [prompt.text, prompt.options, prompt.form]))
    messages, rows = [system, _opening(text, prompt.picture)], list[AnswerRow]()
    for attempt in range(1, settings.attempts + 1):
        reply = endpoint.ask(messages, settings.temperature or 0)
        given = kind.reply_in(item, reply.spoken, prompt.detail)
        graded = None if reply.status else kind.grade(item, given)
        is_read = graded is not None and graded.status == Status.ANSWERED
        detail: dict[str, Any] = {"prompt": [system, user(text), *messages[2:]], **prompt.detail}
        row = AnswerRow(
            item.key, given, ask=item.ask, respondent=respondent, attempt=attempt, raw=reply.text, detail=detail
        )
        row.status = reply.status or ("" if is_read else Status.UNREADABLE)
        row.explanation = prompt.explain(reply.spoken)
        rows.append(row)
        messages = [*messages, assistant(reply.spoken)]
        if attempt == 1 and settings.confidence and is_read:
            detail["confidence"] = ask_confidence(endpoint, messages, AFTER)
            row.confidence = detail["confidence"]["value"]
        if attempt == 1 and asks_before:
            shown = [_opening(prompt.text, prompt.picture), assistant("I see it.")] if prompt.picture else []
            lead = "" if shown else f"{prompt.text}\n\n"
            detail["confidence_before"] = ask_confidence(endpoint, [system, *shown], BEFORE, lead)
            row.confidence_before = detail["confidence_before"]["value"]
        if graded and is_read and graded.score != 0:
            break
        messages.append(user(f"That is not right. You have {counted(settings.attempts - attempt, 'attempt')} left."))
    return rows
