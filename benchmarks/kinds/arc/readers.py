"""ARC tasks and stored outputs, in the layouts that they are published in."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from benchmarks.errors import UserError, quoted
from benchmarks.files.documents import Document, Table, reads_table
from benchmarks.files.records import Record
from benchmarks.kinds.arc.grids import Grid, as_grid
from benchmarks.store.rows import AnswerRow, Credit, ItemRow, Remark, Role, Row, Who

WORKBOOK_MODELS = {
    "first_place_arc_kaggle": "Kaggle first place",
    "second_place_arc_kaggle": "Kaggle second place",
    "gpt_4,_temperature_0": "GPT-4 (T=0)",
    "gpt_4,_temperature_0.5": "GPT-4 (T=0.5)",
}


def item_key(task: str, test: int) -> str:
    return f"{task}/{test}"


def _is_task(value: Any) -> bool:
    return isinstance(value, dict) and "train" in value and "test" in value


def _is_attempts(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(entry, dict) and "attempt_1" in entry for entry in value)


def _grid(value: Any, where: str) -> Grid:
    if grid := as_grid(value):
        return grid
    raise UserError(f"{where} is not a rectangle of the digits 0 to 9, from 1x1 to 30x30")


def _items(name: str, task: dict[str, Any], outputs: list[Any], tags: dict[str, str], role: Role) -> Iterator[ItemRow]:
    if not task["train"] or not task["test"]:
        raise UserError(f"{name} needs at least one demonstration and one test input")
    if len(outputs) != len(task["test"]) or None in outputs:
        raise UserError(f"{name} lacks the output of a test input, so its answers could not be graded")
    train = [
        {side: _grid(pair[side], f"the {side} of demonstration {index}") for side in ("input", "output")}
        for index, pair in enumerate(task["train"])
    ]
    for index, (pair, output) in enumerate(zip(task["test"], outputs, strict=True)):
        content = {"train": train, "input": _grid(pair["input"], f"test input {index}")}
        solution: dict[str, Any] = {"output": _grid(output, f"test output {index}")}
        if role == Role.PRACTICE and "hint" in task:
            solution["why"] = str(task["hint"])
        yield ItemRow(item_key(name, index), content, solution, tags=tags, role=role, cluster=name, family=name)


def read_task(document: Document) -> Iterable[Row] | None:
    if not _is_task(task := document.json):
        return None
    name, folder = document.path.name.rsplit(".", 1)[0], document.path.resolve().parent.name
    role, tags = Role.SCORED, {"split" if folder.lower() in ("training", "evaluation") else "concept": folder}
    if name.lower().endswith("minimal") or folder.lower() in ("minimaltasks", "checks"):
        role, tags = Role.CHECK, {}
    elif folder.lower() == "practice":
        role, tags = Role.PRACTICE, {}
    return _items(name, task, [pair.get("output") for pair in task["test"]], tags, role)


def read_kaggle_challenges(document: Document) -> Iterable[Row] | None:
    def rows(tasks: dict[str, Any]) -> Iterator[Row]:
        solutions_name = document.path.name.replace("challenges", "solutions")
        solutions = document.beside(solutions_name) if solutions_name != document.path.name else None
        if not solutions and any("output" not in pair for task in tasks.values() for pair in task["test"]):
            raise UserError("the test outputs are missing; keep the matching *_solutions.json beside this file")
        for name, task in tasks.items():
            document.spot = f"task {name}"
            outputs = solutions.json.get(name, []) if solutions else [pair["output"] for pair in task["test"]]
            yield from _items(name, task, outputs, {}, Role.SCORED)

    tasks = document.json
    return rows(tasks) if isinstance(tasks, dict) and _is_task(next(iter(tasks.values()), None)) else None


def read_kaggle_solutions(document: Document) -> Iterable[Row] | None:
    """They are read with their challenges."""
    name = document.path.name
    return () if "solutions" in name and document.beside(name.replace("solutions", "challenges")) else None


def _attempts(task: str, entries: list[Any], folder: str = "") -> Iterator[AnswerRow]:
    for position, entry in enumerate(entries):
        attempts = {
            int(key[8:]): value for key, value in (entry or {}).items() if re.fullmatch(r"attempt_[1-9]\d?", key)
        }
        about: dict[str, Any] = next(
            (v["metadata"] for v in attempts.values() if isinstance(v, dict) and "metadata" in v), {}
        )
        key = item_key(task, about.get("pair_index", position))
        made = {number: value for number, value in attempts.items() if value is not None} or {1: ""}
        for number, value in made.items():
            reply = value.get("answer") if isinstance(value, dict) else value
            source = about.get("test_id") or about.get("model") or ""
            budget = max(attempts, default=0)
            yield AnswerRow(key, reply or "", source, attempt=number, budget=budget, likely_source=folder)


def read_kaggle_2024(document: Document) -> Iterable[Row] | None:
    def rows() -> Iterator[Row]:
        for task, entries in document.json.items():
            document.spot = f"task {task}"
            yield from _attempts(task, entries)

    return rows() if isinstance(document.json, dict) and any(map(_is_attempts, document.json.values())) else None


def read_benchmarking_task(document: Document) -> Iterable[Row] | None:
    """arc-agi-benchmarking writes a file for each task, in a folder named after the model."""
    folder = document.path.resolve().parent.name
    return _attempts(document.path.stem, document.json, folder) if _is_attempts(document.json) else None


@reads_table("output_id", "output")
def read_kaggle_2020(table: Table) -> Iterator[Row]:
    for record in table:
        task, _, test = record.name("output_id").rpartition("_")
        if not test.isdecimal():
            raise UserError(f"`output_id` is {quoted(record['output_id'])}, not a task and an index, as in 00576224_0")
        for attempt, grid in enumerate(record.text("output").split() or [""], 1):
            yield AnswerRow(item_key(task, int(test)), grid, attempt=attempt)


def read_conceptarc_workbook(document: Document) -> Iterable[Row] | None:
    """Verdicts and counts only, all at three attempts."""

    def verdicts(record: Record) -> Iterator[tuple[str, Who, float | None]]:
        for column, score in (("numberoftimessolved", 1.0), ("numberoftimesfailedafter3attempts", 0.0)):
            yield from [("Humans", Who.PEOPLE, score)] * record.integer(column, 0, 0, 10_000)
        yield from (
            (name, Who.MODEL, record.verdict(column)) for column, name in WORKBOOK_MODELS.items() if column in record
        )

    def rows() -> Iterator[Row]:
        yield Credit("ConceptARC, by Moskvichev, Odouard and Mitchell (2023).", "MIT")
        for record in chain(people or (), models or ()):
            task = record.name("task_file").removesuffix(".json")
            if "Minimal" in task:
                yield Remark("left out, workbook rows for minimal tasks, which are never scored")
                continue
            key = item_key(task, record.integer("test_input_index", 0))
            for source, who, score in verdicts(record):
                yield AnswerRow(key, None, source, who, verdict=score, budget=3, cuttable=False)

    people = document.table("task_file", "numberoftimessolved")
    models = document.table("task_file", *WORKBOOK_MODELS)
    return rows() if people or models else None


READERS = (
    read_task,
    read_kaggle_challenges,
    read_kaggle_solutions,
    read_kaggle_2024,
    read_benchmarking_task,
    read_kaggle_2020,
    read_conceptarc_workbook,
)
