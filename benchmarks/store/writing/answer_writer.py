from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from msgspec import ValidationError

from benchmarks.errors import UserError, some
from benchmarks.store import items
from benchmarks.store.db import chunked, insert_many, to_json
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.models import Answer
from benchmarks.store.rows import AnswerRow, Graded, ItemRow, Remark, Role, Row, Status, Who
from benchmarks.store.writing.item_writer import ItemWriter
from benchmarks.store.writing.ledger import Ledger, Outcome
from benchmarks.store.writing.sources import Sources

COLUMNS = (
    *("item_id", "source_id", "respondent_id", "trial", "attempt", "value", "status", "score", "raw", "verdict"),
    *("confidence", "confidence_before", "seconds", "explanation", "detail", "protocol_version", "batch"),
    *("overruled", "former", "audit", "audit_chance"),
)
CORRECTED = (
    "marks that replace an earlier one of the same rater (if this sheet is another person's, import the earlier one "
    "again, and then this one under a name for its people)"
)


class AnswerWriter:
    """Grades answers and adds them to a pending import, passing over those that are already there."""

    def __init__(self, kind: KindRules, item_writer: ItemWriter, sources: Sources) -> None:
        self.kind, self.item_writer, self.sources, self.summary = kind, item_writer, sources, item_writer.summary
        self.retried: list[int] = []  # stored failures that now have an answer, and answers that are corrected
        self.unnamed: dict[str, set[str]] = defaultdict(set)  # by source, how the import relates to what is stored

    def add(self, rows: Sequence[AnswerRow]) -> list[AnswerRow]:
        """Takes all the rows of an item at once. Returns those whose item is unknown."""
        matched, unknown = self._match(rows)
        source_ids = {self.sources.stored[row.source].id for row in rows}
        ledger = Ledger({item.id for _, item in matched}, source_ids, self.item_writer.batch)
        self.sources.add_respondents(row for row, _ in matched)
        new = []
        follow_ups: list[Row] = []
        for row, item in matched:
            with blaming_row(row):
                graded = self.kind.grade_row(item, row)
                source_id, respondent_id = self.sources.ids(row)
                value = None if graded.value is None else to_json(graded.value)
                raw = _raw(row, graded, value)
                if item.role == Role.WITHDRAWN:  # a judge that was asked before the erasure may quote it
                    raw, row.explanation, row.detail = "", "", {}
                repeats = not row.respondent and (row.who == Who.PEOPLE or row.reply is None)
                trial = ledger.enter(
                    (item.id, source_id, respondent_id),
                    row,
                    Outcome(value, graded.status, row.verdict if value is None else None),
                    raw or (graded.value if isinstance(graded.value, str) else ""),
                    repeats or (self.kind.repeats and bool(item.ask)),
                )
            if not row.respondent and row.who == Who.PEOPLE:
                self.unnamed[row.source].add("repeats some" if trial is None else "adds some")
            if trial is None:
                self.summary.remark("answers already stored")
                continue
            self._tally(row, graded)
            if graded.value is not None:
                follow_ups += self.kind.follow_ups(item, row.source, graded.value)
            new.append(
                (
                    *(item.id, source_id, respondent_id, trial, row.attempt, value, str(graded.status), graded.score),
                    *(raw, row.verdict, graded.confidence if row.confidence is None else row.confidence),
                    *(row.confidence_before, row.seconds, row.explanation, to_json(row.detail) if row.detail else None),
                    *(row.protocol_version, self.item_writer.batch),
                    *(graded.overruled, row.former and to_json(row.former), row.audit, row.audit_chance),
                )
            )
        for source, seen in self.unnamed.items():
            seen.update(["lacks some"] * ledger.unrepeated(self.sources.stored[source].id))
            if len(seen) == 3:
                raise UserError(
                    f"{rows[0].place}: some of these answers equal stored ones of {source}, and without a `rater` "
                    "there is no telling repeats from other people. Import the earlier files again together with this "
                    "one, or give another name with --people."
                )
        self.retried += ledger.retried + ledger.corrected
        if ledger.corrected:
            self.summary.remarks[CORRECTED] += len(ledger.corrected)
        for chunk in chunked(new):
            with transaction.atomic():
                insert_many("benchmarks_answer", COLUMNS, chunk)
        for remark in (row for row in follow_ups if isinstance(row, Remark)):
            self.summary.remark(*remark)
        for made in chunked(row for row in follow_ups if isinstance(row, ItemRow)):
            self.item_writer.add(made)
        return unknown

    def publish(self) -> None:
        for chunk in chunked(self.retried):
            Answer.with_pending.filter(id__in=chunk).update(superseded=True)

    def _tally(self, row: AnswerRow, graded: Graded) -> None:
        self.summary.answers[row.source] += 1
        if graded.status == Status.UNREADABLE:
            self.summary.remark("replies that hold no readable answer", row.key)
        if row.verdict is not None and graded.score is not None and abs(row.verdict - graded.score) > 1e-9:
            self.summary.remark("answers graded here differently from their stored verdict", row.key)

    def _match(self, rows: Sequence[AnswerRow]) -> tuple[list[tuple[AnswerRow, ItemRow]], list[AnswerRow]]:
        writer = self.item_writer
        aliases = writer.twins(row.key for row in rows) | writer.aliases(row.key for row in rows)
        keys = [aliases.get(row.key, row.key) for row in rows]
        stored = {(item.key, item.ask): item for item in items.with_keys(writer.dataset_id, list(set(keys)))}
        asks = defaultdict(list)
        for key, ask in stored:
            asks[key].append(ask)
        matched, unknown = [], []
        for key, row in zip(keys, rows, strict=True):
            if not row.ask and (subject := stored.get((key, ""))):
                with blaming_row(row):
                    row.ask = self.kind.ask_of(row, subject)
            elif not row.ask and key in asks:
                if len(asks[key]) > 1:
                    raise UserError(
                        f"{row.place}: {key} is asked in several ways. Add a column `ask`: {some(asks[key])}."
                    )
                row.ask = asks[key][0]
            if item := stored.get((key, row.ask)):
                new = writer.replacements.get(item.id, item)
                item.content, item.solution = new.content, new.solution
                matched.append((row, item))
            else:
                unknown.append(row)
        return matched, unknown


class blaming_row:
    """Gives a complaint about a row its place. A class, because a generator costs too much for each row."""

    def __init__(self, row: AnswerRow) -> None:
        self.row = row

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, UserError | ValidationError):
            raise UserError(f"{self.row.place}: {str(error).rstrip('.')}.") from None


def _raw(row: AnswerRow, graded: Graded, value: str | None) -> str:
    """The reply as it came, unless the stored value already says it all."""
    if row.raw or row.reply is None or row.reply == graded.value or row.reply == value:
        return row.raw
    return row.reply if isinstance(row.reply, str) else to_json(row.reply)
