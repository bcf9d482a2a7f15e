from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

expect.set_options(timeout=20_000)
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True, "device_scale_factor": 2}


def assert_accessible(page):
    # Without preloading: axe would fetch the stylesheets itself.
    results = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")


@contextmanager
def next_step(page):
    step = page.locator("[name=step]").input_value()
    yield
    expect(page.locator(f"[name=step][value='{step}']")).to_have_count(0)


def press(page, name):
    with next_step(page):
        page.get_by_role("button", name=name).click()


def key(page, *keys):
    with next_step(page):
        for name in keys:
            page.keyboard.press(name)


def start(page):
    press(page, "I agree")
    with next_step(page):
        page.locator(".primary").click()
    return page


def tab_to(page, selector):
    for _ in range(80):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"{selector} cannot be reached by keyboard")


def cell_point(page, row, column, grid=".output"):
    """Where the middle of a cell is in the window, whether or not its grid is scrolled to show it."""
    page.locator(grid).first.scroll_into_view_if_needed()
    box = page.locator(f"{grid} > div > div").first.bounding_box()
    side, ruler = page.locator(grid).first.evaluate("grid => [grid.side, grid.ruler]")
    return box["x"] + ruler + (column + 0.5) * side, box["y"] + ruler + (row + 0.5) * side


def drag(page, start, end, grid=".output"):
    page.mouse.move(*cell_point(page, *start, grid))
    page.mouse.down()
    page.mouse.move(*cell_point(page, *end, grid))
    page.mouse.up()


def drawn(page):
    return page.locator("[name=answer]").input_value().strip("|")
