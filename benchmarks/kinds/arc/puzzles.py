"""What a grid puzzle holds."""

import msgspec

from benchmarks.kinds.arc.grids import Grid
from benchmarks.store.rows import ItemRow


class Example(msgspec.Struct):
    input: Grid
    output: Grid


class Puzzle(msgspec.Struct):
    train: list[Example]
    input: Grid  # of the test


class Solution(msgspec.Struct):
    output: Grid


def puzzle_of(item: ItemRow) -> Puzzle:
    return msgspec.convert(item.content, Puzzle)


def solution_of(item: ItemRow) -> Solution:
    return msgspec.convert(item.solution, Solution)
