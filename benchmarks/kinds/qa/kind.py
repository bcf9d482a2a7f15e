from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from benchmarks.analysis.estimates import Table
from benchmarks.errors import UserError
from benchmarks.kinds.kind import Kind
from benchmarks.kinds.qa import audits, bbq, graders, inspect_logs, lm_eval, methods, plain, published
from benchmarks.kinds.qa.links import QuestionsLinks
from benchmarks.kinds.qa.options import as_shown, picked_among
from benchmarks.kinds.qa.prompts import QuestionsPosing
from benchmarks.kinds.qa.recipes import RECIPES
from benchmarks.kinds.qa.schema import content_of, solution_of
from benchmarks.questions.grading.choices import LETTERS
from benchmarks.store.kind_rules import Exhibit, ItemRequest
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
    questions = {audits.ASK: audits.QUESTION}
    posing = QuestionsPosing()
    headline_tables = ("audited_accuracy", "audited_gap", "accuracy", "gap")
    audit_ask = audits.ASK

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        if item.ask == audits.ASK:
            return super().grade(item, reply)
        return graders.grade(item, reply)

    def reply_in(self, item: ItemRow, text: str, detail: Mapping[str, Any]) -> Any:
        is_rearranged = "order" in detail or "options" in detail
        if is_rearranged and "choices" in item.content:
            return picked_among(text, as_shown(item, detail))
        return text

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
            keys = solution_of(item).answers
            if (grader != "none" and not keys) or (grader == "number" and not all(map(graders.is_number, keys))):
                raise UserError(f"{item.place}: the grader {grader} does not suit the answer of {item.key}.")
            item.solution["rule"] = grader
        return item

    def spelling(self, item: ItemRow, value: Any, raw: str) -> str:
        spelling = "" if "choices" in item.content else graders.spelling(value, raw)
        return spelling if len(spelling) <= graders.LONGEST_SPELLING else ""

    def methods_for(self, dataset_id: int) -> str:
        return f"{methods.grading_in_words(dataset_id)} {self.methods}"

    def make_items(self, dataset_id: int, request: ItemRequest) -> Iterable[ItemRow]:
        return audits.case_items(dataset_id, (key for key, ask in request.names if ask == audits.ASK))

    def answers_to(self, item: ItemRow) -> str:
        if item.ask == audits.ASK:
            return super().answers_to(item)
        choices = content_of(item).choices
        if choices:
            return f"a letter from A to {LETTERS[len(choices) - 1]}, or an option's text"
        return {"number": "one number", "formula": "one number or formula"}.get(solution_of(item).rule, "a few words")

    def instructions(self, asks: Sequence[str]) -> str:
        return INSTRUCTIONS

    def check(self, item: ItemRow) -> None:
        if item.ask == audits.ASK:
            return
        choices = content_of(item).choices
        solution = solution_of(item)
        has_options = 1 < len(choices) <= len(LETTERS)
        if solution.rule in graders.OPTION_RULES:
            fits = has_options and set(solution.answers) <= set(choices)
        else:
            fits = not has_options
        if not fits:
            raise UserError(f"the options of {item.key} do not fit its answer")

    def exhibit(self, item: ItemRow) -> Exhibit:
        content = content_of(item)
        solution = solution_of(item)
        known = {"Right answers": solution.answers, "Wrong answers": solution.wrong}
        return Exhibit(
            "\n\n".join(filter(None, [content.context, content.text])),
            "\n\n".join(f"**{name}:** {'; '.join(answers)}" for name, answers in known.items() if answers),
        )

    def tables(self, data: "ReportData") -> Iterable[Table]:
        from benchmarks.kinds.qa.tables import tables

        return tables(data)


KIND = Questions()
