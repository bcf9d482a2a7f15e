"""A pair is two models' responses to one prompt. It refers to them by id; its key is what files call it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import msgspec

from benchmarks.kinds.blinding import masked
from benchmarks.kinds.preference.criteria import CRITERIA, OVERALL
from benchmarks.store.db import stream_values
from benchmarks.store.items import InContext, written_by
from benchmarks.store.models import Answer
from benchmarks.store.rows import ItemRow

LABELS = CRITERIA[OVERALL].labels  # every criterion has the same
SPELLINGS = CRITERIA[OVERALL].spellings
OPPOSITE = {"model_a": "model_b", "model_b": "model_a"}
Response = str | list[dict[str, str]]  # text, or the rest of a conversation after its first message


class Content(msgspec.Struct, forbid_unknown_fields=True):
    """Of a prompt. That of a pair is empty, unless it is a practice or check item, which carries all that it shows."""

    text: str = ""
    responses: tuple[str, str] | None = None


def content_of(item: ItemRow) -> Content:
    return msgspec.convert(item.content, Content)


def prompt_of(pair: InContext) -> str:
    return content_of(pair).text or msgspec.convert(pair.context, Content).text


@lru_cache(maxsize=4096)
def _escaped(model: str) -> str:
    return model.replace("%", "%25").replace("|", "%7C")


def pair_key(prompt_key: str, first: str, second: str) -> str:
    return f"{prompt_key}|{_escaped(first)}|{_escaped(second)}"


def pair_item(prompt_key: str, first: str, second: str, criterion: str) -> ItemRow:
    first, second = sorted((first, second))
    return ItemRow(pair_key(prompt_key, first, second), {}, ask=criterion, parent=prompt_key)


def vote_detail(swapped: bool, asked_worse: bool) -> dict[str, Any]:
    """A stored vote names the better model. Each of these, where true, turned the side that was chosen around."""
    flags = {"swapped": swapped, "asked_worse": asked_worse}
    return {name: True for name, is_set in flags.items() if is_set}


def parts(key: str) -> list[str]:
    """The prompt's key and the two models."""
    return [unquote(part) for part in key.split("|")] if "%" in key else key.split("|")


def models_of(pair: ItemRow) -> tuple[str, str]:
    """Blank for a practice or check item."""
    first, second, *_ = [*parts(pair.key)[1:], "", ""]
    return first, second


def responses_of(pair: InContext) -> list[Response]:
    """Of a model's several samples the first is used. A response that is no longer stored is empty."""
    carried = content_of(pair).responses
    if carried:
        return list(carried)
    return [response or "" for response in written_by(pair)]


def every_response(dataset_id: int) -> Iterator[tuple[str, str, str]]:
    """The prompt's key, the model, and its response as JSON."""
    answers = Answer.objects.current().filter(
        item__dataset_id=dataset_id, item__ask="", item__parent="", value__isnull=False
    )
    for rows in stream_values(answers.order_by("id").values_list("item__key", "source__name", "value")):
        yield from rows


def turns(response: Response) -> list[tuple[str, str]]:
    """Each with its role."""
    if isinstance(response, list):
        return [(turn["role"], turn["content"]) for turn in response]
    return [("assistant", response)]


def all_asked(prompt: str, *responses: Response) -> str:
    """The prompt, and whatever else the user said."""
    later = [text for response in responses for role, text in turns(response) if role == "user"]
    return "\n".join([prompt, *later])


def blinded_turns(response: Response, models: Sequence[str], asked: str) -> list[tuple[bool, str]]:
    """Each says whether it is the user's."""
    return [(role == "user", masked(text, *models, prompt=asked)) for role, text in turns(response)]


def blinded(pair: InContext) -> list[list[tuple[bool, str]]]:
    """A pair's two responses. Both lose both models' names, or a mask would show whose name it hides."""
    responses = responses_of(pair)
    asked = all_asked(prompt_of(pair), *responses)
    return [blinded_turns(response, models_of(pair), asked) for response in responses]
