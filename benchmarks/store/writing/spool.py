import sqlite3
import weakref
from collections.abc import Iterator
from typing import Generic, TypeVar

import msgspec

from benchmarks import limits
from benchmarks.errors import UserError, quoted
from benchmarks.store.rows import AnswerRow, ItemRow

R = TypeVar("R", ItemRow, AnswerRow)


class Spool(Generic[R]):
    """Rows held in a temporary file between reading and storing, so that memory does not grow with the import."""

    def __init__(self, row_type: type[R]) -> None:
        self._decoder: msgspec.json.Decoder[R] = msgspec.json.Decoder(row_type)
        self._pending: list[tuple[str, bytes]] = []
        self._file = sqlite3.connect("", check_same_thread=False)
        self._file.execute("CREATE TABLE spool (key TEXT, row BLOB)")
        weakref.finalize(self, self._file.close)
        self.count = 0

    def add(self, row: R) -> None:
        try:
            encoded = msgspec.json.encode(row)
        except (UnicodeError, RecursionError):
            raise UserError(f"{row.place}: the record holds a broken character, or is nested too deeply.") from None
        if len(row.key) > limits.NAME_CHARACTERS:
            raise UserError(f"{row.place}: the name {quoted(row.key)} is over {limits.NAME_CHARACTERS} characters.")
        if len(encoded) > limits.RECORD_BYTES:
            raise UserError(f"{row.place}: one item or answer may hold {limits.RECORD_BYTES // limits.MB} MB.")
        if b"\\u0000" in encoded and b"\\u0000" in encoded.replace(b"\\\\", b""):
            raise UserError(f"{row.place}: the text holds a NUL character, which cannot be stored.")
        # Answers come back by item. Items keep their order, unless they are bare names, which are stored faster sorted.
        self._pending.append(("" if isinstance(row, ItemRow) and row.content else row.key, encoded))
        self.count += 1
        if len(self._pending) >= 200:
            self._flush()

    def rows(self) -> Iterator[R]:
        self._flush()
        for (encoded,) in self._file.execute("SELECT row FROM spool ORDER BY key, rowid"):
            yield self._decoder.decode(encoded)

    def _flush(self) -> None:
        self._file.executemany("INSERT INTO spool VALUES (?, ?)", self._pending)
        self._pending.clear()
