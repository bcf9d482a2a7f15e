"""A pair is two models' responses to one prompt. Its key names all three, with the models in alphabetical order."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from msgspec.json import decode

from benchmarks.kinds.blinding import masked
from benchmarks.questions.grading.labels import spellings
from benchmarks.store.db import PUBLISHED, marks, query, stream
from benchmarks.store.models import Source
from benchmarks.store.rows import ItemRow

LABELS = {"model_a": "First", "model_b": "Second", "tie": "Tie", "both_bad": "Both bad"}
SPELLINGS = spellings(
    model_a="left a response_a",
    model_b="right b response_b",
    tie="draw",
    both_bad="tie_(bothbad) tie_(both_bad) bothbad",
)
OPPOSITE = {"model_a": "model_b", "model_b": "model_a"}
RESPONSES = (
    "FROM benchmarks_item i JOIN benchmarks_answer a ON a.item_id = i.id "
    "JOIN benchmarks_source s ON s.id = a.source_id "
    "WHERE i.dataset_id = %s AND i.ask = '' AND i.parent = '' AND a.value IS NOT NULL AND NOT a.superseded"
)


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


def responses_of(item: Any) -> list[Any]:
    """Practice and check items carry theirs. Of a model's several samples the first is used."""
    if "responses" in item.content:
        return item.content["responses"]
    prompt, *models = parts(item.key)
    sql = f"SELECT s.name, a.value {RESPONSES} AND i.key = %s AND s.name IN ({marks(models)}) ORDER BY a.id DESC"
    found = dict(query(sql, [item.dataset_id, prompt, *models]))
    return [decode(found[model]) if model in found else None for model in models]


def every_response(dataset_id: int, column: str = "1") -> Iterator[tuple[str, str, Any]]:
    """Prompt key, model, and one more column."""
    for rows in stream(f"SELECT i.key, s.name, {column} {RESPONSES} AND a.{PUBLISHED} ORDER BY a.id", [dataset_id]):
        yield from rows


def rivals(dataset_id: int, reference: str = "") -> list[tuple[str, str]]:
    """The prompts and models that can be drawn. A study's fixed reference is not a model to any other study."""
    fixed = set(Source.objects.filter(dataset_id=dataset_id, settings__has_key="fixed").values_list("name", flat=True))
    return [(prompt, model) for prompt, model, _ in every_response(dataset_id) if model not in fixed - {reference}]


def turns(response: Any) -> list[tuple[str, str]]:
    """A response is text, or the rest of a conversation after its first message."""
    return (
        [(turn["role"], turn["content"]) for turn in response]
        if isinstance(response, list)
        else [("assistant", response)]
    )


def blinded(item: Any) -> list[list[tuple[bool, str]]]:
    """A pair's two responses, as turns that say whether they are the user's. Both lose both names."""
    first, second, *_ = [*parts(item.key)[1:], "", ""]
    return [
        [(role == "user", masked(masked(text, first), second)) for role, text in turns(response or "")]
        for response in responses_of(item)
    ]
