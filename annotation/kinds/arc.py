from collections.abc import Sequence
from itertools import chain
from typing import Annotated, Any

import msgspec
from django.http import Http404, QueryDict

from annotation.studies.page import Incomplete, Page, Showing, text_field
from annotation.studies.protocol import Count, Line, Positive, Protocol
from benchmarks.errors import counted
from benchmarks.kinds.arc.grids import Grid, read_grid
from benchmarks.kinds.arc.kind import KIND
from benchmarks.kinds.arc.puzzles import puzzle_of, solution_of
from benchmarks.questions.types import Choice
from benchmarks.store.db import to_json
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer
from benchmarks.store.rows import Role, Status

MOST_ACTIONS = 5000
DIGITS = bytes.maketrans(bytes(range(10)), b"0123456789")
Word = Annotated[str, msgspec.Meta(pattern=r"^[\w ,|-]{0,4000}$")]
# Milliseconds on the item, the action, and what changed: see docs/grids.md.
decode_actions = msgspec.json.Decoder(
    Annotated[list[tuple[int, Word, Word]], msgspec.Meta(max_length=MOST_ACTIONS)]
).decode


class ArcProtocol(Protocol, frozen=True, kw_only=True):
    title: Line = "Grid puzzles"
    raters_per_item: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 8
    items_per_rater: Positive = 14
    exclude_after_failed_checks: Count = 2
    attempts: Annotated[int, msgspec.Meta(ge=1, le=20)] = 3

    fixed = (*Protocol.fixed, "attempts")
    help = Protocol.help | {"attempts": "At each puzzle. Models are compared at the same number."}

    @property
    def budget(self) -> int:
        return self.attempts


def packed(grid: Grid) -> str:
    return b"|".join(map(bytes, grid)).translate(DIGITS).decode()


def _fault(grid: Grid, solution: Grid) -> str:
    """Empty if the grid is right."""
    size = f"{len(grid)}×{len(grid[0])}"
    right_size = f"{len(solution)}×{len(solution[0])}"
    if size != right_size:
        return f"Wrong size: {size}, not {right_size}"
    wrong = sum(cell != right for cell, right in zip(chain(*grid), chain(*solution), strict=True))
    return f"{counted(wrong, 'cell')} wrong" if wrong else ""


class ArcPage(Page[ArcProtocol]):
    kind = KIND
    protocol = ArcProtocol
    noun = "Puzzle"
    styles = ("arc/arc.css",)
    scripts = ("arc/editor.js",)
    illustration = "kinds/arc/illustration.html"
    replay = "arc/replay.js"
    default_checks = 3
    ways_out = (Status.GAVE_UP, Status.FLAGGED)
    gives_feedback = True

    def instructions(self, protocol: ArcProtocol) -> str:
        return super().instructions(protocol) + (
            f"\nYou have **{counted(protocol.attempts, 'attempt')}** at each puzzle, and are told only whether an "
            "attempt was right. With your first attempt, describe the rule in your own words. If you cannot find "
            "it, you may give up on that puzzle and go on. If a puzzle itself is faulty, flag it as broken."
        )

    def questions(self, protocol: ArcProtocol) -> Sequence[Choice]:
        budgets = sorted({1, 2, 3, protocol.attempts})
        return (
            Choice.among(
                "What do you draw?", ("A copy of an example", "The output for the test input", "Any pattern"), right=1
            ),
            Choice.among(
                "When is an answer right?",
                ("If most cells match", "If the size matches", "If the size and every cell match"),
                right=2,
            ),
            Choice.among(
                "How many attempts do you have at each puzzle?",
                list(map(str, budgets)),
                right=budgets.index(protocol.attempts),
            ),
        )

    def show(self, item: InContext, showing: Showing, protocol: ArcProtocol) -> dict[str, Any]:
        puzzle = puzzle_of(item)
        test = puzzle.input
        return {
            "examples": [(packed(example.input), packed(example.output)) for example in puzzle.train],
            "test": packed(test),
            "grid": packed(showing.last or [[0] * len(test[0])] * len(test)),
            "needs_rule": self._needs_rule(showing),
            "attempt": "" if showing.role == Role.PRACTICE else f"Attempt {showing.attempt} of {protocol.attempts}",
        }

    def read(self, item: InContext, form: QueryDict, showing: Showing, protocol: ArcProtocol) -> Any:
        if self._needs_rule(showing) and not text_field(form, "explanation"):
            raise Incomplete("Please describe the rule before you submit.")
        return read_grid(text_field(form, "answer"))

    def _needs_rule(self, showing: Showing) -> bool:
        return showing.attempt == 1 and showing.role != Role.PRACTICE

    def detail(self, form: QueryDict, showing: Showing, protocol: ArcProtocol) -> dict[str, Any]:
        try:
            return {"actions": decode_actions(str(form.get("actions") or "[]"))}
        except msgspec.DecodeError:  # the answer matters more than its log
            return {"actions_refused": True}

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        solution = solution_of(item).output
        alike: dict[str, list[Answer]] = {}
        for answer in answers:
            if answer.value:
                alike.setdefault(to_json(answer.value), []).append(answer)
        grids = []
        for same in sorted(alike.values(), key=len, reverse=True):
            fault = _fault(same[0].value or [], solution)
            grids.append({"picture": f"answer-{same[0].id}", "fault": fault, "answers": same})
        return {"grids": grids}

    def picture(self, item: InContext, name: str) -> bytes:
        from benchmarks.kinds.arc import pictures

        solution = solution_of(item).output
        if name == "task":
            return pictures.task_png(puzzle_of(item), solution)
        number = name.removeprefix("answer-")
        answer = Answer.objects.filter(item_id=item.id, id=number).first() if number.isdecimal() else None
        if not answer or not answer.value:
            raise Http404
        return pictures.as_png(pictures.draw_grid(answer.value, solution))
