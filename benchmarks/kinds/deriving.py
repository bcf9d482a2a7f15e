"""Following a recipe, and importing what it makes."""

from collections.abc import Iterator, Mapping
from typing import Any

from benchmarks import schemas
from benchmarks.errors import UserError
from benchmarks.kinds.kind import Kind
from benchmarks.kinds.recipe import Recipe
from benchmarks.kinds.registry import KINDS
from benchmarks.progress import OnProgress, quietly
from benchmarks.store.db import exclusively
from benchmarks.store.models import Dataset
from benchmarks.store.rows import ItemRow, Row
from benchmarks.store.writing.batch import add_rows
from benchmarks.store.writing.options import Options
from benchmarks.store.writing.summary import Summary


def recipes(origin: Dataset | None = None) -> dict[str, tuple[Kind, type[Recipe]]]:
    """All of them, or those that suit this origin, each with the kind that it makes."""
    return {
        recipe.name: (kind, recipe)
        for kind in KINDS.values()
        for recipe in kind.recipes
        if not origin or recipe.takes_any_kind or origin.kind is kind
    }


def derive(name: str, recipe: str, origin: str, settings: Mapping[str, Any], progress: OnProgress = quietly) -> Summary:
    source = Dataset.named(origin) if origin else None
    if recipe not in (known := recipes(source)):
        raise UserError(
            f"There is no recipe {recipe!r}{f' for {origin}' * bool(origin)}. There are: {', '.join(known)}."
        )
    kind, schema = known[recipe]
    if schema.needs_origin and not source:
        raise UserError(f"The recipe {recipe} needs a dataset to start from. Add --from DATASET.")
    chosen, start = schemas.parse(settings, schema, f"the recipe {recipe}", strict=False), source or Dataset()

    def rows() -> Iterator[Row]:
        made = False
        for row in chosen.rows(start):
            if isinstance(row, ItemRow):
                made, row.place = True, origin or recipe
            yield row
        if not made:
            raise UserError(f"{origin} holds nothing that the recipe {recipe} can use.")

    options = Options(credit=start.credit, licence=start.licence) if schema.needs_origin else Options()
    with exclusively("derive"):  # or it could store what it had read of someone who is erased meanwhile
        return add_rows(name, kind, rows(), options, progress)
