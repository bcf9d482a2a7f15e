"""Rows that are to go, with all that rests on them. They are hidden at once, and swept away afterwards."""

from collections import Counter
from collections.abc import Iterable, Set
from functools import cached_property
from typing import NamedTuple

from django.db.models import Model, Q

from benchmarks.errors import counted
from benchmarks.store.db import chunked, stream_values
from benchmarks.store.models import Alias, Answer, AnswerQuerySet, Dataset, Item, Respondent, Source
from benchmarks.store.needs import Needs
from benchmarks.store.rows import Status

MOST_SOURCES_LISTED = 12


class InUse(NamedTuple):
    """What the dataset's studies need, even where nobody has answered yet."""

    item_ids: Set[int] = frozenset()
    source_ids: Set[int] = frozenset()


class StoredAnswer(NamedTuple):
    id: int
    item_id: int
    source_id: int
    respondent_id: int | None
    batch: int
    created: float | None


class Removal:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.answer_ids: set[int] = set()
        self.item_ids: set[int] = set()
        self.source_ids: set[int] = set()
        self.respondent_ids: set[int] = set()
        self.revived_ids: set[int] = set()  # replaced answers that will count again
        self.emptied_item_ids: set[int] = set()  # they keep their imported answers, but have nothing left to show

    @cached_property
    def needs(self) -> Needs:
        return Needs(self.dataset)

    @cached_property
    def stored(self) -> list[StoredAnswer]:
        """Every answer of the dataset, the replaced ones too."""
        fields = Answer.objects.of(self.dataset.id).values_list(*StoredAnswer._fields)
        return [StoredAnswer._make(row) for rows in stream_values(fields) for row in rows]

    def staying(self) -> list[StoredAnswer]:
        return [answer for answer in self.stored if answer.id not in self.answer_ids]

    def add_items(self, item_ids: Set[int]) -> None:
        """With their parts and their answers."""
        if not item_ids <= self.item_ids:
            self.item_ids |= self.needs.with_parts(item_ids)
            self.answer_ids.update(answer.id for answer in self.stored if answer.item_id in self.item_ids)

    def add_what_rests_on_it(self, in_use: InUse) -> None:
        """Until nothing that stays needs anything that goes."""
        size = -1
        while size < len(self.answer_ids):
            size = len(self.answer_ids)
            resting = self.dataset.kind.links.resting_on(self.dataset.id, self.answer_ids, self.revived_ids)
            self.emptied_item_ids = {
                answer.item_id
                for answer in self.staying()
                if answer.item_id in resting.showing and answer.created is None
            }
            self.add_items({*resting.made, *resting.showing} - self.emptied_item_ids)
        self._add_empty_holders(in_use)
        self._add_idle_sources(in_use)
        self._add_idle_respondents(in_use)

    def _add_empty_holders(self, in_use: InUse) -> None:
        """An item without content, such as a pair of models, is there only to hold answers."""
        losing = {answer.item_id for answer in self.stored if answer.id in self.answer_ids}
        bare = losing - {answer.item_id for answer in self.staying()} - in_use.item_ids
        holders = Item.objects.filter(dataset=self.dataset, content={}).values_list("id", flat=True)
        self.item_ids |= bare.intersection(holders)

    def _add_idle_sources(self, in_use: InUse) -> None:
        """Those that are left without answers, and that no item is about."""
        needed = {answer.source_id for answer in self.staying()} | in_use.source_ids
        about = Item.objects.filter(dataset=self.dataset, first_source__isnull=False)
        for rows in stream_values(about.values_list("id", "first_source", "second_source")):
            for item_id, *source_ids in rows:
                if item_id not in self.item_ids:
                    needed.update(source_ids)
        self.source_ids |= set(Source.objects.filter(dataset=self.dataset).values_list("id", flat=True)) - needed

    def _add_idle_respondents(self, in_use: InUse) -> None:
        """Those of studies are participants, and stay."""
        imported = Respondent.objects.filter(source__dataset=self.dataset).exclude(source__in=in_use.source_ids)
        answering = {answer.respondent_id for answer in self.staying()}
        self.respondent_ids = set(imported.values_list("id", flat=True)) - answering

    def collected_ids(self) -> list[int]:
        """The answers that people gave here. Read afresh each time, since they may still be at work."""
        return self.ids_among(Answer.objects.collected())

    def ids_among(self, answers: AnswerQuerySet) -> list[int]:
        stored = (answers & _reported_answers(self.dataset)).values_list("id", "item_id", "source_id")
        return [
            answer_id
            for rows in stream_values(stored)
            for answer_id, item_id, source_id in rows
            if answer_id in self.answer_ids or item_id in self.item_ids or source_id in self.source_ids
        ]

    def lines(self) -> list[str]:
        """How many items go, and how many answers of each source."""
        names = dict(Source.objects.filter(dataset=self.dataset).values_list("id", "name"))
        by_source: Counter[str] = Counter()
        for rows in stream_values(_reported_answers(self.dataset).values_list("id", "source_id")):
            by_source.update(names[source_id] for answer_id, source_id in rows if answer_id in self.answer_ids)
        # An answer that gives way to its earlier version is no loss.
        by_source -= Counter(names[answer.source_id] for answer in self.stored if answer.id in self.revived_ids)

        lines = [counted(len(self.item_ids), "item")] if self.item_ids else []
        lines += [f"{counted(count, 'answer')} of {name}" for name, count in by_source.most_common(MOST_SOURCES_LISTED)]
        others = by_source.most_common()[MOST_SOURCES_LISTED:]
        if others:
            total = sum(count for _, count in others)
            lines.append(f"{counted(total, 'answer')} of {counted(len(others), 'more source')}")
        return lines

    def hide(self, batch: int) -> None:
        """The caller holds a transaction, and has made the batch pending. A hidden source takes its answers along."""
        answer_ids = {
            answer.id
            for answer in self.stored
            if answer.id in self.answer_ids and answer.batch != batch and answer.source_id not in self.source_ids
        }
        move_to_batch(Answer, answer_ids, batch)
        move_to_batch(Respondent, self.respondent_ids, batch)
        move_to_batch(Item, self.item_ids, batch)
        move_to_batch(Source, self.source_ids, batch)
        if self.item_ids:
            keys = Item.objects.filter(dataset=self.dataset).values("key")
            Alias.objects.filter(~Q(key__in=keys), dataset=self.dataset).update(batch=batch)


def move_to_batch(model: type[Model], ids: Iterable[int], batch: int) -> None:
    for chunk in chunked(ids, 10_000):
        model._base_manager.filter(id__in=chunk).update(batch=batch)


def _reported_answers(dataset: Dataset) -> AnswerQuerySet:
    """Without replaced ones, those to the built-in practice items, and the marks of who left an item unanswered."""
    answers = Answer.objects.of(dataset.id).current().filter(item__dataset=dataset)
    return answers.exclude(status=Status.UNATTEMPTED)
