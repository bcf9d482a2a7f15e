"""A participant's place in a study. It is read and written once a request, in one statement each."""

import time
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import msgspec
from msgspec import Struct

from annotation.studies.models import rules_for
from annotation.studies.page import Showing
from annotation.studies.rules import Rules
from benchmarks.store import items
from benchmarks.store.db import execute, on_postgres, query
from benchmarks.store.models import Item
from benchmarks.store.rows import Role


class Stage(StrEnum):
    CONSENT = "consent"
    INSTRUCTIONS = "instructions"
    PRACTICE = "practice"
    QUESTIONS = "questions"
    TASK = "task"
    ATTENTION = "attention"
    SURVEY = "survey"
    END = "end"


class Ending(StrEnum):
    COMPLETE = "complete"
    NO_CONSENT = "no_consent"
    NOT_UNDERSTOOD = "not_understood"
    FULL = "full"  # not final: there may be room when they come back


class Lease(Struct, array_like=True):
    slot: int  # 0: the item is shown without one
    item: int
    family: int


class Conduct(Struct, omit_defaults=True):
    """Running counts, from which flags are worked out. Never what was typed, nor when."""

    seconds: float = 0
    last_press: str = ""
    run: int = 0  # of the same answer
    longest_run: int = 0
    pasted: int = 0  # characters
    untyped: int = 0
    failed_attention: int = 0


class Progress(Struct, omit_defaults=True):
    step: int = 0  # counts accepted forms; each form names the step that it is for
    shown_step: int = -1
    last_form: str = ""  # a digest, to tell a repeated submission from a stale one
    notice: tuple[str, str] | None = None  # tone and text
    consented: float = 0
    practised: int = 0
    question_tries: int = 0
    done: int = 0  # items and checks
    rated: int = 0  # items alone
    checks: dict[int, int] = {}  # the value of `done` at which to show which item; 0 for an attention check
    failed_checks: list[int] = []
    conduct: Conduct = msgspec.field(default_factory=Conduct)
    leases: list[Lease] = []
    position: int = 0  # of the last slot that they took
    showing: Showing | None = None
    previous: Showing | None = None  # the one that may still be corrected
    correcting: bool = False

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @property
    def on_screen(self) -> Showing | None:
        return self.previous if self.correcting else self.showing


decode_progress = msgspec.json.Decoder(Progress).decode
SELECT = """
    SELECT p.id, p.token, p.respondent_id, r.included, p.stage, p.ending, s.state, p.progress, s.slug, p.version
    FROM annotation_participant p JOIN annotation_study s ON s.id = p.study_id
    JOIN benchmarks_respondent r ON r.id = p.respondent_id
"""


@dataclass(slots=True)
class Rater:
    id: int
    token: str
    respondent_id: int
    included: bool
    stage: str
    ending: str
    study_state: str
    progress: Progress
    rules: Rules
    now: float = field(default_factory=time.time)
    _item: items.InContext | None = None

    @staticmethod
    def locked(where: str, params: list[Any], wait: bool = True) -> list["Rater"]:
        """Call inside a transaction. On SQLite the transaction itself is the lock."""
        sql = f"{SELECT} WHERE {where}"
        if on_postgres():
            sql += " FOR NO KEY UPDATE OF p, r"
            if not wait:
                sql += " SKIP LOCKED"
        raters = []
        for rater_id, token, respondent_id, included, stage, ending, state, stored, slug, version in query(sql, params):
            progress = decode_progress(stored)
            rules = rules_for(slug, version)
            raters.append(Rater(rater_id, token, respondent_id, included, stage, ending, state, progress, rules))
        return raters

    @property
    def is_preview(self) -> bool:
        return not self.id

    @property
    def guard(self) -> str:
        """Another site cannot know this, so it also does the work of a CSRF token."""
        return self.token[:12]

    @property
    def step(self) -> str:
        return f"{self.guard}.{self.progress.step}"

    @property
    def can_skip(self) -> bool:
        return bool(self.rules.protocol.warning) and not self.progress.correcting

    def item(self, item_id: int) -> items.InContext:
        if not self._item or self._item.id != item_id:
            self._item = items.load(item_id)
        return self._item

    def is_gone(self, item_id: int) -> bool:
        """Whether the item has been deleted, or is about to be. It costs no query if the step needs the item anyway."""
        try:
            self.item(item_id)
        except Item.DoesNotExist:
            return True
        return False

    def is_outdated(self, showing: Showing) -> bool:
        return self.is_gone(showing.item) or self.item(showing.item).revision != showing.revision

    def is_in_use(self, item_id: int) -> bool:
        """Whether the item may still be put before anyone."""
        return not self.is_gone(item_id) and self.item(item_id).role not in (Role.RETIRED, Role.WITHDRAWN)

    def save_own_step(self) -> None:
        """Save what the rater did, which renews their leases."""
        lease_until = None
        if self.stage not in (Stage.CONSENT, Stage.END):
            lease_until = self.now + self.rules.protocol.lease_minutes * 60
        self._update(
            ", lease_until = %s, last_seen = CASE WHEN stage = 'end' THEN last_seen ELSE %s END",
            lease_until,
            self.now,
        )

    def save(self, lease_ended: bool = False) -> None:
        """Save what was done to the rater."""
        self._update(", lease_until = NULL" if lease_ended else "")

    def _update(self, more: str, *params: Any) -> None:
        execute(
            f"UPDATE annotation_participant SET stage = %s, ending = %s, progress = %s{more} WHERE id = %s",
            [str(self.stage), str(self.ending), self.progress.to_json(), *params, self.id],
        )
