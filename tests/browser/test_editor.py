import json

import pytest
from playwright.sync_api import expect

from tests.support.browsing import PHONE, assert_accessible, cell_point, drag, drawn, next_step, press, start
from tests.support.datasets import one
from tests.support.fingers import Fingers


def after(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return drawn(page)


def test_every_tool(editor):
    page = editor([[1, 2, 0], [3, 0, 0], [0, 0, 0]])
    after(page, "4")
    drag(page, (0, 0), (2, 2))
    assert drawn(page) == "400|040|004"
    after(page, "f", "5")
    page.mouse.click(*cell_point(page, 0, 2))
    assert drawn(page) == "455|045|004"
    page.mouse.click(*cell_point(page, 0, 1, ".examples arc-grid"), button="right")
    page.mouse.click(*cell_point(page, 2, 0))
    assert drawn(page) == "455|945|994"
    assert after(page, "z", "Control+z") == "400|040|004"
    assert after(page, "y") == "455|045|004"
    assert after(page, "e") == "000|000|000"
    assert after(page, "t", "r") == "031|002|000"
    assert after(page, "h") == "130|200|000"
    assert after(page, "u") == "000|200|130"

    after(page, "t", "s")
    drag(page, (0, 0), (0, 1))
    drag(page, (0, 0), (1, 0))
    assert drawn(page) == "000|120|000"
    drag(page, (1, 0), (2, 1))
    assert drawn(page) == "000|300|012", "moving over a cell must not rub it out"
    assert after(page, "h", "x") == "21"

    drag(page, (0, 0), (0, 1), ".examples arc-grid")
    after(page, "c", "t")
    page.mouse.click(*cell_point(page, 2, 1))
    assert after(page, "v") == "120|300|089"


def test_selecting_and_copying_by_keyboard(editor):
    page = editor([[1, 2], [3, 4]])
    after(page, "g", "g", "Shift+ArrowDown", "c")
    for _ in range(7):
        after(page, "g")
    assert after(page, "v") == "10|30"
    assert after(page, "Alt+ArrowRight") == "01|03"
    assert after(page, "7") == "07|07"


def test_work_survives_a_reload(editor):
    page = editor([[1, 2], [3, 4]])
    after(page, "t", "r", "d")
    page.fill("#rule", "turn it")
    page.reload()
    expect(page.locator("[data-command=digits]")).to_have_attribute("aria-pressed", "true")
    assert (drawn(page), page.input_value("#rule")) == ("31|42", "turn it")
    assert after(page, "z") == "12|34"


def test_a_full_size_grid_on_a_phone_by_finger_and_pen(editor):
    page = editor([[0] * 30] * 30, **PHONE)
    assert_accessible(page)
    devtools = page.context.new_cdp_session(page)
    Fingers(page).stroke(cell_point(page, 0, 0), cell_point(page, 29, 0))
    assert drawn(page).split("|") == ["1" + "0" * 29] * 30
    page.tap("[data-command=zoom]")
    assert page.locator(".output").evaluate("grid => grid.side") >= 28
    x, y = cell_point(page, 15, 15)
    for kind in ("mousePressed", "mouseReleased"):
        devtools.send(
            "Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"}
        )
    assert drawn(page).split("|")[15][15] == "1"
    assert_accessible(page)


def test_the_first_page_with_everything_it_loads_is_small(site, visit, data):
    site.run("import", "d", data / "arc-agi-2/evaluation/13e47133.json")
    link = site.study(name="s", dataset="d", checks=0, practice=False)
    site.serve()
    fresh = visit("about:blank", storage_state=start(visit(link)).context.storage_state())
    requests = []
    fresh.on("requestfinished", lambda request: requests.append(request))
    fresh.goto(link, wait_until="networkidle")
    expect(fresh.locator("[data-command=undo]")).to_be_visible()
    sizes = [request.sizes() for request in requests]
    assert 20_000 < sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes) <= 40_000


def type_size(page, label, text):
    page.get_by_label(label).click(position={"x": 8, "y": 8})
    page.keyboard.press("Control+a")
    page.keyboard.type(text)


def test_a_typed_size_is_never_dropped_or_sent_stale(site, editor):
    page = editor([[1, 2], [3, 4], [5, 6]])
    page.fill("#rule", "grow")
    page.click("[data-command=copyInput]")
    type_size(page, "Height", "12")
    page.mouse.click(*cell_point(page, 11, 1))
    assert drawn(page) == "12|34|56|" + "00|" * 8 + "01"
    assert after(page, "z", "z") == "12|34|56", "typing a size is one step"

    type_size(page, "Height", "2")
    drag(page, (1, 0), (2, 0))
    assert drawn(page) == "12|14"
    for impossible in ("31", "0"):
        type_size(page, "Width", impossible)
        page.keyboard.press("Control+Enter")
    type_size(page, "Width", "3")
    with next_step(page):
        page.keyboard.press("Control+Enter")
    [(value, detail)] = site.sql("SELECT value, detail FROM benchmarks_answer")
    assert value == "[[1,2,0],[1,4,0]]"
    assert json.loads(detail)["actions"][-1][1:] == ["resize", "120|140"]
    type_size(page, "Width", "1")
    page.reload()
    expect(page.locator("[name=answer]")).to_have_value("|1|1|")


def test_dragging_outside_the_grid_paints_nothing(editor):
    page = editor([[0] * 3] * 3)
    page.mouse.move(*cell_point(page, 0, 1))
    page.mouse.down()
    for cell in ((0, 4), (2, 4), (4, 4), (4, 0), (2, 0)):
        page.mouse.move(*cell_point(page, *cell))
    page.mouse.up()
    assert drawn(page) == "011|000|100"


def test_a_mouse_zooms_and_scrolls_without_painting(editor):
    page = editor([[0] * 30] * 30)
    output = page.locator(".output")
    blank = drawn(page)
    point = cell_point(page, 10, 10)
    page.mouse.move(*point)
    page.keyboard.down("Control")
    for _ in range(4):
        page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(page.locator("[data-command=zoom]")).to_have_attribute("aria-pressed", "true")
    assert cell_point(page, 10, 10) == pytest.approx(point, abs=8)
    before = output.evaluate("grid => grid.visible.left")
    after(page, "p")
    drag(page, (10, 12), (10, 9))
    assert output.evaluate("grid => grid.visible.left") == before + 3
    assert drawn(page) == blank
    after(page, "b")
    drag(page, (10, 12), (10, 0))
    hidden = before + 3
    assert drawn(page).split("|")[10] == ("0" * hidden).ljust(13, "1").ljust(30, "0"), "cells out of view are outside"
    after(page, "m")
    assert not output.evaluate("grid => grid.isZoomed")


def test_typing_a_rule_after_a_click_on_the_grid_runs_no_shortcuts(site, editor):
    page = editor([[1, 2], [3, 4]])
    page.mouse.click(*cell_point(page, 0, 1))
    log = page.input_value("[name=actions]")
    rule = ""
    for words in ("Make the red cells 3 high", " the same", " if odd", " rotate"):
        page.mouse.click(*cell_point(page, 0, 1))
        page.keyboard.type(words)
        rule += words
        assert (drawn(page), page.input_value("#rule")) == ("01|00", rule)
    assert page.input_value("[name=actions]") == log
    assert page.locator("[aria-pressed=true]").all_inner_texts() == ["1", "Paint B"]
    press(page, "Submit")
    assert "untyped" not in site.sql("SELECT detail FROM benchmarks_answer")[0][0]

    page.mouse.click(*cell_point(page, 0, 1))
    page.keyboard.type("there is no box here")
    assert drawn(page) == "01|00"


def test_giving_up_can_be_cancelled_and_a_flag_is_missing_not_wrong(site, visit, editor):
    page = editor([[1, 2], [3, 4]])
    page.clock.install()
    give_up = page.locator("[value=gave_up]")
    for withdraw in (
        page.get_by_role("button", name="Cancel").click,
        lambda: page.keyboard.press("Escape"),
        lambda: page.mouse.click(*cell_point(page, 0, 0)),
        lambda: page.clock.fast_forward(8000),
    ):
        give_up.click()
        assert give_up.inner_text() == "Give up for good?"
        withdraw()
        assert give_up.inner_text() == "Give up"
    assert site.sql("SELECT id FROM benchmarks_answer") == []
    page.get_by_role("button", name="Flag as broken").click()
    press(page, "Flag it and go on?")

    solver = start(visit(page.url))
    after(solver, "t")
    solver.fill("#rule", "copy")
    press(solver, "Submit")
    assert site.sql("SELECT status, score FROM benchmarks_answer ORDER BY id") == [("flagged", None), ("answered", 1)]
    accuracy = one(site.rows("report", "d"), "accuracy", "s")
    assert (accuracy["value"], accuracy["raters"]) == ("1.0", "1")


def test_no_other_tab_overwrites_the_drawing(editor):
    older = editor([[1, 2], [3, 4]], query="?id=ann")
    newer = older.context.new_page()
    newer.goto(older.url)
    newer.click("[data-command=copyInput]")
    newer.fill("#rule", "copy")
    expect(older.locator("#rule")).to_have_value("copy")
    older.click("[data-colour='5']")
    newer.reload()
    expect(newer.locator("[name=answer]")).to_have_value("|12|34|")

    after(newer, "r")
    press(newer, "Submit")
    assert after(newer, "h") == "13|24"
    older.mouse.click(*cell_point(older, 0, 0))  # it is still at the first attempt
    other = older.context.new_page()
    other.goto(older.url.replace("ann", "bob"))
    start(other).mouse.click(*cell_point(other, 1, 1))
    assert drawn(other) == "00|01"
    newer.reload()
    expect(newer.locator("[name=answer]")).to_have_value("|13|24|")


def test_a_stored_log_is_replayed(editor):
    page = editor([[1]])
    log = [[0, "start", "00|00"], [5, "paint", "0,1,3"], [7, "copy", ""], [9, "resize", "030|000"]]
    frames = page.evaluate(
        """async (actions) => {
            await import("/static/arc/replay.js");
            const replay = document.createElement("answer-replay");
            replay.setAttribute("detail", JSON.stringify({ actions }));
            document.body.append(replay);
            const [grid, , slider] = replay.children;
            return actions.map((_, index) => {
                slider.value = index;
                slider.dispatchEvent(new Event("input"));
                const pixel = grid.canvas.getContext("2d").getImageData(grid.pixels * 1.5, grid.pixels / 2, 1, 1);
                return [grid.lastChild.textContent, ...pixel.data.slice(0, 3)];
            });
        }""",
        log,
    )
    green = [0x2E, 0xCC, 0x40]
    assert frames == [["2 × 2", 0, 0, 0], ["2 × 2", *green], ["2 × 2", *green], ["2 × 3", *green]]
