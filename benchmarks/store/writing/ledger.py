"""The answers that some items already have, to tell a new answer from a repeat or a correction."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.json import decode

from benchmarks.errors import UserError
from benchmarks.store.db import chunked, marks, query, to_json
from benchmarks.store.rows import AnswerRow, Graded, ItemRow, Status

Chain = tuple[int, int, int | None]  # an item, a source and a respondent
Place = tuple[Chain, int]  # and an attempt
DETAILS = ("verdict", "confidence", "confidence_before", "seconds", "explanation")
UNSAID = (None, "")

STORED = f"""
    SELECT item_id, source_id, respondent_id, attempt, id, batch, trial, value, status, raw, created,
           {", ".join(DETAILS)}
    FROM benchmarks_answer
    WHERE item_id IN ({{}}) AND NOT superseded AND source_id + 0 IN ({{}})
"""  # the sum keeps the planner to the items' index


class Outcome(NamedTuple):
    value: str | None  # JSON
    status: str
    verdict: float | None  # only where there is no value


class Incoming(Struct, gc=False):
    """A row of the import, graded."""

    row: AnswerRow
    item: ItemRow
    place: Place
    graded: Graded
    outcome: Outcome
    raw: str
    is_a_correction: bool = False

    @property
    def text(self) -> str:
        value = self.graded.value
        return self.raw or (value if isinstance(value, str) else "")


class Stored(NamedTuple):
    id: int
    trial: int
    outcome: Outcome
    text: str
    is_collected: bool
    details: dict[str, float | str | None]

    def other_details(self, row: AnswerRow) -> list[str]:
        """The names of those that the row gives another value."""
        return [name for name, value in self.details.items() if getattr(row, name) not in (*UNSAID, value)]


class Ledger:
    def __init__(self, item_ids: Collection[int], source_ids: Collection[int], batch: int) -> None:
        self.unmatched: dict[Place, list[Stored]] = {}  # from earlier batches, and in no row of this one so far
        self.first: dict[Place, Outcome] = {}
        self.trials: dict[Chain, int] = defaultdict(int)
        for chunk in chunked(item_ids):
            for row in query(STORED.format(marks(chunk), marks(list(source_ids))), [*chunk, *source_ids]):
                self._note(row, batch)

    def _note(self, row: tuple, batch: int) -> None:
        chain = row[:3]
        attempt, answer_id, stored_batch, trial, value, status, raw, created = row[3:11]
        details = dict(zip(DETAILS, row[11:], strict=True))
        if value is None:
            outcome = Outcome(None, status, details["verdict"])
            text = raw
        else:
            decoded = decode(value)
            outcome = Outcome(to_json(decoded), status, None)
            text = raw or (decoded if isinstance(decoded, str) else "")
        self.first[chain, attempt] = outcome
        self.trials[chain] = max(self.trials[chain], trial + 1)
        if stored_batch != batch:
            stored = Stored(answer_id, trial, outcome, text, created is not None, details)
            self.unmatched.setdefault((chain, attempt), []).append(stored)

    def take_same(self, answer: Incoming) -> Stored | None:
        """The stored answer that this one repeats. The same text is the same answer, even if it was read otherwise."""
        candidates = self.unmatched.get(answer.place, ())
        same = [stored for stored in candidates if stored.outcome == answer.outcome]
        if not same and answer.text and answer.outcome.verdict is None:
            replies = (stored for stored in candidates if stored.outcome.status in (Status.ANSWERED, Status.UNREADABLE))
            same = [stored for stored in replies if stored.text == answer.text]
        if not same:
            return None
        best = min(same, key=lambda stored: (stored.text != answer.text, len(stored.other_details(answer.row))))
        self.unmatched[answer.place].remove(best)
        return best

    def other_at(self, place: Place) -> Stored | None:
        """A stored answer there that no row has repeated: a failure if there is one."""
        others = self.unmatched.get(place, ())
        return min(others, key=lambda stored: stored.outcome.status != Status.FAILED, default=None)

    def replace(self, stored: Stored, answer: Incoming) -> None:
        self.unmatched[answer.place].remove(stored)
        self.first[answer.place] = answer.outcome

    def next_trial(self, answer: Incoming) -> int:
        """For one of several people without names, or one of several votes."""
        chain, attempt = answer.place
        if attempt == 1:
            self.trials[chain] += 1
        return max(self.trials[chain] - 1, 0)

    def take_place(self, answer: Incoming) -> bool:
        """For a respondent who answers once. False if the import has already given this very answer."""
        first = self.first.get(answer.place)
        if first is None:
            self.first[answer.place] = answer.outcome
            return True
        if first == answer.outcome:
            return False
        row = answer.row
        raise UserError(
            f"{row.respondent or row.source} already has another answer to {row.key} at attempt {row.attempt}. "
            "Tell them apart by `attempt` or `rater`, or import a new run under a name of its own"
        )

    def sources_with_unrepeated_people(self) -> Iterator[int]:
        """Those whose unnamed people gave these items answers that the import does not hold."""
        for ((_, source_id, respondent_id), _), others in self.unmatched.items():
            if others and respondent_id is None:
                yield source_id
