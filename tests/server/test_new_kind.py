import re
import shutil
import sys
from pathlib import Path

import httpx

from tests.support.datasets import one, write_table
from tests.support.endpoint import ScriptedEndpoint
from tests.support.raters import ScriptedRater

ROOT = Path(__file__).parents[2]


def test_the_guide_adds_a_kind_with_one_file_and_its_registration(site, tmp_path):
    for name in ("annotation", "benchmarks", "templates", "static", "fixtures"):
        shutil.copytree(ROOT / name, tmp_path / "copy" / name)
    guide = (ROOT / "docs/architecture.md").read_text().partition("## Adding a kind")[2]
    [kind] = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    kinds = tmp_path / "copy/benchmarks/kinds"
    (kinds / "guess.py").write_text(kind)
    registry = kinds / "registry.py"
    registry.write_text("from benchmarks.kinds import guess\n" + registry.read_text().replace("= [", "= [guess.KIND, "))
    site.command = [sys.executable, shutil.copy(ROOT / "manage.py", tmp_path / "copy")]

    rows = [{"id": n, "quantity": f"Quantity {n}", "truth": truth} for n, truth in enumerate([100, 105, 200, 400])]
    site.run("import", "d", write_table(tmp_path / "q.csv", rows))
    with ScriptedEndpoint(lambda request: "It is fairly large.\nAnswer: 200") as endpoint:
        site.run("run", "d", *endpoint.options)
    link = site.study(name="pilot", dataset="d")
    with httpx.Client(base_url=site.url, follow_redirects=True) as researcher:
        researcher.get(re.findall(r"http\S+", site.serve())[-1])
        rater = ScriptedRater(link, over_http=True).start()
        assert rater.post(answer="many").notice == "Please answer with a whole number."
        while rater.at_work:
            rater.post(answer="100")
        for path in ("/datasets/d/items/", "/items/1/", "/datasets/d/new-study/", "/studies/1/", "/participants/1/"):
            assert researcher.get(path).raise_for_status().url.path == path

    report = site.rows("report", "d")
    assert [one(report, "accuracy", source)["value"] for source in ("pilot", "scripted")] == ["0.5", "0.25"]
    site.run("publish", "d", "--output", tmp_path / "d.zip")
    site.run("import", "again", tmp_path / "d.zip")
    assert site.rows("report", "again") == report
