"""Items and answers as plain values: what readers yield, graders take and pages show."""

import hashlib
from enum import StrEnum
from typing import Any, NamedTuple

from msgspec import Struct

from benchmarks.store.db import to_json


class Role(StrEnum):
    SCORED = "scored"
    CHECK = "check"
    PRACTICE = "practice"
    SUBJECT = "subject"  # not put to raters itself: other items are made from it, or show it as their parent
    RETIRED = "retired"  # a researcher took it out of reports, exports and studies
    WITHDRAWN = "withdrawn"  # it showed the answer of someone who has been erased


class Status(StrEnum):
    ANSWERED = "answered"
    GAVE_UP = "gave_up"
    TIMED_OUT = "timed_out"
    REFUSED = "refused"
    CUT_OFF = "cut_off"
    UNREADABLE = "unreadable"
    FAILED = "failed"
    SKIPPED = "skipped"
    FLAGGED = "flagged"
    UNATTEMPTED = "unattempted"


# These say nothing about the respondent's ability. Every other status but ANSWERED scores 0.
MISSING = (Status.FAILED, Status.SKIPPED, Status.FLAGGED, Status.UNATTEMPTED)


class Who(StrEnum):
    PEOPLE = "people"
    MODEL = "model"
    ADJUDICATOR = "adjudicator"


class ItemRow(Struct, array_like=True, gc=False):
    key: str
    content: dict[str, Any]
    solution: dict[str, Any] = {}
    ask: str = ""
    tags: dict[str, str] = {}  # in a row from a file, an empty value stands for an empty cell
    role: str = Role.SCORED
    parent: str = ""  # the key of the subject that is shown with this item
    cluster: str = ""  # items that are not independent; empty: the parent's, or else the key
    family: str = ""  # one person sees at most one item of a family; empty: no such rule
    bundle: str = ""  # items that one person is shown in a row; empty: none
    identity: str = ""  # what makes it this item, whatever a file calls it
    id: int = 0
    merge: bool = False  # on import, become another name for a stored item of the same identity
    place: str = ""

    def digest(self) -> str:
        return digest(self.content, self.solution, self.parent)


class AnswerRow(Struct, array_like=True, gc=False):
    key: str
    reply: Any  # text or an already structured value; None where only a verdict was kept
    source: str = ""
    who: str = Who.MODEL
    ask: str = ""
    respondent: str = ""
    attempt: int = 1
    status: str = ""
    verdict: float | None = None
    budget: int = 0  # 0: the file does not say
    cuttable: bool = True
    included: bool | None = None  # None: the file does not say
    confidence: float | None = None
    confidence_before: float | None = None
    seconds: float | None = None
    explanation: str = ""
    raw: str = ""
    detail: dict[str, Any] = {}
    protocol_version: int | None = None
    is_exported: bool = False  # its reply is a value that was read here before
    ruling: float | None = None  # a researcher's grade, in place of the rule's
    former: dict[str, Any] | None = None
    audit: str | None = None
    audit_chance: float | None = None
    is_a_mark: bool = False  # on an audit sheet: it must be a person's, and corrects any earlier one of theirs
    is_withdrawn: bool = False  # its item is, and so cannot be made again where it is lacking
    is_gathered: bool = False  # from a row for each of its parts, of which the file may hold only some
    was_removed: bool = False  # it comes from the saved copy of answers that were removed
    referred_to: dict[str, Any] = {}  # of its item's content, as it was then
    exported_score: float | None = None
    likely_source: str = ""  # a model's name that the user's own choice overrides
    place: str = ""


class Remark(NamedTuple):
    """Something that the import's summary counts, with an example."""

    text: str
    example: str = ""


class Credit(NamedTuple):
    text: str
    licence: str


class SourceDesign(NamedTuple):
    """How a study that was run in another installation chose its items: a `design.Design`."""

    source: str
    design: Any


class OwnQuestion(NamedTuple):
    """One that a user defined in another installation, as `Dataset.questions` holds it."""

    ask: str
    question: dict[str, Any]


class Graded(NamedTuple):
    value: Any
    score: float | None = None
    status: str = Status.ANSWERED
    confidence: float | None = None
    overruled: str | None = None  # the rule's verdict, where a researcher has set it aside

    def overruled_to(self, score: float | None) -> "Graded":
        return self._replace(score=score, overruled=self.overruled or verdict_of(self.score))


def verdict_of(score: float | None) -> str:
    if score is None:
        return "ungraded"
    return "right" if score > 0.5 else "wrong"


Row = ItemRow | AnswerRow | Remark | Credit | SourceDesign | OwnQuestion


def digest(*parts: object) -> str:
    return hashlib.blake2b(to_json(parts).encode(), digest_size=8).hexdigest()
