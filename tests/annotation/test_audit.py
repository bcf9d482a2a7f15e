import io
import json
import random

import numpy as np
import openpyxl
import pytest
from django.urls import reverse

from annotation.datasets import publishing, reporting
from annotation.quality import auditing
from annotation.studies.models import Study
from benchmarks.analysis.data import load as load_report_data
from benchmarks.analysis.estimates import Options
from benchmarks.analysis.overview import build_overview
from benchmarks.errors import UserError
from benchmarks.kinds.qa import audit_sample, audit_tables
from benchmarks.store import overruling
from benchmarks.store.models import Answer, Dataset
from tests.support.datasets import estimates, exported, load, one, open_study, read_table, write_lines, write_table
from tests.support.endpoint import run_model
from tests.support.grading import evouna
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.django_db


@pytest.fixture
def replies(tmp_path):
    """The rule passes `alpha` on 60 of 100. People would pass its 20 nicknames too, and the crowd on 50."""
    questions = [{"id": f"q{n}", "question": f"Who is {n}?", "answer": "William"} for n in range(100)]
    answers = [
        {"item": f"q{n}", "model": "alpha", "answer": "William" if n < 60 else "Bill" if n < 80 else "Tom"}
        for n in range(100)
    ]
    answers += [{"item": f"q{n}", "rater": f"r{n % 7}", "answer": "william" if n % 2 else "Tom"} for n in range(100)]
    load("d", write_table(tmp_path / "q.csv", questions), write_table(tmp_path / "a.csv", answers))


def sheet(size, name="d"):
    auditing.write_sheet(name, size, "jsonl", file := io.BytesIO())
    return [json.loads(line) for line in file.getvalue().splitlines()]


def marked(rows):
    return [row | {"right": "no" if row["reply"] == "Tom" else "Yes"} for row in rows]


def test_a_sheet_is_blind_and_the_report_then_leads_with_its_marks(replies, tmp_path):
    rows = sheet(100)
    assert list(rows[0]) == ["audit", "item", "question", "key", "reply", "right"] and len(rows) == 200
    assert "alpha" not in str(rows) and {row["right"] for row in rows} == {""}
    assert {row["reply"] for row in rows[:40]} == {"William", "william", "Bill", "Tom"}
    assert estimates("d")[0]["metric"] == "accuracy"
    load("d", write_table(tmp_path / "sheet.csv", marked(rows)))
    report = estimates("d")
    assert report[0]["metric"] == "audited_accuracy" and one(report, "accuracy", "alpha")["value"] == 0.6
    assert one(report, "audited_accuracy", "alpha")["value"] == pytest.approx(0.8)
    assert one(report, "audited_accuracy", "people")["value"] == pytest.approx(0.5)
    assert one(report, "audited_gap", "alpha", versus="people")["value"] == pytest.approx(0.3)
    assert one(report, "n_audit_missed", "alpha")["value"] == 20
    overview = list(build_overview(["d"], reporting.build).records())
    assert one(overview, "audited_accuracy", "alpha", "d")["value"] == pytest.approx(0.8)


def test_a_sample_is_stratified_repeatable_and_can_be_added_to(replies, tmp_path):
    first = sheet(20)
    drawn = Answer.objects.filter(source__name="alpha", audit__isnull=False)
    assert sheet(20) == first and drawn.count() == 20 and 7 <= drawn.filter(score=0).count() <= 13
    assert sum(1 / answer.audit_chance for answer in drawn) == pytest.approx(100)
    load("d", write_table(tmp_path / "sheet.csv", marked(first)))
    with pytest.raises(UserError, match="has been marked"):
        sheet(20)
    more = sheet(50)
    assert len(more) == 60 and not {row["audit"] for row in more} & {row["audit"] for row in first}
    assert sum(1 / answer.audit_chance for answer in drawn.all()) == pytest.approx(100)


def test_marks_can_come_in_parts_and_be_corrected(replies, tmp_path):
    rows = marked(sheet(100))
    passed = [row if row["reply"] == "William" else row | {"right": ""} for row in rows]
    assert "not marked yet: 140" in load("d", write_table(tmp_path / "s.csv", passed)).lines()[-1]
    waiting = one(estimates("d"), "audited_accuracy", "alpha")
    assert waiting["value"] is None and "graded wrong has been marked yet" in waiting["note"]
    load("d", write_table(tmp_path / "s.csv", rows))
    summary = load(
        "d", write_table(tmp_path / "s.csv", [row | {"right": "no"} for row in rows if row["reply"] == "Bill"])
    )
    assert "replace an earlier one of the same rater" in summary.lines()[-1] and summary.answers.total() == 20
    assert one(estimates("d"), "audited_accuracy", "alpha")["value"] == pytest.approx(0.6)
    with pytest.raises(UserError, match=r"line 2: `right` is 'maybe'; write yes or no"):
        load("d", write_table(tmp_path / "s.csv", [rows[0] | {"right": "maybe"}]))
    with pytest.raises(UserError, match="lacks 1 item"):
        load("d", write_table(tmp_path / "s.csv", [rows[0] | {"audit": "audit-other"}]))
    with pytest.raises(UserError, match="marks of people"):
        load("d", write_table(tmp_path / "s.csv", rows), model="judge")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda rows: [{name.replace("right", "correct"): cell for name, cell in row.items()} for row in rows],
            "`right`",
        ),
        (lambda rows: [{name: cell for name, cell in row.items() if name != "audit"} for row in rows], "`audit`"),
        (lambda rows: [row | {"audit": other["audit"]} for row, other in zip(rows, rows[::-1], strict=True)], "sorted"),
        (lambda rows: rows + [row | {"right": "no"} for row in rows], "already has another answer"),
        (lambda rows: [row | {"right": "no"} for row in rows] + rows, "already has another answer"),
    ],
)
def test_a_spoilt_sheet_is_refused(replies, tmp_path, spoil, message):
    rows = marked(sheet(10))
    load("d", write_table(tmp_path / "s.csv", rows), people="ann")
    with pytest.raises(UserError, match=message):
        load("d", write_table(tmp_path / "spoilt.csv", spoil(rows)), people="ann")
    load("other", tmp_path / "q.csv")
    with pytest.raises(UserError, match="on an audit of d"):
        load("other", tmp_path / "s.csv")


def test_overruling_what_an_audit_found_does_not_move_its_estimate(replies, tmp_path):
    load("d", write_table(tmp_path / "sheet.csv", marked(sheet(30))))
    before = one(estimates("d"), "audited_accuracy", "alpha")
    for answer in Answer.objects.filter(value="Bill", audit__isnull=False):
        overruling.accept_spelling(answer.id, "ada")
    assert one(estimates("d"), "accuracy", "alpha")["value"] > 0.6
    assert one(estimates("d"), "audited_accuracy", "alpha") == before


def test_an_audit_survives_an_export_and_a_publication(replies, tmp_path):
    load("d", write_table(tmp_path / "sheet.csv", marked(sheet(30))))
    with (tmp_path / "paper.zip").open("wb") as file:
        publishing.publish(Dataset.named("d"), file)
    load("zip", tmp_path / "paper.zip")
    load("export", tmp_path / "q.csv", exported("d", tmp_path / "answers.csv"))
    for name in ("zip", "export"):
        assert estimates(name) == [pytest.approx(row) for row in estimates("d")]


def test_raters_mark_in_a_study_that_models_runs_ignore(replies):
    study = Study.objects.get(id=auditing.open_study("d", 100))
    assert auditing.open_study("d", 100) == study.id
    rater = ScriptedRater(study.link).start()
    while rater.at_work:
        assert "alpha" not in rater.page
        rater.post(answer="no" if rater.find('class="turn">.*?<p dir="ltr">(.*?)<') == "Tom" else "yes")
    assert one(estimates("d"), "audited_accuracy", "alpha")["value"] == pytest.approx(0.8)
    assert len(run_model("d", lambda request: "Bill").requests) == 100
    assert "none of the replies" in one(estimates("d"), "audited_accuracy", "scripted")["note"]
    second = Study.objects.get(id=auditing.open_study("d", 100))
    assert second.name == "d audit 2" and second.slot_set.count() == 100


@pytest.mark.parametrize(("writer", "shown"), [("model", "<strong>Bill</strong>"), ("rater", "**Bill**")])
def test_a_models_reply_is_formatted_and_a_persons_is_plain(tmp_path, writer, shown):
    questions = write_table(tmp_path / "q.csv", [{"id": "q", "question": "Who?", "answer": "William"}])
    load("d", questions, write_table(tmp_path / "a.csv", [{"item": "q", writer: "x", "answer": "**Bill**"}]))
    rater = ScriptedRater(Study.objects.get(id=auditing.open_study("d", 100)).link).start()
    assert rater.find('class="turn">.*?<p dir="ltr">(.*?)</p>') == shown


def test_questions_without_a_grader_get_no_accuracy_until_they_are_audited(tmp_path):
    questions = [{"id": n, "question": f"Why {n}?", "answer": "", "grader": "none"} for n in range(10)]
    answers = [{"item": n, "model": "m", "answer": "Tom" if n < 3 else "Because."} for n in range(8)]
    answers += [{"item": 8, "model": "m", "status": "cut_off"}, {"item": 9, "model": "m", "status": "gave_up"}]
    load("d", write_table(tmp_path / "q.csv", questions), write_table(tmp_path / "a.csv", answers))
    found = one(estimates("d"), "accuracy")
    assert found["value"] is None and "no grader" in found["note"]
    load("d", write_table(tmp_path / "sheet.csv", marked(sheet(200))))
    assert one(estimates("d"), "audited_accuracy")["value"] == pytest.approx(0.5)


def test_options_are_shown_as_the_model_got_them_and_clicks_are_not_drawn(tmp_path):
    questions = [{"id": n, "question": f"Q{n}", "answer": "A", "A": "good", "B": "bad", "C": "worse"} for n in range(9)]
    load("d", write_table(tmp_path / "q.csv", questions))
    ScriptedRater(open_study("d").link).start().post(answer=0)
    with pytest.raises(UserError, match="no written replies"):
        sheet(10)

    def choose_good(request):
        prompt = request["messages"][-1]["content"]
        return f"<think>Secret.</think>I am Claude. Answer: {prompt[prompt.index(') good') - 1]}"

    run_model("d", choose_good)
    rows = sheet(10)
    assert len(rows) == 9 and len({row["key"] for row in rows}) > 1
    assert all(row["reply"] == f"I am [name removed]. {row['key'][0]}" for row in rows)


def test_the_console_and_the_api_draw_audits(replies, researcher, tmp_path):
    url = reverse("audit", args=["d"])
    workbook = openpyxl.load_workbook(io.BytesIO(researcher.post(url, {"answers": 10, "sheet": "xlsx"}).getvalue()))
    for row in workbook.active.iter_rows(min_row=2):
        row[5].value = row[4].value != "Tom"
    workbook.save(tmp_path / "sheet.xlsx")
    assert load("d", tmp_path / "sheet.xlsx").answers.total() == 20
    assert "has been marked" in researcher.post(url, {"answers": 10}).text
    assert "Start marking" in researcher.post(url, {"answers": 15}, follow=True).text
    assert researcher.post("/api/datasets/d/audit/", {"answers": 15}).json()["link"] == Study.objects.get().link
    (tmp_path / "s.csv").write_bytes(
        researcher.post("/api/datasets/d/audit/", {"answers": 15, "sheet": "csv"}).getvalue()
    )
    assert len(read_table(tmp_path / "s.csv")) == 10
    assert "audit-" not in researcher.get(reverse("items", args=["d"])).text


def test_audits_of_200_cover_the_peoples_figure_and_beat_a_simple_sample_of_400(data, tmp_path):
    questions, replies = evouna(data)
    load("d", write_lines(tmp_path / "q.jsonl", questions), write_lines(tmp_path / "a.jsonl", replies))
    report_data = load_report_data(Dataset.named("d"), Options())
    seeds = random.Random(0)
    for source, answers in report_data.by_source(audit_sample.population(report_data)):
        truth, found = answers.verdict.mean(), []
        for _ in range(100):
            drawn = audit_sample.sample(answers[answers.stratum != "settled"], 200, str(seeds.random()))
            chance = answers.id.map({answer.id: answer.audit_chance for answer in drawn})
            audited = audit_tables.corrected(
                source, answers.assign(chance=chance, mark=answers.verdict.where(chance > 0))
            )
            row = audit_tables.accuracy(audited)
            found.append((row.low <= truth <= row.high, row.high - row.low, row.value - truth))
        covered, width, bias = np.mean(found, axis=0)
        simple_width = 2 * 1.96 * (truth * (1 - truth) / 400) ** 0.5
        print(f"{source.name}: covered {covered:.0%}, width {width:.1%} against {simple_width:.1%}")  # for the manual
        assert covered >= 0.93 and width < simple_width and abs(bias) < 0.004
