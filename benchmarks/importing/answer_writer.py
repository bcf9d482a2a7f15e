from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from msgspec.json import decode

from benchmarks import items
from benchmarks.db import chunked, insert_many, marks, query, to_json
from benchmarks.errors import UserError
from benchmarks.importing.item_writer import ItemWriter
from benchmarks.importing.sources import Sources
from benchmarks.kind import Kind
from benchmarks.models import Answer
from benchmarks.rows import MISSING, AnswerRow, Graded, ItemRow, Remark, Row, Status, Who

COLUMNS = (
    *("item_id", "source_id", "respondent_id", "trial", "attempt", "value", "status", "score", "raw", "verdict"),
    *("confidence", "confidence_before", "seconds", "explanation", "detail", "batch"),
)


def grade(kind: Kind, item: ItemRow, row: AnswerRow) -> Graded:
    scorable = 0.0 if item.solution else None
    if row.status in MISSING:
        return Graded(None, None, row.status)
    if row.status not in ("", Status.ANSWERED):
        return Graded(None, scorable, row.status)
    if row.reply is None:
        return Graded(None, row.verdict)
    graded = kind.grade(item, row.reply)
    if graded.status == Status.UNREADABLE and graded.score is None and row.who != Who.MODEL:
        raise UserError(f"{row.reply!r:.60} is not one of the answers to this item: {kind.answers_to(item)}")
    return graded._replace(score=row.verdict) if graded.score is None and item.solution else graded


class AnswerWriter:
    """Grades answers and adds them to a pending import, passing over those that are already there."""

    def __init__(self, kind: Kind, item_writer: ItemWriter, sources: Sources) -> None:
        self.kind, self.item_writer, self.sources, self.summary = kind, item_writer, sources, item_writer.summary
        self.retried: list[int] = []  # stored failures that now have an answer

    def add(self, rows: Sequence[AnswerRow]) -> list[AnswerRow]:
        """Takes all the rows of an item at once. Returns those whose item is unknown."""
        matched, unknown = self._match(rows)
        ledger = Ledger({item.id for _, item in matched}, self.item_writer.batch)
        self.sources.add_respondents(row for row, _ in matched)
        new = []
        follow_ups: list[Row] = []
        for row, item in matched:
            try:
                graded = grade(self.kind, item, row)
                source_id, respondent_id = self.sources.ids(row)
                value = None if graded.value is None else to_json(graded.value)
                repeats = not row.respondent and (row.who == Who.PEOPLE or row.reply is None)
                trial = ledger.enter(
                    (item.id, source_id, respondent_id),
                    row,
                    (value, graded.status, graded.score),
                    repeats or (self.kind.repeats and bool(item.ask)),
                )
            except UserError as error:
                raise UserError(f"{row.place}: {str(error).rstrip('.')}.") from None
            if trial is None:
                self.summary.remark("answers already stored")
                continue
            self._tally(row, graded)
            if graded.value is not None:
                follow_ups += self.kind.follow_ups(item, row.source, graded.value)
            new.append(
                (
                    *(item.id, source_id, respondent_id, trial, row.attempt, value, str(graded.status), graded.score),
                    *(
                        _raw(row, graded, value),
                        row.verdict,
                        graded.confidence if row.confidence is None else row.confidence,
                    ),
                    *(row.confidence_before, row.seconds, row.explanation, to_json(row.detail) if row.detail else None),
                    self.item_writer.batch,
                )
            )
        self.retried += ledger.retried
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
        aliases = writer.aliases(row.key for row in rows)
        keys = [aliases.get(row.key, row.key) for row in rows]
        stored = {(item.key, item.ask): item for item in items.with_keys(writer.dataset_id, list(set(keys)))}
        matched, unknown, made = [], [], []
        for key, row in zip(keys, rows, strict=True):
            subject = stored.get((key, ""))
            try:
                ask = self.kind.ask_of(row, subject)
                item = stored.get((key, ask)) or self.kind.make_item(key, ask, subject)
            except UserError as error:
                raise UserError(f"{row.place}: {error}.") from None
            if item is None:
                unknown.append(row)
                continue
            if (key, ask) not in stored:
                item.place = row.place
                made.append(stored.setdefault((key, ask), item))
            if item.id in writer.replacements:
                item.content, item.solution = (
                    writer.replacements[item.id].content,
                    writer.replacements[item.id].solution,
                )
            matched.append((row, item))
        if made:
            writer.add(made)
            for key, ask, item_id in writer.lookup("item", "key, ask, id", "key", (item.key for item in made)):
                stored[key, ask].id = item_id
        return matched, unknown


def _raw(row: AnswerRow, graded: Graded, value: str | None) -> str:
    """The reply as it came, unless the stored value already says it all."""
    if row.raw or row.reply is None or row.reply == graded.value or row.reply == value:
        return row.raw
    return row.reply if isinstance(row.reply, str) else to_json(row.reply)


class Ledger:
    """The answers that some items already have, to tell a new answer from a repeat or a contradiction."""

    def __init__(self, item_ids: set[int], batch: int) -> None:
        self.first: dict[tuple, tuple] = {}  # (chain, attempt): what was answered
        self.unmatched: Counter[tuple] = Counter()
        self.trials: dict[tuple, int] = defaultdict(int)
        self.failures: dict[tuple, int] = {}
        self.retried: list[int] = []
        for chunk in chunked(item_ids):
            for *chain_ids, trial, attempt, value, status, score, answer_id, stored_batch in query(
                f"SELECT {','.join(COLUMNS[:8])}, id, batch FROM benchmarks_answer "
                f"WHERE item_id IN ({marks(chunk)}) AND NOT superseded",
                chunk,
            ):
                chain, outcome = tuple(chain_ids), (value and to_json(decode(value)), status, score)
                self.first[chain, attempt] = outcome
                self.unmatched[chain, attempt, outcome] += stored_batch != batch
                self.trials[chain] = max(self.trials[chain], trial + 1)
                if status == Status.FAILED:
                    self.failures[chain, attempt] = answer_id

    def enter(self, chain: tuple, row: AnswerRow, outcome: tuple[Any, ...], repeats: bool) -> int | None:
        """The answer's trial, or None if it is already there."""
        place = (chain, row.attempt)
        if self.unmatched[*place, outcome]:
            self.unmatched[*place, outcome] -= 1
            return None
        if place in self.failures:
            self.retried.append(self.failures.pop(place))
        elif repeats:
            self.trials[chain] += row.attempt == 1
            return max(self.trials[chain] - 1, 0)
        elif place in self.first:
            if self.first[place] == outcome:
                return None
            raise UserError(
                f"{row.respondent or row.source} already has another answer to {row.key} at attempt {row.attempt}. "
                "Tell them apart by `attempt` or `rater`, or import a new run under a name of its own"
            )
        self.first[place] = outcome
        return 0
