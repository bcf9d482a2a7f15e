import json

import pytest
from playwright.sync_api import expect

from tests.support.browsing import PHONE, assert_accessible, cell_point, drag, drawn, start


@pytest.fixture
def editor(site, visit, tmp_path):
    def open_puzzle(grid, **options):
        task = {"train": [{"input": [[8, 9]], "output": grid}] * 3, "test": [{"input": grid, "output": grid}]}
        (tmp_path / "t.json").write_text(json.dumps(task))
        site.run("import", "d", tmp_path / "t.json")
        link = site.study(name="s", dataset="d", checks=0, practice=False)
        site.serve()
        return start(visit(link, **options))

    return open_puzzle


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
    for kind, cells in (("touchStart", [(0, 0)]), ("touchMove", [(29, 0)]), ("touchEnd", [])):
        points = [dict(zip("xy", cell_point(page, *cell), strict=True)) for cell in cells]
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert drawn(page).split("|") == ["1" + "0" * 29] * 30
    page.tap("[data-command=zoom]")
    assert page.locator(".output").evaluate("grid => grid.side") >= 28
    x, y = cell_point(page, 5, 5)
    for kind in ("mousePressed", "mouseReleased"):
        devtools.send(
            "Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"}
        )
    assert drawn(page).split("|")[5][5] == "1"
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
