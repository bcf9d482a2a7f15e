import re

from benchmarks.kinds.arc.grids import Grid
from benchmarks.kinds.arc.puzzles import puzzle_of
from benchmarks.llm.posing import Briefing, Posing, Prompt, sections
from benchmarks.llm.settings import Answering
from benchmarks.questions.types import Question
from benchmarks.store.items import InContext

FORM = (
    "First describe the rule, on a line that begins `Rule:`. End your reply with the test output, "
    "one row to a line, with spaces between the digits."
)
COLOURS = (
    "The picture shows each input above its output. Write colours as digits: 0 black, 1 blue, 2 red, 3 green, "
    "4 yellow, 5 grey, 6 pink, 7 orange, 8 light blue, 9 dark red."
)


def _digits(grid: Grid) -> str:
    return "\n".join(" ".join(map(str, row)) for row in grid)


def _rule(reply: str) -> str:
    rules = re.findall(r"(?im)^[ *#]{0,6}rule\**:\**(.*)", reply)
    return rules[-1].strip() if rules else ""


class ArcPosing(Posing):
    attempts = 3

    def prompt(
        self, item: InContext, question: Question, order: str, settings: Answering, briefing: Briefing
    ) -> Prompt:
        puzzle = puzzle_of(item)
        if settings.pictures:
            from benchmarks.kinds.arc.pictures import task_png  # it needs Pillow

            return Prompt(COLOURS, FORM, task_png(puzzle), explain=_rule)
        grids = {}
        for number, example in enumerate(puzzle.train, 1):
            grids[f"example_{number}_input"] = _digits(example.input)
            grids[f"example_{number}_output"] = _digits(example.output)
        text = "Each digit is a colour.\n\n" + sections(**grids, test_input=_digits(puzzle.input))
        return Prompt(text, FORM, explain=_rule)
