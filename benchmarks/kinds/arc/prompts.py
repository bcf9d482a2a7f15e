import re

from benchmarks.kinds.arc.grids import Grid
from benchmarks.llm.posing import Briefing, Posing, Prompt, sections
from benchmarks.llm.settings import Answering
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
    return "".join(re.findall(r"(?im)^[ *#]{0,6}rule\**:\**(.*)", reply)[-1:]).strip()


class ArcPosing(Posing):
    attempts = 3

    def prompt(self, item: InContext, order: str, settings: Answering, briefing: Briefing) -> Prompt:
        if settings.pictures:
            from benchmarks.kinds.arc.pictures import task_png  # it needs Pillow

            return Prompt(COLOURS, FORM, task_png(item.content), explain=_rule)
        examples = {
            f"example_{number}_{side}": _digits(pair[side])
            for number, pair in enumerate(item.content["train"], 1)
            for side in ("input", "output")
        }
        text = "Each digit is a colour.\n\n" + sections(**examples, test_input=_digits(item.content["input"]))
        return Prompt(text, FORM, explain=_rule)
