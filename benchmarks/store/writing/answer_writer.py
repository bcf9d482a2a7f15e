from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import transaction
from msgspec.json import decode
from msgspec.structs import replace

from benchmarks.errors import UserError, quoted
from benchmarks.store.db import chunked, insert_many, to_json
from benchmarks.store.item_changes import difference
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.rows import AnswerRow, Graded, ItemRow, Remark, Role, Row, Status, Who
from benchmarks.store.writing.item_writer import ItemWriter
from benchmarks.store.writing.ledger import UNSAID, Incoming, Ledger, Outcome, Stored
from benchmarks.store.writing.matching import blaming_row, match

COLUMNS = (
    "item_id",
    "source_id",
    "respondent_id",
    "trial",
    "attempt",
    "value",
    "status",
    "score",
    "raw",
    "verdict",
    "confidence",
    "confidence_before",
    "seconds",
    "explanation",
    "detail",
    "protocol_version",
    "overruled",
    "former",
    "audit",
    "audit_chance",
    "batch",
)
CORRECTED_MARKS = (
    "marks that replace an earlier one of the same rater (if this sheet is another person's, import the earlier one "
    "again, and then this one under a name for its people)"
)


class AnswerChange(NamedTuple):
    place: str
    text: str


class AnswerWriter:
    """Grades answers and adds them to a pending batch. Notes where a row differs from one that is already stored."""

    def __init__(self, kind: KindRules, item_writer: ItemWriter, may_correct: bool) -> None:
        self.kind = kind
        self.item_writer = item_writer
        self.sources = item_writer.sources
        self.summary = item_writer.summary
        self.may_correct = may_correct
        self.changes: dict[int, AnswerChange] = {}  # by the id of the stored answer
        self.retried: list[int] = []  # stored failures and marks, which any later answer replaces
        self.restored = 0  # from the saved copy of answers that were removed
        # The sources of which the import repeats some answers, and those whose unnamed people it adds to or lacks.
        self._repeated: set[int] = set()
        self._added_to: set[int] = set()
        self._lacking: set[int] = set()

    def add(self, rows: Sequence[AnswerRow]) -> list[AnswerRow]:
        """Takes all the rows of an item at once. Returns those whose item is unknown."""
        matched, unknown = match(self.kind, self.item_writer, rows)
        self.sources.add_respondents(row for row, _ in matched)
        source_ids = {self.sources.stored[row.source].id for row in rows}
        ledger = Ledger({item.id for _, item in matched}, source_ids, self.item_writer.batch)

        # Repeats first: only a stored answer that no row repeats can be one that a row corrects.
        new: list[tuple[Incoming, int]] = []
        others = []
        for row, item in matched:
            with blaming_row(row):
                if row.is_gathered:
                    self._complete(row, item, ledger)
                answer = self._grade(row, item)
                stored = ledger.take_same(answer) if ledger.unmatched else None
                if not stored:
                    others.append(answer)
                elif self._corrects_its_details(answer, stored):
                    new.append((answer, stored.trial))
        for answer in others:
            with blaming_row(answer.row):
                trial = self._trial_of(answer, ledger)
            if trial is not None:
                new.append((answer, trial))

        self._refuse_what_could_be_other_people(ledger, rows[0].place)
        self._write(new)
        return unknown

    def _complete(self, row: AnswerRow, item: ItemRow, ledger: Ledger) -> None:
        """Its file may hold only the rows that are corrected."""
        stored = ledger.other_at(((item.id, *self.sources.ids(row)), row.attempt))
        if stored and stored.outcome.value:
            earlier = decode(stored.outcome.value)
            row.reply = self.kind.links.completed(item, row.reply, earlier, self.item_writer.identities_seen)

    def _grade(self, row: AnswerRow, item: ItemRow) -> Incoming:
        if row.referred_to:
            self.kind.links.carry_over(replace(item, content=item.content | row.referred_to), item, row)
        graded = self.kind.grade_row(item, row)
        value = None if graded.value is None else to_json(graded.value)
        raw = _raw(row, graded, value)
        if item.role == Role.WITHDRAWN:  # a judge that was asked before the erasure may quote it
            raw, row.explanation, row.detail = "", "", {}
        source_id, respondent_id = self.sources.ids(row)
        outcome = Outcome(value, graded.status, row.verdict if value is None else None)
        return Incoming(row, item, ((item.id, source_id, respondent_id), row.attempt), graded, outcome, raw)

    def _corrects_its_details(self, answer: Incoming, stored: Stored) -> bool:
        """The row gives the stored answer, but perhaps in other words or with another confidence."""
        row = answer.row
        self._repeated.add(self.sources.stored[row.source].id)
        differences = [difference(name, stored.details[name], getattr(row, name)) for name in stored.other_details(row)]
        is_reworded = bool(answer.text) and answer.text != stored.text and not row.is_exported
        if is_reworded and self.may_correct and not stored.is_collected:
            differences.append(difference("reply", stored.text, answer.text))
        if differences:
            self._note_change(answer, stored, differences)
            return True

        self.summary.remark("answers already stored")
        if is_reworded:
            self.summary.remark("of those, the same answer in other words, which --update would take", row.key)
        return False

    def _trial_of(self, answer: Incoming, ledger: Ledger) -> int | None:
        """None if the answer is not to be stored."""
        row = answer.row
        source_id = self.sources.stored[row.source].id
        is_unnamed = not row.respondent and row.who == Who.PEOPLE
        is_a_bare_verdict = not row.respondent and row.reply is None
        may_repeat = is_unnamed or is_a_bare_verdict or self.kind.may_repeat(answer.item)
        stored = ledger.other_at(answer.place) if ledger.unmatched else None

        if stored and (stored.outcome.status == Status.FAILED or row.is_a_mark):
            ledger.replace(stored, answer)
            self.retried.append(stored.id)
            if row.is_a_mark:
                self.summary.remark(CORRECTED_MARKS)
            return stored.trial
        if stored and not may_repeat and row.status == Status.FAILED:
            self.summary.remark("left out, failed calls that have an answer by now", row.key)
            return None
        if stored and (not may_repeat or self._is_meant_to_replace(row, source_id)):
            ledger.replace(stored, answer)
            was = _in_words(stored.text, stored.outcome)
            self._note_change(answer, stored, [difference("answer", was, _in_words(answer.text, answer.outcome))])
            return stored.trial

        if is_unnamed:
            self._added_to.add(source_id)
        if stored and row.respondent:
            self.summary.remark("added beside the same rater's earlier one, which --update would replace", row.key)
        if may_repeat:
            return ledger.next_trial(answer)
        if ledger.take_place(answer):
            return 0
        self.summary.remark("answers already stored")
        return None

    def _is_meant_to_replace(self, row: AnswerRow, source_id: int) -> bool:
        """Where there can be several answers, it takes two of these three signs to tell a correction from one more."""
        is_the_same_file = source_id in self._repeated
        return sum([self.may_correct, bool(row.respondent), is_the_same_file]) >= 2

    def _note_change(self, answer: Incoming, stored: Stored, differences: list[str]) -> None:
        row = answer.row
        whose = f"{row.respondent} ({row.source})" if row.respondent else row.source
        is_a_prompt = answer.item.role == Role.SUBJECT and "text" in answer.item.content  # its key is only a digest
        name = quoted(answer.item.content["text"]) if is_a_prompt else row.key
        text = f"{whose} on {name}: {'; '.join(differences)}"
        if stored.is_collected:
            raise UserError(f"a file cannot change an answer that a person gave here. {text}")
        self.changes[stored.id] = AnswerChange(row.place, text)
        answer.is_a_correction = True
        # What the file does not say stays, unless it followed from the answer that is replaced.
        outdated = [] if answer.outcome == stored.outcome else ["verdict"]
        if answer.graded.confidence is not None:
            outdated.append("confidence")
        for detail, value in stored.details.items():
            if getattr(row, detail) in UNSAID and detail not in outdated:
                setattr(row, detail, value)

    def _refuse_what_could_be_other_people(self, ledger: Ledger, place: str) -> None:
        self._lacking.update(ledger.sources_with_unrepeated_people())
        unclear = self._repeated & self._added_to & self._lacking
        for source in self.sources.stored.values():
            if source.id in unclear:
                raise UserError(
                    f"{place}: some of these answers equal stored ones of {source.name}, and without a `rater` "
                    "there is no telling repeats from other people. Import the earlier files again together with this "
                    "one, or give another name with --people. If this file corrects an earlier one, add --update."
                )

    def _write(self, new: list[tuple[Incoming, int]]) -> None:
        follow_ups: list[Row] = []
        for answer, _ in new:
            self._tally(answer)
            if answer.graded.value is not None:
                with blaming_row(answer.row):
                    follow_ups += self.kind.follow_ups(answer.item, answer.row.source, answer.graded.value)
        for chunk in chunked(new):
            columns = [_columns(answer, trial, self.item_writer.batch) for answer, trial in chunk]
            with transaction.atomic():
                insert_many("benchmarks_answer", COLUMNS, columns)
        for row in follow_ups:
            if isinstance(row, Remark):
                self.summary.remark(*row)
        for made in chunked(row for row in follow_ups if isinstance(row, ItemRow)):
            self.item_writer.add(made, are_made=True)

    def _tally(self, answer: Incoming) -> None:
        row, graded = answer.row, answer.graded
        if not answer.is_a_correction:
            self.summary.answers[row.source] += 1
        if row.was_removed:
            self.restored += 1
            if row.exported_score not in (None, graded.score):
                self.summary.remark("saved answers that get another grade from the item as it is now", row.key)
        if answer.item.role == Role.RETIRED:
            self.summary.remark("answers to retired items, which no report counts", row.key)
        if graded.status == Status.UNREADABLE:
            self.summary.remark("replies that hold no readable answer", row.key)
        if row.verdict is not None and graded.score is not None and abs(row.verdict - graded.score) > 1e-9:
            self.summary.remark("answers graded here differently from their stored verdict", row.key)


def _raw(row: AnswerRow, graded: Graded, value: str | None) -> str:
    """The reply as it came, unless the stored value already says it all."""
    if row.raw or row.reply is None or row.reply == graded.value or row.reply == value:
        return row.raw
    return row.reply if isinstance(row.reply, str) else to_json(row.reply)


def _in_words(text: str, outcome: Outcome) -> str:
    if outcome.verdict is not None:
        return f"verdict {outcome.verdict:g}"
    if outcome.status not in (Status.ANSWERED, Status.UNREADABLE):
        return outcome.status
    return text or outcome.value or ""


def _columns(answer: Incoming, trial: int, batch: int) -> tuple[Any, ...]:
    row, graded = answer.row, answer.graded
    (item_id, source_id, respondent_id), attempt = answer.place
    return (
        item_id,
        source_id,
        respondent_id,
        trial,
        attempt,
        answer.outcome.value,
        str(graded.status),
        graded.score,
        answer.raw,
        row.verdict,
        graded.confidence if row.confidence is None else row.confidence,
        row.confidence_before,
        row.seconds,
        row.explanation,
        to_json(row.detail) if row.detail else None,
        row.protocol_version,
        graded.overruled,
        to_json(row.former) if row.former else None,
        row.audit,
        row.audit_chance,
        batch,
    )
