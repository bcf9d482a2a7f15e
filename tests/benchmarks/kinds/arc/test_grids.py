import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.kinds.arc.grids import as_grid, read_grid

grids = st.integers(1, 8).flatmap(
    lambda width: st.lists(st.lists(st.integers(0, 9), min_size=width, max_size=width), min_size=1, max_size=8)
)


def joined(between_cells, between_rows, around="{}"):
    return lambda grid: around.format(between_rows.join(between_cells.join(map(str, row)) for row in grid))


STYLES = [
    json.dumps,
    lambda grid: json.dumps(grid, indent=2),
    lambda grid: json.dumps({"output": grid}),
    joined(" ", "\n"),
    joined("", "\r\n"),
    joined(", ", "\n"),
    joined("", "|", "|{}|"),
    joined(" ", "; "),
    joined("", ";"),
    joined(" ", " | "),
    joined(", ", "],\n[", "[{}]"),
    joined(" ", "]\n [", "[[{}]]"),
]


@given(grids, grids, st.sampled_from(STYLES), st.sampled_from(["{}", "```\n{}\n```", "{}\n\nThat took 2 steps."]))
def test_the_last_grid_is_read_in_every_style(restated, grid, style, around):
    if style(grid).count("|") and all(len(row) == 1 for row in grid) and " " in style(grid):
        grid = [row * 2 for row in grid]  # "1 | 2" alone is a row of a table
    assert read_grid(f"Input:\n{style(restated)}\n\nOutput:\n" + around.format(style(grid))) == grid


@given(st.text("0123 \n[],|;`-.:Ooutput٣", max_size=80))
def test_any_text_gives_a_grid_or_none(text):
    grid = read_grid(text)
    assert grid is None or as_grid(grid) == grid


@pytest.mark.parametrize(
    "reply",
    ["", "no idea", "[[1,2],[3]]", "[[1]] then [[1,12]]", "[[1,-1]]", [[1, "red"]], [[0] * 31], [[]], None, [[[1]]]],
)
def test_a_malformed_grid_is_unreadable(reply):
    assert read_grid(reply) is None


@pytest.mark.parametrize(
    ("reply", "grid"),
    [("Output: 7", [[7]]), ("| 1 | 2 |\n| 3 | 4 |", [[1, 2], [3, 4]]), ("Row 1: 1 2\nRow 2: 3 4", [[1, 2], [3, 4]])],
)
def test_other_ways_to_write_one(reply, grid):
    assert read_grid(reply) == grid
