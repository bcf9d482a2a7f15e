"""Finding the item that a row of answers names."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import ValidationError

from benchmarks.errors import UserError, some
from benchmarks.files.shapes import in_words
from benchmarks.store import items
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.rows import AnswerRow, ItemRow
from benchmarks.store.writing.item_writer import ItemWriter


def match(
    kind: KindRules, writer: ItemWriter, rows: Sequence[AnswerRow]
) -> tuple[list[tuple[AnswerRow, ItemRow]], list[AnswerRow]]:
    """The rows with their items, as the import will leave those, and the rows whose item is unknown."""
    aliases = writer.twins(row.key for row in rows) | writer.aliases(row.key for row in rows)
    keys = [aliases.get(row.key, row.key) for row in rows]
    by_key: dict[str, dict[str, ItemRow]] = defaultdict(dict)
    for item in items.with_keys(writer.dataset_id, set(keys)):
        change = writer.changes.get(item.id)
        by_key[item.key][item.ask] = change.after if change else item

    matched = []
    unmatched = []
    for key, row in zip(keys, rows, strict=True):
        by_ask = by_key.get(key, {})
        if by_ask and not row.ask:
            row.ask = _ask_of(kind, row, by_ask)
        if row.ask in by_ask:
            matched.append((row, by_ask[row.ask]))
        else:
            unmatched.append(row)

    unknown = []
    links = kind.links
    mirror_keys = {links.mirror_key(row.key) for row in unmatched}
    mirrored = {(item.key, item.ask): item for item in items.with_keys(writer.dataset_id, mirror_keys - {""})}
    for row in unmatched:
        mirrored_item = mirrored.get((links.mirror_key(row.key), row.ask))
        if mirrored_item:
            links.mirror(row)
            matched.append((row, mirrored_item))
        else:
            unknown.append(row)
    return matched, unknown


def _ask_of(kind: KindRules, row: AnswerRow, by_ask: dict[str, ItemRow]) -> str:
    if "" in by_ask:
        with blaming_row(row):
            return kind.ask_of(row, by_ask[""])
    if len(by_ask) > 1:
        raise UserError(f"{row.place}: {row.key} is asked in several ways. Add a column `ask`: {some(by_ask)}.")
    return next(iter(by_ask))


class blaming_row:
    """Gives a complaint about a row its place. A class, because a generator costs too much for each row."""

    def __init__(self, row: AnswerRow) -> None:
        self.row = row

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, ValidationError):
            raise UserError(f"{self.row.place}: {in_words(error)}.") from None
        if isinstance(error, UserError):
            raise UserError(f"{self.row.place}: {str(error).rstrip('.')}.") from None
