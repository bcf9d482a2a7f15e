"""Variants of questions. Each keeps its original's family, so that nobody is shown two of them."""

import uuid
from collections.abc import Iterator
from random import Random
from typing import Annotated, Any

from msgspec import Meta

from benchmarks.errors import UserError
from benchmarks.kinds.qa.options import NAMES_OTHERS, STAYS_LAST
from benchmarks.kinds.qa.schema import content_of, key_value_question, placed, question, solution_of
from benchmarks.kinds.recipe import Recipe
from benchmarks.store import items
from benchmarks.store.models import Dataset, Item
from benchmarks.store.rows import ItemRow, Remark, Row

Positions = list[Annotated[int, Meta(ge=1)]]
POSITIONS_HELP = "Counted from 1, with commas between. Leave empty for five, from first to last."
NONE = "None of the above"


def _originals(origin: Dataset, part: str) -> Iterator[ItemRow]:
    for item in items.every(Item.objects.throughout(origin.id)):
        if item.role == "scored" and "variant" not in item.tags and any(map(item.content.get, part.split())):
            yield item


def _variant(made: ItemRow, original: ItemRow, variant: str, suffix: str) -> ItemRow:
    name = f"{original.key}-{original.ask}" if original.ask else original.key
    made.key = f"{name}@{suffix}"
    made.merge = False
    made.family = original.family or original.key
    made.cluster = original.cluster or original.key
    made.tags = original.tags | made.tags | {"variant": variant}
    return made


def _moved(entries: list[Any], gold: int, positions: list[int]) -> Iterator[tuple[int, list[Any]]]:
    if max(positions, default=0) > len(entries):
        raise UserError(f"There is no position {max(positions)} among {len(entries)} documents or pairs.")
    others = entries[:gold] + entries[gold + 1 :]
    for position in sorted(set(positions) or {1 + round(len(others) * step / 4) for step in range(5)}):
        yield position, [*others[: position - 1], entries[gold], *others[position - 1 :]]


class MovedAnswer(Recipe):
    """Each long-context question again, with its gold document or key at each of several positions."""

    name = "positions"
    help = {"positions": POSITIONS_HELP}
    positions: Positions = []

    def rows(self, origin: Dataset) -> Iterator[Row]:
        for item in _originals(origin, "documents pairs"):
            part = "pairs" if "pairs" in item.content else "documents"
            solution = solution_of(item)
            if solution.gold is None:
                yield Remark("left out, questions without a gold document", item.key)
                continue
            for position, entries in _moved(item.content[part], solution.gold, self.positions):
                made = placed(
                    question(item.content["text"], "contains", solution.answers, **{part: entries}), position - 1
                )
                yield _variant(made, item, "moved", str(position))


class KeyValues(Recipe):
    """Generated tasks: find one random key's value in a long list."""

    name = "key-values"
    needs_origin = False
    help = {"tasks": "Each comes once at every position.", "pairs": "In each list.", "positions": POSITIONS_HELP}
    tasks: Annotated[int, Meta(ge=1, le=10_000)] = 20
    pairs: Annotated[int, Meta(ge=2, le=5000)] = 75
    positions: Positions = []
    seed: int = 0

    def rows(self, origin: Dataset) -> Iterator[Row]:
        chance = Random(f"{self.seed} {self.pairs}")
        for number in range(self.tasks):
            pairs = [[str(uuid.UUID(bytes=chance.randbytes(16), version=4)) for _ in "kv"] for _ in range(self.pairs)]
            for position, moved in _moved(pairs, 0, self.positions):
                item = key_value_question(moved, pairs[0][0])
                item.key = f"kv{self.pairs}-{self.seed}-{number}@{position}"
                yield item


class Recast(Recipe):
    """Multiple choice in another form."""

    seed: int = 0

    def rows(self, origin: Dataset) -> Iterator[Row]:
        for item in _originals(origin, "choices"):
            solution = solution_of(item)
            if solution.rule != "choice" or solution.chance == 1:
                continue
            if any(NAMES_OTHERS.search(choice) or STAYS_LAST.search(choice) for choice in content_of(item).choices):
                yield Remark("left out, questions whose options refer to each other", item.key)
            else:
                yield from self.variants(item, Random(f"{self.seed} {item.key}"))

    def variants(self, item: ItemRow, chance: Random) -> Iterator[ItemRow]:
        raise NotImplementedError


class TrueFalse(Recast):
    """Multiple choice as true or false: once about the right option, and once about a wrong one."""

    name = "true-false"

    def variants(self, item: ItemRow, chance: Random) -> Iterator[ItemRow]:
        content = content_of(item)
        right = solution_of(item).answers
        wrong = chance.choice([choice for choice in content.choices if choice not in right])
        for truth, proposed in (("True", right[0]), ("False", wrong)):
            made = question(
                content.text, "choice", [truth], ["True", "False"], context=content.context, proposed=proposed
            )
            yield _variant(made, item, "true or false", truth.lower())


class NoneOfTheAbove(Recast):
    """Multiple choice with one option, drawn at random, replaced by "None of the above"."""

    name = "none-of-the-above"

    def variants(self, item: ItemRow, chance: Random) -> Iterator[ItemRow]:
        content = content_of(item)
        dropped = chance.choice(content.choices)
        choices = [choice for choice in content.choices if choice != dropped]
        right = [answer for answer in solution_of(item).answers if answer != dropped] or [NONE]
        made = question(content.text, "choice", right, [*choices, NONE], context=content.context)
        yield _variant(made, item, NONE.lower(), "none")


RECIPES = (MovedAnswer, KeyValues, TrueFalse, NoneOfTheAbove)
