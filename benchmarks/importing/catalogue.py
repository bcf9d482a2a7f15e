"""Public datasets that `get` downloads, each pinned to a commit."""

import hashlib
import os
import shutil
import tempfile
import tomllib
import zipfile
from functools import cache
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import msgspec

from benchmarks import limits
from benchmarks.errors import UserError
from benchmarks.files.archives import open_zip
from benchmarks.importing.pipeline import import_files
from benchmarks.progress import OnProgress, quietly
from benchmarks.store.writing.options import Options
from benchmarks.store.writing.summary import Summary


class Entry(msgspec.Struct):
    about: str
    credit: str
    licence: str
    repository: str
    commit: str
    paths: list[str]  # what is imported
    checked: list[str]  # patterns of the files that `digest` covers
    digest: str

    @property
    def url(self) -> str:
        return f"{os.environ.get('EVENFIELD_MIRROR', 'https://github.com')}/{self.repository}/archive/{self.commit}.zip"


@cache
def catalogue() -> dict[str, Entry]:
    return msgspec.convert(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")), dict[str, Entry])


def digest_of(folder: Path, patterns: list[str]) -> str:
    """Of the files, because the bytes of an archive of one commit change over time."""
    files = {path.relative_to(folder).as_posix() for pattern in patterns for path in folder.glob(pattern)}
    lines = (f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}\n" for name in sorted(files))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def get(name: str, progress: OnProgress = quietly, by: str = "") -> Summary:
    entry = catalogue().get(name)
    if not entry:
        raise UserError(f"The catalogue has no {name!r}. It has: {', '.join(catalogue())}.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / f"{entry.repository.split('/')[1]}-{entry.commit}"
        try:
            download(entry.url, Path(scratch) / "archive.zip", progress)
            with open_zip(Path(scratch) / "archive.zip") as archive:
                archive.extractall(Path(scratch) / "unpacked")
            [top] = (Path(scratch) / "unpacked").iterdir()
            shutil.move(top, folder)
        except (OSError, HTTPException, zipfile.BadZipFile, ValueError) as error:
            paths = " ".join(f"{folder.name}/{path}" for path in entry.paths)
            raise UserError(
                f"Could not download {name} ({getattr(error, 'reason', error)}). On another machine, download\n"
                f"  {entry.url}\nunpack it here, and run\n  evenfield import {name} {paths}"
            ) from None
        if digest_of(folder, entry.checked) != entry.digest:
            raise UserError(f"The files from {entry.url} are not those of the pinned commit. Nothing was imported.")
        options = Options(credit=entry.credit, licence=entry.licence, origin=entry.repository, by=by)
        return import_files(name, [folder / path for path in entry.paths], options, progress, folder)


def download(url: str, path: Path, progress: OnProgress) -> None:
    with urlopen(url, timeout=30) as response, path.open("wb") as file:
        while block := response.read(limits.MB):
            file.write(block)
            progress("Downloading", file.tell(), int(response.headers.get("Content-Length", 0)))
            if file.tell() > limits.ARCHIVE_BYTES:
                raise ValueError("the archive is too large")
