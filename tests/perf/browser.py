"""What a rater's browser is sent, and how smoothly it paints."""

import shutil

from playwright.sync_api import sync_playwright

from tests.perf import workloads
from tests.perf.measuring import installation, row
from tests.support.browsing import cell_point, start

WATCH_FRAMES = """() => {
  window.frames_ = [];
  let last;
  requestAnimationFrame(function tick(now) {
    if (last) frames_.push(now - last);
    last = now;
    requestAnimationFrame(tick);
  });
}"""


def kilobytes(browser, link):
    """With headers, styles and scripts: the first page, and everything up to the first item."""
    page, requests = browser.new_page(), []
    page.on("requestfinished", lambda request: requests.append(request))

    def sent():
        page.wait_for_load_state("networkidle")
        sizes = [request.sizes() for request in requests]
        return sum(size["responseHeadersSize"] + size["responseBodySize"] for size in sizes) / 1000

    page.goto(link)
    first = sent()
    start(page)
    return first, sent()


def frames(browser, link):
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(link)
    start(page)
    strokes = [(cell_point(page, line, 0), cell_point(page, 29 - line, 29)) for line in range(30)]
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    page.evaluate(WATCH_FRAMES)
    for number, (begin, end) in enumerate(strokes):
        page.keyboard.press(str(number % 9 + 1))
        page.mouse.move(*begin)
        page.mouse.down()
        page.mouse.move(*end, steps=30)
        page.mouse.up()
    assert page.locator("[name=answer]").input_value().count("0") < 600
    return page.evaluate("frames_")


def measure():
    with installation() as site, sync_playwright() as playwright:
        links = [workloads.study(site, kind, 100)[0] for kind in workloads.KINDS]
        (folder := site.home / "large").mkdir()
        site.run("import", "large", workloads.puzzles(folder, 1, side=30))
        large = site.study(name="large", dataset="large", practice=False, checks=0)
        site.serve()
        options = {"executable_path": shutil.which("chromium"), "args": ["--disable-background-networking"]}
        browser = playwright.chromium.launch(**options)
        first, working = map(max, zip(*(kilobytes(browser, link) for link in links), strict=True))
        row("First rater page, heaviest kind", f"{first:.1f} KB; {working:.1f} KB in all by the first item")
        times = frames(browser, large)
        late = sum(time > 20 for time in times)
        row("Painting 30×30, CPU slowed four times", f"longest frame {max(times):.0f} ms; {late} of {len(times)} late")
