"""Opening ZIP files within the limits on what they may expand to."""

import sys
import zlib
from pathlib import Path

from benchmarks import limits
from benchmarks.errors import UserError

if sys.version_info >= (3, 14):
    import zipfile

    from compression import zstd
else:  # Inspect compresses its logs with Zstandard
    from backports import zstd
    from backports.zstd import zipfile

DAMAGE = (zipfile.BadZipFile, zstd.ZstdError, zlib.error, EOFError)
ENCRYPTED_OR_PATCHED = 0b110_0001  # among a member's flags


def open_zip(path: Path, most_bytes: int = limits.ARCHIVE_BYTES) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except NotImplementedError as error:  # it claims a version of the format that does not exist
        raise zipfile.BadZipFile(error) from None
    try:
        _check_members(archive.infolist(), path, most_bytes)
    except BaseException:
        archive.close()
        raise
    return archive


def _check_members(members: list[zipfile.ZipInfo], path: Path, most_bytes: int) -> None:
    if len(members) > limits.ARCHIVE_MEMBERS or sum(member.file_size for member in members) > most_bytes:
        raise UserError(f"it expands to more than {most_bytes // limits.MB:,} MB or {limits.ARCHIVE_MEMBERS:,} files")
    # Other methods can expand without bound in one step, before the reader cuts a member to its declared size.
    methods = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
    if path.suffix.lower() == ".eval":
        methods.add(zipfile.ZIP_ZSTANDARD)
    archive_size = path.stat().st_size
    for member in members:
        if member.flag_bits & ENCRYPTED_OR_PATCHED or member.compress_type not in methods:
            raise UserError("it has a password, or a compression other than the usual Deflate; unpack it first")
        is_nameless = not member.is_dir() and set(member.filename.split("/")) <= {"", ".", ".."}
        if is_nameless or not 0 <= member.header_offset < archive_size:
            raise zipfile.BadZipFile("a file in it has no name, or lies outside it")


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > limits.WHOLE_FILE_BYTES:
        raise UserError(f"{name} expands to more than {limits.WHOLE_FILE_BYTES // limits.MB} MB")
    with archive.open(name) as member:  # in small steps, in case it holds more than it declares
        return b"".join(iter(lambda: member.read(4096), b""))
