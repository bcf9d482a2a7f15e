"""The bundled puzzles, and the programs whose answers ship with them."""

import csv
import json
from pathlib import Path

import pytest

from tests.support import grid_programs

ARC = Path(__file__).parents[4] / "fixtures" / "arc"
TASKS = ARC / "starter" / "tasks"
CHECKS = sorted((ARC / "training" / "checks").glob("*.json"))


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def test_stored_answers_are_what_the_programs_compute():
    with (ARC / "starter" / "programs.csv").open(newline="", encoding="utf-8") as file:
        stored = list(csv.DictReader(file))
    assert stored == [{column: str(value) for column, value in row.items()} for row in grid_programs.answer_rows(TASKS)]
    assert len({(row["item"], row["test"], row["model"]) for row in stored}) == 48 * len(grid_programs.PROGRAMS)


def test_sixteen_concepts_have_three_test_inputs_each():
    paths = list(TASKS.glob("*/*.json"))
    assert len(paths) == len({path.parent for path in paths}) == 16
    for path in paths:
        assert path.stem == f"{path.parent.name}Starter"
        assert 2 <= len(load(path)["train"]) <= 4
        assert len(load(path)["test"]) == 3


def test_there_are_six_checks():
    assert [path.stem.endswith("Minimal") for path in CHECKS] == [True] * 6


@pytest.mark.parametrize("path", CHECKS, ids=lambda path: path.stem)
def test_no_check_is_solved_by_copying_the_input_or_by_a_blank_grid(path):
    for pair in load(path)["test"]:
        assert pair["output"] != pair["input"]
        assert any(any(row) for row in pair["output"])


@pytest.mark.parametrize(
    ("program", "before", "after", "grid", "expected"),
    [
        (grid_programs.turn_and_recolour, [[1, 1, 2]], [[2], [3], [3]], [[1, 2, 2]], [[2], [2], [3]]),
        (grid_programs.neighbourhood_rule, [[0, 1, 0, 0]], [[0, 1, 2, 0]], [[0, 0, 1, 0, 0]], [[0, 0, 1, 2, 0]]),
        (grid_programs.search_steps, [[0, 0, 0], [1, 1, 2]], [[1, 1, 2]], [[0, 3], [0, 4], [0, 0]], [[3], [4]]),
    ],
)
def test_a_program_learns_a_rule_of_its_kind(program, before, after, grid, expected):
    assert expected in program([{"input": before, "output": after}], grid)


@pytest.mark.parametrize("name", grid_programs.PROGRAMS)
def test_a_program_still_guesses_when_nothing_fits(name):
    guesses = grid_programs.PROGRAMS[name]([{"input": [[0]], "output": [[1, 2], [3, 4]]}], [[0]])
    assert guesses == [[[0]]]
