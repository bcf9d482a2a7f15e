import re

from playwright.sync_api import expect

from tests.support.browsing import PHONE, assert_accessible, key, next_step, press, start
from tests.support.datasets import write_table


def create_study(console, *ticked, **filled):
    console.get_by_role("link", name="New study").click()
    for label, value in {"Name": "pilot", **filled}.items():
        console.get_by_label(label.replace("_", " "), exact=True).fill(value)
    for label in ticked:
        console.get_by_label(label, exact=True).click()
    console.get_by_role("button", name="Create as a draft").click()
    console.get_by_role("button", name="Open").click()
    return console.inner_text("#link")


def assert_plotted(console, title):
    plot = console.locator(f"h2:text-is('{title}') ~ .plot img").first
    plot.scroll_into_view_if_needed()
    expect(plot).to_have_js_property("naturalWidth", 1400)
    assert_accessible(console)


def test_from_an_upload_to_the_calibration_chart(site, visit, tmp_path):
    rows = [{"id": n, "question": f"Q{n}", "answer": "A", "A": "good", "B": "bad"} for n in range(4)]
    answers = [{"item": n, "model": "m", "answer": f"[{0.9 - n / 5}, {0.1 + n / 5}]"} for n in range(4)]
    console = visit(site.serve().split()[-1])
    console.get_by_role("link", name="Add data").click()
    console.set_input_files("#files", [write_table(tmp_path / "d.csv", rows), write_table(tmp_path / "m.csv", answers)])
    for name in ("Upload and review", "Import"):
        console.get_by_role("button", name=name).click()
    console.get_by_role("link", name="Continue").click()
    link = create_study(console, "Confidence", "Confidence before", "Practice")
    for options in ({}, PHONE):
        page = start(visit(link, **options))
        for option, confidence in (("good", "100%"), ("good", "80%"), ("bad", "20%"), ("bad", "0%")):
            expect(page.locator(":checked")).to_have_count(0)
            page.get_by_label("50%").check()
            press(page, "Go on")
            page.get_by_label(option).check()
            page.get_by_label(confidence, exact=True).check()
            if confidence == "80%":
                assert_accessible(page)
            key(page, "Enter")
        expect(page.locator("#code")).to_be_visible()
    console.goto(f"{site.url}/datasets/d/")
    expect(console.get_by_label("Calibration, P(True)").locator("tbody tr").first).to_contain_text(
        re.compile(r"pilot\s*0\.100")
    )
    assert_plotted(console, "Calibration, P(True)")
    assert_plotted(console, "Calibration before answering, P(IK)")
    console.get_by_role("link", name="Overview").click()
    assert_plotted(console, "Accuracy")


def test_from_generated_tasks_to_the_position_curve(site, visit):
    console = visit(site.serve().split()[-1])
    console.goto(f"{site.url}/derive/")
    console.get_by_label("Tasks").fill("2")
    console.get_by_label("Positions").fill("1, 40")
    assert_accessible(console)
    console.get_by_role("button", name="Make key-values").click()
    console.get_by_role("link", name="Continue").click()
    link = create_study(console, "Practice", Raters_per_item="1")
    for options in ({}, PHONE):
        page = start(visit(link, **options))
        assert_accessible(page)
        for _ in range(2):
            first = page.inner_text(".pairs").splitlines()[0]  # right only where the key stands first
            page.get_by_label("Your answer", exact=True).last.fill(first.split()[1])
            key(page, "Enter")
    console.goto(f"{site.url}/datasets/key-values/")
    expect(console.get_by_label("Accuracy by position").locator("tbody tr")).to_have_text(
        [re.compile(r"^\s*1\s+100.0%"), re.compile(r"^\s*40\s+0.0%")]
    )
    assert_plotted(console, "Accuracy by position: among 75")


def test_an_item_is_handed_in_when_its_time_is_up(site, visit, tmp_path):
    site.run("import", "d", write_table(tmp_path / "q.csv", [{"id": 1, "question": "Q", "answer": "x"}]))
    link = site.study(name="pilot", dataset="d", practice=False, seconds_per_item=3)
    site.serve()
    page = start(visit(link))
    with next_step(page):
        expect(page.get_by_role("timer")).to_contain_text("0:01 left")
    assert [row["status"] for row in site.rows("export", "d")] == ["timed_out"]
