from playwright.sync_api import expect

from tests.support.browsing import PHONE, assert_accessible, key, next_step, start
from tests.support.datasets import AWKWARD_RESPONSE, one, write_table


def test_votes_by_keyboard_move_the_leaderboard(site, visit, tmp_path):
    texts = {"zeta-7b": "I am Zeta-7B. GOOD", "omega-2": AWKWARD_RESPONSE}
    rows = [{"prompt": f"Q{n}", "model": model, "response": text} for n in range(6) for model, text in texts.items()]
    site.run("import", "d", write_table(tmp_path / "r.csv", rows))
    link = site.study(name="pilot", dataset="d", votes=12)
    sign_in = site.serve().split()[-1]
    ratings, received = [], []
    for options, ties in (({}, 5), (PHONE, 0)):
        page = visit(link, **options)
        page.on("response", lambda response: received.append(response.text() + str(response.headers)))
        start(page)
        key(page, "1" if "180" in page.inner_text(".versus > :first-child") else "2")
        page.get_by_label("Chance").check()
        key(page, "Enter")
        assert_accessible(page)
        expect(page.locator(".answers")).to_be_in_viewport()
        for number in range(6):
            key(page, "3" if number < ties else "1" if "GOOD" in page.inner_text(".versus > :first-child") else "2")
        expect(page.locator("#code")).to_be_visible()
        ratings.append(float(one(site.rows("report", "d"), "elo", "zeta-7b")["value"]))
    assert 1000 < ratings[0] < ratings[1]
    assert len(received) > 15 and not any(name in text.lower() for text in received for name in ("zeta", "omega"))
    console = visit(sign_in)
    console.goto(f"{site.url}/datasets/d/")
    expect(console.locator(".estimates").first).to_contain_text(f"{ratings[1]:.0f}")
    assert_accessible(console)


def test_a_slow_double_click_answers_one_pair(site, visit, tmp_path):
    rows = [{"prompt": f"Q{n}", "model": model, "response": "Text"} for n in range(4) for model in "xy"]
    site.run("import", "d", write_table(tmp_path / "r.csv", rows))
    link = site.study(name="pilot", dataset="d", practice=False)
    site.serve()
    page = start(visit(link))
    with next_step(page):
        page.locator("button[value=tie]").click()
    page.locator("button[value=tie]").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    with next_step(page):
        page.locator("button[value=both_bad]").click()
    assert [row["answer"] for row in site.rows("export", "d") if row["people"]] == ["tie", "both_bad"]


def test_the_masks_can_be_reviewed_from_the_study_form(site, visit, tmp_path):
    texts = {
        "claude-3": "Hello! I'm Claude, made by Anthropic. How can I help?",
        "gemini-pro": "أنا Gemini، من Google.",
    }
    prompts = ("Who are you?", "Are you Claude?")
    rows = [{"prompt": prompt, "model": model, "response": texts[model]} for prompt in prompts for model in texts]
    site.run("import", "d", write_table(tmp_path / "r.csv", rows))
    console = visit(site.serve().split()[-1])
    console.goto(f"{site.url}/datasets/d/new-study/")
    console.get_by_role("link", name="Review the masks").click()
    expect(console.locator(".masked mark")).to_have_count(8)
    expect(console.locator(".masked").first).to_contain_text("left out")
    console.get_by_text("As written").first.click()
    expect(console.get_by_text(texts["claude-3"]).first).to_be_visible()
    assert_accessible(console)
