from collections import Counter, defaultdict
from typing import Any

from msgspec.json import decode

from benchmarks.db import chunked, marks, query, to_json
from benchmarks.errors import UserError
from benchmarks.rows import AnswerRow, Status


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
                "SELECT item_id, source_id, respondent_id, trial, attempt, value, status, score, id, batch "
                f"FROM benchmarks_answer WHERE item_id IN ({marks(chunk)}) AND NOT superseded",
                chunk,
            ):
                chain, outcome = tuple(chain_ids), (value and to_json(decode(value)), status, score)
                self.first[chain, attempt] = outcome
                self.unmatched[chain, attempt, outcome] += stored_batch != batch
                self.trials[chain] = max(self.trials[chain], trial + 1)
                if status == Status.FAILED:
                    self.failures[chain, attempt] = answer_id

    def unrepeated(self, source_id: int) -> bool:
        """Whether unnamed people of this source gave these items answers that the import does not hold."""
        return any(count for (chain, *_), count in self.unmatched.items() if chain[1:] == (source_id, None))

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
