"""Django looks for an app's tables here."""

from benchmarks.store import models  # noqa: F401
