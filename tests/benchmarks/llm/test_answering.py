import base64
import io
import re
import time
from collections import Counter

import pytest
from PIL import Image

from benchmarks.errors import UserError
from benchmarks.llm.endpoint import check_url
from benchmarks.store.models import Answer, Source
from tests.support.datasets import estimates, exported, load, one, open_study, write_puzzles, write_table
from tests.support.endpoint import first_token, last, run_model

pytestmark = pytest.mark.django_db


@pytest.fixture
def questions(tmp_path):
    rows = [{"id": n, "question": f"Q{n}?", "answer": "A", "A": "good", "B": "bad", "C": "worse"} for n in range(6)]
    load("d", write_table(tmp_path / "q.csv", rows))


def knowing(request):
    return "<think>Answer: none</think>Answer: " + re.search(r"(\w)\) good", last(request))[1]


def number_of(request):
    return int(re.search(r"Q(\d+)", str(request["messages"]))[1])


def test_a_failure_is_missing_and_the_next_run_retries_only_that(questions):
    seen = Counter()

    def troubled(request):
        seen[number := number_of(request)] += 1
        if number == 5:
            time.sleep(3)
        refusal, cut = {"message": {"refusal": "No."}}, {"message": {"content": "A"}, "finish_reason": "length"}
        return [429 if seen[0] < 2 else knowing(request), 500, refusal, cut, b"<html>", "A"][number]

    with pytest.raises(UserError, match="failed on 3 answers"):
        run_model("d", troubled, retries=1, timeout=1.5)
    rows = estimates("d")
    assert [one(rows, f"n_{status}")["value"] for status in ("answered", "failed", "refused", "cut_off")] == [
        1,
        3,
        1,
        1,
    ]
    assert (seen[0], seen[1], one(rows, "accuracy")["items"]) == (2, 2, 3)
    again = run_model("d", knowing)
    assert (
        sorted(map(number_of, again.requests)) == [1, 4, 5] and "3 answers to get, 3 already stored" in again.forecast
    )
    assert one(estimates("d"), "accuracy")["value"] == pytest.approx(4 / 6) and "3 calls used 30 tokens" in again.said
    assert len({tuple(answer.detail["order"]) for answer in Answer.objects.exclude(status="failed")}) > 1


def test_the_key_is_sent_but_never_stored_or_shown(questions, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hidden")
    for status, advice in ((401, "Check OPENAI_API_KEY"), (400, "missing, not wrong")):
        with pytest.raises(UserError, match=advice) as raised:
            run_model("d", lambda request, status=status: status)
        assert "[key]" in str(raised.value) and "sk-hidden" not in str(raised.value)
    assert "sk-hidden" not in exported("d", tmp_path / "e.jsonl").read_text()
    assert run_model("d", knowing).requests[0]["key"] == "Bearer sk-hidden"
    with pytest.raises(UserError, match="no key or password"):
        run_model("d", knowing, base_url="http://me:secret@127.0.0.1/v1")


def test_a_dead_endpoint_stops_the_run_early(tmp_path):
    load("d", write_table(tmp_path / "q.csv", [{"id": n, "question": f"Q{n}", "answer": "x"} for n in range(200)]))
    with pytest.raises(UserError, match="stopped there"):
        run_model("d", lambda request: 503, retries=0, concurrency=2)
    assert Answer.objects.count() < 30


def test_a_run_is_not_continued_under_other_settings(questions):
    run_model("d", knowing, limit=2)
    with pytest.raises(UserError, match=r"`temperature` at 0\.0, and this run has 0\.5"):
        run_model("d", knowing, temperature=0.5)
    assert len(run_model("d", knowing, limit=5).requests) == 3


@pytest.mark.parametrize("without_logprobs", [None, 400, "True"])
def test_confidence_comes_from_log_probabilities_or_else_is_stated(questions, without_logprobs):
    def script(request):
        is_before = "Do not answer yet" in last(request)
        assert is_before == ("worse" not in str(request["messages"]))
        if request.get("logprobs"):
            return without_logprobs or first_token(**{"Yes": 0.1, " no": 0.3, "True": 0.6, "false": 0.15, "I": 0.2})
        return ("0.25" if is_before else "About 80%.") if "100%" in last(request) else knowing(request)

    endpoint = run_model("d", script, confidence=True, confidence_before=True, samples=2, concurrency=1)
    assert [answer.confidence for answer in Answer.objects.all()] == pytest.approx([0.8] * 12)
    assert sum(bool(request.get("logprobs")) for request in endpoint.requests) == (1 if without_logprobs else 18)
    rows = estimates("d")
    assert [one(rows, metric)["value"] for metric in ("ece", "ece_before")] == pytest.approx([0.2, 0.75])
    assert endpoint.requests[0]["temperature"] == 1


def test_grids_get_the_studys_instructions_attempts_and_feedback(tmp_path):
    load("d", write_puzzles(tmp_path / "p", 3, 1))
    open_study("d", attempts=2, instructions="Our own words.", checks=0, sample=2)

    def script(request):
        row = re.search(r"Test input:\n(.*)", request["messages"][1]["content"])[1]
        return f"Rule: twice\n{row}\n{row}" if last(request) == "That is not right. You have 1 attempt left." else "7"

    sent = run_model("d", script, study="pilot").requests
    assert len(sent) == 4 and {request["messages"][0]["content"] for request in sent} == {"Our own words."}
    assert [one(estimates("d", attempts=n), "accuracy", "scripted")["value"] for n in (1, 2)] == [0, 1]
    assert set(Answer.objects.filter(attempt=2).values_list("explanation", flat=True)) == {"twice"}

    text, image = last(run_model("d", lambda request: "7", pictures=True, label="seeing", attempts=1).requests[0])
    assert "Test input:" not in text["text"]
    assert Image.open(io.BytesIO(base64.b64decode(image["image_url"]["url"].partition(",")[2]))).width > 300


@pytest.mark.parametrize("chosen_is", ["better", "worse"])
def test_models_respond_to_prompts_and_a_judge_sees_each_pair_in_both_orders(tmp_path, chosen_is):
    load("d", write_table(tmp_path / "p.csv", [{"prompt": f"Q{n}"} for n in range(3)]))
    run_model("d", lambda request: "I am Zeta-7B. GOOD", label="zeta-7b")
    run_model("d", lambda request: f"Poor {last(request)}", label="alpha", respond=True)
    open_study("d", criterion="own", question="Which is it?", chosen_is=chosen_is, votes=6)

    def judge(request):
        assert "Zeta" not in last(request) and "Which is it?" in request["messages"][0]["content"]
        return (
            "Response A: hm.\nAnswer: "
            + "BA"[("GOOD" in last(request).partition("Response B")[0]) == (chosen_is == "better")]
        )

    assert len(run_model("d", judge).requests) == 6
    run_model("d", lambda request: "Answer: A", label="one-sided")
    assert set(Answer.objects.filter(source__name="scripted").values_list("value", flat=True)) == {"model_b"}
    assert [one(estimates("d"), "left_share", name)["value"] for name in ("scripted", "one-sided")] == [0.5, 1]
    assert Answer.objects.filter(detail__asked_worse=True).count() == (12 if chosen_is == "worse" else 0)


@pytest.mark.parametrize(("chosen_is", "better"), [("better", "model_a"), ("worse", "model_b")])
def test_a_judge_is_asked_an_earlier_studys_criterion_without_naming_the_study(tmp_path, chosen_is, better):
    rows = [{"prompt": f"Q{n}", "model": model, "response": f"By {model}"} for n in range(3) for model in "xy"]
    load("d", write_table(tmp_path / "r.csv", rows))
    open_study("d", name="earlier", criterion="wit", question="Which is it?", chosen_is=chosen_is, votes=6)
    open_study("d", name="newest", criterion="honesty")

    def judge(request):
        return "A" if "Response A:\nBy x" in last(request) else "B"

    sent = run_model("d", judge, ask="wit").requests
    assert {request["messages"][0]["content"] for request in sent} == {"**Which is it?**"}
    votes = Answer.objects.filter(source__name="scripted").values_list("item__ask", "value")
    assert list(votes) == [("wit", better)] * 6


def test_the_console_counts_the_calls_before_it_starts(questions, researcher):
    from tests.support.endpoint import ScriptedEndpoint

    with ScriptedEndpoint(knowing) as endpoint:
        form = {"model": "scripted", "base_url": endpoint.url}
        forecast = researcher.post("/datasets/d/run/", form).context["forecast"]
        assert "takes 6 calls" in forecast
        assert "12 calls" in researcher.post("/datasets/d/run/", form | {"start": forecast, "samples": 2}).text
        assert not endpoint.requests and not Source.objects.exists()
        assert "used 60 tokens" in researcher.post("/datasets/d/run/", form | {"start": forecast}, follow=True).text


@pytest.mark.parametrize(
    "base_url", ["http://127.0.0.1:99999", "http://127.0.0.999", "http://[:::]", "http://a/\udcff"]
)
def test_a_mistyped_address_is_refused_before_any_call(base_url):
    with pytest.raises(UserError, match="must look like"):
        check_url(base_url)


def test_a_missing_name_or_a_mispasted_key_is_found_before_any_call(questions, monkeypatch):
    with pytest.raises(UserError, match="`model`"):
        run_model("d", knowing, model="")
    monkeypatch.setenv("OPENAI_API_KEY", "“sk-hidden”")
    with pytest.raises(UserError, match="OPENAI_API_KEY holds"):
        run_model("d", knowing)
    assert not Source.objects.exists()


def test_one_refusal_does_not_end_the_use_of_log_probabilities(questions):
    replies = [{"message": {"refusal": "No."}}, *[first_token(**{"True": 0.9})] * 5]
    run_model("d", lambda request: replies.pop(0) if "logprobs" in request else "A", confidence=True, concurrency=1)
    assert Answer.objects.filter(detail__confidence__from="log-probabilities").count() == 5
