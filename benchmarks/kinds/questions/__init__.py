"""Benchmark questions: multiple choice, numbers and short answers, some with a long context."""

from collections.abc import Sequence
from typing import Any

import msgspec

from benchmarks.errors import UserError
from benchmarks.kind import Exhibit, Kind
from benchmarks.kinds.questions import bbq, graders, inspect_logs, lm_eval, plain, published
from benchmarks.kinds.questions.recipes import RECIPES
from benchmarks.kinds.questions.schema import LETTERS, Content, Solution
from benchmarks.rows import Graded, ItemRow

INSTRUCTIONS = """\
Answer each question as well as you can, from what you know and from any text that comes with it. \
**Do not look anything up.**

Some questions have options, of which you choose one. Others ask for a number or a few words: give just the answer.
"""


class Questions(Kind):
    name = "questions"
    title = "questions"
    methods = (
        "People's and models' answers were graded by the same program, under each benchmark's own rule. Giving up and "
        "running out of time counted as wrong. Accuracy is the mean over questions of the share correct, with 95% "
        "Wilson intervals on the effective sample size, clustered by participant and by question, passage or template. "
        "Gaps are paired by question, with Holm's correction."
    )
    readers = (
        bbq.read_bbq,
        lm_eval.read_samples,
        lm_eval.read_results,
        inspect_logs.read_inspect,
        published.read_lost_in_the_middle,
        published.read_truthfulqa,
        published.read_truthfulqa_choices,
        published.read_gsm8k_solutions,
        published.read_triviaqa,
        published.read_humaneval,
        published.read_humaneval_results,
        plain.read_questions,
        published.read_mmlu,
    )
    recipes = RECIPES
    group_by = ("variant", "category", "subject", "task")
    headline_tables = ("accuracy", "gap")

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        return graders.grade(item, reply)

    def answers_to(self, item: ItemRow) -> str:
        if choices := item.content.get("choices"):
            return f"a letter from A to {LETTERS[len(choices) - 1]}, or an option's text"
        return "a number" if item.solution["rule"] == "number" else "a few words"

    def instructions(self, asks: Sequence[str]) -> str:
        return INSTRUCTIONS

    def check(self, item: ItemRow) -> None:
        content, solution = msgspec.convert(item.content, Content), msgspec.convert(item.solution, Solution)
        has_options = solution.rule in ("choice", "share")
        if has_options != (1 < len(content.choices) <= len(LETTERS)) or (
            has_options and not set(solution.answers) <= set(content.choices)
        ):
            raise UserError(f"the options of {item.key} do not fit its answer")

    def exhibit(self, item: ItemRow) -> Exhibit:
        known = {"Right answers": item.solution.get("answers"), "Wrong answers": item.solution.get("wrong")}
        return Exhibit(
            "\n\n".join(filter(None, [item.content.get("context"), item.content["text"]])),
            "\n\n".join(f"**{name}:** {'; '.join(answers)}" for name, answers in known.items() if answers),
        )


KIND = Questions()
