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

DAMAGE = (zipfile.BadZipFile, zstd.ZstdError, zlib.error, EOFError, NotImplementedError)


def open_zip(path: Path, most_bytes: int = limits.ARCHIVE_BYTES) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(path)
    members = archive.infolist()
    # Other methods can expand without bound in one step, before the reader cuts a member to its declared size.
    methods = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, *[zipfile.ZIP_ZSTANDARD] * (path.suffix.lower() == ".eval")}
    if len(members) > limits.ARCHIVE_MEMBERS or sum(member.file_size for member in members) > most_bytes:
        cause = f"it expands to more than {most_bytes // limits.MB:,} MB or {limits.ARCHIVE_MEMBERS:,} files"
    elif any(member.flag_bits & 1 or member.compress_type not in methods for member in members):
        cause = "it has a password, or a compression other than the usual Deflate; unpack it first"
    else:
        return archive
    archive.close()
    raise UserError(cause)


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > limits.WHOLE_FILE_BYTES:
        raise UserError(f"{name} expands to more than {limits.WHOLE_FILE_BYTES // limits.MB} MB")
    with archive.open(name) as member:  # in small steps, in case it holds more than it declares
        return b"".join(iter(lambda: member.read(4096), b""))
