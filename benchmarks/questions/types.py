"""The types of question. Each reads its own answers, and says how it is put to a person and to a model."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

from msgspec import Struct

from benchmarks.files.records import as_text
from benchmarks.questions.grading.labels import grade_label, spellings
from benchmarks.questions.grading.stated import to_this_question
from benchmarks.questions.grading.texts import is_alias, stated_text
from benchmarks.store.rows import Graded, ItemRow, Status


class _Question(Struct, frozen=True, kw_only=True, tag_field="type", omit_defaults=True, dict=True):
    text: str = ""
    guidelines: str = ""  # in Markdown
    warning: str = ""  # shown before consent

    agreement: ClassVar[Literal["nominal", "ordinal"]] = "nominal"

    @property
    def instructions(self) -> str:
        """What respondents are told, in Markdown."""
        heading = f"**{self.text}**" if self.text else ""
        return " ".join(filter(None, [heading, self.guidelines]))


class _Labelled(_Question, frozen=True, kw_only=True):
    """A question that is answered with one of a few labels. A person gets a button for each."""

    @cached_property
    def labels(self) -> Mapping[str, str]:
        """Each label as it is stored, with the wording of its button."""
        raise NotImplementedError

    @cached_property
    def spellings(self) -> Mapping[str, str]:
        """Each way of writing a label, with that label."""
        return {label: label for label in self.labels}

    @property
    def expects(self) -> str:
        return " or ".join(self.labels)

    @property
    def prompt(self) -> str:
        """What a model is asked, after it has been shown the item."""
        offered = []
        for label, wording in self.labels.items():
            offered.append(label if label == wording.lower() else f"{label} ({wording.lower()})")
        return f"{self.text} End your reply with `Answer:` and one of: {', '.join(offered)}.".lstrip()

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        """Read a cell or a judge's reply, and score it if the item's solution has a `label`."""
        return grade_label(item, reply, self.spellings)


class Option(Struct, frozen=True, omit_defaults=True):
    label: str  # what is stored; in lower case and without spaces, if it is to be read from files and replies
    wording: str  # what a person sees
    spellings: str = ""  # other ways of writing it, with spaces between

    def __str__(self) -> str:
        return self.wording


class Choice(_Labelled, frozen=True, kw_only=True, tag="choice"):
    options: tuple[Option, ...]  # where a report needs a good outcome, it takes the first
    right: int | None = None  # the index of the right option, in a question that tests comprehension
    asks_for_worse: bool = False  # respondents choose the worse of two, although the stored label names the better

    @classmethod
    def among(cls, text: str, wordings: Sequence[str], right: int | None = None) -> Self:
        """With options that are stored as they are worded."""
        return cls(text=text, options=tuple(Option(wording, wording) for wording in wordings), right=right)

    @cached_property
    def labels(self) -> Mapping[str, str]:
        return {option.label: option.wording for option in self.options}

    @cached_property
    def spellings(self) -> Mapping[str, str]:
        return spellings(**{option.label: option.spellings for option in self.options})


class Scale(_Labelled, frozen=True, kw_only=True, tag="scale"):
    low: int
    high: int

    agreement = "ordinal"

    @cached_property
    def labels(self) -> Mapping[str, str]:
        return {str(point): str(point) for point in range(self.low, self.high + 1)}


class Text(_Question, frozen=True, kw_only=True, tag="text"):
    """A question that is answered in writing. A person gets a text box."""

    expects: str = "a few words"
    lines: int = 1  # the height of the box

    @property
    def labels(self) -> Mapping[str, str]:
        return {}

    @property
    def prompt(self) -> str:
        return f"{self.text} End your reply with `Answer:` and {self.expects}.".lstrip()

    def read(self, reply: Any) -> str:
        """The answer that a cell or a reply states."""
        return stated_text(to_this_question(as_text(reply).strip()))

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        """It is scored if the item's solution lists the right `answers`."""
        answer = self.read(reply)
        if not answer:
            return Graded(None, None, Status.UNREADABLE)
        if "answers" not in item.solution:
            return Graded(answer)
        return Graded(answer, float(is_alias(answer, item.solution["answers"])))


Question = Choice | Scale | Text
