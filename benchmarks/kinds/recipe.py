"""A way of making a dataset from another, or from nothing. A kind lists its recipes; their fields are the settings."""

from collections.abc import Iterator, Set
from typing import ClassVar

from django.db.models import QuerySet
from msgspec import Struct

from benchmarks.store.models import Dataset, Item, Respondent
from benchmarks.store.rows import Row


class Recipe(Struct, forbid_unknown_fields=True, kw_only=True):
    name: ClassVar[str]
    help: ClassVar[dict[str, str]] = {}  # by field
    needs_origin: ClassVar[bool] = True
    takes_any_kind: ClassVar[bool] = False  # otherwise its origin is of the kind that it makes

    def rows(self, origin: Dataset) -> Iterator[Row]:
        raise NotImplementedError

    @classmethod
    def quoting(cls, respondent: Respondent, made: QuerySet[Item], lost: Set[str]) -> list[Item]:
        """Among the items of its kind, those into which it has copied this person's answers. For an erasure.

        `lost` are the keys of the items that they were shown, but whose answers have since been removed.
        """
        return []
