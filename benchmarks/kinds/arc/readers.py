"""ARC tasks and stored outputs, in the layouts that they are published in."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from msgspec import Struct

from benchmarks.errors import UserError, quoted
from benchmarks.files.blaming import blaming
from benchmarks.files.documents import Document, Table, reads_table
from benchmarks.files.records import Record, as_index
from benchmarks.files.shapes import checked
from benchmarks.kinds.arc.grids import Grid, as_grid
from benchmarks.store.rows import AnswerRow, Credit, ItemRow, Remark, Role, Row, Who

WORKBOOK_MODELS = {
    "first_place_arc_kaggle": "Kaggle first place",
    "second_place_arc_kaggle": "Kaggle second place",
    "gpt_4,_temperature_0": "GPT-4 (T=0)",
    "gpt_4,_temperature_0.5": "GPT-4 (T=0.5)",
}
ATTEMPT = re.compile(r"attempt_([1-9]\d?)")


class Pair(Struct):
    """`_grid` checks the grids, and says which of them is wrong."""

    input: object = None
    output: object = None


class Task(Struct):
    train: list[Pair]
    test: list[Pair]
    hint: object = None


class Content(Struct):
    train: list[Pair]
    input: object


class Metadata(Struct):
    """What arc-agi-benchmarking keeps with an attempt."""

    pair_index: int | str | None = None
    test_id: str | None = None
    model: str | None = None


def item_key(task: str, test: int | str) -> str:
    return f"{task}/{test}"


def _is_task(value: object) -> bool:
    return isinstance(value, dict) and "train" in value and "test" in value


def _is_attempts(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(entry, dict) and "attempt_1" in entry for entry in value)


def _grid(value: object, where: str) -> Grid:
    grid = as_grid(value)
    if not grid:
        raise UserError(f"{where} is not a rectangle of the digits 0 to 9, from 1x1 to 30x30")
    return grid


def _items(name: str, task: Task, outputs: list[object], tags: dict[str, str], role: Role) -> Iterator[ItemRow]:
    if not task.train or not task.test:
        raise UserError(f"{name} needs at least one demonstration and one test input")
    if len(outputs) != len(task.test) or None in outputs:
        raise UserError(f"{name} lacks the output of a test input, so its answers could not be graded")
    train = [
        {
            "input": _grid(pair.input, f"the input of demonstration {index}"),
            "output": _grid(pair.output, f"the output of demonstration {index}"),
        }
        for index, pair in enumerate(task.train)
    ]
    for index, (pair, output) in enumerate(zip(task.test, outputs, strict=True)):
        content = {"train": train, "input": _grid(pair.input, f"test input {index}")}
        solution: dict[str, Any] = {"output": _grid(output, f"test output {index}")}
        if role == Role.PRACTICE and task.hint is not None:
            solution["why"] = str(task.hint)
        yield ItemRow(item_key(name, index), content, solution, tags=tags, role=role, cluster=name, family=name)


def check_item(item: ItemRow) -> None:
    """Of an items.jsonl, which holds them as they are stored."""
    content = checked(item.content, Content, "`content`")
    grids = [content.input, item.solution.get("output")]
    for pair in content.train:
        grids += [pair.input, pair.output]
    if any(not grid or as_grid(grid) != grid for grid in grids):
        raise UserError("a grid is not a rectangle of digits")
    test = item.key.rpartition("/")[2]
    if test and as_index(test) is None:
        raise UserError(f"`key` is {quoted(item.key)}, not a task and an index, as in 00576224/0")


def read_task(document: Document) -> Iterable[Row] | None:
    return _task_rows(document) if _is_task(document.json) else None


def _task_rows(document: Document) -> Iterator[Row]:
    task = checked(document.json, Task)
    name = document.path.name.rsplit(".", 1)[0]
    folder = document.path.resolve().parent.name
    role = Role.SCORED
    tags = {}
    if name.lower().endswith("minimal") or folder.lower() in ("minimaltasks", "checks"):
        role = Role.CHECK
    elif folder.lower() == "practice":
        role = Role.PRACTICE
    elif folder.lower() in ("training", "evaluation"):
        tags["split"] = folder
    else:
        tags["concept"] = folder
    yield from _items(name, task, [pair.output for pair in task.test], tags, role)


def read_kaggle_challenges(document: Document) -> Iterable[Row] | None:
    if not isinstance(document.json, dict):
        return None
    first = next(iter(document.json.values()), None)
    return _challenge_rows(document) if _is_task(first) else None


def _challenge_rows(document: Document) -> Iterator[Row]:
    solutions = _solutions_beside(document)
    for name, value in document.json.items():
        document.spot = f"task {name}"
        task = checked(value, Task)
        if solutions is None:
            outputs = [pair.output for pair in task.test]
            if None in outputs:
                document.spot = ""
                raise UserError("the test outputs are missing; keep the matching *_solutions.json beside this file")
        else:
            outputs = checked(solutions.get(name, []), list[object], "its entry in the solutions file")
        yield from _items(name, task, outputs, {}, Role.SCORED)


def _solutions_beside(challenges: Document) -> dict[str, object] | None:
    if "challenges" not in challenges.path.name:
        return None
    solutions = challenges.beside(challenges.path.name.replace("challenges", "solutions"))
    if not solutions:
        return None
    with blaming(solutions):
        return checked(solutions.json, dict[str, object])


def read_kaggle_solutions(document: Document) -> Iterable[Row] | None:
    """They are read with their challenges."""
    name = document.path.name
    return () if "solutions" in name and document.beside(name.replace("solutions", "challenges")) else None


def _attempts(task: str, entries: object, folder: str = "") -> Iterator[AnswerRow]:
    """There is an entry for each test input. An attempt is a grid, or an object with its `answer` and `metadata`."""
    for position, entry in enumerate(checked(entries or [], list[object])):
        attempts = _by_number(checked(entry or {}, dict[str, object], f"entry {position + 1}"))
        metadata = _metadata(attempts)
        key = item_key(task, position if metadata.pair_index is None else metadata.pair_index)
        source = metadata.test_id or metadata.model or ""
        budget = max(attempts, default=0)
        made = {number: attempt for number, attempt in attempts.items() if attempt is not None}
        if not made:
            made = {1: ""}
        for number, attempt in made.items():
            reply = attempt.get("answer") if isinstance(attempt, dict) else attempt
            yield AnswerRow(key, reply or "", source, attempt=number, budget=budget, likely_source=folder)


def _by_number(entry: dict[str, object]) -> dict[int, object]:
    attempts = {}
    for name, attempt in entry.items():
        numbered = ATTEMPT.fullmatch(name)
        if numbered:
            attempts[int(numbered[1])] = attempt
    return attempts


def _metadata(attempts: dict[int, object]) -> Metadata:
    for number, attempt in attempts.items():
        if isinstance(attempt, dict) and "metadata" in attempt:
            return checked(attempt["metadata"], Metadata, f"`metadata` of `attempt_{number}`")
    return Metadata()


def read_kaggle_2024(document: Document) -> Iterable[Row] | None:
    if isinstance(document.json, dict) and any(map(_is_attempts, document.json.values())):
        return _submission_rows(document)
    return None


def _submission_rows(document: Document) -> Iterator[Row]:
    for task, entries in document.json.items():
        document.spot = f"task {task}"
        yield from _attempts(task, entries)


def read_benchmarking_task(document: Document) -> Iterable[Row] | None:
    """arc-agi-benchmarking writes a file for each task, in a folder named after the model."""
    folder = document.path.resolve().parent.name
    return _attempts(document.path.stem, document.json, folder) if _is_attempts(document.json) else None


@reads_table("output_id", "output")
def read_kaggle_2020(table: Table) -> Iterator[Row]:
    for record in table:
        task, _, ending = record.name("output_id").rpartition("_")
        test = as_index(ending)
        if test is None:
            raise UserError(f"`output_id` is {quoted(record['output_id'])}, not a task and an index, as in 00576224_0")
        for attempt, grid in enumerate(record.text("output").split() or [""], 1):
            yield AnswerRow(item_key(task, test), grid, attempt=attempt)


def read_conceptarc_workbook(document: Document) -> Iterable[Row] | None:
    """Verdicts and counts only, all at three attempts."""
    people = document.table("task_file", "numberoftimessolved")
    models = document.table("task_file", *WORKBOOK_MODELS)
    if not people and not models:
        return None
    return _workbook_rows(chain(people or (), models or ()))


def _workbook_rows(records: Iterable[Record]) -> Iterator[Row]:
    yield Credit("ConceptARC, by Moskvichev, Odouard and Mitchell (2023).", "MIT")
    for record in records:
        task = record.name("task_file").removesuffix(".json")
        if "Minimal" in task:
            yield Remark("left out, workbook rows for minimal tasks, which are never scored")
            continue
        key = item_key(task, record.integer("test_input_index", 0))
        for source, who, score in _workbook_verdicts(record):
            yield AnswerRow(key, None, source, who, verdict=score, budget=3, cuttable=False)


def _workbook_verdicts(record: Record) -> Iterator[tuple[str, Who, float | None]]:
    for column, score in (("numberoftimessolved", 1.0), ("numberoftimesfailedafter3attempts", 0.0)):
        for _ in range(record.integer(column, 0, 0, 10_000)):
            yield "Humans", Who.PEOPLE, score
    for column, model in WORKBOOK_MODELS.items():
        if column in record:
            yield model, Who.MODEL, record.verdict(column)


READERS = (
    read_task,
    read_kaggle_challenges,
    read_kaggle_solutions,
    read_kaggle_2024,
    read_benchmarking_task,
    read_kaggle_2020,
    read_conceptarc_workbook,
)
