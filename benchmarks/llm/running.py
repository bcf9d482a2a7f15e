"""Carrying out a run: a few calls at once, each answer stored as it comes, and nothing done twice."""

import random
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from benchmarks.errors import UserError, counted
from benchmarks.llm import keys
from benchmarks.llm.endpoint import Endpoint
from benchmarks.llm.failures import FATAL, Cause, Failure, Stopped
from benchmarks.llm.settings import Settings
from benchmarks.llm.tally import Tally
from benchmarks.llm.threads import Threads
from benchmarks.progress import OnProgress
from benchmarks.store import items
from benchmarks.store.db import exclusively
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer, Dataset, Source
from benchmarks.store.rows import AnswerRow, Status, Who, digest
from benchmarks.store.writing.batch import add_rows
from benchmarks.store.writing.options import Options
from benchmarks.store.writing.summary import Summary

Work = Callable[[Endpoint], list[AnswerRow]]  # runs in a thread, away from the database
Wanted = tuple[int, str]  # an answer: its item's id and its respondent
LOOK_SECONDS = 0.1  # between reports of progress, which is how a job learns that it was stopped
GRACE_SECONDS = 10  # for the calls that are under way when a run stops: they have been paid for


@dataclass
class Plan:
    source: str
    settings: Settings
    item_ids: Sequence[int]
    respondents: Sequence[str]  # an item is answered once by each
    work: Callable[[InContext, str], Work]
    calls: tuple[int, int]  # for one answer, at least and at most
    about: str = ""
    attempts: int = 1


class Unfinished(UserError):
    """The run ended with answers that another run could get."""


class Outcome(NamedTuple):
    """Of the work on one answer. It has no rows if the run ended first."""

    wanted: Wanted
    rows: list[AnswerRow]
    failure: Failure | None = None


class Run:
    def __init__(self, dataset: Dataset, plan: Plan, key_endpoints: Collection[str] | None = None) -> None:
        """With `key_endpoints`, the key goes to no others."""
        settings = plan.settings
        self.why_no_key = keys.why_withheld(settings.base_url, key_endpoints)
        self.dataset = dataset
        self.plan = plan
        self.shaping = self.plan.settings.that_shape_answers()
        ids = sorted(self.plan.item_ids)
        if not ids:
            raise UserError(f"{dataset.name} has no items that fit this run.")
        # Shuffled whole, so that a larger limit adds to a smaller one, and a run that is stopped is a random sample.
        random.Random(settings.seed).shuffle(ids)
        self.item_ids = ids[: settings.limit or None]
        self.dataset.refresh_from_db()
        self.find_what_is_left()

    def find_what_is_left(self) -> None:
        self.dropped_earlier = self._earlier_settings().get("dropped", [])
        answers = Answer.objects.of(self.dataset.id).filter(source__name=self.plan.source)
        answered = answers.exclude(status=Status.FAILED).values_list("item_id", "respondent__name")
        done = {(item_id, respondent or "") for item_id, respondent in answered}
        failed = answers.current().filter(status=Status.FAILED)
        self.failed_earlier: dict[Wanted, int] = {}  # the ids of their rows
        too_long = set()
        for item_id, respondent, row_id, detail in failed.values_list("item_id", "respondent__name", "id", "detail"):
            self.failed_earlier[item_id, respondent or ""] = row_id
            if self._is_still_too_long(detail or {}):
                too_long.add((item_id, respondent or ""))
        every = [(item_id, respondent) for item_id in self.item_ids for respondent in self.plan.respondents]
        missing = [wanted for wanted in every if wanted not in done]
        self.left = [wanted for wanted in missing if wanted not in too_long]
        # Last, so that items that always fail cannot stop the run before it reaches the others.
        self.left.sort(key=lambda wanted: wanted in self.failed_earlier)
        self.already_stored = len(every) - len(missing)
        self.too_long = len(missing) - len(self.left)

    def _earlier_settings(self) -> dict[str, Any]:
        """Those that the stored answers were got with. This run must have the same."""
        source = Source.objects.filter(dataset=self.dataset, name=self.plan.source).first()
        if not source:
            return {}
        if source.who not in (Who.MODEL, ""):
            raise UserError(f"{source.name!r} is the name of people in this dataset. Give the run a `label`.")
        earlier = source.settings.get(self.plan.about, {})
        for name, value in self.shaping.items():
            if earlier.get(name, value) != value:
                raise UserError(
                    f"{source.name} began with `{name}` at {earlier[name]}, and this run has {value}. "
                    "Use the same, or give this run a `label` of its own."
                )
        return earlier

    def _is_still_too_long(self, detail: dict[str, Any]) -> bool:
        """It may fit under other settings, such as a lower `max_tokens`."""
        if self.plan.settings.retry_too_long or detail.get("cause") != Cause.TOO_LONG:
            return False
        return self.shaping.items() <= detail.get("settings", {}).items()

    def forecast(self) -> str:
        plan = self.plan
        left = len(self.left)
        fewest, most = (left * calls for calls in plan.calls)
        calls = counted(most, "call") if fewest == most else f"from {fewest:,} to {most:,} calls"
        counts = [f"{counted(left, 'answer')} to get"]
        if self.already_stored:
            counts.append(f"{self.already_stored:,} already stored")
        if self.too_long:
            counts.append(f"{self.too_long:,} too long for the model")
        return (
            f"{plan.source}, {plan.about}: {', '.join(counts)}. "
            f"That takes {calls} to {plan.settings.base_url}, {plan.settings.concurrency} at once. {self.why_no_key}"
        ).rstrip()

    def carry_out(self, progress: OnProgress) -> list[str]:
        """What to tell the user."""
        key = "" if self.why_no_key else keys.key_to_send()
        with exclusively(f"run-{digest(self.dataset.id, self.plan.source)}"):
            self.find_what_is_left()  # the same run may have been started twice
            self.tally = Tally(Summary(self.dataset.name, self.dataset.kind.title), self.too_long, self.why_no_key)
            self.endpoint = Endpoint(self.plan.settings, key, self.dropped_earlier)
            with closing(self.endpoint.client):
                self._work_through(progress)
        lines = self.tally.lines(self.endpoint)
        if self.tally.is_unfinished:
            raise Unfinished("\n".join(lines))
        return lines

    def _work_through(self, progress: OnProgress) -> None:
        endpoint = self.endpoint
        threads = Threads[Outcome]()
        waiting = iter(self.left)
        done = 0
        grace = GRACE_SECONDS
        unstored: list[Outcome] = []
        try:
            while done < len(self.left) and not endpoint.stopped.is_set():
                progress(f"Asking the model ({counted(endpoint.tokens, 'token')})", done, len(self.left))
                for wanted in islice(waiting, self.plan.settings.concurrency - threads.busy):
                    item = items.load(wanted[0])
                    threads.start(partial(self._answer, wanted, item, self.plan.work(item, wanted[1])))
                self._store(unstored)  # while the next calls are under way
                unstored.clear()
                unstored += threads.finished(LOOK_SECONDS)
                done += len(unstored)
                self._count(unstored)
        except KeyboardInterrupt:
            grace = 0  # somebody is waiting at the terminal
            raise
        finally:
            endpoint.stopped.set()
            self._store(unstored)
            late = threads.rest(grace)
            self._count(late)
            self._store(late)

    def _answer(self, wanted: Wanted, item: InContext, work: Work) -> Outcome:
        """Runs in a thread."""
        try:
            return Outcome(wanted, work(self.endpoint))
        except Stopped:
            return Outcome(wanted, [])
        except Failure as failure:
            if failure.cause in FATAL:
                return Outcome(wanted, [], failure)
            row = AnswerRow(item.key, None, ask=item.ask, respondent=wanted[1], status=Status.FAILED)
            row.detail = failure.detail()
            return Outcome(wanted, [row], failure)

    def _count(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            self.tally.count(self.plan.source, outcome.rows, outcome.failure)
        if self.tally.gave_up:
            self.endpoint.stopped.set()

    def _store(self, outcomes: Sequence[Outcome]) -> None:
        plan = self.plan
        rows = []
        settings = dict(self.shaping)
        if self.endpoint.dropped:
            settings["dropped"] = self.endpoint.dropped
        for outcome in outcomes:
            for row in outcome.rows:
                row.source = plan.source
                row.budget = plan.attempts
                row.place = row.key
                row.detail = row.detail | {"settings": settings | {"base_url": plan.settings.base_url}}
                if outcome.failure and outcome.wanted in self.failed_earlier:
                    # An import would take it for a repeat, and keep the earlier cause.
                    Answer.objects.filter(id=self.failed_earlier[outcome.wanted]).update(detail=row.detail)
                else:
                    rows.append(row)
        if not rows:
            return
        stored = add_rows(self.dataset.name, self.dataset.kind, rows, Options(provisional=self.dataset.provisional))
        self.tally.summary.items += stored.items
        if any(row.status != Status.FAILED for row in rows):
            self._remember(settings)

    def _remember(self, settings: dict[str, Any]) -> None:
        source = Source.objects.get(dataset=self.dataset, name=self.plan.source)
        if source.settings.get(self.plan.about) != settings:
            source.settings[self.plan.about] = settings
            source.save(update_fields=["settings"])
