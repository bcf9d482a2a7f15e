import json

import pytest
from playwright.sync_api import expect

from tests.support.browsing import PHONE, assert_accessible, cell_point, drawn, next_step, start
from tests.support.datasets import one
from tests.support.fingers import Fingers

BLANK = [[0] * 30] * 30


def packed(grid):
    return "|".join("".join(map(str, row)) for row in grid)


def actions(page):
    return [action for _, action, _ in json.loads(page.input_value("[name=actions]"))]


def middle_of(page, grid=".output"):
    canvas = page.locator(f"{grid} canvas").first
    canvas.evaluate("canvas => canvas.closest('arc-grid').scrollIntoView({block: 'center'})")
    box = canvas.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def of_each(page, grids, name):
    return page.locator(grids).evaluate_all("(grids, name) => grids.map(grid => grid[name])", name)


def scroll_to(page, fingers, row, column):
    """With two fingers, until the cell is in view. Returns where it then is."""
    for _ in range(12):
        x, y = middle_of(page)
        cell_x, cell_y = cell_point(page, row, column)
        if page.locator(".output").evaluate(
            "(grid, at) => grid.showsCellAt(at)", {"clientX": cell_x, "clientY": cell_y}
        ):
            return cell_x, cell_y
        across = max(-120, min(x - cell_x, 120))
        down = max(-120, min(y - cell_y, 120))
        fingers.scroll((x, y), (x + across, y + down))
    raise AssertionError(f"Row {row}, column {column} cannot be reached")


def test_a_full_size_puzzle_is_solved_by_pinching_and_scrolling_with_no_stray_cell(site, visit, editor):
    test_input = [[(row * column) % 7 // 6 * 5 for column in range(30)] for row in range(30)]
    solution = [list(row) for row in test_input]
    dots = {(0, 0): 2, (0, 29): 3, (29, 29): 4, (29, 0): 6, (17, 11): 8}
    for (row, column), colour in dots.items():
        solution[row][column] = colour
    solution[17][12:15] = [8, 8, 8]
    page = editor(test_input, solution, **PHONE)
    fingers = Fingers(page)
    assert_accessible(page)
    page.tap("[data-command=copyInput]")

    fingers.pinch(middle_of(page), 70, 200)
    assert min(of_each(page, ".boards arc-grid", "side")) >= 28
    for (row, column), colour in dots.items():
        page.tap(f"[data-colour='{colour}']")
        fingers.tap(scroll_to(page, fingers, row, column))
    scroll_to(page, fingers, 17, 14)
    fingers.stroke(scroll_to(page, fingers, 17, 12), cell_point(page, 17, 14))
    assert_accessible(page)
    x, y = middle_of(page)
    fingers.swipe((x, y), (x - 90, y - 90))
    fingers.pinch(middle_of(page), 240, 60)
    assert of_each(page, ".boards arc-grid", "isZoomed") == [False, False]
    assert page.evaluate("visualViewport.scale") == 1
    assert drawn(page) == packed(solution)
    assert actions(page) == ["start", "copyInput", *["paint"] * 6]

    page.fill("#rule", "mark the corners")
    with next_step(page):
        page.tap(".primary")
    assert one(site.rows("report", "d"), "accuracy", "s")["value"] == "1.0"
    assert_accessible(page)


@pytest.mark.parametrize("tool", ["paint", "fill"])
def test_moving_never_paints(editor, tool):
    page = editor(BLANK, **PHONE)
    fingers = Fingers(page)
    page.tap(f"[data-command={tool}]")
    for move in (fingers.swipe, fingers.scroll):
        x, y = middle_of(page)
        before = page.evaluate("scrollY")
        move((x, y), (x, y + 100))
        assert page.evaluate("scrollY") < before - 60

    x, y = cell_point(page, 20, 10)
    fingers.pinch((x, y), 60, 180)
    assert cell_point(page, 20, 10) == pytest.approx((x, y), abs=8), "the cell between the fingers stays there"
    for move in (fingers.swipe, fingers.scroll):
        x, y = middle_of(page)
        [[_, before]] = of_each(page, ".output", "place")
        move((x, y), (x - 80, y))
        test_place, output_place = of_each(page, ".boards arc-grid", "place")
        assert output_place[1] > before and test_place == pytest.approx(output_place, abs=0.01)

    # The second finger comes when the first is already scrolling.
    [side] = of_each(page, ".output", "side")
    fingers.land((x, y))
    fingers.slide([(x, y)], [(x + 40, y)])
    both = [(x + 40, y), (x - 100, y)]
    fingers.send("touchStart", both)
    fingers.slide(both, [(x + 20, y), (x - 80, y)])
    fingers.rest()
    fingers.lift()
    assert of_each(page, ".output", "side") < [side]

    # The second finger comes late, on the grid or beside it.
    for second in ((x + 60, y), (3, y)):
        fingers.land((x, y))
        fingers.rest()
        fingers.send("touchStart", [(x, y), second])
        fingers.lift()
    fingers.land((x, y))
    fingers.rest()
    fingers.send("touchCancel", [])
    ruler = page.locator(".output canvas").bounding_box()
    fingers.tap((x, ruler["y"] + 6))
    assert (drawn(page), actions(page)) == (packed(BLANK), ["start"])
    expect(page.locator("[data-command=undo]")).to_have_attribute("aria-disabled", "true")


def test_examples_zoom_together_and_the_zoom_lasts(site, visit, tmp_path):
    (tmp_path / "p").mkdir()
    for colour in (1, 2):
        pair = {"input": [[colour] * 30] * 30, "output": [[3] * 30] * 30}
        (tmp_path / f"p/{colour}.json").write_text(json.dumps({"train": [pair] * 2, "test": [pair]}))
    site.run("import", "d", tmp_path / "p")
    link = site.study(name="s", dataset="d", checks=0, practice=False)
    site.serve()
    page = start(visit(link, **PHONE))
    fingers = Fingers(page)
    x, y = middle_of(page, ".examples arc-grid")
    fingers.pinch((x + 20, y + 20), 30, 90)
    assert of_each(page, "arc-grid", "isZoomed") == [True] * 4 + [False] * 2
    first, *others = of_each(page, ".examples arc-grid", "place")
    assert first[0] > 0.5 and others == [pytest.approx(first, abs=0.01)] * 3
    page.tap("[data-command=zoomIn]")
    sides = of_each(page, "arc-grid", "side")
    assert_accessible(page)

    page.reload()
    expect(page.locator("[data-command=zoom]")).to_have_attribute("aria-pressed", "true")
    assert of_each(page, "arc-grid", "side") == sides
    assert of_each(page, ".examples arc-grid", "place")[0] == pytest.approx(first, abs=0.01)
    page.tap("[data-command=copyInput]")
    page.fill("#rule", "no idea")
    for _ in range(3):
        page.tap("[data-command=clear]" if drawn(page)[0] != "0" else "[data-command=copyInput]")
        if "1 attempt left" in page.inner_text("main"):
            page.get_by_label("Height").fill("29")
        with next_step(page):
            page.tap(".primary")
        assert of_each(page, "arc-grid", "side") == sides
    expect(page.locator("h1")).to_have_text("Puzzle 2 of 2")
