import json
import shutil

import pytest

from tests.support.browsing import start


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    found = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    return browser_type_launch_args | {"executable_path": found, "args": ["--disable-background-networking"]}


@pytest.fixture
def visit(new_context):
    """Opens a link as a new person. The test fails if any script does, or if the security policy blocks anything."""
    faults = []

    def open_page(url, **options):
        page = new_context(**{"viewport": {"width": 1366, "height": 768}} | options).new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.goto(url)
        return page

    yield open_page
    assert not faults


@pytest.fixture
def editor(site, visit, tmp_path):
    """Opens the grid editor on a puzzle with this test input, which is also its solution unless another is given."""

    def open_puzzle(grid, solution=None, query="", **options):
        test = {"input": grid, "output": solution or grid}
        task = {"train": [{"input": [[8, 9]], "output": grid}] * 3, "test": [test]}
        (tmp_path / "t.json").write_text(json.dumps(task))
        site.run("import", "d", tmp_path / "t.json")
        link = site.study(name="s", dataset="d", checks=0, practice=False)
        site.serve()
        return start(visit(link + query, **options))

    return open_puzzle
