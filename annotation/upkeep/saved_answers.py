"""The file to which answers that people gave here are written before they go. `evenfield import` reads it."""

import os
import secrets
from collections.abc import Collection, Set
from datetime import date
from pathlib import Path

import msgspec
from django.conf import settings

from benchmarks.errors import UserError
from benchmarks.output.export import export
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
            export(dataset, "jsonl", file, only=answer_ids, removed=date.today().isoformat())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise UserError(f"The answers could not be written to {path} ({error.strerror}), so they stay.") from None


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
