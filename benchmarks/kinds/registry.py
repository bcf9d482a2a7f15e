"""Every kind. To import one here is to register it."""

# ruff: noqa: F401
from benchmarks.kinds.arc.kind import KIND as ARC
from benchmarks.kinds.claims.kind import KIND as CLAIMS
from benchmarks.kinds.kind import Kind
from benchmarks.kinds.preference.kind import KIND as PREFERENCE
from benchmarks.kinds.qa.kind import KIND as QUESTIONS
from benchmarks.kinds.rubric.kind import KIND as RUBRIC

KINDS: dict[str, Kind] = {kind.name: kind for kind in list(globals().values()) if isinstance(kind, Kind)}
