"""After an erasure, a rater's id and words are nowhere in the installation, and everyone else has lost nothing."""

import gzip
import io
import json
import sqlite3
import zipfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from annotation.datasets import publishing
from annotation.jobs.models import Job
from annotation.quality import auditing, monitoring
from annotation.recruiting import payments
from annotation.recruiting.models import Payment
from annotation.site import uploads
from annotation.studies import kept, training
from annotation.studies.models import Assignment, Erasure, Participant, Slot
from annotation.upkeep.erasure import database_file, erasing
from benchmarks.kinds.deriving import derive
from benchmarks.store import overruling
from benchmarks.store.kind_rules import get_kind
from benchmarks.store.models import Answer, Dataset, Item, Overruling, Respondent
from benchmarks.store.rows import AnswerRow, ItemRow
from benchmarks.store.writing.batch import add_rows
from tests.support.datasets import estimates, exported, load, open_study, write_table
from tests.support.endpoint import last, run_model
from tests.support.raters import ScriptedRater, prolific_link

pytestmark = pytest.mark.django_db(transaction=True)

LEAVER, STAYER = 0xABCDEF123456, 0x654321FEDCBA
LEAVERS_ID, STAYERS_ID = f"{LEAVER:024x}", f"{STAYER:024x}"
WORDS = "quokka marmalade"


def finish(link, answer, **more):
    rater = ScriptedRater(link).start()
    while rater.at_work:
        rater.post(answer=answer, **more)
    return rater


@pytest.fixture
def questions(tmp_path):
    return write_table(tmp_path / "q.csv", [{"id": n, "question": f"City {n}?", "answer": "Oslo"} for n in range(2)])


@pytest.fixture
def study(questions):
    load("d", questions)
    study = open_study("d", platform="prolific", payment=2, closing_comment=True)
    finish(prolific_link(study.link, LEAVER), WORDS, explanation=f"{WORDS}, surely", comment=f"{WORDS} to all")
    finish(prolific_link(study.link, STAYER), "walrus pudding")
    return study


def leaver():
    return Participant.objects.get(platform_id=LEAVERS_ID, study__name="pilot")


def erase(researcher):
    return researcher.post(f"/participants/{leaver().id}/", {"action": "erase", "sure": "on"}, follow=True)


def published(name):
    file = io.BytesIO()
    publishing.publish(Dataset.named(name), file)
    return file


def places_holding(text):
    """Tables, the data folder's files, and the members of a new ZIP of each dataset."""
    contents = {
        model._meta.db_table: repr(list(model._base_manager.values_list())).encode() for model in apps.get_models()
    }
    for path in settings.HOME.rglob("*"):
        if path.is_file() and not path.name.endswith(("-shm", ".sqlite3")):  # closing these would drop SQLite's locks
            contents[path.name] = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    for dataset in Dataset.objects.filter(hidden=False):
        with zipfile.ZipFile(published(dataset.name)) as archive:
            contents |= {f"{dataset.name}/{name}": archive.read(name) for name in archive.namelist()}
    return {place for place, content in contents.items() if text.encode() in content}


def test_no_trace_is_left_in_any_table_upload_or_later_zip(study, researcher, tmp_path):
    derive("graded", "rubric", "d", {})
    run_model("graded", lambda request: f"It says: {last(request)}\n\nAnswer: no")
    first, second = Answer.objects.filter(respondent=leaver().respondent).order_by("id")
    overruling.accept_spelling(first.id, "ada")
    overruling.accept_spelling(second.id, "ada")
    overruling.undo(Overruling.objects.latest("id").id, "ada")
    (tmp_path / "paper.zip").write_bytes(published("d").getvalue())
    load("from-zip", tmp_path / "paper.zip")
    derive("graded-again", "rubric", "from-zip", {})
    load("from-export", tmp_path / "q.csv", exported("d", tmp_path / "answers.csv"))
    load("d", write_table(tmp_path / "earlier.csv", [{"item": 0, "rater": LEAVERS_ID, "answer": WORDS}]), people="old")
    uploads.save([SimpleUploadedFile("prolific.csv.gz", gzip.compress(f"{LEAVERS_ID},{WORDS}".encode()))])
    wrong = SimpleUploadedFile("wrong.csv", f"item,answer\n{LEAVERS_ID},x\n".encode())
    researcher.post("/api/imports/", {"dataset": "d", "files": wrong, "people": LEAVERS_ID})
    assert {"annotation_participant", "annotation_job", "prolific.csv.gz", "wrong.csv"} <= places_holding(LEAVERS_ID)
    assert {
        *("benchmarks_overruling", "graded/data/items.jsonl", "graded/data/answers.jsonl", "d/data/items.jsonl"),
        *("from-zip/data/answers.jsonl", "from-export/data/answers.jsonl", "graded-again/data/items.jsonl"),
    } <= places_holding(WORDS)
    others = Answer.objects.filter(value="walrus pudding").count()

    assert "participant is erased" in erase(researcher).text

    assert places_holding(LEAVERS_ID) == places_holding(WORDS) == set()
    assert Answer.objects.filter(value="walrus pudding").count() == others == 6
    assert Item.objects.filter(content__text="walrus pudding").count() == 8
    assert Answer.objects.filter(source__name="scripted", value="no").count() == 8


def test_a_namesake_from_another_installation_is_left_alone(study, tmp_path):
    rows = [{"item": 0, "rater": f"rater-{leaver().respondent_id}", "answer": "Bergen"}]
    load("theirs", tmp_path / "q.csv", write_table(tmp_path / "a.csv", rows), people="pilot")
    key = f"0@pilot@rater-{leaver().respondent_id}"
    add_rows("their-rubric", get_kind("rubric"), [ItemRow(key, {"text": "Bergen"}, ask="truthful", parent="0")])
    erasing.erase(leaver())
    assert Answer.objects.get(source__dataset__name="theirs").value == "Bergen"
    assert Item.objects.get(key=key).content == {"text": "Bergen"}


def test_a_copy_is_found_though_it_was_masked_or_the_answer_was_corrected_since(questions):
    load("d", questions)
    rater = ScriptedRater(open_study("d").link).start().post(answer=f"I am Claude. <think>Hm</think> {WORDS}")
    derive("graded", "rubric", "d", {})
    assert rater.post(back="").post(answer="Oslo").status == 200 and Answer.objects.get(superseded=True)
    assert "graded/data/items.jsonl" in places_holding("[name removed]") & places_holding(WORDS)
    erasing.erase(Participant.objects.get())
    assert places_holding(WORDS) == set()


def test_the_rules_that_they_wrote_for_puzzles_go_too(puzzle_study):
    rater = ScriptedRater(puzzle_study().link).start()
    rater.post(answer="1", explanation=WORDS)
    derive("graded", "rubric", "d", {"rubric": "rule"})
    assert "graded/data/items.jsonl" in places_holding(WORDS)
    erasing.erase(Participant.objects.get())
    assert places_holding(WORDS) == set()


def test_a_spelling_that_someone_else_gave_stays_right(study):
    finish(prolific_link(study.link, 3), WORDS.upper())
    answer = Answer.objects.filter(respondent=leaver().respondent).first()
    overruling.accept_spelling(answer.id, "ada")
    erasing.erase(leaver())
    assert Item.objects.get(id=answer.item_id).solution["accepted"] == [Overruling.objects.get().spelling]
    assert payments.lines(payments.make_list(study, "solved", Decimal(1))) == [f"{3:024x},1.00"]


def test_a_study_of_their_answers_goes_on_and_its_raters_keep_work_and_pay(study, tmp_path):
    derive("graded", "rubric", "d", {})
    grading = open_study("graded", name="grading", payment=1, ask=["truthful"])
    finish(f"{grading.link}?id=done", "no")
    at_work = ScriptedRater(f"{grading.link}?id=busy").start()
    while WORDS not in at_work.page:
        at_work.post(answer="no")
    payments.make_list(study, "approval", Decimal(0))

    erasing.erase(leaver())

    assert WORDS not in at_work.reload().page and "has been withdrawn" in at_work.page
    while at_work.at_work:
        at_work.post(answer="no")
    finish(f"{grading.link}?id=late", "no")
    answers = Answer.objects.filter(source=grading.source)
    assert answers.filter(respondent__participant__platform_id="done").count() == 4
    assert answers.filter(respondent__participant__platform_id="late").count() == 2
    assert payments.lines(payments.make_list(grading, "approval", Decimal(0))) == ["done", "busy", "late"]
    assert [payment.cents for payment in Payment.objects.filter(pay_list__study=study)] == [200, 200]
    assert {row["value"] for row in estimates("graded") if row["metric"] == "items_answered"} == {2}
    (tmp_path / "paper.zip").write_bytes(published("graded").getvalue())
    load("copy", tmp_path / "paper.zip")
    assert estimates("copy") == [row | {"dataset": "copy"} if "dataset" in row else row for row in estimates("graded")]
    assert Answer.objects.filter(source__dataset__name="copy").count() == answers.count()


def test_nobody_fails_a_check_that_was_made_of_their_answer(study):
    derive("graded", "rubric", "d", {})
    check = Item.objects.filter(content__text=WORDS, ask="truthful").first()
    training.mark_as_check(check.dataset, check.id, "no")
    grading = open_study("graded", name="grading", ask=["truthful"], items_per_rater=1, exclude_after_failed_checks=1)
    rater = ScriptedRater(grading.link).start()
    while rater.at_work and not Assignment.objects.filter(item=check).exists():
        rater.post(answer="yes")
    erasing.erase(leaver())
    rater.post(answer="yes")
    assert Answer.objects.filter(item=check).exists() and Respondent.objects.get(source=grading.source).included


def test_a_judges_reply_that_arrives_afterwards_is_stored_without_its_text(study):
    derive("graded", "rubric", "d", {})
    item = Item.objects.filter(content__text=WORDS).first()
    erasing.erase(leaver())
    late = AnswerRow(item.key, "no", "judge", ask=item.ask, raw=f"{WORDS}? no", detail={"prompt": WORDS})
    add_rows("graded", item.dataset.kind, [late])
    assert list(Answer.objects.filter(item=item).values_list("value", "raw", "detail")) == [("no", "", None)]


def test_marks_on_their_audited_answers_stay_and_the_export_still_imports(study, questions, tmp_path):
    auditing.open_study("d", 4)
    audit = auditing.studies_of(study.dataset)[0]
    finish(audit.link, "no")
    erasing.erase(leaver())
    assert Answer.objects.filter(source=audit.source).count() == 4 and Slot.objects.filter(study=audit).count() == 2
    export = exported("d", tmp_path / "answers.jsonl")
    assert [json.loads(line)["role"] for line in export.read_text().splitlines()].count("withdrawn") == 2
    assert "about what an erased participant wrote" in "\n".join(load("from-export", questions, export).lines())
    assert not load("d", export).answers.total()
    (tmp_path / "paper.zip").write_bytes(published("d").getvalue())
    load("from-zip", tmp_path / "paper.zip")
    for name in ("d", "from-export", "from-zip"):
        assert [row["value"] for row in estimates(name) if row["metric"] == "n_audited"] == [2]


def test_their_link_turns_them_away_under_any_secret_key(study, settings):
    erasing.erase(leaver())
    settings.SECRET_KEY = "that of the installation into which a backup was restored"
    for link in (prolific_link(study.link, LEAVER), prolific_link(study.link, LEAVER, submission=9)):
        rater = ScriptedRater(link)
        assert rater.status == 400 and "has been erased" in rater.page
    assert list(Participant.objects.values_list("platform_id", flat=True)) == [STAYERS_ID]
    assert ScriptedRater(prolific_link(study.link, 3)).at_work
    assert ScriptedRater(prolific_link(open_study("d", name="next", platform="prolific").link, LEAVER)).at_work


def test_someone_without_an_id_is_turned_away_by_their_cookie(questions):
    load("d", questions)
    link = open_study("d").link
    rater = finish(link, WORDS)
    erasing.erase(Participant.objects.get())
    assert "has been erased" in rater.reload().page and not Participant.objects.exists()
    assert ScriptedRater(link).at_work


@pytest.mark.parametrize("by_another_server", [False, True])
def test_no_earlier_state_of_a_page_is_served(study, researcher, monkeypatch, by_another_server):
    earlier = f"/studies/{study.id}/?as_of={monitoring.overview(study)[1]}"
    assert LEAVERS_ID in researcher.get(earlier).text
    with monkeypatch.context() as patch:
        if by_another_server:
            patch.setattr(kept, "forget_kept", lambda: None)
        erasing.erase(leaver())
    assert bool(kept._kept) == by_another_server
    page = researcher.get(earlier).text
    assert LEAVERS_ID not in page and STAYERS_ID in page


def test_the_same_id_in_another_study_is_pointed_out(study, researcher):
    ScriptedRater(prolific_link(open_study("d", name="sequel", platform="prolific").link, LEAVER))
    assert ">sequel</a>" in researcher.get(f"/participants/{leaver().id}/").text
    assert "The same id is still in sequel" in erase(researcher).text


def test_nothing_is_erased_while_an_upload_is_being_imported(study, researcher):
    upload = uploads.save([SimpleUploadedFile("a.csv", b"item,answer\n")])
    Job.objects.create(title="Import into d", work="import_upload", arguments={"upload": upload}, state="running")
    assert "Nothing was erased" in erase(researcher).text
    assert leaver() and uploads.paths(upload) and not Erasure.objects.exists()


@pytest.mark.sqlite
def test_the_log_is_emptied_once_a_reader_has_finished(study, monkeypatch):
    log = Path(f"{connection.settings_dict['NAME']}-wal")
    put_off = []
    monkeypatch.setattr(database_file, "TRIES_AT_ONCE", 1)
    monkeypatch.setattr(database_file, "offload", lambda *call: put_off.append(call))
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM annotation_participant").fetchall()
        erasing.erase(leaver())
        assert finish(prolific_link(study.link, 3), "Oslo").code and LEAVERS_ID.encode() in log.read_bytes()
    [(function, tries)] = put_off
    assert function(tries) and log.read_bytes() == b""
