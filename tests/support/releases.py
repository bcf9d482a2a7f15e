"""Earlier releases, taken from this repository's history."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

FORMAT_1 = "d03ce63"  # release 0.1.0


def command_of(commit, folder):
    """How to run that release, or None if this checkout lacks it."""
    archive = subprocess.run(["git", "archive", commit], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        return None
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return [sys.executable, str(folder / "manage.py")]
