"""The schema of a study. A kind's page module may add settings and change defaults."""

from typing import Annotated

from msgspec import Meta, Struct

CONSENT = """\
You are invited to take part in a research study that compares people's answers with those of computer programs.

We store your answers, what you write, how long you take, and what you do in the task's controls. They may be \
published under a pseudonym. Please do not write anything that identifies you.

Taking part is voluntary, and you may stop at any time by closing this page.

Please work on your own, **without AI tools**: it is your own answers that we need, right or wrong.
"""

Count = Annotated[int, Meta(ge=0, le=1_000_000)]
Positive = Annotated[int, Meta(ge=1, le=1_000_000)]
Line = Annotated[str, Meta(max_length=500, pattern=r"^[^\x00-\x1f]*\Z")]
Text = Annotated[str, Meta(max_length=50_000, pattern=r"^[^\x00]*\Z")]


class Protocol(Struct, forbid_unknown_fields=True, frozen=True, kw_only=True):
    name: Annotated[str, Meta(pattern=r"^\w[\w.+ -]{0,79}\Z")]
    dataset: Line
    title: Line = "Research study"
    raters_per_item: Annotated[int, Meta(ge=1, le=1000)] = 3
    items_per_rater: Positive = 30
    sample: Count = 0
    only: dict[str, str] = {}
    practice: bool = True
    checks: Count | None = None
    exclude_after_failed_checks: Count = 0
    warning: Text = ""
    consent: Text = CONSENT
    instructions: Text = ""
    completion_code: Line = ""
    lease_minutes: Annotated[float, Meta(gt=0, le=100_000)] = 30
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0

    @property
    def budget(self) -> int:
        return 1

    @property
    def asks(self) -> list[str]:
        return [""]
