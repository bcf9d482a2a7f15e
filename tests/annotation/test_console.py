import io
import json
import zipfile
from concurrent.futures.process import BrokenProcessPool
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest
from django.test import Client

from annotation.console.forms.protocol import ProtocolForm
from annotation.datasets import reporting
from annotation.jobs.models import Job
from annotation.site import accounts
from annotation.site.models import FailedSignIn
from annotation.studies.models import Study
from annotation.studies.page import get_page
from benchmarks.errors import UserError
from benchmarks.store.kind_rules import all_kinds
from benchmarks.store.models import Answer, Dataset, PendingImport, Source
from benchmarks.store.sweeping import sweep
from tests.support.datasets import FIXTURES, estimates, exported, load, open_study, read_table, solve, write_table
from tests.support.forms import filled_in
from tests.support.raters import ScriptedRater, prolific_link

pytestmark = pytest.mark.django_db


def submit(researcher, url, **changes):
    return researcher.post(url, filled_in(researcher.get(url)) | changes, follow=True)


@pytest.mark.parametrize("kind", [kind.name for kind in all_kinds()])
def test_the_form_has_every_setting_of_the_study_file(kind):
    page = get_page(kind)
    form = ProtocolForm(page, Dataset(name="d"), None, None)
    shown = [field.name for _, fields in form.sections() for field in fields]
    assert sorted([*shown, "dataset"]) == sorted(page.protocol.__struct_fields__)


def test_editing_a_live_study_makes_a_version_and_adds_raters(puzzle_study, researcher, tmp_path):
    study = puzzle_study(2, 1, raters_per_item=1, instructions="Old words")
    early, url = ScriptedRater(study.link).start(), f"/studies/{study.id}/edit/"
    submit(researcher, url, instructions="New words", raters_per_item=2, attempts=9)
    late = ScriptedRater(study.link).start()
    assert "Old words" in early.reload().page and "New words" in late.page and "Attempt 1 of 3" in late.page
    assert solve(solve(early)).code == solve(solve(late)).code
    rows = read_table(exported("d", tmp_path / "a.csv"))
    assert [row["protocol_version"] for row in rows] == ["1", "1", "2", "2"]
    assert abs(datetime.fromisoformat(rows[0]["answered_at"]) - datetime.now(UTC)) < timedelta(minutes=5)
    assert "cannot be lowered" in submit(researcher, url, raters_per_item=1).text


def test_draft_open_pause_and_close(researcher):
    load("d", FIXTURES / "claims/starter")
    submit(researcher, "/datasets/d/new-study/", name="s", practice="", only="")
    study = Study.objects.get()
    assert "already taken" in submit(researcher, "/datasets/d/new-study/", name="s").text

    def let_in(state):
        researcher.post(f"/studies/{study.id}/", {"state": state})
        return ScriptedRater(study.link).start()

    assert study.state == "draft" and not ScriptedRater(study.link).at_work
    rater = let_in("open")
    assert not let_in("paused").at_work and rater.post(answer="yes").at_work
    assert not let_in("closed").at_work and rater.post(answer="yes").code
    assert Answer.objects.filter(source=study.source).count() == 2
    assert researcher.post(f"/studies/{study.id}/", {"delete": ""}).status_code == 400


def test_an_upload_is_reviewed_and_its_columns_mapped(researcher):
    file = io.BytesIO("Key;Text\n007;<script>中文, =1</script>\n".encode())
    file.name = "mine.csv"
    review = researcher.post("/upload/", {"files": [file]}).url
    assert "Not recognised" in researcher.get(review).text
    form = {"dataset": "mine", "theirs": ["key", "text"], "ours": ["id", "claim"]}
    assert "Recognised as claims" in researcher.post(review, form).text
    assert "added 1 item" in researcher.post(review, form | {"import": ""}, follow=True).text
    page = researcher.get("/datasets/mine/items/").text
    assert ">007<" in page and "&lt;script&gt;中文, =1" in page
    researcher.post(review, {"dataset": "other", "import": ""})
    assert Job.objects.latest("id").result.startswith("mine.csv: no known table")


@pytest.mark.parametrize(
    ("kind", "answer"),
    [("arc", {"status": "gave_up"}), ("claims", {"answer": "no"}), ("preference", {"answer": "left"})],
)
def test_the_download_names_nobody_and_reproduces_the_report(researcher, tmp_path, kind, answer):
    load("d", FIXTURES / kind / "starter", credit="By us.")
    study = open_study("d", platform="prolific", payment=3, checks=0, items_per_rater=8, consent="Our own consent")
    for person in (0xAB1, 0xAB2, 0xAB3):
        rater = ScriptedRater(prolific_link(study.link, person)).start()
        while rater.at_work:
            rater.post(**answer)
    researcher.post(f"/participants/{study.participant_set.first().id}/", {"action": "exclude", "reason": "test"})
    (path := tmp_path / "d.zip").write_bytes(researcher.get("/datasets/d/publication.zip").getvalue())
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    for secret in ("00000ab1", "00000ab2", study.rules.protocol.completion_code, study.slug):
        assert not any(secret.encode() in content for content in files.values())
    assert b"Our own consent" in files["protocols/pilot-version-1.html"]
    for words in (
        "3 consented and 3 finished",
        "We excluded 1 participant",
        "16 answers by 2 participants",
        "3.00 GBP",
        "[FILL IN",
    ):
        assert words in files["methods.md"].decode()
    load("copy", path)
    assert Dataset.objects.get(name="copy").credit == "By us."
    assert estimates("copy") == [pytest.approx(row) for row in estimates("d")]


def test_colleagues_passwords_and_slowed_sign_ins(researcher):
    link = researcher.post("/account/", {"action": "add", "username": "bo"}).context["link"]
    colleague, password = Client(), "a long enough phrase"
    colleague.get(link)
    colleague.post("/account/", {"action": "password", "new_password1": password, "new_password2": password})
    assert "Old password" in colleague.get("/account/").text

    def sign_in(guess):
        return Client().post("/sign-in/", {"username": "bo", "password": guess})

    assert all("correct username" in sign_in("wrong").text for _ in range(accounts.FREE_TRIES))
    FailedSignIn.objects.update(time=datetime.now(UTC).timestamp() + 60)
    assert "Too many" in sign_in(password).text
    FailedSignIn.objects.update(time=datetime.now(UTC).timestamp() - 3)
    assert sign_in(password).status_code == 302 and not FailedSignIn.objects.exists()
    researcher.post("/account/", {"action": "remove", "username": "bo"})
    assert colleague.get("/").status_code == 302


def test_the_download_renames_imported_people(researcher, tmp_path):
    votes = [{"prompt": "p", "model_a": "x", "model_b": "y", "winner": "left", "rater": f"worker{n}"} for n in "ab"]
    load("d", write_table(tmp_path / "v.csv", votes))
    with zipfile.ZipFile(io.BytesIO(researcher.get("/datasets/d/publication.zip").getvalue())) as archive:
        assert not any(b"worker" in archive.read(name) for name in archive.namelist())
        assert len({json.loads(line)["rater"] for line in archive.open("data/answers.jsonl")}) == 2


@pytest.mark.parametrize(
    "fields", [{"title": "\ud800"}, {"consent": "\ud800"}, {"redirect": "https://\ud800"}, {"only": {"\ud800": "x"}}]
)
def test_half_a_character_is_refused_in_a_protocol(puzzle_study, fields):
    with pytest.raises(UserError, match=next(iter(fields))):
        puzzle_study(**fields)


def test_a_study_is_not_deleted_while_an_import_adds_answers_to_it(researcher, puzzle_study):
    study = puzzle_study()
    researcher.post(f"/studies/{study.id}/", {"state": "closed"})
    pending = PendingImport.objects.create()
    Answer.objects.create(item=study.dataset.item_set.first(), source=study.source, batch=pending.id)
    assert researcher.post(f"/studies/{study.id}/", {"delete": ""}).status_code == 400
    sweep()
    assert researcher.post(f"/studies/{study.id}/", {"delete": ""}).status_code == 302
    assert not Study.objects.exists()


@pytest.mark.parametrize(("error", "said"), [(BrokenProcessPool(), "out of memory"), (UserError("No tag."), "No tag.")])
def test_a_page_that_waits_for_a_report_says_why_it_failed(researcher, puzzle_study, monkeypatch, error, said):
    puzzle_study()
    monkeypatch.setattr(reporting, "build", Mock(side_effect=error))
    polled = researcher.get("/datasets/d/", headers={"HX-Request": "true"})
    assert polled.status_code == 200 and said in polled.text.partition('id="result"')[2]
    assert said in researcher.get("/api/datasets/d/report/").json()["detail"]


def test_a_ruling_waits_for_an_import_that_holds_rulings(researcher, tmp_path):
    load("d", write_table(tmp_path / "c.csv", [{"id": "c", "claim": "C"}]))
    dataset = open_study("d", checks=0).dataset
    Source.objects.create(dataset=dataset, name="Adjudication", batch=PendingImport.objects.create().id)
    ruling = {"item": dataset.item_set.get(ask="supported").id, "label": "refuted"}
    assert "unfinished import" in researcher.post("/datasets/d/disagreements/", ruling).text
    sweep()
    assert researcher.post("/datasets/d/disagreements/", ruling).status_code == 302
