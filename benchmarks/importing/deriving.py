"""Following a recipe, and importing what it makes."""

from collections.abc import Iterator, Mapping
from typing import Any

from benchmarks import schemas
from benchmarks.db import exclusively
from benchmarks.errors import UserError
from benchmarks.importing.pipeline import Options, import_rows
from benchmarks.importing.summary import OnProgress, Summary, quietly
from benchmarks.kind import Kind
from benchmarks.kinds import get_kind, kind_names
from benchmarks.models import Dataset
from benchmarks.recipe import Recipe
from benchmarks.rows import ItemRow, Row


def recipes(origin: Dataset | None = None) -> dict[str, tuple[Kind, type[Recipe]]]:
    """All of them, or those that suit this origin, each with the kind that it makes."""
    return {
        recipe.name: (kind, recipe)
        for kind in map(get_kind, kind_names())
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
        return import_rows(name, kind, rows(), options, progress)
