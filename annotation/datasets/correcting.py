"""Removing, retiring, undoing and renaming, with all that these mean for a dataset's studies."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal

from django.db import transaction
from msgspec import Struct
from msgspec.structs import replace

from annotation.jobs.models import Job
from annotation.jobs.queue import UNFINISHED
from annotation.recruiting import payments
from annotation.recruiting.models import PayList
from annotation.studies import discarding, sampler
from annotation.studies.models import Participant, ProtocolVersion, Slot, Study
from annotation.upkeep import saved_answers
from benchmarks.errors import UserError, counted, some
from benchmarks.store.correcting.plans import Plan
from benchmarks.store.correcting.removing import RemoveDataset, RemoveSource
from benchmarks.store.correcting.renaming import SourceRenaming, rename_dataset
from benchmarks.store.correcting.retiring import RetireItem
from benchmarks.store.correcting.undoing import Undo, plan_undoing
from benchmarks.store.db import chunked, exclusively
from benchmarks.store.models import Answer, Dataset, Source
from benchmarks.store.removal import InUse, Removal
from benchmarks.store.sweeping import sweep
from benchmarks.store.writing.batch import DATASET_NAME


class Target(Struct, frozen=True):
    """What is to go. With nothing but the dataset named, all of it."""

    dataset: str
    source: str = ""  # a study goes by the name of its source
    item: str = ""
    undo: int | None = None  # an entry of the history; 0 for the latest


class Preview(Struct):
    target: Target  # with the number of the entry that it means
    question: str
    heading: str  # of the list of what is going
    going: list[str]
    notes: list[str]
    collected: int  # how many of the answers that go were given here, by people
    way_back: str


def preview(target: Target) -> Preview:
    """It changes nothing."""
    plan, studies = _plan(target)
    _refuse_while_at_work(plan.dataset)
    if isinstance(plan, Undo):
        target = replace(target, undo=plan.entry.number)
    going = [*map(_study_in_words, studies), *plan.going()]
    notes = [*plan.notes(), *_notes_on_studies(plan, studies)]
    return Preview(target, plan.question, plan.heading, going, notes, len(plan.removal.collected_ids()), plan.way_back)


def carry_out(target: Target, by: str, collected_too: bool) -> list[str]:
    """What to tell the user. `collected_too` is their second confirmation."""
    with _alone():
        plan, studies = _plan(target)
        collected = len(plan.removal.collected_ids())
        if collected and not collected_too:
            raise UserError(
                f"Nothing was changed: people gave {collected:,} of these answers here, and those need a second "
                "confirmation."
            )
        saved = _let_go(plan.removal, studies, are_kept=plan.keeps_rows)
        plan.carry_out(by)
    return [f"{plan.done}.", *saved]


def release(removal: Removal) -> list[str]:
    """For an update, which has no preview in which to say what the studies lose."""
    losses = list(_losses(removal, Study.ready().filter(dataset=removal.dataset)))
    if losses:
        losses.append("A study keeps the items that it began with, so open another for those that are new.")
    return [*losses, *_let_go(removal)]


def _let_go(removal: Removal, studies: Sequence[Study] = (), are_kept: bool = False) -> list[str]:
    """Save the answers that people gave here, and take away the slots. Returns what to say of the file."""
    dataset = removal.dataset
    path = saved_answers.new_path(dataset)
    collected = set(removal.collected_ids())
    if collected:
        saved_answers.save(dataset, collected, path)

    for study in studies:
        discarding.discard(study)
    if not are_kept:
        for chunk in chunked(collected):
            sampler.reopen(Answer.objects.filter(id__in=chunk))
    sampler.drop_slots(removal.item_ids, only_unfilled=are_kept)
    sampler.drop_slots(removal.emptied_item_ids, only_unfilled=True)

    # Until now, raters could still add to them.
    all_collected = set(removal.collected_ids())
    if all_collected != collected:
        saved_answers.save(dataset, all_collected, path)
    if not all_collected:
        return []
    return [f"{counted(len(all_collected), 'answer')} that people gave here: saved in {path}"]


def rename(dataset_name: str, source_name: str, name: str, by: str) -> str:
    """A source, or without one the dataset. What to tell the user."""
    name = name.strip()
    with _alone():
        dataset = _dataset_named(dataset_name)
        _refuse_while_at_work(dataset)
        if not source_name:
            return f"{rename_dataset(dataset, name, by)}."
        source = _source_named(dataset, source_name)
        renaming = SourceRenaming(source, name)
        study = Study.objects.filter(source=source)
        if not study.exists():
            with transaction.atomic():
                return f"{renaming.take_effect(by)}.{_namesakes(source)}"

        if not re.fullmatch(DATASET_NAME, name):
            raise UserError(f"{name!r} cannot name a study. Use up to 80 letters, digits, spaces and . _ + -")
        if Study.objects.filter(name=name).exists():
            raise UserError(f"There is already a study named {name!r}.")
        with transaction.atomic():
            study.update(name=name)
            return f"{renaming.take_effect(by, 'study')}. Its link is the same.{_namesakes(source)}"


def _namesakes(source: Source) -> str:
    others = Source.objects.filter(name=source.name, dataset__in=Dataset.objects.all()).exclude(id=source.id)
    datasets = some(others.values_list("dataset__name", flat=True))
    return f" The old name is still in use in: {datasets}." if datasets else ""


@contextmanager
def _alone() -> Iterator[None]:
    """No study is made or edited meanwhile, and nothing is imported. Raters need neither lock."""
    with exclusively("study"), exclusively("import"):
        sweep()
        yield


def _plan(target: Target) -> tuple[Plan, list[Study]]:
    """With the studies that go."""
    dataset = _dataset_named(target.dataset)
    if sum([bool(target.source), bool(target.item), target.undo is not None]) > 1:
        raise UserError("Name a source, an item or an entry to undo, and not several of these.")
    studies = list(Study.objects.filter(dataset=dataset).order_by("id"))
    if target.undo is not None:
        return plan_undoing(dataset, target.undo or None, _in_use(studies)), []
    if target.item:
        return RetireItem(dataset, target.item), []
    if not target.source:
        return RemoveDataset(dataset), studies

    source = _source_named(dataset, target.source)
    going = [study for study in studies if study.source_id == source.id]
    staying = [study for study in studies if study.source_id != source.id]
    return RemoveSource(source, _in_use(staying), "study" if going else "source"), going


def _dataset_named(name: str) -> Dataset:
    dataset = Dataset.named(name)
    if dataset.hidden:
        raise UserError(f"{name} holds the built-in practice items, which studies need as they are.")
    return dataset


def _source_named(dataset: Dataset, name: str) -> Source:
    sources = Source.objects.filter(dataset=dataset)
    source = sources.filter(name=name).first()
    if not source:
        known = some(sources.values_list("name", flat=True), 20) or "none"
        raise UserError(f"{dataset.name} has no model, group of people or study named {name!r}. It has: {known}.")
    return source


def _in_use(studies: Sequence[Study]) -> InUse:
    item_ids = set(Slot.objects.filter(study__in=studies).values_list("item_id", flat=True))
    for practice, checks in ProtocolVersion.objects.filter(study__in=studies).values_list("practice", "checks"):
        item_ids.update(practice, *checks)
    return InUse(item_ids, {study.source_id for study in studies})


def _refuse_while_at_work(dataset: Dataset) -> None:
    """Such a job knows the dataset and its sources by their names."""
    job = Job.objects.filter(state__in=UNFINISHED, arguments__dataset=dataset.name).first()
    if job:
        raise UserError(f"“{job.title}” is under way on {dataset.name}. Let it finish, or stop it.")


def _study_in_words(study: Study) -> str:
    participants = counted(Participant.objects.filter(study=study).count(), "participant")
    pay_lists = counted(PayList.objects.filter(study=study).count(), "pay list")
    return f"the study {study.name}, with its link, {participants} and {pay_lists}"


def _notes_on_studies(plan: Plan, going: Sequence[Study]) -> Iterator[str]:
    ready = Study.ready().filter(dataset=plan.dataset).order_by("id")
    for study in ready:
        if study in going:
            yield from _notes_on_people(study)
    yield from _losses(plan.removal, [study for study in ready if study not in going])


def _losses(removal: Removal, studies: Iterable[Study]) -> Iterator[str]:
    items = removal.item_ids | removal.emptied_item_ids
    for study in studies if items else ():
        lost = items.intersection(Slot.objects.filter(study=study).values_list("item_id", flat=True))
        if lost:
            yield f"The study {study.name} loses {counted(len(lost), 'item')}."


def _notes_on_people(study: Study) -> Iterator[str]:
    unpaid = len(payments.owed(study, PayList.Purpose.APPROVAL, Decimal(0)))
    if unpaid:
        yield f"Pay first: {study.name} has {counted(unpaid, 'finisher')} on no pay list, whose ids will be gone."
    at_work = Participant.objects.filter(study=study, lease_until__gt=time.time()).count()
    if at_work:
        yield f"{study.name} has {counted(at_work, 'participant')} at work, who will get no completion code."
