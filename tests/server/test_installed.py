import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from tests.support.installation import Installation
from tests.support.raters import ScriptedRater

ROOT = Path(__file__).parents[2]


def run(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_works_outside_the_checkout(tmp_path, origin):
    source, venv = tmp_path / "source", tmp_path / "venv"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source)
        [target] = source.glob("dist/*.whl")
    else:
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "."],
        ):
            run("git", *step, cwd=source)
        target = f"git+{source.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    # Borrows the dependencies. A path added this way does not bring the editable checkout with it.
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(
        venv / "bin/python",
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        target,
        cwd=tmp_path,
    )
    shutil.rmtree(source)

    with Installation(tmp_path / "home", [venv / "bin/evenfield"]) as site:
        assert str(venv) in site.run("shell", "-c", "from django.conf import settings; print(settings.ASSETS)")
        *links, sign_in = re.findall(r"http://\S+", site.serve("demo"))
        assert links and all(
            ScriptedRater(link, over_http=True).start().heading.startswith("Practice") for link in links
        )
        researcher = httpx.Client(follow_redirects=True, base_url=site.url, timeout=60)
        researcher.get(sign_in)
        assert "Program: copy the input" in researcher.get("/datasets/starter-grids/report.csv").text
        assert researcher.get("/static/arc/editor.js").status_code == 200
