"""From paths to rows: finding the files, recognising each, and saying where one goes wrong."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from benchmarks.errors import UserError, some
from benchmarks.files.archives import open_zip
from benchmarks.files.blaming import blaming
from benchmarks.files.documents import SUFFIXES, Document
from benchmarks.importing.answer_table import read_answers
from benchmarks.importing.batch_output import read_batch_output
from benchmarks.importing.item_file import read_items
from benchmarks.store.kind_rules import KindRules, all_kinds, get_kind
from benchmarks.store.rows import AnswerRow, ItemRow, Remark, Row


class Files:
    """The documents under some paths. A file that was named must be readable; one in a folder may be passed over."""

    def __init__(self, paths: Sequence[Path], renames: Mapping[str, str], scratch: Path, base: Path | None) -> None:
        self.renames = renames
        self.found: list[tuple[Path, str, bool]] = []
        for index, path in enumerate(paths):
            label = path.relative_to(base) if base else path
            if not path.exists():
                raise UserError(f"{label}: there is no such file or folder.")
            if path.suffix.lower() == ".zip" and path.is_file():
                with blaming(Document(path, str(label))), open_zip(path) as archive:
                    path = scratch / str(index) / path.stem
                    archive.extractall(path)
            if path.is_dir():
                inside = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
                self.found += [
                    (path / file, str(label / file), False)
                    for file in inside
                    if not any(part.startswith((".", "~$", "__MACOSX")) for part in file.parts)
                ]
            else:
                self.found.append((path, str(label), True))
        self.found = list({entry[0].resolve(): entry for entry in self.found}.values())

    def documents(self) -> Iterator[tuple[Document, bool]]:
        # Made afresh, so that only one file's parsed JSON is in memory at a time.
        return ((Document(path, label, self.renames), named) for path, label, named in self.found)

    def kinds(self) -> list[KindRules]:
        """The kinds that could use these files, the likeliest first."""
        candidates: list[KindRules] = []
        for document, _ in self.documents():
            with blaming(document):
                fitting = [kind for kind in candidates or all_kinds() if is_for(document, kind)]
                if len(fitting) > 1:
                    fitting.sort(key=lambda kind: not kind.suits(document))
                own_file = document.table("kind", "stored_correct") or document.table("kind", "key", "content")
                if own_file:
                    fitting = [get_kind(record.name("kind")) for record in islice(own_file, 1)]
            candidates = fitting or candidates
            if len(candidates) == 1:
                break
        return candidates

    def rows(self, kind: KindRules) -> Iterator[Row]:
        recognised = False
        for document, named in self.documents():
            with blaming(document):
                rows = recognise(document, kind)
                if rows is None and named:
                    raise UserError(why_unrecognised(document, kind))
                if rows is None and document.suffix in SUFFIXES:
                    yield Remark("left out, format not recognised", document.label)
                recognised |= rows is not None
                for row in rows or ():
                    if isinstance(row, ItemRow | AnswerRow):
                        row.place = document.place
                    yield row
        if not recognised:
            raise UserError(f"None of the {len(self.found)} files there is in a format of {kind.title}.")

    def preview(self, kind: KindRules | None, most_rows: int = 500) -> Iterator[tuple[str, str, list[str]]]:
        """Each file's name, what its beginning holds or why it cannot be read, and its columns."""
        for document, named in self.documents():
            columns: list[str] = []
            try:
                with blaming(document):
                    columns = Document(document.path, "").columns()
                    rows = recognise(document, kind) if kind else None
                    if rows is None:
                        found = f"Not recognised: {why_unrecognised(document, kind)}" if named else "Left out"
                    else:
                        sorts = {type(row) for row in islice(rows, most_rows)}
                        found = " and ".join(
                            name for sort, name in ((ItemRow, "items"), (AnswerRow, "answers")) if sort in sorts
                        )
            except UserError as error:
                found = str(error)
            yield (
                document.label,
                found.replace("--column OURS=THEIRS, such as --column item=task_id", "the form below"),
                columns,
            )

    def why_no_kind(self) -> str:
        for document, named in self.documents():
            with blaming(document):
                if document.table("item", "answer|correct") or read_batch_output(document):
                    return f"{document.label} holds answers, but the dataset has no items yet. Import its items first."
                if named:
                    raise UserError(why_unrecognised(document, None))
        return "No file there holds items in a format that Evenfield reads."


def _own_rows(document: Document, kind: KindRules) -> Iterable[Row] | None:
    if document.table("kind", "key", "content"):
        return read_items(document, kind)
    for reader in kind.readers:
        rows = reader(document)
        if rows is not None:
            return rows
    return None


def is_for(document: Document, kind: KindRules) -> bool:
    return _own_rows(document, kind) is not None


def recognise(document: Document, kind: KindRules) -> Iterable[Row] | None:
    return read_answers(document, kind) or read_batch_output(document) or _own_rows(document, kind)


def why_unrecognised(document: Document, kind: KindRules | None) -> str:
    if document.suffix not in SUFFIXES:
        return f"Evenfield reads files that end in {', '.join(sorted(SUFFIXES))} or .zip"
    for other in all_kinds():
        if is_for(document, other) and kind:
            return f"this holds {other.title}, but the dataset holds {kind.title}"
    columns = document.columns()
    if columns:
        lacking = [f"`{name}`" for name, size in document.nearly.items() if size == max(document.nearly.values())]
        hint = f" Perhaps {' or '.join(lacking)} is missing." if lacking else ""
        return (
            f"no known table has the columns {some(columns, 12)}.{hint} "
            "Say which column is which with --column OURS=THEIRS, such as --column item=task_id"
        )
    if isinstance(document.json, dict):
        return 'the format is not recognised. A table in JSON is a list of objects (in pandas, orient="records")'
    return "the format is not recognised" if document.path.stat().st_size else "the file is empty"
