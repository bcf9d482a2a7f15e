"""The responses that can be set against each other."""

import random

from benchmarks.errors import UserError
from benchmarks.store.db import stream_values
from benchmarks.store.kind_rules import Draw
from benchmarks.store.models import Answer, Dataset, Item, Source
from benchmarks.store.rows import AnswerRow
from benchmarks.store.writing.batch import add_rows

Responded = tuple[str, str]  # a prompt's key, and a model that has responded to it


def _responded(dataset_id: int) -> list[Responded]:
    prompts = Item.objects.filter(dataset_id=dataset_id).prompts()
    answers = Answer.objects.current().filter(item__in=prompts, value__isnull=False)
    return [row for rows in stream_values(answers.values_list("item__key", "source__name")) for row in rows]


def rivals(dataset_id: int, draw: Draw) -> list[Responded]:
    """Those that this draw may use. A study's fixed reference is not a model to any other study."""
    fixed = Source.objects.filter(dataset_id=dataset_id, settings__has_key="fixed").exclude(name=draw.reference)
    left_out = set(fixed.values_list("name", flat=True))
    responded = [(prompt, model) for prompt, model in _responded(dataset_id) if model not in left_out]
    if not draw.only and not draw.sample:
        return responded
    chosen = _chosen_prompts(dataset_id, draw)
    return [(prompt, model) for prompt, model in responded if prompt in chosen]


def _chosen_prompts(dataset_id: int, draw: Draw) -> set[str]:
    keys = []
    for key, tags in Item.objects.filter(dataset_id=dataset_id).prompts().order_by("id").values_list("key", "tags"):
        if all(tags.get(name.casefold()) == value for name, value in draw.only.items()):
            keys.append(key)
    if 0 < draw.sample < len(keys):
        keys = random.Random(draw.seed).sample(keys, draw.sample)
    return set(keys)


def add_fixed_reference(dataset: Dataset, name: str, text: str) -> None:
    """A model that gives this one response to every prompt."""
    earlier = Answer.objects.of(dataset.id).filter(source__name=name).first()
    if earlier and earlier.value != text.strip():
        raise UserError(f"{name!r} already has other responses. Give this text another name in `reference`.")
    prompts = {prompt for prompt, _ in _responded(dataset.id)}
    add_rows(dataset.name, dataset.kind, [AnswerRow(prompt, text, name) for prompt in prompts])
    dataset.source_set.filter(name=name).update(settings={"fixed": True})
