from playwright.sync_api import expect

from tests.support.browsing import PHONE, assert_accessible, key, start, tab_to
from tests.support.datasets import AWKWARD_RESPONSE, one, write_table


def test_three_raters_by_keyboard_and_an_adjudication(site, visit, data):
    site.run("import", "f", data / "factcheck-bench")
    link = site.study(name="pilot", dataset="f", ask=["supported"], sample=3)
    sign_in = site.serve().split()[-1]
    for first_answer in "123":
        page = visit(link)
        for _ in range(2):
            assert_accessible(page)
            tab_to(page, ".primary")
            key(page, "Enter")
        for practice_answer in "123":
            key(page, practice_answer)
        tab_to(page, "[type=radio]")
        key(page, "ArrowDown", "Enter")
        page.keyboard.press("g")
        assert_accessible(page)
        key(page, "1")
        key(page, "b")
        key(page, "u", "n", "o", "k", "Enter", first_answer)
        while page.locator(".answers").count():
            key(page, "1")
        expect(page.locator("#code")).to_be_visible()
    assert site.sql("SELECT count(*) FROM benchmarks_answer WHERE explanation = 'ok' AND confidence = 0") == [(3,)]

    def counts():
        rows = site.rows("report", "f")
        return [float(one(rows, metric, "pilot")["value"]) for metric in ("open_ties", "n_refuted", "alpha")]

    ties, refuted, alpha = counts()
    console = visit(sign_in)
    console.goto(f"{site.url}/datasets/f/disagreements/")
    assert_accessible(console)
    console.get_by_role("button", name="Refuted").click()
    expect(console.locator(".disagreement li")).to_have_count(5)
    assert ((ties, refuted), counts()) == ((1, 0), [0, 1, alpha])


def test_an_awkward_response_is_formatted_and_loads_nothing(site, visit, tmp_path):
    row = {"id": "c", "claim": "<b>It</b> [Oslo] is 7", "sentence": "| Oslo | 7 |", "response": AWKWARD_RESPONSE}
    site.run("import", "d", write_table(tmp_path / "c.csv", [row | {"evidence": "<img src=y>", "question": "<i>?"}]))
    link = site.study(name="pilot", dataset="d", ask=["supported"], practice=False)
    site.serve()
    for options in ({}, PHONE):
        page, requests = visit(link, **options), []
        page.on("request", lambda request, requests=requests: requests.append(request.url))
        start(page)
        expect(page.locator("td mark")).to_have_text(["Oslo", "7"])
        expect(page.locator("mark").first).to_be_in_viewport()
        expect(page.locator(".answers")).to_be_in_viewport()
        expect(page.locator(".statement")).to_have_text("<b>It</b> [Oslo] is 7")
        expect(page.locator(".formatted").get_by_text("مرحبا")).to_have_css("direction", "rtl")
        assert page.locator("main :is(img, script, a, i)").count() == 0 and set(requests) == {link}
        assert_accessible(page)
