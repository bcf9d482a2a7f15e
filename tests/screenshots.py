"""`make screenshots`: the pictures in the README and the manual. The raters in them are simulated, and named so."""

import json
import random
import re
import shutil
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support.browsing import drag, key, start
from tests.support.datasets import FIXTURES, puzzle_of
from tests.support.installation import Installation
from tests.support.raters import ScriptedRater, prolific_link

PICTURES = Path(__file__).parents[1] / "docs/pictures"


def simulate_raters(link):
    def packed(grid):
        return "|".join("".join(map(str, row)) for row in grid)

    tests = [test for path in FIXTURES.glob("arc/*/**/*.json") for test in json.loads(path.read_text())["test"]]
    solutions, chance = {packed(test["input"]): test["output"] for test in tests}, random.Random(1)
    for person in range(1, 17):
        rater = ScriptedRater(prolific_link(link, person), over_http=True).start()
        for _ in range(3 if person % 7 == 0 else 100):
            if rater.at_work and chance.random() < 0.85:
                rater.post(answer=str(solutions[puzzle_of(rater)]), explanation="simulated", pasted=9 * (person == 5))
            elif rater.at_work:
                rater.post(status="gave_up")


def save(page, name):
    time.sleep(0.5)
    page.screenshot(path=(path := PICTURES / f"{name}.png"))
    Image.open(path).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        path, optimize=True
    )


def console_pictures(site, page, folder):
    page.goto(f"{site.url}/upload/")
    page.set_input_files("#files", shutil.make_archive(folder / "my-puzzles", "zip", FIXTURES / "arc/starter"))
    page.get_by_role("button", name="Upload and review").click()
    save(page, "upload")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Continue").click()
    page.get_by_role("link", name="New study").click()
    for label, value in {"Name": "Simulated raters", "Raters per item": "5", "Payment": "3.00"}.items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_label("Practice").uncheck()
    page.get_by_label("Platform").select_option("prolific")
    page.evaluate("scrollTo(0, 0)")
    save(page, "new-study")
    page.get_by_role("button", name="Create as a draft").click()
    page.get_by_role("button", name="Open").click()
    simulate_raters(page.inner_text("#link"))
    site.sql("UPDATE annotation_participant SET last_seen = last_seen + 900 + 20 * id")  # they took no time at all
    page.reload()
    page.wait_for_selector(".funnel")
    save(page, "study")
    page.goto(page.url + "pay/?purpose=solved&rate=0.05")
    save(page, "pay")
    page.goto(f"{site.url}/datasets/my-puzzles/?by=none")
    page.wait_for_selector(".estimates")
    save(page, "report")


def main():
    PICTURES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Installation(Path(scratch) / "home") as site,
        sync_playwright() as tools,
    ):
        browser = tools.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )

        def visit(url):
            page = browser.new_page(viewport={"width": 1280, "height": 760})
            page.goto(url)
            return page

        sign_in = re.findall(r"http\S+", site.serve("demo"))[-1]
        page = start(visit(site.study(name="g", dataset="starter-grids", practice=False, checks=0, seed=4)))
        page.keyboard.press("t")
        drag(page, (0, 0), (0, 1))
        save(page, "editor")
        page = start(visit(site.study(name="c", dataset="starter-claims", practice=False, ask=["supported"])))
        key(page, "1")
        save(page, "claims")
        question = site.study(name="q", dataset="starter-questions", practice=False, confidence=True, seed=2)
        save(start(visit(question)), "question")
        save(start(visit(site.study(name="v", dataset="starter-responses", practice=False, seed=1))), "votes")
        console_pictures(site, visit(sign_in), Path(scratch))


if __name__ == "__main__":
    main()
