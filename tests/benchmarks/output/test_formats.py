import csv
import io
import json
import shutil
import subprocess

import openpyxl
import pytest
from PIL import Image

from benchmarks.output.formats import FORMATS
from tests.support.datasets import load, write_puzzles, write_table

HOSTILE = r"=cmd|' /C'!A0 <script>x</script> \input{x} 50% $a_b^ & #~ [中文] 🙂 é"


@pytest.fixture
def download(researcher, tmp_path):
    rows = [{"item": f"Hidden{n}", "answer": f"00{n % 3}0|00{n}0", "explanation": HOSTILE} for n in range(6)]
    rows = [row | who for row in rows for who in ({"model": HOSTILE}, {"people": "[p]", "rater": row["item"]})]
    load("d", write_puzzles(tmp_path / "p"), write_table(tmp_path / "a.csv", rows))
    return lambda name: researcher.get(f"/datasets/d/{name}").getvalue()


def test_the_page_offers_every_format_and_keeps_text_as_text(download):
    page = download("").decode()
    assert "<script>x" not in page and "&lt;script&gt;x" in page
    for name in [*(f"report.{suffix}" for suffix in FORMATS), "answers.csv", "answers.jsonl", "answers.xlsx"]:
        assert name in page
    assert b"<script>x" not in download("report.html")
    assert rb"\<script>" in download("report.md")


def test_every_download_holds_the_figures(download):
    """Tasks 0 to 2 of the six are solved."""
    [found] = [
        row
        for row in json.loads(download("report.json"))
        if row["metric"] == "accuracy" and row["source"] == "[p]" and row["group"] == "all"
    ]
    assert found["value"] == 0.5
    interval = f"{found['low'] * 100:.1f}, {found['high'] * 100:.1f}"
    for suffix in ("text", "md", "html"):
        assert interval in download(f"report.{suffix}").decode(), suffix
    assert f"{found['low'] * 100:.1f}" in download("report.tex").decode()
    assert str(found["low"]) in download("report.csv").decode()
    estimates = openpyxl.load_workbook(io.BytesIO(download("report.xlsx")))["estimates"]
    assert pytest.approx(found["low"]) in [row[9] for row in estimates.values]
    assert download("report.pdf").startswith(b"%PDF") and download("report.png") == download("plot-0.png")
    assert len(Image.open(io.BytesIO(download("plot-0.png"))).getcolors(10**6)) > 10
    sheet = list(openpyxl.load_workbook(io.BytesIO(download("answers.xlsx"))).active.values)
    for rows in (
        [json.loads(line) for line in download("answers.jsonl").splitlines()],
        list(csv.DictReader(io.StringIO(download("answers.csv").decode("utf-8-sig")))),
        [dict(zip(sheet[0], row, strict=True)) for row in sheet[1:]],
    ):
        assert [float(row["correct"]) for row in rows] == [1, 1, 1, 0, 0, 0] * 2


def test_the_api_serves_the_same_estimates(download, researcher):
    records = researcher.get("/api/datasets/d/report/").json()
    assert records == json.loads(download("report.json"))
    header = download("report.csv").decode("utf-8-sig").splitlines()[0]
    assert header == "table,ask,group,source,versus,attempts,metric,value,se,low,high,p,items,raters,answers,note"
    assert researcher.get("/api/datasets/d/report/?attempts=x").status_code == 400


@pytest.mark.parametrize("name", ["report", "answers"])
def test_text_never_becomes_a_formula(download, name):
    cells = [cell for row in csv.reader(io.StringIO(download(f"{name}.csv").decode())) for cell in row]
    assert f"'{HOSTILE}" in cells and HOSTILE not in cells
    workbook = openpyxl.load_workbook(io.BytesIO(download(f"{name}.xlsx")))
    assert {cell.data_type for sheet in workbook for row in sheet for cell in row if cell.value == HOSTILE} == {"s"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_as_it_is(download, tmp_path):
    (tmp_path / "r.tex").write_bytes(download("report.tex"))
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "r.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:]
