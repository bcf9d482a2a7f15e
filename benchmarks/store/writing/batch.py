"""Rows are written in short, unpublished chunks, and then published in one transaction."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from django.db import transaction

from benchmarks.errors import UserError, counted, some
from benchmarks.progress import OnProgress, quietly
from benchmarks.store import items, regrading
from benchmarks.store.db import CHUNK_ROWS, chunked, exclusively, execute, on_postgres
from benchmarks.store.kind_rules import ItemRequest, KindRules
from benchmarks.store.models import Answer, Dataset, PendingImport
from benchmarks.store.rows import AnswerRow, Credit, ItemRow, Remark, Row, SourceDesign
from benchmarks.store.sweeping import discard_pending
from benchmarks.store.writing.answer_writer import AnswerWriter
from benchmarks.store.writing.item_writer import ItemWriter
from benchmarks.store.writing.options import DEFAULTS, Options
from benchmarks.store.writing.sources import Sources
from benchmarks.store.writing.spool import Spool
from benchmarks.store.writing.summary import Summary

DATASET_NAME = r"\w[\w.+ -]{0,79}"


def add_rows(
    name: str, kind: KindRules, rows: Iterable[Row], options: Options = DEFAULTS, progress: OnProgress = quietly
) -> Summary:
    if not re.fullmatch(DATASET_NAME, name):
        raise UserError(f"{name!r} cannot name a dataset. Use up to 80 letters, digits, spaces and . _ + -")
    work = Batch(name, kind, options, progress)
    work.read(rows)
    with exclusively("import"):
        discard_pending()
        try:
            work.write()
        except BaseException:
            discard_pending()
            raise
    return work.summary


class Batch:
    def __init__(self, name: str, kind: KindRules, options: Options, progress: OnProgress) -> None:
        self.kind, self.options, self.progress = kind, options, progress
        self.summary = Summary(name, kind.title)
        self.items, self.answers = Spool(ItemRow), Spool(AnswerRow)
        self.sources = Sources(options.model, options.people, options.attempts)
        self.credit = Credit("", "")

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
            else:
                self.credit = row
            if count % CHUNK_ROWS == 0:
                self.progress("Reading", count, 0)

    def write(self) -> None:
        batch = PendingImport.objects.create().id
        dataset, is_new = Dataset.with_pending.get_or_create(
            name=self.summary.dataset,
            defaults={"kind_name": self.kind.name, "batch": batch, "hidden": self.options.hidden},
        )
        item_writer = ItemWriter(dataset.id, batch, self.summary)
        if dataset.kind_name != self.kind.name:
            self._adopt(dataset, item_writer)
        for index, chunk in enumerate(chunked(self.items.rows())):
            self.progress("Storing items", index * CHUNK_ROWS, self.items.count)
            item_writer.add(chunk)
            self._update_statistics(index)
        self.sources.create(dataset.id, batch)
        answer_writer = AnswerWriter(self.kind, item_writer, self.sources)
        unknown = self._store(answer_writer, self.answers)
        # An answer may be to an item that is made on demand, perhaps from what another answer gave rise to.
        while waiting := unknown.count:
            asks = {row.ask for row in unknown.rows()}
            request = ItemRequest(asks, ((row.key, row.ask) for row in unknown.rows()))
            for chunk in chunked(self.kind.make_items(dataset.id, request)):
                item_writer.add(chunk)
            unknown = self._store(answer_writer, unknown)
            if unknown.count == waiting and asks == {row.ask for row in unknown.rows()}:
                break
        self._refuse(unknown)
        if is_new and not self.summary.items:
            raise UserError(
                " ".join(["There are no items in this import, so no dataset was made.", *self.summary.lines()[1:]])
            )
        new_grades = list(regrading.new_grades(self.kind, item_writer.regraded.values()))
        if changed := sum(grade.is_a_change for grade in new_grades):
            self.summary.remarks["stored answers whose grade has changed"] = changed
        with transaction.atomic():
            item_writer.publish()
            regrading.store(new_grades)
            answer_writer.publish()
            self.sources.publish(self.summary.answers)
            dataset.credit = self.options.credit or dataset.credit or self.credit.text
            dataset.licence = self.options.licence or dataset.licence or self.credit.licence
            dataset.kind_name, dataset.provisional = self.kind.name, self.options.provisional
            dataset.save(update_fields=["credit", "licence", "kind_name", "provisional"])
            dataset.touch()
            PendingImport.objects.filter(id=batch).delete()

    def _adopt(self, dataset: Dataset, item_writer: ItemWriter) -> None:
        """Take over a provisional dataset, making of its responses whatever this kind makes of them."""
        if not (dataset.provisional and self.kind.uses_responses):
            raise UserError(f"{dataset.name} holds {dataset.kind.title}, not {self.kind.title}.")
        made = (
            row
            for prompt in items.every(dataset.id, "parent = ''")
            for source, value in Answer.objects.filter(item_id=prompt.id).values_list("source__name", "value")
            for row in self.kind.follow_ups(prompt, source, value or "")
        )
        for chunk in chunked(row for row in made if isinstance(row, ItemRow)):
            item_writer.add(chunk)

    def _store(self, writer: AnswerWriter, answers: Spool[AnswerRow]) -> Spool[AnswerRow]:
        unknown, done = Spool(AnswerRow), 0
        for index, chunk in enumerate(whole_items(answers.rows())):
            self.progress("Grading and storing answers", done, answers.count)
            done += len(chunk)
            for row in writer.add(chunk):
                unknown.add(row)
            self._update_statistics(index)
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

    def _update_statistics(self, chunks_done: int) -> None:
        # PostgreSQL takes a dataset that it has not sampled for a tiny one, and would scan it for every lookup.
        if chunks_done in (3, 30, 300) and on_postgres():
            execute("ANALYZE benchmarks_item, benchmarks_answer")


def whole_items(rows: Iterable[AnswerRow]) -> Iterator[list[AnswerRow]]:
    chunk: list[AnswerRow] = []
    for _, group in groupby(rows, lambda row: row.key):
        chunk += group
        if len(chunk) >= CHUNK_ROWS:
            yield chunk
            chunk = []
    if chunk:
        yield chunk
