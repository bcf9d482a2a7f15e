import json

from playwright.sync_api import expect

from tests.support.browsing import PHONE, assert_accessible, cell_point, drawn, next_step, start, tab_to
from tests.support.datasets import FIXTURES, one, solve, write_puzzles
from tests.support.raters import ScriptedRater

PRACTICE = json.loads((FIXTURES / "arc/training/practice/Practice1.json").read_text())["test"][0]


class Mouse:
    options = {}

    def __init__(self, page):
        self.page = page

    def use(self, selector):
        self.page.click(selector)

    def write(self, selector, text):
        self.use(selector)
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text)

    def paint(self, row, column, colour):
        self.use(f"[data-colour='{colour}']")
        self.page.mouse.click(*cell_point(self.page, row, column))


class Finger(Mouse):
    options = PHONE | {"color_scheme": "dark"}

    def use(self, selector):
        self.page.tap(selector)

    def paint(self, row, column, colour):
        self.use(f"[data-colour='{colour}']")
        self.page.touchscreen.tap(*cell_point(self.page, row, column))


class Keyboard(Mouse):
    def use(self, selector):
        if "type=radio" in selector:  # Tab reaches a group; the arrows choose within it
            tab_to(self.page, selector.split("[value")[0])
            while not self.page.is_checked(selector):
                self.page.keyboard.press("ArrowDown")
            return
        tab_to(self.page, selector)
        if selector.startswith(("[data-command", ".primary")):
            self.page.keyboard.press("Enter")

    def paint(self, row, column, colour):
        tab_to(self.page, ".output")
        for key in ["ArrowUp", "ArrowLeft"] * 5 + ["ArrowDown"] * row + ["ArrowRight"] * column + [str(colour)]:
            self.page.keyboard.press(key)


def test_by_mouse_by_keyboard_and_by_touch_to_the_report(site, visit, tmp_path):
    site.run("import", "d", write_puzzles(tmp_path / "p", tasks=2))
    link = site.study(name="pilot", dataset="d", checks=0, items_per_rater=1)
    sign_in = site.serve().split()[-1]

    for device in (Mouse, Keyboard, Finger):
        page = visit(link, **device.options)
        hand = device(page)

        def go_on(page=page, hand=hand):
            assert_accessible(page)
            with next_step(page):
                hand.use(".primary")

        go_on()
        go_on()
        hand.use("[data-command=copyInput]")
        for row, cells in enumerate(PRACTICE["output"]):
            for column, colour in enumerate(cells):
                if colour != PRACTICE["input"][row][column]:
                    hand.paint(row, column, colour)
        go_on()
        for number, option in enumerate([1, 2, 2], 1):
            hand.use(f"[type=radio][name=question-{number}][value='{option}']")
        go_on()
        hand.use("[data-command=copyInput]")
        hand.write("#rule", f"by {device.__name__}")
        go_on()
        expect(page.locator(".notice").first).to_contain_text("2 attempts left")
        cells = drawn(page)
        hand.write("[aria-label=Size] label:first-child input", "2")
        page.keyboard.press("Enter")
        for column, colour in enumerate(cells):
            hand.paint(1, column, colour)
        go_on()
        code = page.inner_text("#code")
        page.reload()
        expect(page.locator("#code")).to_have_text(code)
        assert_accessible(page)

    rows = site.rows("report", "d")
    assert [one(rows, "accuracy", "pilot")[column] for column in ("value", "raters")] == ["1.0", "3"]
    assert one(rows, "solved_by_attempt", attempts="1")["value"] == "0.0"
    exported = [row for row in site.rows("export", "d") if row["attempt"] == "1"]
    assert {row["explanation"] for row in exported} == {"by Mouse", "by Keyboard", "by Finger"}
    for row in exported:
        assert json.loads(row["detail"])["actions"][0][1] == "start" and float(row["seconds"]) > 0
    console = visit(sign_in)
    console.get_by_role("link", name="d", exact=True).click()
    expect(console.locator(".estimates").first).to_contain_text("100.0%")


def test_the_other_endings_are_accessible(site, visit, tmp_path):
    site.run("import", "d", write_puzzles(tmp_path / "p", 1, 1))
    link = site.study(name="pilot", dataset="d", checks=0, practice=False, raters_per_item=1)
    site.serve()
    page = visit(link)
    page.get_by_role("button", name="I do not agree").click()
    expect(page.locator("h1")).to_have_text("Thank you for your time")
    assert_accessible(page)
    solve(ScriptedRater(link, over_http=True).start())
    assert_accessible(visit(link))
    assert_accessible(visit(f"{site.url}/s/none/"))


def test_a_failed_save_keeps_the_work_and_retries(site, visit, tmp_path):
    site.run("import", "d", write_puzzles(tmp_path / "p"))
    link = site.study(name="pilot", dataset="d", checks=0, practice=False)
    site.serve()
    page = start(visit(link))
    Mouse(page).paint(0, 0, 7)
    page.fill("#rule", "orange")
    site.kill()
    page.click(".primary")
    expect(page.locator("#offline")).to_be_visible()
    assert (drawn(page), page.input_value("#rule")) == ("7000", "orange")
    site.serve()
    expect(page.locator("main .notice")).to_contain_text("2 attempts left")
    expect(page.locator("#offline")).to_be_hidden()
    assert site.sql("SELECT value, explanation FROM benchmarks_answer") == [("[[7,0,0,0]]", "orange")]
