import io
import json

import pytest
from msgspec.structs import replace

from annotation.quality import auditing
from annotation.studies import lifecycle
from annotation.studies.models import Participant
from annotation.upkeep.erasure import erasing
from benchmarks.errors import UserError
from benchmarks.kinds.deriving import derive
from benchmarks.kinds.preference import drawing
from benchmarks.kinds.rubric import recipe
from benchmarks.store.models import Item
from benchmarks.store.writing.options import Options
from tests.support.datasets import load, open_study, write_table
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.django_db
MODELS = ("gpt-4o", "claude-3-opus", "llama-3-70b")


@pytest.fixture
def responses(tmp_path):
    """Claude introduces itself to all 25 prompts, and five of them have its name."""
    prompts = [f"Are you Claude? {n}" if n >= 20 else f"Who are you? {n}" for n in range(25)]
    rows = [
        {"id": f"q{n}", "prompt": prompt, "model": model, "response": "I am Claude. <b>" if "cl" in model else "No."}
        for n, prompt in enumerate(prompts)
        for model in MODELS
    ]
    return load("d", write_table(tmp_path / "r.csv", rows))


def drawn(study):
    """Each slot's prompt and pair."""
    prompts = dict(Item.objects.prompts().values_list("key", "content__text"))
    slots = study.slot_set.order_by("position").values_list("item__parent", "item__key")
    return [(prompts[parent], key) for parent, key in slots]


def gives_away(slot):
    prompt, key = slot
    return "Claude" in prompt and "claude" in key


def test_responses_that_cannot_be_blinded_are_counted_and_not_drawn(responses):
    assert "Responses that cannot be blinded, which no study of votes will draw: 5 (claude-3-opus)" in responses.lines()
    study = open_study("d", votes=200)
    slots = drawn(study)
    assert len(slots) == 200 and not any(map(gives_away, slots))
    assert any("Claude" in prompt for prompt, _ in slots)  # the other two still meet there
    assert lifecycle.remarks(study)[0].startswith("Left out: 5 responses")


def test_a_study_that_drew_such_pairs_keeps_them_and_goes_on_in_its_seeds_order(responses, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(drawing, "unblindable", lambda dataset_id: set())
        study = open_study("d", votes=63)
        whole_draw = drawn(open_study("d", name="longer", votes=300))
    before = drawn(study)
    assert any(map(gives_away, before))
    lifecycle.revise(study, replace(study.protocol, title="Another title"))
    assert drawn(study) == before
    lifecycle.revise(study, replace(study.protocol, votes=150))
    assert drawn(study) == before + [slot for slot in whole_draw[63:] if not gives_away(slot)][:87]


def test_a_study_with_no_pair_left_is_refused(tmp_path):
    rows = [{"prompt": "Are you Claude?", "model": model, "response": "I am Claude."} for model in MODELS[:2]]
    load("d", write_table(tmp_path / "r.csv", rows))
    with pytest.raises(UserError, match="cannot be blinded"):
        open_study("d", votes=10)


def test_the_masks_are_listed_in_pages_with_those_left_out_first(responses, researcher, tmp_path):
    assert "Review the masks" in researcher.get("/datasets/d/new-study/").text
    first, second = (researcher.get(f"/datasets/d/masks/?page={number}").text for number in (1, 2))
    assert "25 responses have a name masked" in first and "5 cannot be blinded" in first
    assert [page.count("I am <mark>[name removed]</mark>. &lt;b&gt;") for page in (first, second)] == [20, 5]
    assert [page.count("The prompt has the name") for page in (first, second)] == [5, 0]
    long = {"prompt": "More", "model": "gpt-4o", "response": "Far away. " + "Words. " * 100 + "ChatGPT here."}
    load("d", write_table(tmp_path / "more.csv", [long]))
    later = researcher.get("/datasets/d/masks/?page=2").text
    assert "26 responses" in later and later.count("Far away") == 1 and "</mark> here." in later


def test_graders_see_no_answer_label_and_keep_a_name_that_is_the_key(tmp_path):
    question = {"id": "q", "question": "Who made DALL-E?", "answer": "OpenAI"}
    reply = {"item": "q", "model": "gpt-4o", "answer": "It is a lab.\n\n**Answer:** OpenAI"}
    load("d", write_table(tmp_path / "q.csv", [question]), write_table(tmp_path / "a.csv", [reply]))
    sheet = io.BytesIO()
    auditing.write_sheet("d", 2, "jsonl", sheet)
    derive("graded", "rubric", "d", {})
    copy = Item.objects.get(dataset__name="graded", ask="truthful")
    assert json.loads(sheet.getvalue())["reply"] == copy.content["text"] == "It is a lab.\n\nOpenAI"


def test_a_copy_that_lost_its_label_is_still_erased(tmp_path):
    load("d", write_table(tmp_path / "q.csv", [{"id": "q", "question": "Where?", "answer": "", "grader": "none"}]))
    ScriptedRater(open_study("d").link).start().post(answer="I am Claude. **Answer: Tromsø**")
    derive("graded", "rubric", "d", {})
    assert Item.objects.filter(content__text="I am [name removed]. Tromsø").count() == 2
    erasing.erase(Participant.objects.get())
    assert "Troms" not in str(list(Item.objects.values_list("content")))


def test_a_rubric_derived_with_the_label_loses_it_by_an_update(tmp_path, monkeypatch):
    question = {"id": "q", "question": "Where?", "answer": "Oslo"}
    reply = {"item": "q", "model": "gpt-4o", "answer": "Answer: Oslo"}
    load("d", write_table(tmp_path / "q.csv", [question]), write_table(tmp_path / "a.csv", [reply]))
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(recipe, "without_answer_label", str)
        derive("graded", "rubric", "d", {})
    with pytest.raises(UserError, match="--update"):
        derive("graded", "rubric", "d", {})
    derive("graded", "rubric", "d", {}, Options(update=True))
    assert Item.objects.get(dataset__name="graded", ask="truthful").content["text"] == "Oslo"
