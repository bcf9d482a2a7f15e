import shutil
import zipfile

from playwright.sync_api import expect

from tests.support.browsing import assert_accessible, press, start
from tests.support.datasets import solve, write_puzzles
from tests.support.raters import ScriptedRater, prolific_link


def test_from_an_upload_to_the_pay_list_and_the_download(site, visit, tmp_path):
    archive = shutil.make_archive(tmp_path / "puzzles", "zip", write_puzzles(tmp_path / "p", 2, 1))
    console = visit(site.serve().split()[-1])

    def go(role, name, heading=None):
        """Checks the page that it leaves."""
        assert_accessible(console)
        console.get_by_role(role, name=name, exact=True).first.click()
        if heading:
            expect(console.get_by_text(heading).first).to_be_visible()
        console.wait_for_load_state()

    go("link", "Add data")
    console.set_input_files("#files", archive)
    go("button", "Upload and review", "Recognised as grid puzzles")
    go("button", "Import", "added 2 items")
    go("link", "Continue")
    go("link", "New study")
    for label, value in {"Name": "main", "Raters per item": "1", "Checks": "0", "Payment": "2.50"}.items():
        console.get_by_label(label, exact=True).fill(value)
    console.get_by_label("Practice").uncheck()
    console.get_by_label("Closing comment").check()
    console.get_by_label("Platform").select_option("prolific")
    go("button", "Create as a draft", "Nobody has arrived")
    study_page, link = console.url, console.inner_text("#link")
    go("link", "Preview", "nothing is stored")
    assert_accessible(start(console))
    console.goto(study_page)
    go("button", "Open", "Give out the link")

    careless = start(visit(prolific_link(link, 1), permissions=["clipboard-read", "clipboard-write"]))
    careless.evaluate("navigator.clipboard.writeText('a rule that came from somewhere else')")
    careless.keyboard.press("t")
    careless.focus("#rule")
    careless.keyboard.press("Control+v")
    press(careless, "Submit")
    for _ in range(2):
        careless.get_by_role("button", name="Give up").click()
        press(careless, "Give up for good?")
    assert_accessible(careless)
    press(careless, "Finish")
    assert careless.get_attribute("#redirect", "href").endswith(careless.inner_text("#code"))
    assert not ScriptedRater(prolific_link(link, 2), over_http=True).at_work

    console.reload()
    expect(console.get_by_text("36 characters pasted")).to_be_visible()
    assert_accessible(console)
    console.locator("tbody a").first.click()
    console.get_by_role("button", name="Play").first.click()
    expect(console.locator("answer-replay").first).to_contain_text("start")
    console.get_by_label("Reason").fill("pasted the rule")
    go("button", "Exclude from the analysis", "Excluded: pasted the rule")
    assert solve(solve(ScriptedRater(prolific_link(link, 2), over_http=True).start())).post().code

    go("link", "Pay")
    go("button", "Work out the total", "5.00 GBP")
    go("button", "Record this list and show it", "Approvals: 5.00 GBP")
    assert console.input_value("#lines").split() == [f"{person:024x}" for person in (1, 2)]
    go("link", "Reconcile")
    go("link", "Edit")
    go("link", "Report", "with excluded raters put back")
    with console.expect_download() as download:
        go("link", "Download everything for a paper")
    with zipfile.ZipFile(download.value.path()) as bundle:
        assert "We excluded 1 participant" in bundle.read("methods.md").decode()
    go("link", "Items")
    console.locator("tbody a").first.click()
    go("link", "Planner")
    go("button", "Work it out", "50 raters, each paid 3.45")
    go("link", "Account")
    go("button", "Sign out", "No password?")
    assert_accessible(console)
