"""An item to be graded is about the source that wrote its text, in the dataset that it was derived from."""

from collections.abc import Sequence

from msgspec.structs import replace

from benchmarks.store.links import Links
from benchmarks.store.rows import ItemRow


class RubricLinks(Links):
    def sources_in(self, item: ItemRow) -> Sequence[str]:
        if item.ask and item.tags.get("source"):
            return [item.tags["source"]]
        return ()

    def renamed(self, item: ItemRow, old: str, new: str) -> ItemRow:
        key = item.key.replace(f"{item.parent}@{old}", f"{item.parent}@{new}", 1)
        return replace(item, key=key, tags=item.tags | {"source": new})
