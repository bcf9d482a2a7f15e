"""Simple programs that attempt ARC puzzles, so that a study has real machine answers to compare people with.

A program sees the demonstrations and one test input, never the test output.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

Grid = list[list[int]]
Step = Callable[[np.ndarray], np.ndarray]

BUDGET = 3


def copy_input(demonstrations: list[dict], grid: Grid) -> list[Grid]:
    return [[list(row) for row in grid]]


def turn_and_recolour(demonstrations: list[dict], grid: Grid) -> list[Grid]:
    """Try the eight rotations and flips, each followed by a learned colour map."""
    turns = [partial(_turn, quarters=quarters, flip=flip) for flip in (False, True) for quarters in range(4)]
    return _best_chains([(turn,) for turn in turns], demonstrations, grid)


def neighbourhood_rule(demonstrations: list[dict], grid: Grid) -> list[Grid]:
    """Give each cell the colour that its 3x3 surroundings most often led to in the demonstrations."""
    pairs = [(before, after) for before, after in _pairs(demonstrations) if before.shape == after.shape]
    test = np.array(grid)
    guesses = []
    for describe in (_colours, _likeness):
        votes: dict[tuple, Counter[int | None]] = defaultdict(Counter)
        for before, after in pairs:
            for cell, window in _windows(before):
                # None stands for "unchanged", which carries over to colours that no demonstration has.
                votes[describe(window)][None if after[cell] == before[cell] else int(after[cell])] += 1
        guess = test.copy()
        for cell, window in _windows(test):
            seen = votes.get(describe(window))
            if seen and (colour := seen.most_common(1)[0][0]) is not None:
                guess[cell] = colour
        guesses.append(guess)
    return _distinct(guesses)


def search_steps(demonstrations: list[dict], grid: Grid) -> list[Grid]:
    """Try every chain of one or two generic steps, each followed by a learned colour map."""
    steps: list[Step] = [np.copy, np.fliplr, np.flipud, np.transpose, _crop, _remove_specks, _smooth, _fill_holes]
    steps += [partial(_fall, quarters=quarters) for quarters in range(4)]
    return _best_chains(product(steps, repeat=2), demonstrations, grid)


PROGRAMS: dict[str, Callable[[list[dict], Grid], list[Grid]]] = {
    "Program: copy the input": copy_input,
    "Program: turn and recolour": turn_and_recolour,
    "Program: neighbourhood rule": neighbourhood_rule,
    "Program: two-step search": search_steps,
}


def answer_rows(folder: Path) -> list[dict]:
    """Run every program on every puzzle under `folder`, giving one row of an answer table per guess."""
    rows = []
    for path in sorted(folder.rglob("*.json")):
        puzzle = json.loads(path.read_text(encoding="utf-8"))
        for (test, pair), (model, program) in product(enumerate(puzzle["test"]), PROGRAMS.items()):
            for attempt, guess in enumerate(program(puzzle["train"], pair["input"]), start=1):
                rows.append(
                    {
                        "item": path.stem,
                        "test": test,
                        "model": model,
                        "attempt": attempt,
                        "budget": BUDGET,
                        "answer": json.dumps(guess, separators=(",", ":")),
                    }
                )
    return rows


def _pairs(demonstrations: list[dict]) -> list[tuple[np.ndarray, np.ndarray]]:
    return [(np.array(pair["input"]), np.array(pair["output"])) for pair in demonstrations]


def _distinct(guesses: Iterable[np.ndarray]) -> list[Grid]:
    kept: list[Grid] = []
    for guess in guesses:
        if (grid := guess.tolist()) not in kept:
            kept.append(grid)
        if len(kept) == BUDGET:
            break
    return kept


def _best_chains(chains: Iterable[tuple[Step, ...]], demonstrations: list[dict], grid: Grid) -> list[Grid]:
    """Guess with the chains that get most demonstration cells right. Ties go to the earlier chain."""
    pairs = _pairs(demonstrations)
    fitted = []
    for chain in chains:
        # Staying the same wins ties, and covers colours that no demonstration has.
        counts = np.eye(10) / 2
        for before, after in pairs:
            if (result := _apply(chain, before)).shape == after.shape:
                np.add.at(counts, (result, after), 1)
        fitted.append((np.floor(counts).max(axis=1).sum(), chain, counts.argmax(axis=1)))
    fitted.sort(key=lambda fit: -fit[0])
    return _distinct(colours[_apply(chain, np.array(grid))] for _, chain, colours in fitted)


def _apply(chain: tuple[Step, ...], grid: np.ndarray) -> np.ndarray:
    for step in chain:
        grid = step(grid)
    return grid


def _windows(grid: np.ndarray) -> Iterator[tuple[tuple[int, int], list[int]]]:
    """Each cell with its 3x3 surroundings in reading order (so itself at index 4), and -1 beyond the edge."""
    padded = np.pad(grid, 1, constant_values=-1)
    for y, x in np.ndindex(grid.shape):
        yield (y, x), padded[y : y + 3, x : x + 3].ravel().tolist()


def _colours(window: list[int]) -> tuple:
    return tuple(window)


def _likeness(window: list[int]) -> tuple:
    return (window[4] == 0, *(colour == window[4] for colour in window))


def _turn(grid: np.ndarray, quarters: int, flip: bool) -> np.ndarray:
    return np.rot90(np.fliplr(grid) if flip else grid, quarters)


def _crop(grid: np.ndarray) -> np.ndarray:
    ys, xs = grid.nonzero()
    return grid[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1] if ys.size else grid


def _fall(grid: np.ndarray, quarters: int) -> np.ndarray:
    turned = np.rot90(grid, quarters)
    order = np.argsort(turned != 0, axis=0, kind="stable")
    return np.rot90(np.take_along_axis(turned, order, axis=0), -quarters)


def _remove_specks(grid: np.ndarray) -> np.ndarray:
    result = grid.copy()
    for cell, window in _windows(grid):
        if window.count(window[4]) == 1:
            result[cell] = 0
    return result


def _smooth(grid: np.ndarray) -> np.ndarray:
    """Give each lone cell the commonest colour around it."""
    result = grid.copy()
    for cell, window in _windows(grid):
        if window.count(window[4]) == 1:
            result[cell] = Counter(colour for colour in window if colour >= 0).most_common(1)[0][0]
    return result


def _fill_holes(grid: np.ndarray) -> np.ndarray:
    """Paint the black cells that cannot reach the edge in the commonest other colour."""
    outside = np.pad(np.zeros(grid.shape, dtype=bool), 1, constant_values=True)
    while True:
        reached = (grid == 0) & (outside[:-2, 1:-1] | outside[2:, 1:-1] | outside[1:-1, :-2] | outside[1:-1, 2:])
        if np.array_equal(reached, outside[1:-1, 1:-1]):
            return np.where((grid == 0) & ~reached, np.bincount(grid[grid > 0], minlength=1).argmax(), grid)
        outside[1:-1, 1:-1] = reached
