"""An import: find the kind that the files suit, and hand their rows to the store."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from benchmarks.errors import UserError, some
from benchmarks.files.records import slug
from benchmarks.importing.reading import Files
from benchmarks.progress import OnProgress, quietly
from benchmarks.store.kind_rules import KindRules, combined, get_kind
from benchmarks.store.models import Dataset
from benchmarks.store.writing.batch import add_rows, keep_collected_answers
from benchmarks.store.writing.corrections import Release
from benchmarks.store.writing.options import DEFAULTS, Options
from benchmarks.store.writing.summary import Summary


def import_files(
    name: str,
    paths: Sequence[Path],
    options: Options = DEFAULTS,
    progress: OnProgress = quietly,
    base: Path | None = None,
    release: Release = keep_collected_answers,
) -> Summary:
    """Messages name files relative to `base`."""
    with tempfile.TemporaryDirectory() as scratch:
        files = files_at(paths, options, Path(scratch), base)
        kind, provisional = choose_kind(name, files, options)
        origin = options.origin or some((path.resolve().name for path in paths), 3)
        options = replace(options, provisional=provisional, origin=origin)
        return add_rows(name, kind, files.rows(kind), options, progress, release)


def files_at(paths: Sequence[Path], options: Options, scratch: Path, base: Path | None) -> Files:
    return Files(paths, {slug(theirs): slug(ours) for ours, theirs in options.columns.items()}, scratch, base)


def choose_kind(name: str, files: Files, options: Options) -> tuple[KindRules, bool]:
    """The kind, and whether later use may still change it."""
    if options.kind:
        return get_kind(options.kind), False
    dataset = Dataset.objects.filter(name=name).first()
    if dataset and not dataset.provisional:
        return _kind_to_add(dataset, files), False
    kinds = files.kinds()
    if dataset and (dataset.kind in kinds or not kinds):
        return dataset.kind, len(kinds) > 1
    if not kinds:
        raise UserError(files.why_no_kind())
    return kinds[0], len(kinds) > 1


def _kind_to_add(dataset: Dataset, files: Files) -> KindRules:
    """Its own kind, unless the files are only for another that its responses can serve too."""
    fitting = files.kinds() if dataset.kind.uses_responses else []
    if fitting and dataset.kind not in fitting and set(fitting[0].parts) <= set(dataset.possible_kinds()):
        return combined(dataset.kind, fitting[0]) or dataset.kind
    return dataset.kind
