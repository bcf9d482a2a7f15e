"""Uploaded files, kept for a day so that an import can be corrected and tried again. They are never served."""

import secrets
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from benchmarks.errors import UserError

KEPT_SECONDS = 24 * 3600


def folder(upload: str) -> Path:
    return settings.HOME / "uploads" / upload / "upload"


def save(files: Iterable[UploadedFile]) -> str:
    for old in (settings.HOME / "uploads").glob("*"):
        if old.stat().st_mtime < time.time() - KEPT_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    upload = secrets.token_hex(8)
    target = folder(upload)
    target.mkdir(parents=True)
    for file in files:
        path = target / str(file.name)  # Django has already cut the name down to its last part
        if path.exists():
            raise UserError(f"Two of the files are named {file.name}. Put them in folders, and upload those as a ZIP.")
        with path.open("wb") as stored:
            stored.writelines(file.chunks())
    return upload


def delete_all() -> None:
    """For an erasure. Workbooks and archives hide their text, so there is no telling which of them name a person."""
    for upload in (settings.HOME / "uploads").glob("*"):
        shutil.rmtree(upload)


def paths(upload: str) -> list[Path]:
    if not folder(upload).is_dir():
        raise UserError("That upload has expired. Please upload the files again.")
    return sorted(folder(upload).iterdir())
