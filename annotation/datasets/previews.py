"""What an upload holds, before it is imported."""

import tempfile
from itertools import islice
from pathlib import Path
from typing import Any

from annotation.site.uploads import folder, paths
from benchmarks.errors import UserError
from benchmarks.importing.pipeline import choose_kind, files_at
from benchmarks.store.writing.options import Options

MOST_FILES_PREVIEWED = 400


def preview(upload: str, dataset: str, options: Options) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        files = files_at(paths(upload), options, Path(scratch), folder(upload))
        try:
            kind, problem = choose_kind(dataset, files, options)[0], ""
        except UserError as error:
            kind, problem = None, str(error)
        found = list(islice(files.preview(kind), MOST_FILES_PREVIEWED))
    alike: dict[str, list[str]] = {}
    for label, holds, _ in found:
        alike.setdefault(holds or "nothing by itself", []).append(label)
    columns = sorted({column for _, _, header in found if len(header) < 60 for column in header})
    if any(holds.startswith("Not recognised") for holds in alike):
        problem = ""  # the file's own row says it better
    return {
        "kind": kind and kind.title,
        "problem": problem,
        "found": list(alike.items()),
        "columns": columns,
        "more": len(files.found) - len(found),
    }
