from collections import Counter, defaultdict
from typing import NamedTuple

from msgspec.json import decode

from benchmarks.errors import UserError
from benchmarks.store.db import chunked, marks, query, to_json
from benchmarks.store.rows import AnswerRow, Status


class Outcome(NamedTuple):
    value: str | None  # JSON
    status: str
    verdict: float | None  # only where there is no value


class Ledger:
    """The answers that some items already have, to tell a new answer from a repeat or a contradiction."""

    def __init__(self, item_ids: set[int], source_ids: set[int], batch: int) -> None:
        # A chain is an item, a source and a respondent. A place is a chain and an attempt.
        self.first: dict[tuple, Outcome] = {}  # by place
        self.stored_ids: dict[tuple, int] = {}  # by place
        self.by_text: dict[tuple, Outcome] = {}
        self.unmatched: Counter[tuple] = Counter()
        self.trials: dict[tuple, int] = defaultdict(int)
        self.failures: dict[tuple, int] = {}
        self.retried: list[int] = []
        self.corrected: list[int] = []
        for chunk in chunked(item_ids):
            for *chain_ids, trial, attempt, value, status, verdict, raw, answer_id, stored_batch in query(
                "SELECT item_id, source_id, respondent_id, trial, attempt, value, status, verdict, raw, id, batch "
                f"FROM benchmarks_answer WHERE item_id IN ({marks(chunk)}) AND NOT superseded "
                f"AND source_id + 0 IN ({marks(list(source_ids))})",  # the sum keeps the planner to the items' index
                [*chunk, *source_ids],
            ):
                chain = tuple(chain_ids)
                outcome = Outcome(value and to_json(decode(value)), status, verdict if value is None else None)
                self.first[chain, attempt] = outcome
                self.trials[chain] = max(self.trials[chain], trial + 1)
                if status == Status.FAILED:
                    self.failures[chain, attempt] = answer_id
                if stored_batch != batch:
                    self.unmatched[chain, attempt, outcome] += 1
                    self.stored_ids[chain, attempt] = answer_id
                    text = raw or (value and decode(value))
                    if text and isinstance(text, str) and status in (Status.ANSWERED, Status.UNREADABLE):
                        self.by_text[chain, attempt, text] = outcome

    def unrepeated(self, source_id: int) -> bool:
        """Whether unnamed people of this source gave these items answers that the import does not hold."""
        return any(count for (chain, *_), count in self.unmatched.items() if chain[1:] == (source_id, None))

    def enter(self, chain: tuple, row: AnswerRow, outcome: Outcome, text: str, repeats: bool) -> int | None:
        """The answer's trial, or None if it is already there."""
        place = (chain, row.attempt)
        if self.unmatched:
            # The same text is the same answer, even if it was read otherwise when it was stored.
            stored = outcome if self.unmatched[*place, outcome] else self.by_text.get((*place, text), outcome)
            if self.unmatched[*place, stored]:
                self.unmatched[*place, stored] -= 1
                self.stored_ids.pop(place, None)  # this import has confirmed it, and so cannot correct it too
                return None
        if place in self.failures:
            self.retried.append(self.failures.pop(place))
        elif row.is_a_mark and place in self.stored_ids:
            self.corrected.append(self.stored_ids.pop(place))
            self.unmatched[*place, self.first[place]] = 0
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
