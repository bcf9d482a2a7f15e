"""`evenfield run`: a model answers items."""

import base64
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from benchmarks.errors import UserError, counted
from benchmarks.llm.confidence import AFTER, BEFORE, ask_confidence
from benchmarks.llm.endpoint import Endpoint, Message, assistant, user
from benchmarks.llm.posing import Briefing, Posing, Prompt
from benchmarks.llm.running import Plan, Work
from benchmarks.llm.settings import Answering
from benchmarks.questions.stored import stored_questions
from benchmarks.questions.types import Choice, Question
from benchmarks.store.items import InContext
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.models import Dataset, Item
from benchmarks.store.rows import AnswerRow, ItemRow, Status


def terms(dataset: Dataset, posing: Posing, settings: Answering, briefing: Briefing) -> tuple[Answering, Briefing]:
    """The settings with their blanks filled in, and as much of the briefing as bears on this run."""
    if settings.attempts > 1 and not posing.attempts:
        raise UserError(f"People get one attempt at {dataset.kind.title}, so `attempts` cannot be more. Try `samples`.")
    attempts = settings.attempts or briefing.attempts or posing.attempts or 1
    if settings.ask and set(settings.ask) != set(briefing.asks):
        briefing = Briefing(item_ids=briefing.item_ids)
    return replace(settings.with_usual_temperature(), attempts=attempts), briefing


def plan(
    dataset: Dataset,
    asks: Sequence[str],
    posing: Posing,
    question_of: Callable[[ItemRow], Question],
    settings: Answering,
    briefing: Briefing,
) -> Plan:
    item_ids = set(Item.objects.filter(dataset=dataset, ask__in=asks).scored().values_list("id", flat=True))
    if briefing.item_ids is not None:
        item_ids &= set(briefing.item_ids)
    respondents = {}
    for sample in settings.sample_names():
        for order in posing.orders:
            respondents[f"{order} {sample}".strip()] = (order, sample)
    briefings = {ask: _briefing_for(dataset, ask, briefing) for ask in asks}

    def work(item: InContext, respondent: str) -> Work:
        order, sample = respondents[respondent]
        told = briefings[item.ask]
        prompt = posing.prompt(item, question_of(item), order, settings, told)
        asks_before = settings.confidence_before and not sample
        return partial(_answer, dataset.kind, item, respondent, told.instructions, prompt, settings, asks_before)

    confidences = [settings.confidence, settings.confidence_before].count(True)
    fewest_calls = 2 if settings.confidence else 1
    most_calls = settings.attempts + 2 * confidences  # each is asked for twice, if the first way fails
    return Plan(
        source=settings.label or settings.model,
        settings=settings,
        item_ids=list(item_ids),
        respondents=list(respondents),
        work=work,
        calls=(fewest_calls, most_calls),
        about="answering",
        attempts=settings.attempts,
    )


def _briefing_for(dataset: Dataset, ask: str, briefing: Briefing) -> Briefing:
    """Where no study gives instructions, they are those of the dataset's stored question, or else the kind's."""
    if briefing.instructions:
        return briefing
    question = stored_questions(dataset).get(ask)
    if question is None:
        return briefing._replace(instructions=dataset.kind.instructions([ask]))
    asks_for_worse = isinstance(question, Choice) and question.asks_for_worse
    return briefing._replace(instructions=question.instructions, asks_for_worse=asks_for_worse)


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
    messages = [system, _opening(text, prompt.picture)]
    rows = []
    for attempt in range(1, settings.attempts + 1):
        reply = endpoint.ask(messages, settings.temperature or 0)
        answer = kind.reply_in(item, reply.spoken, prompt.detail)
        graded = None if reply.status else kind.grade(item, answer)
        is_read = graded is not None and graded.status == Status.ANSWERED
        detail: dict[str, Any] = {"prompt": [system, user(text), *messages[2:]], **prompt.detail}
        row = AnswerRow(
            item.key, answer, ask=item.ask, respondent=respondent, attempt=attempt, raw=reply.text, detail=detail
        )
        if not is_read:
            row.status = reply.status or Status.UNREADABLE
        row.explanation = prompt.explain(reply.spoken)
        rows.append(row)
        messages = [*messages, assistant(reply.spoken)]
        if attempt == 1 and settings.confidence and is_read:
            detail["confidence"] = ask_confidence(endpoint, messages, AFTER)
            row.confidence = detail["confidence"]["value"]
        if attempt == 1 and asks_before:
            detail["confidence_before"] = _confidence_before(endpoint, system, prompt)
            row.confidence_before = detail["confidence_before"]["value"]
        if graded and is_read and graded.score != 0:
            break
        messages.append(user(f"That is not right. You have {counted(settings.attempts - attempt, 'attempt')} left."))
    return rows


def _confidence_before(endpoint: Endpoint, system: Message, prompt: Prompt) -> dict[str, Any]:
    """In a conversation of its own, which shows neither the options nor the answer."""
    if prompt.picture:
        return ask_confidence(endpoint, [system, _opening(prompt.text, prompt.picture), assistant("I see it.")], BEFORE)
    return ask_confidence(endpoint, [system], BEFORE, f"{prompt.text}\n\n")
