"""Carrying out a run: a few calls at once, each answer stored as it comes, and nothing done twice."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import Any

from benchmarks import items
from benchmarks.db import PUBLISHED, exclusively, query
from benchmarks.errors import UserError, counted
from benchmarks.importing.pipeline import Options, import_rows
from benchmarks.importing.summary import OnProgress, Summary
from benchmarks.items import InContext
from benchmarks.kinds import get_kind, kind_names
from benchmarks.llm.endpoint import Endpoint, Failure, check_url
from benchmarks.llm.posing import Briefing
from benchmarks.llm.settings import Settings
from benchmarks.models import Dataset, Source
from benchmarks.rows import AnswerRow, Status, Who, digest

Work = Callable[[Endpoint], list[AnswerRow]]  # runs in a thread, away from the database
MOST_FAILURES_IN_A_ROW = 20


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


class Run:
    def __init__(self, name: str, task: str, settings: Settings, briefing: Briefing) -> None:
        check_url(settings.base_url)
        self.dataset, self.task = _dataset_for(name, task), task
        self.plan: Plan = import_module(self.dataset.kind.model_tasks[task]).plan(self.dataset, settings, briefing)
        ids = sorted(self.plan.item_ids)
        if not ids:
            raise UserError(f"{name} has no items that fit this run.")
        # Shuffled whole, so that a larger limit adds to a smaller one, and a run that is stopped is a random sample.
        random.Random(settings.seed).shuffle(ids)
        self.item_ids = ids[: settings.limit or None]
        self.dataset.refresh_from_db()
        self.find_what_is_left()

    def find_what_is_left(self) -> None:
        plan, done = self.plan, set()
        if source := Source.objects.filter(dataset=self.dataset, name=plan.source).first():
            if source.who != Who.MODEL:
                raise UserError(f"{plan.source!r} is the name of people in this dataset. Give the run a `label`.")
            done = set(
                query(
                    "SELECT a.item_id, COALESCE(r.name, '') FROM benchmarks_answer a LEFT JOIN benchmarks_respondent r "
                    f"ON r.id = a.respondent_id WHERE a.source_id = %s AND a.status <> 'failed' AND a.{PUBLISHED}",
                    [source.id],
                )
            )
            earlier = source.settings.get(plan.about, {})
            for name, value in plan.settings.that_shape_answers().items():
                if earlier.get(name, value) != value:
                    raise UserError(
                        f"{plan.source} began with `{name}` at {earlier[name]}, and this run has {value}. "
                        "Use the same, or give this run a `label` of its own."
                    )
        self.left = [(item, who) for item in self.item_ids for who in plan.respondents if (item, who) not in done]

    def forecast(self) -> str:
        plan, left = self.plan, len(self.left)
        fewest, most = (left * calls for calls in plan.calls)
        calls = counted(most, "call") if fewest == most else f"from {fewest:,} to {most:,} calls"
        finished = len(self.item_ids) * len(plan.respondents) - left
        return (
            f"{plan.source}, {plan.about}: {counted(left, 'answer')} to get"
            + f", {finished:,} already stored" * bool(finished)
            + f". That takes {calls} to {plan.settings.base_url}, {plan.settings.concurrency} at once."
        )

    def carry_out(self, progress: OnProgress) -> list[str]:
        with exclusively(f"run-{digest(self.dataset.id, self.plan.source)}"):
            self.find_what_is_left()  # the same run may have been started twice
            self.summary, self.failures, self.in_a_row = (
                Summary(self.dataset.name, self.dataset.kind.title),
                list[str](),
                0,
            )
            self._work_through(endpoint := Endpoint(self.plan.settings), progress)
        lines = [*self.summary.lines(), f"{counted(endpoint.calls, 'call')} used {counted(endpoint.tokens, 'token')}."]
        if self.failures:
            stopped = " The run stopped there." * (self.in_a_row >= MOST_FAILURES_IN_A_ROW)
            lines.append(
                f"The endpoint failed on {counted(len(self.failures), 'answer')}: {self.failures[-1]}.{stopped}"
            )
            raise UserError("\n".join([*lines, "They are missing, not wrong. Start the same run again to go on."]))
        return lines

    def _work_through(self, endpoint: Endpoint, progress: OnProgress) -> None:
        waiting, done = iter(self.left), 0
        busy: dict[Future[list[AnswerRow]], AnswerRow] = {}
        with ThreadPoolExecutor(width := self.plan.settings.concurrency) as pool:
            try:
                while self.in_a_row < MOST_FAILURES_IN_A_ROW:
                    for item_id, respondent in islice(waiting, 2 * width - len(busy)):
                        item = items.load(item_id)
                        blank = AnswerRow(item.key, None, ask=item.ask, respondent=respondent, status=Status.FAILED)
                        busy[pool.submit(self.plan.work(item, respondent), endpoint)] = blank
                    progress(f"Asking the model ({counted(endpoint.tokens, 'token')})", done, len(self.left))
                    if not busy:
                        break
                    finished = wait(busy, 1, FIRST_COMPLETED).done
                    self._store({future: busy[future] for future in finished})
                    done += len([busy.pop(future) for future in finished])
            finally:  # what is under way has been paid for
                endpoint.stopped = True
                pool.shutdown(cancel_futures=True)
                self._store({f: row for f, row in busy.items() if not f.cancelled() and not f.exception()})

    def _store(self, finished: dict[Future[list[AnswerRow]], AnswerRow]) -> None:
        rows: list[AnswerRow] = []
        for future, blank in finished.items():
            try:
                rows += future.result()
                self.in_a_row = 0
            except Failure as failure:
                self.failures.append(str(failure))
                self.in_a_row += 1
                blank.detail = {"error": str(failure)}
                rows.append(blank)
        if rows:
            self._import(rows)

    def _import(self, rows: Sequence[AnswerRow]) -> None:
        plan, answered = self.plan, False
        shaping: dict[str, Any] = plan.settings.that_shape_answers()
        for row in rows:
            row.source, row.budget, row.place = plan.source, plan.attempts, row.key
            row.detail = row.detail | {"settings": shaping | {"base_url": plan.settings.base_url}}
            answered |= row.status != Status.FAILED
            if row.status in (Status.REFUSED, Status.CUT_OFF, Status.UNREADABLE):
                self.summary.remark(f"replies that were {row.status.replace('_', ' ')}", row.key)
        stored = import_rows(self.dataset.name, self.dataset.kind, rows, Options(provisional=self.dataset.provisional))
        self.summary.items += stored.items
        self.summary.answers[plan.source] += sum(row.status != Status.FAILED for row in rows)
        source = Source.objects.get(dataset=self.dataset, name=plan.source)
        if answered and plan.about not in source.settings:
            source.settings[plan.about] = shaping
            source.save(update_fields=["settings"])


def _dataset_for(name: str, task: str) -> Dataset:
    """A dataset of responses that is still open to several kinds goes to the one that has this task."""
    dataset = Dataset.named(name)
    if task not in dataset.kind.model_tasks:
        import_rows(name, next(kind for kind in map(get_kind, kind_names()) if task in kind.model_tasks), ())
    return Dataset.named(name)
