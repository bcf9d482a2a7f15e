"""The schema of a study. A kind's page module may add settings and change defaults."""

from typing import Annotated, ClassVar, Literal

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
Line = Annotated[str, Meta(max_length=500, pattern=r"^[^\x00-\x1f\ud800-\udfff]*\Z")]
Text = Annotated[str, Meta(max_length=50_000, pattern=r"^[^\x00\ud800-\udfff]*\Z")]
Code = Annotated[str, Meta(pattern=r"^[\w-]{0,40}\Z")]
Link = Annotated[str, Meta(max_length=2000, pattern=r"^(https?://[^\s\x00\ud800-\udfff]+)?\Z")]
Demographic = Literal["age", "gender", "education", "first_language", "country"]


class Protocol(Struct, forbid_unknown_fields=True, frozen=True, kw_only=True):
    name: Annotated[str, Meta(pattern=r"^\w[\w.+ -]{0,79}\Z")]
    dataset: Line
    raters_per_item: Annotated[int, Meta(ge=1, le=1000)] = 3
    items_per_rater: Positive = 30
    sample: Count = 0
    only: dict[Line, Line] = {}
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0

    title: Line = "Research study"
    warning: Text = ""
    consent: Text = CONSENT
    instructions: Text = ""
    demographics: list[Demographic] = []
    closing_comment: bool = False

    practice: bool = True
    checks: Count | None = None
    exclude_after_failed_checks: Count = 0
    attention_checks: Annotated[int, Meta(ge=0, le=20)] = 0
    lease_minutes: Annotated[float, Meta(gt=0, le=100_000)] = 30

    platform: Literal["link", "prolific"] = "link"
    id_parameter: Code = ""
    prolific_study_ids: list[Code] = []
    completion_code: Code = ""
    no_consent_code: Code = ""
    not_understood_code: Code = ""
    full_code: Code = ""
    redirect: Link = ""
    other_redirect: Link = ""
    payment: Annotated[float, Meta(ge=0, le=10_000)] = 0
    currency: Annotated[str, Meta(pattern=r"^[A-Z]{3}\Z")] = "GBP"

    # Changing one of these would change what the stored answers mean, or which slots there should be.
    fixed: ClassVar[tuple[str, ...]] = ("name", "dataset", "sample", "only", "seed", "platform", "currency")
    rising: ClassVar[tuple[str, ...]] = ("raters_per_item",)
    help: ClassVar[dict[str, str]] = {
        "name": "Heads this study's column in reports. Raters never see it.",
        "raters_per_item": "How many different people answer each item.",
        "items_per_rater": "Checks come on top of these.",
        "sample": "Use a random sample of about this many items. 0 uses all.",
        "only": "Use only the items with these tags, as tag=value.",
        "seed": "Decides the sample and the order of items.",
        "title": "The heading of the first page.",
        "warning": "A content warning, shown before consent. With one, raters may skip items.",
        "consent": "In Markdown. Replace it with the text that your ethics board approved.",
        "instructions": "In Markdown. Leave empty for the built-in instructions.",
        "demographics": "Optional questions at the end.",
        "closing_comment": "Invite a comment at the end.",
        "practice": "Practice items with feedback, then comprehension questions.",
        "checks": "Unmarked items with known answers, for each rater. Leave empty for the usual number.",
        "exclude_after_failed_checks": "From the analysis only, and reversibly. 0 never excludes.",
        "attention_checks": "Steps that say outright which answer to choose.",
        "lease_minutes": "After this long without a step, a rater's unanswered items go to others.",
        "platform": "A plain link also serves CloudResearch Connect, SONA and your own volunteers.",
        "id_parameter": "Plain link: the URL parameter with the person's id. Leave empty to make `id` optional.",
        "prolific_study_ids": "Prolific: if given, people from any other study are turned away.",
        "completion_code": "Leave empty to have one made.",
        "no_consent_code": "For those who decline. Made for you on Prolific.",
        "not_understood_code": "For those who fail the comprehension questions. Made for you on Prolific.",
        "full_code": "For those who find no room. Made for you on Prolific.",
        "redirect": "Plain link: where those who finish go. {id} and {code} are filled in.",
        "other_redirect": "Plain link: where everyone else goes.",
        "payment": "What the platform pays for finishing, such as 4.50. Used for the hourly rate and top-ups.",
        "currency": "Three letters, such as GBP or USD.",
    }

    @property
    def budget(self) -> int:
        return 1

    @property
    def time_limit(self) -> int:
        """Seconds for each item. 0: none."""
        return 0

    @property
    def asks(self) -> list[str]:
        return [""]
