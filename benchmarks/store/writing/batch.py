"""Rows are written in short, unpublished chunks, and then published in one transaction."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Any

from django.db import transaction

from benchmarks.errors import UserError, counted, some
from benchmarks.progress import OnProgress, quietly
from benchmarks.store import history, items
from benchmarks.store.db import CHUNK_ROWS, chunked, exclusively, execute, on_postgres
from benchmarks.store.kind_rules import ItemRequest, KindRules, combined
from benchmarks.store.models import Answer, Dataset, Entry, PendingImport
from benchmarks.store.removal import Removal
from benchmarks.store.retirement import retire_new_parts
from benchmarks.store.rows import AnswerRow, Credit, ItemRow, OwnQuestion, Remark, Row, SourceDesign
from benchmarks.store.sweeping import sweep
from benchmarks.store.writing.answer_writer import AnswerWriter
from benchmarks.store.writing.corrections import Corrections, Release
from benchmarks.store.writing.item_writer import ItemWriter
from benchmarks.store.writing.options import DEFAULTS, Options
from benchmarks.store.writing.sources import Sources
from benchmarks.store.writing.spool import Spool
from benchmarks.store.writing.summary import Summary

DATASET_NAME = r"\w[\w.+ -]{0,79}"


def check_dataset_name(name: str) -> None:
    if not re.fullmatch(DATASET_NAME, name):
        raise UserError(f"{name!r} cannot name a dataset. Use up to 80 letters, digits, spaces and . _ + -")


def keep_collected_answers(removal: Removal) -> list[str]:
    """The `Release` of a caller that has nowhere to save them."""
    if removal.collected_ids():
        raise UserError("That would remove answers that people gave here, so nothing was changed.")
    return []


def add_rows(
    name: str,
    kind: KindRules,
    rows: Iterable[Row],
    options: Options = DEFAULTS,
    progress: OnProgress = quietly,
    release: Release = keep_collected_answers,
) -> Summary:
    """All of them or none. The dataset is made if it is new."""
    check_dataset_name(name)
    batch = Batch(name, kind, options, progress)
    batch.read(rows)
    with exclusively("import"):
        sweep()
        try:
            batch.write(release)
        finally:
            sweep()
    return batch.summary


def serving(dataset: Dataset, kind: KindRules) -> Dataset:
    """The dataset, once its responses serve this kind for good."""
    if dataset.provisional or kind not in dataset.kind.parts:
        add_rows(dataset.name, kind, ())
    return Dataset.named(dataset.name)


def add_made_items(dataset: Dataset, rows: Iterable[ItemRow]) -> None:
    """For a caller that holds the import lock."""
    batch = Batch(dataset.name, dataset.kind, Options(provisional=dataset.provisional), quietly)
    batch.read(rows)
    batch.write(keep_collected_answers)


class Batch:
    def __init__(self, name: str, kind: KindRules, options: Options, progress: OnProgress) -> None:
        self.kind = kind
        self.options = options
        self.progress = progress
        self.summary = Summary(name, kind.title)
        self.items = Spool(ItemRow)
        self.answers = Spool(AnswerRow)
        self.sources = Sources(options.model, options.people, options.attempts)
        self.credit = Credit("", "")
        self.questions: dict[str, Any] = {}

    def read(self, rows: Iterable[Row]) -> None:
        for count, row in enumerate(rows):
            if isinstance(row, AnswerRow):
                self.sources.note(row)
                self.answers.add(row)
            elif isinstance(row, ItemRow):
                self.items.add(self.kind.graded_by(row, self.options.grader) if self.options.grader else row)
            elif isinstance(row, Remark):
                self.summary.remark(*row)
            elif isinstance(row, SourceDesign):
                self.sources.designs[row.source] = row.design
            elif isinstance(row, OwnQuestion):
                self.questions[row.ask] = row.question
            else:
                self.credit = row
            if count % CHUNK_ROWS == 0:
                self.progress("Reading", count, 0)

    def write(self, release: Release) -> None:
        batch = PendingImport.objects.create().id
        dataset, is_new = Dataset.with_pending.get_or_create(
            name=self.summary.dataset,
            defaults={"kind_name": self.kind.name, "batch": batch, "hidden": self.options.hidden},
        )
        self.kind = _kind_after(dataset, self.kind)
        self.summary.kind = self.kind.title
        self.sources.create(dataset.id, batch)
        item_writer = ItemWriter(dataset.id, batch, self.kind.links, self.sources, self.summary)
        answer_writer = AnswerWriter(self.kind, item_writer, self.options.update)
        if dataset.kind_name != self.kind.name:
            self._adopt(dataset, item_writer)
        self._write_items(item_writer)
        self._write_answers(answer_writer)
        if is_new and not self.summary.items:
            raise UserError(
                " ".join(["There are no items in this import, so no dataset was made.", *self.summary.lines()[1:]])
            )

        if not is_new:
            self._look_at_new_names(answer_writer)
        if self.summary.items:
            retire_new_parts(dataset)
        corrections = Corrections(dataset, self.kind, answer_writer, self.options)
        corrections.prepare(release)
        if self.options.origin:
            self._record(dataset, batch, corrections)
        with transaction.atomic():
            corrections.publish()
            self.sources.publish(self.summary.answers)
            dataset.credit = self.options.credit or dataset.credit or self.credit.text
            dataset.licence = self.options.licence or dataset.licence or self.credit.licence
            dataset.provisional = self.options.provisional
            dataset.save(update_fields=["credit", "licence", "kind_name", "provisional"])
            if self.questions:
                Dataset.with_pending.filter(id=dataset.id).update(questions=self.questions | dataset.questions)
            dataset.touch()
            PendingImport.objects.filter(id=batch).delete()

    def _adopt(self, dataset: Dataset, item_writer: ItemWriter) -> None:
        """Make of its responses whatever its new kind makes of them."""
        dataset.kind_name = self.kind.name
        for chunk in chunked(made_from(self.kind, dataset.responses().values_list("id", flat=True))):
            item_writer.add(chunk, are_made=True)

    def _write_items(self, writer: ItemWriter) -> None:
        for index, chunk in enumerate(chunked(self.items.rows())):
            self.progress("Storing items", index * CHUNK_ROWS, self.items.count)
            writer.add(chunk, are_made=not self.options.origin)
            _update_statistics(index)

    def _write_answers(self, writer: AnswerWriter) -> None:
        unknown = self._write_known(writer, self.answers)
        # An answer may be to an item that is made on demand, perhaps from what another answer gave rise to.
        while unknown.count:
            waiting = unknown.count
            asks = {row.ask for row in unknown.rows()}
            request = ItemRequest(asks, ((row.key, row.ask) for row in unknown.rows()))
            for chunk in chunked(self.kind.make_items(writer.item_writer.dataset_id, request)):
                writer.item_writer.add(chunk, are_made=True)
            unknown = self._write_known(writer, unknown)
            if unknown.count == waiting and asks == {row.ask for row in unknown.rows()}:
                break
        self._refuse(unknown)

    def _write_known(self, writer: AnswerWriter, answers: Spool[AnswerRow]) -> Spool[AnswerRow]:
        """Returns the rest."""
        unknown = Spool(AnswerRow)
        done = 0
        for index, chunk in enumerate(_whole_items(answers.rows())):
            self.progress("Grading and storing answers", done, answers.count)
            done += len(chunk)
            for row in writer.add(chunk):
                unknown.add(row)
            _update_statistics(index)
        return unknown

    def _refuse(self, unknown: Spool[AnswerRow]) -> None:
        places: dict[str, str] = {}
        for row in unknown.rows():
            if row.is_withdrawn:
                self.summary.remark("left out, answers about what an erased participant wrote", row.key)
                continue
            self.summary.remark("left out, answers to unknown items", row.key)
            places.setdefault(f"{row.key} ({row.ask})" if row.ask else row.key, row.place)
        if places and not self.options.skip_unknown:
            raise UserError(
                f"{next(iter(places.values()))}: the dataset lacks {counted(len(places), 'item')} that these answers "
                f"name: {some(places)}. Import the items first, or add --skip-unknown."
            )

    def _look_at_new_names(self, writer: AnswerWriter) -> None:
        names = self.sources.new_subjects()
        if names and writer.restored:  # they would split a model that has since been renamed in two
            raise UserError(
                f"These saved answers are about {some(names)}, which {self.summary.dataset} no longer has. Rename it "
                "back for this import, or import its responses first."
            )
        for name in names:
            self.summary.remark("names that are new to this dataset, and have no answers in it", name)

    def _record(self, dataset: Dataset, batch: int, corrections: Corrections) -> None:
        """The entry is a part of the batch, so it is published with it or swept away with it."""
        changes = list(chain(corrections.changes(), self.sources.earlier_budgets(self.summary.answers)))
        if changes or self.summary.items or self.summary.answers:
            description = self.options.origin
            if self.summary.items or self.summary.answers:
                description += f"; {self.summary.added()}"
            entry = history.record(
                dataset, Entry.Action.IMPORT, description, self.options.by, corrections.counts, batch
            )
            history.keep_changes(entry, changes)


def _kind_after(dataset: Dataset, kind: KindRules) -> KindRules:
    """What the dataset holds once it has rows of this kind."""
    if kind is dataset.kind or (dataset.provisional and kind.uses_responses):
        return kind
    both = combined(dataset.kind, kind)
    if not both or not set(kind.parts) <= set(dataset.possible_kinds()):
        raise UserError(f"{dataset.name} holds {dataset.kind.title}, not {kind.title}.")
    return both


def made_from(kind: KindRules, answer_ids: Iterable[int]) -> Iterator[ItemRow]:
    """The items that these stored answers give rise to."""
    for chunk in chunked(sorted(answer_ids)):
        given = Answer.objects.filter(id__in=chunk, value__isnull=False).order_by("id")
        answers = list(given.values_list("item_id", "source__name", "value"))
        answered = {item.id: item for item in items.with_ids({item_id for item_id, _, _ in answers})}
        for item_id, source, value in answers:
            yield from (row for row in kind.follow_ups(answered[item_id], source, value) if isinstance(row, ItemRow))


def _whole_items(rows: Iterable[AnswerRow]) -> Iterator[list[AnswerRow]]:
    chunk: list[AnswerRow] = []
    for _, group in groupby(rows, lambda row: row.key):
        chunk += group
        if len(chunk) >= CHUNK_ROWS:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def _update_statistics(chunks_done: int) -> None:
    # PostgreSQL takes a dataset that it has not sampled for a tiny one, and would scan it for every lookup.
    if chunks_done in (3, 30, 300) and on_postgres():
        execute("ANALYZE benchmarks_item, benchmarks_answer")
