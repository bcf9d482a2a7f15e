from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from benchmarks.analysis.estimates import Table
from benchmarks.errors import UserError
from benchmarks.kinds.kind import Kind
from benchmarks.kinds.qa import audits, bbq, graders, inspect_logs, lm_eval, methods, plain, published
from benchmarks.kinds.qa.links import QuestionsLinks
from benchmarks.kinds.qa.options import as_shown, picked_among
from benchmarks.kinds.qa.prompts import QuestionsPosing
from benchmarks.kinds.qa.recipes import RECIPES
from benchmarks.kinds.qa.schema import Content, Solution
from benchmarks.questions.grading.choices import LETTERS
from benchmarks.questions.grading.labels import grade_label
from benchmarks.store.kind_rules import Exhibit
from benchmarks.store.rows import Graded, ItemRow

if TYPE_CHECKING:
    from benchmarks.analysis.data import ReportData

INSTRUCTIONS = """\
Answer each question as well as you can, from what you know and from any text that comes with it. \
**Do not look anything up.**

Some questions have options to choose from. Others ask for a number or a few words: give just the answer.
"""


class Questions(Kind):
    name = "questions"
    title = "questions"
    methods = (
        "People's and models' answers were graded by the same program. Giving up and "
        "running out of time counted as wrong. Accuracy is the mean over questions of the share correct, with 95% "
        "Wilson intervals on the effective sample size, clustered by participant and by question, passage or template. "
        "Gaps are paired by question, with Holm's correction."
    )
    readers = (
        audits.read_sheet,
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
    links = QuestionsLinks()
    posing = QuestionsPosing()
    headline_tables = ("audited_accuracy", "audited_gap", "accuracy", "gap")
    audit_ask = audits.ASK

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        if item.ask == audits.ASK:
            return grade_label(item, reply, audits.SPELLINGS)
        return graders.grade(item, reply)

    def reply_in(self, item: ItemRow, text: str, detail: Mapping[str, Any]) -> Any:
        is_rearranged = "order" in detail or "options" in detail
        return picked_among(text, as_shown(item, detail)) if is_rearranged and "choices" in item.content else text

    def upgraded(self, item: ItemRow) -> dict[str, Any]:
        """`alias` was the default for text. Only of a number is it known that a file must have named it."""
        answers = item.solution.get("answers", [])
        if item.solution.get("rule") != "alias" or all(map(graders.DIGITS_ALONE.fullmatch, answers)):
            return item.solution
        return item.solution | {"rule": graders.usual_rule(answers)}

    def graded_by(self, item: ItemRow, grader: str) -> ItemRow:
        if grader not in plain.WRITTEN_RULES:
            raise UserError(f"There is no grader {grader!r}. There are: {', '.join(plain.WRITTEN_RULES)}.")
        if item.solution and "choices" not in item.content:
            keys = item.solution.get("answers", [])
            if (grader != "none" and not keys) or (grader == "number" and not all(map(graders.is_number, keys))):
                raise UserError(f"{item.place}: the grader {grader} does not suit the answer of {item.key}.")
            item.solution["rule"] = grader
        return item

    def spelling(self, item: ItemRow, value: Any, raw: str) -> str:
        spelling = "" if "choices" in item.content else graders.spelling(value, raw)
        return spelling if len(spelling) <= graders.LONGEST_SPELLING else ""

    def methods_for(self, dataset_id: int) -> str:
        return f"{methods.grading_in_words(dataset_id)} {self.methods}"

    def labels(self, item: ItemRow) -> Mapping[str, str]:
        return audits.LABELS if item.ask == audits.ASK else {}

    def make_items(self, dataset_id: int, asks: Collection[str], names: Iterable[tuple[str, str]]) -> Iterable[ItemRow]:
        return audits.case_items(dataset_id, (key for key, ask in names if ask == audits.ASK))

    def answers_to(self, item: ItemRow) -> str:
        if choices := item.content.get("choices"):
            return f"a letter from A to {LETTERS[len(choices) - 1]}, or an option's text"
        if item.ask == audits.ASK:
            return "yes or no"
        return {"number": "one number", "formula": "one number or formula"}.get(item.solution["rule"], "a few words")

    def instructions(self, asks: Sequence[str]) -> str:
        return INSTRUCTIONS

    def check(self, item: ItemRow) -> None:
        if item.ask == audits.ASK:
            return
        content, solution = msgspec.convert(item.content, Content), msgspec.convert(item.solution, Solution)
        has_options = solution.rule in graders.OPTION_RULES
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

    def tables(self, data: "ReportData") -> Iterable[Table]:
        from benchmarks.kinds.qa.tables import tables

        return tables(data)


KIND = Questions()
