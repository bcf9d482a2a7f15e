"""Where an import differs from what is stored: refusing that, or carrying it through to all that it touches."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain

from benchmarks.errors import UserError, counted, quoted
from benchmarks.store import item_changes, regrading, rewording
from benchmarks.store.db import chunked
from benchmarks.store.history import Corrected
from benchmarks.store.item_changes import ItemChange, difference
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.models import Answer, Change, Dataset, PendingImport, Respondent
from benchmarks.store.removal import Removal
from benchmarks.store.rows import Status, Who
from benchmarks.store.writing.answer_writer import AnswerWriter
from benchmarks.store.writing.options import Options

MOST_LISTED = 20
# The last lines of two refusals. The console offers buttons in their place.
HOW_TO_UPDATE = "Nothing was changed. To take these as corrections, add --update."
HOW_TO_CHOOSE = "Nothing was changed. Add --earlier-answers keep or --earlier-answers drop."
# Called before rows go, to save people's answers and free the studies' slots. Returns what to tell the user.
Release = Callable[[Removal], list[str]]


class Corrections:
    def __init__(self, dataset: Dataset, kind: KindRules, writer: AnswerWriter, options: Options) -> None:
        self.dataset = dataset
        self.kind = kind
        self.writer = writer
        self.options = options
        self.summary = writer.summary
        self.items = dict(writer.item_writer.changes)
        self.inclusions = list(writer.sources.changed_inclusions())
        self.counts: Counter[str] = Counter()
        self.grades: list[regrading.NewGrade] = []
        self.reworded: set[int] = set()
        self.removal = Removal(dataset)

    def prepare(self, release: Release) -> None:
        """All the slow work, outside any transaction."""
        differences = list(self._differences())
        if differences and not self.options.update:
            raise UserError(_refusal(differences))
        self._refuse_to_exclude_participants()
        self.summary.corrected = len(differences)
        self.summary.corrections = _listed([text for _, text in differences])
        for change in self.items.values():
            self.counts.update(change.sorts())
            if change.after.tags.keys() - change.before.tags.keys():
                self.summary.remark("items given a new tag", change.after.key)
        self.counts[Corrected.ANSWER] = len(self.writer.changes)
        self.counts[Corrected.RESTORED] = self.writer.restored
        self.counts[Corrected.INCLUDED] = len(self.inclusions)

        self._follow_into_copies()
        if differences:
            self._settle_earlier_answers()
            self._grade_again()
        if self.removal.answer_ids or self.removal.item_ids:
            self.summary.notes += release(self.removal)

    def changes(self) -> Iterator[Change]:
        """What an undoing has to put back."""
        for item_id, change in self.items.items():
            yield Change(item_id=item_id, before=change.earlier_fields())
        for answer_id in self._replaced_answers():
            yield Change(answer_id=answer_id, before={"superseded": False})
        for respondent, _ in self.inclusions:
            yield Change(respondent=respondent, before={"included": respondent.included})

    def publish(self) -> None:
        """The caller holds a transaction, and sweeps afterwards."""
        item_changes.write([change.after for change in self.items.values()])
        rewording.count_revision(self.reworded)
        regrading.store(self.grades)
        for chunk in chunked(self._replaced_answers()):
            Answer.objects.filter(id__in=chunk).update(superseded=True)
        for respondent, said in self.inclusions:
            Respondent.objects.filter(id=respondent.id).update(included=said.included)
        if self.removal.answer_ids or self.removal.item_ids:
            self.removal.hide(PendingImport.objects.create().id)

    def _replaced_answers(self) -> Iterator[int]:
        return chain(self.writer.changes, self.writer.retried)

    def _differences(self) -> Iterator[tuple[str, str]]:
        """Each with its place in the files. A tag that an item lacked contradicts nothing."""
        for change in self.items.values():
            if not change.only_adds_tags:
                name = f"{change.after.key} {change.after.ask}".strip()
                yield change.after.place, f"{name}: {'; '.join(change.differences())}"
        for respondent, said in self.inclusions:
            changed = difference("included", respondent.included, said.included)
            yield said.place, f"{said.rater} ({said.source}): {changed}"
        yield from self.writer.changes.values()

    def _refuse_to_exclude_participants(self) -> None:
        for respondent, said in self.inclusions:
            if Answer.objects.filter(source_id=respondent.source_id, respondent=respondent).collected().exists():
                raise UserError(
                    f"{said.place}: {said.rater} took part here, so a file cannot change whether they are included. "
                    "Do that on their page, which also records the reason and frees their slots."
                )

    def _follow_into_copies(self) -> None:
        for change in list(self.items.values()):
            for copy in self.kind.links.copies(self.dataset.id, change.before):
                followed = ItemChange(copy, item_changes.following(copy, change))
                if followed.earlier_fields():
                    self.items.setdefault(copy.id, followed)

    def _settle_earlier_answers(self) -> None:
        """People who answered before the correction saw something else. Whether that matters, only the user knows."""
        resting = self.kind.links.resting_on(self.dataset.id, self.writer.changes.keys(), revived=set())
        outdated = resting.made - self.writer.item_writer.digests_seen.keys()
        if outdated:
            outdated = self.removal.needs.with_parts(outdated)

        people: dict[int, int] = {}  # each answer's item
        models = 0
        self.reworded = rewording.reworded_by(self.dataset, self.items.values()) | set(resting.showing)
        for chunk in chunked(self.reworded | outdated):
            answers = Answer.objects.current().given().filter(item_id__in=chunk)
            for answer_id, item_id, who in answers.values_list("id", "item_id", "source__who"):
                if answer_id in self.writer.changes:
                    continue
                if who != Who.MODEL:
                    people[answer_id] = item_id
                elif item_id not in outdated:
                    models += 1

        if people and not self.options.earlier_answers:
            raise UserError(self._ask_about(people))
        if self.options.earlier_answers == "drop":
            self.removal.answer_ids.update(people)
            self.counts[Corrected.DROPPED] = len(people)
        elif people:
            self.counts[Corrected.KEPT] = len(people)
            if outdated:
                outdated = outdated - self.removal.needs.with_wholes(people.values())
        self.removal.add_items(outdated)

        counts = {
            "people's answers from before the correction, kept": self.counts[Corrected.KEPT],
            "people's answers from before the correction, dropped": self.counts[Corrected.DROPPED],
            "models' answers from before the correction, kept": models,
            "items removed, as they were made from an answer that is replaced": len(self.removal.item_ids),
        }
        self.summary.remarks.update({text: count for text, count in counts.items() if count})

    def _ask_about(self, people: dict[int, int]) -> str:
        return "\n".join(
            [
                "Among these corrections, some change what people were shown:",
                *self.summary.corrections,
                f"People gave {counted(len(people), 'answer')} to {counted(len(set(people.values())), 'item')} "
                "before these corrections. Keep them if the change is slight.",
                "Dropped ones do not come back with an undo, but a copy is saved of those that were given here.",
                HOW_TO_CHOOSE,
            ]
        )

    def _grade_again(self) -> None:
        changes = [change for change in self.items.values() if change.affects_grades]
        going = self.removal.answer_ids.union(self._replaced_answers())
        self.grades = [grade for grade in regrading.after_changes(self.kind, changes) if grade.answer_id not in going]
        if changes:
            changed = counted(sum(grade.is_a_change for grade in self.grades), "grade")
            self.summary.notes.append(f"The answers to the corrected items were graded again, and {changed} changed.")
        for grade in self.grades:
            if grade.after.status == Status.UNREADABLE != grade.before.status:
                self.summary.remark("replies that can no longer be read", quoted(grade.raw))
        overruled = 0
        for chunk in chunked(change.after.id for change in changes):
            overruled += Answer.objects.current().filter(item_id__in=chunk, overruled__isnull=False).count()
        if overruled:
            self.summary.remarks["grades that you had overruled on these items, which stand"] = overruled


def _listed(texts: list[str]) -> list[str]:
    lines = [f"- {text}" for text in texts[:MOST_LISTED]]
    if len(texts) > MOST_LISTED:
        lines.append(f"- and {len(texts) - MOST_LISTED:,} more")
    return lines


def _refusal(differences: list[tuple[str, str]]) -> str:
    return "\n".join(
        [
            f"This import differs from what is stored, in {counted(len(differences), 'place')}:",
            *_listed([f"{place}: {text}" for place, text in differences]),
            "To keep both versions, import this one under another name for the dataset, the model or the people.",
            HOW_TO_UPDATE,
        ]
    )
