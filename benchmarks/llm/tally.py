"""How a run is going, and what it says at its end."""

from collections import defaultdict
from collections.abc import Sequence

from benchmarks.errors import counted, some
from benchmarks.llm.endpoint import Endpoint
from benchmarks.llm.failures import FATAL, OF_ONE_PROMPT, TITLES, Cause, Failure
from benchmarks.store.rows import AnswerRow, Status
from benchmarks.store.writing.summary import Summary

MOST_FAILURES_IN_A_ROW = 20
BULLET = "- "  # begins the line of each cause


class Tally:
    def __init__(self, summary: Summary, too_long_earlier: int, why_no_key: str) -> None:
        self.summary = summary
        self.too_long_earlier = too_long_earlier
        self.why_no_key = why_no_key
        self.failed_keys: dict[Cause, list[str]] = defaultdict(list)
        self.messages: dict[Cause, str] = {}  # the latest of each
        self.fatal: Failure | None = None
        self.in_a_row = 0
        self.gave_up = False

    @property
    def is_unfinished(self) -> bool:
        """Whether another run could get more."""
        return bool(self.fatal or self.failed_keys.keys() - {Cause.TOO_LONG})

    def count(self, source: str, rows: Sequence[AnswerRow], failure: Failure | None) -> None:
        if failure and failure.cause in FATAL:
            self.fatal = failure
        elif failure:
            self._count_failure(rows[0].key, failure)
        else:
            for row in rows:
                self._count_answer(source, row)

    def _count_failure(self, key: str, failure: Failure) -> None:
        self.failed_keys[failure.cause].append(key)
        self.messages[failure.cause] = str(failure)
        if failure.cause not in OF_ONE_PROMPT:
            self.in_a_row += 1
        if self.in_a_row >= MOST_FAILURES_IN_A_ROW:
            self.gave_up = True

    def _count_answer(self, source: str, row: AnswerRow) -> None:
        self.in_a_row = 0
        self.summary.answers[source] += 1
        if row.status in (Status.REFUSED, Status.CUT_OFF, Status.UNREADABLE):
            self.summary.remark(f"replies that were {row.status.replace('_', ' ')}", row.key)
        if any(row.detail[name]["value"] is None for name in ("confidence", "confidence_before") if name in row.detail):
            self.summary.remark("answers for which no confidence could be got", row.key)

    def lines(self, endpoint: Endpoint) -> list[str]:
        """What matters most comes first."""
        stored = [*self.summary.lines(), f"{counted(endpoint.calls, 'call')} used {counted(endpoint.tokens, 'token')}."]
        if endpoint.dropped:
            stored.append(f"Dropped, because the endpoint does not accept it: {', '.join(endpoint.dropped)}.")
        if not self.is_unfinished:
            return [*stored, *self._failures(), *self._too_long()]
        lines = [*self._why_it_stopped(endpoint), *self._failures(), *self._too_long(), *stored]
        if Cause.FORBIDDEN in self.failed_keys and self.why_no_key:
            lines.append(self.why_no_key)
        return lines

    def _why_it_stopped(self, endpoint: Endpoint) -> list[str]:
        if self.fatal:
            cause = self.fatal.cause
            advice = FATAL[cause]
            if cause == Cause.WRONG_KEY and self.why_no_key:
                advice = self.why_no_key
            return [f"{TITLES[cause]}, so the run stopped. {advice}", f"{endpoint.settings.base_url}: {self.fatal}."]
        if self.gave_up:
            return [f"{MOST_FAILURES_IN_A_ROW} answers in a row failed, and the run stopped there."]
        return []

    def _failures(self) -> list[str]:
        if not self.failed_keys:
            return []
        total = sum(map(len, self.failed_keys.values()))
        lines = [f"The endpoint failed on {counted(total, 'answer')}. They are missing, not wrong."]
        for cause, keys in sorted(self.failed_keys.items(), key=lambda entry: -len(entry[1])):
            examples = some(dict.fromkeys(keys), 3)
            lines.append(
                f"{BULLET}{TITLES[cause]}: {counted(len(keys), 'answer')} ({examples}). {self.messages[cause]}."
            )
        return lines

    def _too_long(self) -> list[str]:
        total = self.too_long_earlier + len(self.failed_keys.get(Cause.TOO_LONG, ()))
        if not total:
            return []
        return [f"Too long for the model: {counted(total, 'prompt')} in all. Later runs leave them out."]
