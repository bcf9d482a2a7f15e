"""Grids as PNG pictures, for the item page and for papers."""

import io
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from benchmarks.kinds.arc.grids import Grid
from benchmarks.kinds.arc.puzzles import Puzzle

COLOURS = ("#000000", "#0074d9", "#ff4136", "#2ecc40", "#ffdc00", "#aaaaaa", "#f012be", "#ff851b", "#7fdbff", "#870c25")
CELL = 32
MARGIN = 28


def draw_grid(grid: Grid, solution: Grid | None = None) -> Image.Image:
    """Cells that differ from a solution of the same size are crossed."""
    image = Image.new("RGB", (len(grid[0]) * CELL + 2, len(grid) * CELL + 2), "#555555")
    pen = ImageDraw.Draw(image)
    comparable = solution and (len(solution), len(solution[0])) == (len(grid), len(grid[0]))
    for row, cells in enumerate(grid):
        for column, colour in enumerate(cells):
            x, y = column * CELL + 2, row * CELL + 2
            pen.rectangle((x, y, x + CELL - 3, y + CELL - 3), COLOURS[colour])
            if solution and comparable and colour != solution[row][column]:
                near, far = 7, CELL - 10
                for ink, width in (("black", 7), ("white", 3)):
                    pen.line((x + near, y + near, x + far, y + far), ink, width)
                    pen.line((x + near, y + far, x + far, y + near), ink, width)
    return image


def draw_task(pairs: Sequence[tuple[str, Grid, Grid | None]]) -> Image.Image:
    """A column for each labelled pair, with its input above its output."""
    nothing = Image.new("RGB", (1, 1), "white")
    columns = [(label, draw_grid(top), draw_grid(bottom) if bottom else nothing) for label, top, bottom in pairs]
    widths = [max(top.width, bottom.width, 150) for _, top, bottom in columns]
    second_row = 2 * MARGIN + max(top.height for _, top, _ in columns) + 2 * MARGIN
    height = second_row + max(bottom.height for _, _, bottom in columns) + MARGIN
    image = Image.new("RGB", (sum(widths) + MARGIN * (len(columns) + 1), height), "white")
    pen = ImageDraw.Draw(image)
    font = ImageFont.load_default(22)
    x = MARGIN
    for (label, top, bottom), width in zip(columns, widths, strict=True):
        middle = x + width // 2
        tip = second_row - 12
        pen.text((middle, MARGIN), label, "#1c2024", font, "mm")
        image.paste(top, (middle - top.width // 2, 2 * MARGIN))
        pen.polygon([(middle - 12, tip - 22), (middle + 12, tip - 22), (middle, tip)], "#858c93")
        image.paste(bottom, (middle - bottom.width // 2, second_row))
        x += width + MARGIN
    return image


def task_png(puzzle: Puzzle, solution: Grid | None = None) -> bytes:
    examples = [(f"Example {n}", example.input, example.output) for n, example in enumerate(puzzle.train, 1)]
    test = ("Test, solved" if solution else "Test", puzzle.input, solution)
    return as_png(draw_task([*examples, test]))


def as_png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
