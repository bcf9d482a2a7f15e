"""Which of a dataset's responses raters see masked, and which cannot be blinded at all."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.json import decode

from benchmarks.kinds.blinding import masked, obstacle
from benchmarks.kinds.preference import pairs
from benchmarks.store.db import stream_values
from benchmarks.store.models import Answer, Item


class Masked(NamedTuple):
    answer_id: int
    prompt_key: str
    model: str
    obstacle: str  # why it cannot be blinded, if it cannot


def has_masks(response: pairs.Response, model: str, prompt: str) -> bool:
    asked = pairs.all_asked(prompt, response)
    return any(masked(text, model, prompt=asked) != text for role, text in pairs.turns(response) if role != "user")


def obstacle_in(response: pairs.Response, model: str, prompt: str) -> str:
    asked = pairs.all_asked(prompt, response)
    obstacles = (obstacle(text, model, asked) for role, text in pairs.turns(response) if role != "user")
    return next(filter(None, obstacles), "")


def masked_responses(dataset_id: int) -> Iterator[Masked]:
    """Of a model's several samples only the first is shown, so only that is read."""
    prompts = Item.objects.filter(dataset_id=dataset_id).prompts()
    answers = Answer.objects.current().filter(item__in=prompts, value__isnull=False).order_by("id")
    columns = answers.values_list("id", "item__key", "item__content", "source__name", "value")
    seen = set()
    for rows in stream_values(columns):
        for answer_id, key, content, model, value in rows:
            if (key, model) in seen:
                continue
            seen.add((key, model))
            response, prompt = decode(value), decode(content).get("text", "")
            if has_masks(response, model, prompt):
                yield Masked(answer_id, key, model, obstacle_in(response, model, prompt))


def unblindable(dataset_id: int) -> set[tuple[str, str]]:
    """Each as its prompt's key and its model."""
    return {(found.prompt_key, found.model) for found in masked_responses(dataset_id) if found.obstacle}


def for_review(dataset_id: int) -> list[Masked]:
    """Those that cannot be blinded come first."""
    return sorted(masked_responses(dataset_id), key=lambda found: not found.obstacle)
