"""The file to which answers that people gave here are written before they go. `evenfield import` reads it."""

import io
import os
import secrets
from collections.abc import Collection, Iterator, Set
from datetime import date
from pathlib import Path

import msgspec
from django.conf import settings

from benchmarks.errors import UserError
from benchmarks.files.records import Record
from benchmarks.output.export import export
from benchmarks.store import items
from benchmarks.store.db import chunked
from benchmarks.store.models import Dataset


def folder() -> Path:
    return settings.HOME / "removed"


def new_path(dataset: Dataset) -> Path:
    return folder() / f"{dataset.name}-{date.today()}-{secrets.token_hex(3)}.jsonl"


def save(dataset: Dataset, answer_ids: Set[int], path: Path) -> None:
    draft = path.with_suffix(".part")
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with draft.open("wb") as file:
            file.writelines(_lines(dataset, answer_ids))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise UserError(f"The answers could not be written to {path} ({error.strerror}), so they stay.") from None


def _lines(dataset: Dataset, answer_ids: Set[int]) -> Iterator[bytes]:
    """An export, with what each answer refers to: a letter means nothing once its item's options have moved."""
    exported = io.BytesIO()
    export(dataset, "jsonl", exported, only=answer_ids)
    for lines in chunked(exported.getvalue().splitlines()):
        rows = [Record(msgspec.json.decode(line)) for line in lines]
        keys = [dataset.kind.key_of(row) for row in rows]
        stored = items.with_keys(dataset.id, set(keys))
        referred_to = {(item.key, item.ask): dataset.kind.links.referred_to(item) for item in stored}
        for key, row in zip(keys, rows, strict=True):
            more = {"removed": date.today().isoformat(), "referred_to": referred_to.get((key, row["ask"]), {})}
            yield msgspec.json.encode(row | more) + b"\n"


def forget(raters: Collection[str]) -> None:
    """For an erasure."""
    for draft in folder().glob("*.part"):
        draft.unlink()
    for path in folder().glob("*.jsonl"):
        lines = path.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if msgspec.json.decode(line).get("rater") not in raters]
        if len(kept) < len(lines):
            draft = path.with_suffix(".part")
            draft.write_bytes(b"".join(kept))
            draft.replace(path)
