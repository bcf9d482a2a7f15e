"""How a kind's items are tied to sources, to answers and to each other. Corrections follow these ties."""

from collections.abc import Collection, Iterable, Sequence, Set
from typing import Any, NamedTuple

from benchmarks.store.rows import AnswerRow, ItemRow


class Resting(NamedTuple):
    """The ids of the items that rest on some answers."""

    made: Set[int] = frozenset()  # would not exist without them
    showing: Set[int] = frozenset()  # show them to a rater, but can hold imported answers without them


class Links:
    """These defaults suit a kind whose items stand alone."""

    def sources_in(self, item: ItemRow) -> Sequence[str]:
        """The names of the one or two sources that a new item is about. The store keeps references to them."""
        return ()

    def renamed(self, item: ItemRow, old: str, new: str) -> ItemRow:
        """An item that is about a source, as files will call it once that source has its new name."""
        return item

    def mirror_key(self, key: str) -> str:
        """What the item is called if its two sources are stored the other way round, as after a renaming."""
        return ""

    def mirror(self, answer: AnswerRow) -> None:
        """Turn an answer round, to fit the item that was found under its `mirror_key`."""

    def wholes(self, dataset_id: int) -> Iterable[tuple[int, str]]:
        """Items' ids, each with the key of a subject that it is a part of, besides its parent."""
        return ()

    def copies(self, dataset_id: int, item: ItemRow) -> Iterable[ItemRow]:
        """The items that were given copies of this one's content and tags."""
        return ()

    def quoting(self, dataset_id: int, item_ids: Set[int]) -> Collection[int]:
        """The items that show these ones' wording and solution to a rater."""
        return ()

    def resting_on(self, dataset_id: int, answer_ids: Set[int], revived: Set[int]) -> Resting:
        """Every other current answer stays, published or not, and the `revived` ones become current again."""
        return Resting()

    def completed(self, item: ItemRow, reply: Any, earlier: Any, named: Set[str]) -> Any:
        """A gathered reply with the parts of the stored one that the import lacks. It has `named` these identities."""
        return reply

    def referred_to(self, item: ItemRow) -> dict[str, Any]:
        """The part of its content that `carry_over` needs of an earlier item. A saved answer keeps a copy."""
        return {}

    def carry_over(self, before: ItemRow, after: ItemRow, answer: AnswerRow) -> None:
        """Change a stored answer so that it says of the corrected item what it said of the earlier one."""
