import pytest

from benchmarks.kinds.claims import stages
from benchmarks.kinds.deriving import derive
from benchmarks.store.models import Answer, Item
from tests.support.datasets import estimates, load, one, open_study, write_table
from tests.support.endpoint import last, run_model

pytestmark = pytest.mark.django_db
SAME, NONE, AMBIGUOUS, JUNK = "Result: UNCHANGED", "Result: NONE", "**Result:** Ambiguous.", "Well, perhaps."
CLAIMS = "Claims:\n- One [thing].\n- Two.\n- Two."
CUT = {"message": {"content": SAME}, "finish_reason": "length"}
REFUSAL = {"message": {"content": None, "refusal": "No."}}


def responses(tmp_path, text):
    load("d", write_table(tmp_path / "r.csv", [{"prompt": "Why?", "model": "writer", "response": text}]))


def stage_of(request):
    known = (stages.SELECTION, stages.DISAMBIGUATION, stages.DECOMPOSITION, stages.ONE_PROMPT)
    return next(stage.name for stage in known if stage.instructions == request["messages"][0]["content"])


@pytest.mark.parametrize(
    ("selection", "disambiguation", "decomposition", "ending"),
    [
        ([SAME, NONE, SAME], [AMBIGUOUS, SAME, SAME], [CLAIMS], "claims"),
        ([SAME, NONE, NONE], [], [], "nothing_verifiable"),
        ([SAME] * 3, [SAME, AMBIGUOUS, AMBIGUOUS], [], "ambiguous"),
        ([SAME] * 3, [SAME] * 3, ["Claims: none"], "nothing_verifiable"),
        ([JUNK, JUNK, SAME, SAME, JUNK, JUNK, JUNK], [SAME] * 3, [JUNK, "Claims:", CLAIMS], "claims"),
        ([NONE, NONE, JUNK, JUNK, JUNK], [], [], "nothing_verifiable"),
        ([SAME, NONE, JUNK, AMBIGUOUS, ""], [], [], "unreadable"),
        ([CUT] * 9, [], [], "cut_off"),
        ([SAME] * 3, [SAME] * 3, [REFUSAL] * 3, "refused"),
    ],
)
def test_voting_retries_and_stopping(tmp_path, selection, disambiguation, decomposition, ending):
    responses(tmp_path, "It rained.")
    script = {"selection": [*selection], "disambiguation": [*disambiguation], "decomposition": [*decomposition]}
    endpoint = run_model("d", lambda request: script[stage_of(request)].pop(0), "extract")
    answer = Answer.objects.get(source__name="Claimify (scripted)")
    assert not any(script.values()) and (answer.value["outcome"] if answer.value else answer.status) == ending
    assert "from 3 to 21 calls" in endpoint.forecast
    assert [request["temperature"] for request in endpoint.requests] == [0.2] * len(selection + disambiguation) + [
        0
    ] * len(decomposition)
    assert Item.objects.filter(content__type="claim").count() == 2 * (ending == "claims")


def test_each_stage_gets_its_window_and_the_last_stages_sentence(tmp_path, researcher):
    responses(
        tmp_path,
        " ".join(f"Fact {n} holds." for n in range(7)) + "\n" + " ".join(f"Fact {n} holds." for n in range(7, 14)),
    )

    def script(request):
        sentence = last(request).rpartition("\n")[2]
        return {"selection": f"Result: {sentence} Cut.", "disambiguation": f"Result: {sentence} Clear."}.get(
            stage_of(request), CLAIMS
        )

    sent = run_model("d", script, "extract").requests
    shown = {stage_of(request): last(request) for request in sent if "Sentence:\nFact 7 " in last(request)}
    before = "Question:\nWhy?\n\nText before:\n" + " ".join(f"Fact {n} holds." for n in range(2, 7))
    after = "Text after:\n" + " ".join(f"Fact {n} holds." for n in range(8, 13))
    assert shown == {
        "selection": f"{before}\n\n{after}\n\nSentence:\nFact 7 holds.",
        "disambiguation": f"{before}\n\nSentence:\nFact 7 holds. Cut.",
        "decomposition": f"{before}\n\nSentence:\nFact 7 holds. Cut. Clear.",
    }
    page = researcher.get(f"/items/{Item.objects.get(content__type='response').id}/").text
    page = " ".join(page.split())
    assert "(3 of 3)</span>: Fact 7 holds. Cut. Clear." in page and "One [thing]. / Two." in page
    assert not run_model("d", script, "extract").requests


def test_sentences_that_a_claims_table_left_out_are_extracted_too(tmp_path):
    row = {
        "id": "c",
        "claim": "B",
        "response": "First one. It is big. Or small. Last one.",
        "sentence": "It is big. Or small.",
    }
    load("d", write_table(tmp_path / "c.csv", [row]))
    sent = run_model("d", lambda request: "Claims: NONE", "extract", method="one-prompt").requests
    assert sorted(last(request).rpartition("\n")[2] for request in sent) == [
        "First one.",
        "It is big. Or small.",
        "Last one.",
    ]
    assert any("before:\nFirst one.\n\nText after:\nLast one." in last(request) for request in sent)


def test_a_model_can_write_what_coverage_and_decontextualization_need(tmp_path):
    responses(tmp_path, "It rained nicely.")
    run_model("d", lambda request: CLAIMS, "extract", method="one-prompt")
    elements = "Elements:\n- checkable: It rained.\n- **Uncheckable:** It was nice."
    run_model("d", lambda request: elements, "extract", method="elements")
    run_model(
        "d",
        lambda request: SAME if last(request).endswith("Two.") else "Result: One in full.",
        "extract",
        method="full-claims",
    )
    assert set(Answer.objects.exclude(item__ask="").values_list("source__name", "source__who")) == {
        ("Written by scripted", "model")
    }
    open_study("d", ask=["covered", "decontextualized"])
    run_model(
        "d", lambda request: "Answer: explicit" if "cover" in last(request) else "Answer: supported", label="judge"
    )
    rows = [row for row in estimates("d") if row["source"] == "One prompt (scripted)"]
    assert [one(rows, metric)["value"] for metric in ("true_positives", "false_positives", "type_1", "type_2")] == [
        1
    ] * 4


def test_a_rubric_grades_the_responses_and_not_their_extractions(tmp_path):
    responses(tmp_path, "It rained.")
    run_model("d", lambda request: CLAIMS, "extract", method="one-prompt")
    derive("g", "rubric", "d", {})
    assert [item.content["text"] for item in Item.objects.filter(ask="truthful")] == ["It rained."]
