"""Following a recipe, and importing what it makes."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from benchmarks import schemas
from benchmarks.errors import UserError
from benchmarks.kinds.kind import Kind
from benchmarks.kinds.recipe import Recipe
from benchmarks.kinds.registry import KINDS
from benchmarks.progress import OnProgress, quietly
from benchmarks.store.db import exclusively
from benchmarks.store.models import Dataset
from benchmarks.store.rows import ItemRow, Row
from benchmarks.store.writing.batch import add_rows, keep_collected_answers
from benchmarks.store.writing.corrections import Release
from benchmarks.store.writing.options import DEFAULTS, Options
from benchmarks.store.writing.summary import Summary


def recipes(origin: Dataset | None = None) -> dict[str, tuple[Kind, type[Recipe]]]:
    """All of them, or those that suit this origin, each with the kind that it makes."""
    return {
        recipe.name: (kind, recipe)
        for kind in KINDS.values()
        for recipe in kind.recipes
        if not origin or recipe.takes_any_kind or origin.kind is kind
    }


def derive(
    name: str,
    recipe: str,
    origin: str,
    settings: Mapping[str, Any],
    options: Options = DEFAULTS,
    progress: OnProgress = quietly,
    release: Release = keep_collected_answers,
) -> Summary:
    source = Dataset.named(origin) if origin else None
    known = recipes(source)
    if recipe not in known:
        suited = f" for {origin}" if origin else ""
        raise UserError(f"There is no recipe {recipe!r}{suited}. There are: {', '.join(known)}.")
    kind, schema = known[recipe]
    if schema.needs_origin and not source:
        raise UserError(f"The recipe {recipe} needs a dataset to start from. Add --from DATASET.")
    chosen = schemas.parse(settings, schema, f"the recipe {recipe}", strict=False)

    def rows() -> Iterator[Row]:
        has_items = False
        for row in chosen.rows(source or Dataset()):
            if isinstance(row, ItemRow):
                has_items = True
                row.place = origin or recipe
            yield row
        if not has_items:
            raise UserError(f"{origin} holds nothing that the recipe {recipe} can use.")

    options = replace(options, origin=f"the recipe {recipe}")
    if source and schema.needs_origin:
        options = replace(
            options, credit=source.credit, licence=source.licence, origin=f"{origin}, by {options.origin}"
        )
    with exclusively("derive"):  # or it could store what it had read of someone who is erased meanwhile
        return add_rows(name, kind, rows(), options, progress, release)
