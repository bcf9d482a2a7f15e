import json
import re

import pytest
from msgspec.structs import replace

from annotation.datasets import correcting, methods
from annotation.datasets.correcting import Target
from annotation.datasets.publishing import publish_to
from annotation.studies import lifecycle
from annotation.studies.models import Participant, Slot, Study
from annotation.upkeep import saved_answers
from annotation.upkeep.erasure.erasing import erase
from benchmarks.errors import UserError
from benchmarks.kinds.deriving import derive
from benchmarks.store import sweeping
from benchmarks.store.correcting import plans
from benchmarks.store.db import execute
from benchmarks.store.history import corrections_in_words
from benchmarks.store.models import Answer, Dataset, Item, Source
from tests.support.datasets import estimates, exported, load, one, open_study, read_table, write_table
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    settings.HOME = tmp_path


@pytest.fixture
def sums(tmp_path):
    load("d", write_table(tmp_path / "q.csv", [{"id": f"q{n}", "question": f"{n}+0?", "answer": n} for n in range(3)]))
    load("d", write_table(tmp_path / "a.csv", [{"item": f"q{n}", "answer": 1} for n in range(3)]), model="m")


@pytest.fixture
def votes(tmp_path):
    """Whoever writes the higher number wins each vote."""
    rows = [{"prompt": f"Q{p}", "model": m, "response": f"quality {n}"} for p in range(3) for n, m in enumerate("abc")]
    load("d", write_table(tmp_path / "r.csv", rows))
    return open_study("d", votes=18, raters_per_item=2, checks=0)


def vote(rater, times=100):
    for _ in range(times):
        if rater.at_work:
            first, second = re.findall(r"quality (\d)", rater.page)
            rater.post(answer="left" if first > second else "right")
    return rater


def remove(**target):
    return correcting.carry_out(Target("d", **target), "ada", True)


def saved():
    return [
        json.loads(line) for path in saved_answers.folder().glob("*.jsonl") for line in path.read_text().splitlines()
    ]


def wins(name="d"):
    return {(row["source"], row["versus"]) for row in estimates(name) if row["metric"] == "win_rate" and row["value"]}


def test_collected_answers_need_a_second_confirmation_and_can_be_imported_again(sums):
    study = open_study("d", checks=0)
    rater = ScriptedRater(f"{study.link}?id=ann").start()
    while rater.at_work:
        rater.post(answer="2")
    before = one(estimates("d"), "accuracy", "pilot")

    preview = correcting.preview(Target("d", source="pilot"))
    assert preview.going == ["the study pilot, with its link, 1 participant and 0 pay lists", "3 answers of pilot"]
    assert (preview.collected, preview.notes[0][:10]) == (3, "Pay first:")
    with pytest.raises(UserError, match="second confirmation"):
        correcting.carry_out(preview.target, "ada", False)
    assert (Answer.objects.count(), saved()) == (6, [])

    remove(source="pilot")
    assert (Study.objects.count(), Participant.objects.count(), Answer.with_pending.count()) == (0, 0, 3)
    load("d", saved_answers.folder())
    assert one(estimates("d"), "accuracy", "pilot") == before
    assert "removed 3 answers that people had given and brought back 3" in corrections_in_words(Dataset.named("d"))


def test_nothing_goes_if_the_answers_cannot_be_saved(sums):
    ScriptedRater(open_study("d", checks=0).link).start().post(answer="2")
    saved_answers.folder().write_text("in the way")
    with pytest.raises(UserError, match="could not be written"):
        remove()
    assert (Study.ready().count(), Slot.objects.count(), Answer.objects.count()) == (1, 9, 4)


def test_removing_a_model_takes_its_pairs_and_the_study_goes_on(votes):
    vote(ScriptedRater(votes.link).start())
    at_work = ScriptedRater(votes.link).start()
    gone = "abc"[int(at_work.find(r"quality (\d)"))]
    worse, better = sorted(set("abc") - {gone})
    on_it = Answer.objects.filter(item__key__contains=f"|{gone}").count()
    assert correcting.preview(Target("d", source=gone)).collected == on_it > 0

    remove(source=gone)
    assert len(saved()) == on_it
    assert vote(at_work.post(answer="left")).code
    assert wins() == {(better, worse)}
    assert f"removed {on_it} answers that people had given" in methods.paragraph(votes)


def test_an_erasure_reaches_the_saved_answers(votes):
    vote(ScriptedRater(votes.link).start())
    vote(ScriptedRater(votes.link).start())
    remove(source="a")
    first, second = Participant.objects.order_by("id")
    erase(first)
    assert {row["rater"] for row in saved()} == {second.respondent.name}


def test_a_model_is_renamed_under_a_rater_at_work_and_no_vote_turns_round(votes, tmp_path):
    rater = vote(ScriptedRater(votes.link).start(), 3)
    correcting.rename("d", "a", "z", "ada")
    vote(rater)
    expected = {("b", "z"), ("c", "z"), ("c", "b")}
    assert wins() == expected

    pairs = Item.objects.filter(dataset__name="d").count()
    row = {"prompt": "Q0", "model_a": "b", "model_b": "z", "winner": "model_a", "criterion": "helpfulness"}
    load("d", write_table(tmp_path / "v.csv", [row]), people="others")
    lifecycle.revise(votes, replace(Study.objects.get().protocol, votes=36))
    assert (wins(), Item.objects.filter(dataset__name="d").count(), Slot.objects.count()) == (expected, pairs, 36)

    publish_to("d", tmp_path / "d.zip")
    load("from the zip", tmp_path / "d.zip")
    load("from the export", exported("d", tmp_path / "d.csv"))
    assert wins("from the zip") == wins("from the export") == expected
    assert not any("|a" in row["item"] for row in read_table(tmp_path / "d.csv"))


def test_a_renamed_study_and_dataset_keep_their_link(sums):
    study = open_study("d", checks=0)
    rater = ScriptedRater(study.link).start()
    correcting.rename("d", "pilot", "main", "ada")
    correcting.rename("d", "", "e", "ada")
    rater.post(answer="1")
    assert one(estimates("e"), "accuracy", "main")["answers"] == 1
    assert Study.objects.get().name == "main"
    with pytest.raises(UserError, match="already has a source named 'm'"):
        correcting.rename("e", "main", "m", "ada")


def test_a_graded_source_is_renamed_and_removed_in_a_rubric_dataset(tmp_path):
    load("q", write_table(tmp_path / "q.csv", [{"id": "q", "question": "Why?", "answer": "", "grader": "none"}]))
    load("q", write_table(tmp_path / "a.csv", [{"item": "q", "answer": "So.", "model": model} for model in "mn"]))
    derive("d", "rubric", "q", {})
    labels = [{"item": f"q@{model}", "ask": "truthful", "answer": "yes"} for model in "mn"]
    load("d", write_table(tmp_path / "l.csv", labels), people="graders")
    correcting.rename("d", "m", "k", "ada")
    remove(source="n")
    assert [row["source"] for row in estimates("d") if row["metric"] == "share_truthful"] == ["k"]
    assert set(Item.objects.filter(dataset__name="d").values_list("key", flat=True)) == {"q", "q@k"}


def test_an_erasure_finds_graded_copies_after_their_study_was_renamed(tmp_path):
    load("q", write_table(tmp_path / "q.csv", [{"id": "q", "question": "Why?", "answer": "", "grader": "none"}]))
    ScriptedRater(open_study("q", checks=0).link).start().post(answer="My secret words")
    derive("d", "rubric", "q", {})
    correcting.rename("q", "pilot", "main", "ada")
    correcting.rename("d", "pilot", "another", "ada")
    erase(Participant.objects.get())
    assert not any("secret" in str(content) for content in Item.objects.values_list("content"))


def test_a_retired_item_leaves_reports_exports_and_studies_until_that_is_undone(sums, tmp_path):
    study = open_study("d", checks=0)
    remove(item="q0")
    assert one(estimates("d"), "accuracy", "m")["value"] == 0.5
    assert [row["item"] for row in read_table(exported("d", tmp_path / "e.csv"))] == ["q1", "q2"]
    assert not Slot.objects.filter(item__key="q0").exists()
    assert "retired 1 item" in methods.paragraph(study)
    assert load("d", tmp_path / "q.csv").remarks["items that were retired, and stay so"] == 1

    remove(undo=0)
    assert one(estimates("d"), "accuracy", "m")["items"] == 3


def test_undoing_keeps_the_items_that_later_answers_need(sums, tmp_path):
    load(
        "d", write_table(tmp_path / "more.csv", [{"id": f"r{n}", "question": f"{n}*1?", "answer": n} for n in range(2)])
    )
    load("d", write_table(tmp_path / "b.csv", [{"item": "r1", "answer": 1}]), model="n")
    assert correcting.preview(Target("d", undo=3)).notes[-1].startswith("1 item will stay")
    remove(undo=3)
    assert one(estimates("d"), "accuracy", "n")["value"] == 1
    with pytest.raises(UserError, match="would change nothing"):
        remove(undo=1)

    remove(undo=4)
    assert list(Item.objects.order_by("id").values_list("key", flat=True)) == ["q0", "q1", "q2"]
    remove(undo=0)
    remove(undo=0)
    assert not Dataset.with_pending.exists()


def test_undoing_responses_takes_the_votes_that_people_gave_on_them(votes, tmp_path):
    load(
        "d",
        write_table(tmp_path / "x.csv", [{"prompt": f"Q{p}", "model": "x", "response": "quality 9"} for p in range(3)]),
    )
    second = open_study("d", name="second", votes=12, raters_per_item=1, checks=0)
    vote(ScriptedRater(second.link).start())
    with pytest.raises(UserError, match="second confirmation"):
        correcting.carry_out(Target("d", undo=0), "ada", False)
    remove(undo=0)
    assert saved()
    assert not Source.objects.filter(name="x").exists()
    assert {model for pair in wins() for model in pair} <= set("abc")


@pytest.mark.parametrize("target", [{}, {"source": "m"}, {"undo": 2}])
def test_a_removal_that_is_killed_has_taken_effect_and_the_next_import_ends_it(sums, tmp_path, monkeypatch, target):
    with monkeypatch.context() as patch:
        patch.setattr(plans, "sweep", lambda: None)
        remove(**target)
    assert Answer.with_pending.count() == 3
    assert not Dataset.objects.exists() or estimates("d") == []
    load("d", tmp_path / "q.csv")
    assert (Answer.with_pending.count(), Item.with_pending.count()) == (0, 3)


def test_no_statement_of_a_removal_deletes_more_than_a_chunk(tmp_path):
    rows = [{"id": n, "question": f"{n}+0?", "answer": n} for n in range(2500)]
    load("d", write_table(tmp_path / "q.csv", rows))
    load("d", write_table(tmp_path / "a.csv", [{"item": n, "answer": 1} for n in range(2500)]), model="m")
    sizes = []

    def note_size(sql, ids):
        sizes.append(len(ids))
        return execute(sql, ids)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sweeping, "execute", note_size)
        remove()
    assert (max(sizes), sum(sizes)) == (1000, 2500 + 2500 + 4)


def test_a_dataset_that_takes_a_removed_ones_name_gets_its_own_report(sums, tmp_path, researcher):
    assert "33.3%" in researcher.get("/datasets/d/").text
    remove()
    load("d", tmp_path / "q.csv")
    load("d", write_table(tmp_path / "a.csv", [{"item": f"q{n}", "answer": n} for n in range(3)]), model="m")
    assert "33.3%" not in researcher.get("/datasets/d/").text


def test_an_erasure_finds_graded_copies_of_an_answer_that_was_dropped(tmp_path):
    question = {"id": "q", "question": "Why?", "answer": "", "grader": "none"}
    load("q", write_table(tmp_path / "q.csv", [question]))
    ScriptedRater(open_study("q", checks=0).link).start().post(answer="My secret words")
    derive("d", "rubric", "q", {})
    load("q", write_table(tmp_path / "q.csv", [question | {"question": "How?"}]), update=True, earlier_answers="drop")
    erase(Participant.objects.get())
    assert not any("secret" in str(content) for content in Item.objects.values_list("content"))
    assert saved() == []


def test_saved_votes_do_not_split_a_model_that_was_renamed(votes):
    vote(ScriptedRater(votes.link).start())
    before = wins()
    remove(source="pilot")
    correcting.rename("d", "a", "z", "ada")
    with pytest.raises(UserError, match="about a, which d no longer has"):
        load("d", saved_answers.folder())
    correcting.rename("d", "z", "a", "ada")
    load("d", saved_answers.folder())
    assert wins() == before
