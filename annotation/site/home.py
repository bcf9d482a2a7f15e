"""The folder that holds an installation's data."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    path = Path(os.environ.get("EVENFIELD_HOME") or user_data_path("evenfield", appauthor=False)).expanduser()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path.resolve()


def secret_key() -> str:
    path = home() / "secret_key"
    if not path.exists():
        # Linked into place, so that two commands started at once end up with the same whole key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()
