from playwright.sync_api import expect

from tests.support.browsing import PHONE, assert_accessible, key, press, start
from tests.support.datasets import one, write_table


def test_a_researcher_audits_and_overrules(site, visit, tmp_path):
    questions = [{"id": n, "question": f"Who wrote play {n}?", "answer": "William Shakespeare"} for n in range(4)]
    said = ["The Bard of Avon.", "The Bard of Avon.", "It was William Shakespeare.", "Marlowe"]
    replies = [{"item": n, "model": "m", "answer": reply} for n, reply in enumerate(said)]
    site.run("import", "d", write_table(tmp_path / "q.csv", questions), write_table(tmp_path / "a.csv", replies))
    console = visit(site.serve().split()[-1])
    console.goto(f"{site.url}/datasets/d/audit/")
    console.get_by_role("button", name="Mark them in a study").click()
    assert_accessible(console)
    page = start(visit(console.get_by_role("link", name="Start marking").get_attribute("href"), **PHONE))
    assert_accessible(page)
    for _ in said:
        key(page, "2" if "Marlowe" in page.inner_text("main") else "1")
    console.get_by_role("link", name="Report").click()
    expect(console.locator("#result h2").first).to_have_text("Audited accuracy")
    assert one(site.rows("report", "d"), "audited_accuracy")["value"] == "0.75"

    console.get_by_role("link", name="Items").click()
    console.get_by_role("link", name="0", exact=True).click()
    console.get_by_role("button", name="Accept for everyone").click()
    assert_accessible(console)
    assert one(site.rows("report", "d"), "accuracy")["value"] == "0.5"
    console.get_by_role("button", name="Undo").click()
    expect(console.get_by_text("Undone by researcher")).to_be_visible()
    assert one(site.rows("report", "d"), "accuracy")["value"] == "0.25"


def test_ticked_options_outlast_a_reload_and_a_failed_save(site, visit, tmp_path):
    question = {
        "question": "Fruits?",
        "answer": '["A", "C"]',
        "A": "Pear",
        "B": "Leek",
        "C": "Plum",
        "grader": "several",
    }
    site.run("import", "d", write_table(tmp_path / "q.csv", [question]))
    link = site.study(name="s", dataset="d", practice=False)
    site.serve()
    page = start(visit(link))
    for option in ("Pear", "Plum"):
        page.get_by_label(option).check()
    page.reload()
    expect(page.locator(":checked")).to_have_count(2)
    page.route("**/s/**", lambda route: route.abort(), times=1)
    press(page, "Submit")
    assert [(row["answer"], row["correct"]) for row in site.rows("export", "d")] == [("A, C", "1.0")]
