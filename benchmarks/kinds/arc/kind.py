from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from benchmarks.analysis.estimates import Table
from benchmarks.files.records import Record
from benchmarks.kinds.arc import readers
from benchmarks.kinds.arc.grids import read_grid
from benchmarks.kinds.arc.prompts import ArcPosing
from benchmarks.kinds.arc.puzzles import puzzle_of, solution_of
from benchmarks.kinds.kind import Kind
from benchmarks.questions.grading.stated import to_this_question
from benchmarks.questions.types import Text
from benchmarks.store.kind_rules import Exhibit
from benchmarks.store.rows import Graded, ItemRow, Status

if TYPE_CHECKING:
    from benchmarks.analysis.data import ReportData

INSTRUCTIONS = """\
Each puzzle shows a few **examples**. In each, a hidden rule turns the input grid into the output grid.

Work out the rule, and apply it to the **test input** to make its output. An answer is right only if it has the right \
height and width, and every cell has the right colour.
"""


class Arc(Kind):
    name = "arc"
    title = "grid puzzles"
    methods = (
        "People's and models' grids were graded by the same program, as right only if the size and every cell matched. "
        "Giving up counted as wrong. Accuracy is the mean over test inputs of the share solved, with 95% Wilson "
        "intervals on the effective sample size, clustered by task and by participant. Gaps are paired by input, at "
        "equal attempts, with Holm's correction."
    )
    readers = readers.READERS
    report_options = ("attempts",)
    group_by = ("concept",)
    posing = ArcPosing()
    questions = {"": Text(expects="a grid of up to 30 by 30 digits")}

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        grid = read_grid(to_this_question(reply) if isinstance(reply, str) else reply)
        if not grid:
            return Graded(None, 0.0, Status.UNREADABLE)
        # Not decoded: that would check every cell of the solution again for each answer.
        return Graded(grid, float(grid == item.solution["output"]))

    def check(self, item: ItemRow) -> None:
        readers.check_item(item)

    def instructions(self, asks: Sequence[str]) -> str:
        return INSTRUCTIONS

    def exhibit(self, item: ItemRow) -> Exhibit:
        from benchmarks.kinds.arc.pictures import task_png

        concept = item.tags.get("concept", "")
        return Exhibit(
            "Describe the rule that turns each upper grid into the one below it.",
            f"The puzzle was made to test the concept **{concept}**." if concept else "",
            task_png(puzzle_of(item), solution_of(item).output),
        )

    def key_of(self, record: Record) -> str:
        return readers.item_key(record.name("item").removesuffix(".json"), record.integer("test", 0))

    def name_columns(self, key: str) -> dict[str, Any]:
        task, _, test = key.rpartition("/")
        return {"item": task, "test": int(test or 0)}

    def tables(self, data: "ReportData") -> Iterable[Table]:
        from benchmarks.kinds.arc.tables import tables

        return tables(data)


KIND = Arc()
