"""What providers send, in the shapes of their docs and of public reports. None of it was recorded from a live call."""

import json
from pathlib import Path

import pytest

from benchmarks.errors import UserError
from benchmarks.llm.endpoint import pause_before_retry
from benchmarks.llm.usage import check_prompt_was_read
from benchmarks.store.models import Answer
from tests.support.datasets import load, write_table
from tests.support.endpoint import Response, choice, completion, error, first_token, last, run_model, run_unfinished

RIGHT = "Answer: 4"
THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": "Answer: 5"}]}
REPLIES = [
    *[(choice(RIGHT, reason), "answered") for reason in ("end_turn", "eos", "stop_sequence", "STOP", "", None)],
    ({"message": {"content": RIGHT}}, "answered"),
    (choice([THINKING, {"type": "text", "text": "Answer:"}, {"type": "text", "text": " 4"}]), "answered"),
    (choice(RIGHT) | {"error": None, "logprobs": {"content": []}}, "answered"),
    *[(choice(RIGHT, reason), "cut_off") for reason in ("length", "MAX_TOKENS", "model_length")],
    (choice([THINKING], "length"), "cut_off"),
    ({"finish_reason": "length"}, "cut_off"),
    ({"finish_reason": "content_filter: PROHIBITED_CONTENT"}, "refused"),
    (choice(None, "SAFETY"), "refused"),
    (choice("I will not.", "refusal"), "refused"),
    *[(error(400, code=code), "refused") for code in ("invalid_prompt", "content_policy_violation", "cyber_policy")],
    (error(400, "The response was filtered", code="content_filter"), "refused"),
    (error(403, "This model requires moderation. Your input was flagged", code=403), "refused"),
]
FAILURES = [
    (choice(RIGHT, "error") | {"error": {"code": 502, "message": "Upstream closed"}}, "provider", "Upstream closed"),
    (choice(RIGHT) | {"error": {"message": "Upstream closed"}}, "provider", "Upstream closed"),
    (error(200, code=429), "rate_limit", "429"),
    (error(200, "Provider returned error", code=400, metadata={"raw": "Overloaded"}), "provider", "Overloaded"),
    (Response(200, [{"error": {"code": 503, "message": "Overloaded"}}]), "provider", "Overloaded"),
    (Response(200, {"error": "Model unloaded"}), "provider", "Model unloaded"),
    *[(choice(RIGHT, why), "provider", why) for why in ("insufficient_system_resource", "abort", "error", "novel")],
    (choice("", None), "provider", "finish_reason"),
    (Response(200, {"choices": []}), "malformed", "choices"),
    (error(429, "You exceeded your current quota", status="RESOURCE_EXHAUSTED"), "rate_limit", "current quota"),
    (error(429, "Too many tokens, please wait"), "rate_limit", "please wait"),
    (error(500, "Context size has been exceeded"), "provider", "Context size"),
    (error(503, "The content filter is down"), "provider", "is down"),
]
TOO_LONG = [
    error(400, "Your input exceeds the limit", code="context_length_exceeded"),
    error(400, "prompt is too long: 210000 tokens > 200000 maximum", type="invalid_request_error"),
    Response(400, {"object": "error", "message": "This model's maximum context length is 4096 tokens", "code": 400}),
    error(400, "The decoder prompt (length 5000) is longer than the maximum model length of 4096"),
    error(400, "'max_tokens' is too large: 9. This model's maximum context length is 4096", param="max_tokens"),
    error(400, "the request exceeds the available context size", type="exceed_context_size_error"),
    Response(400, [{"error": {"message": "The input token count (9) exceeds the maximum number of tokens allowed"}}]),
]
WORDINGS = [
    lambda name: error(400, f"Unsupported value: '{name}'", code="unsupported_value", param=name),
    lambda name: error(400, "Not with this model", code="unsupported_parameter", param=name),
    lambda name: error(400, f"`{name}` is deprecated for this model."),
    lambda name: error(403, f"You are not allowed to request {name} from this model"),
    lambda name: Response(400, [{"error": {"message": f'Unknown name "{name}": Cannot find field.'}}]),
    lambda name: Response(422, {"detail": [{"loc": ["body", name], "msg": "Extra inputs are not permitted"}]}),
]


def current():
    return Answer.objects.filter(superseded=False)


def import_as_batch(tmp_path, reply):
    status, body, _ = reply if isinstance(reply, Response) else completion(reply)
    line = {"custom_id": "q0", "response": {"status_code": status, "body": body}, "error": None}
    (tmp_path / "batch.jsonl").write_text(json.dumps(line))
    load("d", tmp_path / "batch.jsonl", model="batch")
    return current().get(source__name="batch")


def refusing(*names, wording=WORDINGS[0], otherwise=lambda request: "80%" if "100%" in last(request) else RIGHT):
    def script(request):
        refused = [name for name in names if name in request]
        return wording(refused[0]) if refused else otherwise(request)

    return script


@pytest.mark.parametrize(("reply", "status"), REPLIES)
def test_a_reply_is_read_alike_from_a_call_and_from_a_batch(sums, tmp_path, reply, status):
    sums(1)
    assert len(run_model("d", lambda request: reply).requests) == 1
    for answer in (current().get(), import_as_batch(tmp_path, reply)):
        assert (answer.status, answer.score) == (status, status == "answered")


@pytest.mark.parametrize(("reply", "cause", "words"), FAILURES)
def test_a_providers_failure_is_retried_and_then_missing(sums, tmp_path, reply, cause, words):
    sums(1)
    endpoint = run_unfinished("d", lambda request: reply, retries=2)
    assert len(endpoint.requests) == 3 and words in endpoint.said
    for answer in (current().get(), import_as_batch(tmp_path, reply)):
        assert (answer.status, answer.score, answer.detail["cause"]) == ("failed", None, cause)
        assert words in answer.detail["error"]
    replies = [reply, RIGHT]
    run_model("d", lambda request: replies.pop(0))
    assert current().get(source__name="scripted").score == 1


def test_a_batch_of_something_else_is_refused(sums, tmp_path):
    sums(1)
    with pytest.raises(UserError, match=r"batch\.jsonl.*chat completions"):
        import_as_batch(tmp_path, Response(200, {"model": "m", "data": [{"embedding": [0.1]}]}))


def test_the_pause_before_a_retry_is_the_endpoints_or_else_grows():
    asked = [{"retry-after": "3"}, {"retry-after-ms": "20", "retry-after": "1"}, {"retry-after": "86400"}]
    assert [pause_before_retry(0, headers) for headers in asked] == [3, 0.02, 120]
    assert (
        0 < pause_before_retry(0, {"retry-after": "soon"}) < pause_before_retry(1, {}) < pause_before_retry(19, {}) <= 8
    )


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Response(400, [{"error": {"code": 400, "message": "Please pass a valid API key"}}]), "Check OPENAI_API_KEY"),
        (Response(400, [{"error": {"message": "API key not valid. Try another."}}]), "Check OPENAI_API_KEY"),
        (error(429, "You exceeded your current quota", code="insufficient_quota"), "Add credit"),
        (error(400, "Your credit balance is too low"), "Add credit"),
        (error(200, "Payment required", code=402), "Add credit"),
        (error(404, "No such thing"), "model's name"),
        (error(400, "scripted is not a valid model ID"), "model's name"),
    ],
)
def test_what_no_call_can_get_past_stops_the_run_at_once(sums, reply, advice):
    sums(10)
    endpoint = run_unfinished("d", lambda request: reply, concurrency=2)
    assert len(endpoint.requests) <= 2 and advice in endpoint.said and not current().exists()


@pytest.mark.parametrize("wording", WORDINGS)
def test_a_refused_parameter_is_dropped_for_good_and_recorded(sums, wording):
    sums(4)
    script = refusing("temperature", "logprobs", wording=wording)
    options = {"confidence": True, "confidence_before": True, "concurrency": 1}
    first = run_model("d", script, limit=2, **options)
    resumed = run_model("d", script, **options)
    for name in ("temperature", "logprobs"):
        assert sum(name in request for request in first.requests + resumed.requests) == 1
    assert "does not accept it: logprobs, temperature" in first.said
    found = [(answer.score, answer.confidence, answer.detail["settings"]["dropped"]) for answer in current()]
    assert found == [(1, 0.8, ["logprobs", "temperature"])] * 4


def test_extraction_goes_on_without_a_temperature(db, tmp_path):
    load("d", write_table(tmp_path / "r.csv", [{"prompt": "Why?", "model": "m", "response": "It rained. It poured."}]))
    script = refusing("temperature", otherwise=lambda request: "Result: NONE")
    endpoint = run_model("d", script, "extract", concurrency=1)
    assert ["temperature" in request for request in endpoint.requests] == [True] + [False] * 6
    assert current().filter(detail__settings__dropped=["temperature"]).count() == 2


@pytest.mark.parametrize("wording", WORDINGS)
def test_the_limit_on_length_goes_by_the_name_that_the_endpoint_knows(sums, wording):
    sums(2)
    endpoint = run_model("d", refusing("max_tokens", wording=wording), max_tokens=50, concurrency=1)
    assert [request.get("max_completion_tokens") for request in endpoint.requests] == [None, 50, 50]
    assert "Dropped" not in endpoint.said


def test_the_limit_on_length_is_never_lost(sums):
    sums(1)
    neither = run_unfinished("d", refusing("max_tokens", "max_completion_tokens"), max_tokens=50)
    too_large = refusing("max_tokens", wording=lambda name: error(400, f"{name} must be at most 40"))
    assert len(neither.requests) == 2 and len(run_unfinished("d", too_large, max_tokens=50).requests) == 1


def test_an_error_that_only_mentions_temperature_drops_nothing(sums):
    sums(4)
    quoting = error(400, "Cannot parse: At what temperature does water boil?")
    replies = [quoting, quoting, RIGHT, RIGHT, RIGHT]
    endpoint = run_unfinished("d", lambda request: replies.pop(0), concurrency=1)
    assert [request.get("temperature") for request in endpoint.requests[2:]] == [0, 0, 0]


@pytest.mark.parametrize("reply", TOO_LONG)
def test_a_prompt_that_is_too_long_is_sent_once(sums, reply):
    sums(1)
    first = run_model("d", lambda request: reply, max_tokens=9)
    again = run_model("d", lambda request: reply, max_tokens=9)
    assert (len(first.requests), len(again.requests)) == (1, 0)
    assert "Prompt too long for the model: 1 answer (q0)" in first.said and "1 too long" in again.forecast
    assert (current().get().status, current().get().detail["cause"]) == ("failed", "too_long")


@pytest.mark.parametrize("change", [{"max_tokens": 9}, {"retry_too_long": True}])
def test_a_prompt_that_may_now_fit_is_sent_again(sums, change):
    sums(1)
    run_unfinished("d", lambda request: 503, retries=0)
    run_model("d", lambda request: TOO_LONG[0])
    assert not run_model("d", lambda request: RIGHT).requests  # the later cause is the one that is kept
    run_model("d", lambda request: RIGHT, **change)
    assert current().get().score == 1


@pytest.mark.parametrize(
    ("reply", "run", "asked_again"), [(TOO_LONG[2], run_model, False), (error(400, "No"), run_unfinished, True)]
)
def test_permanent_rejections_block_no_other_item(db, reply, run, asked_again):
    load("d", Path(__file__).with_name("some-too-long.csv"))

    def script(request):
        return reply if "LONG" in last(request) else RIGHT

    run("d", script, limit=300, concurrency=32)
    rejected = current().filter(status="failed").count()
    resumed = run("d", script, concurrency=32)
    assert rejected > 20 and len(resumed.requests) == 300 + (rejected if asked_again else 0)
    assert (current().filter(score=1).count(), current().filter(status="failed").count()) == (480, 120)


def test_items_that_keep_failing_wait_until_the_others_are_done(sums):
    sums(30)
    broken = set(map(last, run_unfinished("d", lambda request: 500, retries=0, concurrency=1).requests))
    run_unfinished("d", lambda request: 500 if last(request) in broken else RIGHT, retries=0, concurrency=1)
    assert (len(broken), current().filter(score=1).count()) == (20, 10)


@pytest.mark.parametrize(
    ("text", "read"),
    [("Some more words here. " * 1000, 4096), ("Some more words here. " * 1000, 2051), ("天地玄黄宇宙" * 4000, 4095)],
    ids=["to the context", "to half of it", "Chinese"],
)
def test_a_prompt_that_was_silently_cut_fails_until_it_is_read_whole(sums, text, read):
    sums(1, text)
    endpoint = run_unfinished("d", lambda request: completion(choice(RIGHT), prompt_tokens=read))
    assert len(endpoint.requests) == 1 and f"read only {read:,} tokens" in endpoint.said
    assert (current().get().status, current().get().detail["cause"]) == ("failed", "prompt_cut")
    run_model("d", lambda request: completion(choice(RIGHT), prompt_tokens=16_384))
    assert current().get().score == 1


@pytest.mark.parametrize(
    ("text", "usage"),
    [
        ("Some more words here. " * 800, {"prompt_tokens": 4096}),
        ("word " * 9000, {"prompt_tokens": 4096, "prompt_tokens_details": {"cached_tokens": 5000}}),
        ("word " * 9000, {"prompt_tokens": 4096, "cache_read_input_tokens": 5000}),
        *[("word " * 9000, {"prompt_tokens": count}) for count in (0, None, 1, 37, 1313)],
        ("天地玄黄宇宙" * 1200, {"prompt_tokens": 4096}),
        ("ありがとうございました。よろしくお願いします。" * 1000, {"prompt_tokens": 4096}),
        (f"a{' ' * 40_000}b{'-' * 30_000}", {"prompt_tokens": 1024}),
        ("1234567890" * 1200, {"prompt_tokens": 4096}),
    ],
    ids=lambda value: str(value)[:40],
)
def test_an_honest_token_count_is_not_taken_for_a_cut(sums, text, usage):
    sums(1, text)
    run_model("d", lambda request: completion(choice(RIGHT), **usage))
    assert current().get().score == 1


def test_a_pictures_bytes_are_not_counted_as_words():
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "a1b2/" * 9000}}
    check_prompt_was_read(
        [{"content": [{"type": "text", "text": "Look."}, picture]}], {"usage": {"prompt_tokens": 512}}
    )


def test_a_thinking_models_first_token_is_not_its_confidence(sums):
    sums(1)

    def script(request):
        if request.get("logprobs"):
            return first_token(**{"<think>": 0.999, "False": 1e-6})
        return "<think>Is it 4? Or 5?</think>90%" if "100%" in last(request) else RIGHT

    run_model("d", script, confidence=True)
    assert (current().get().confidence, current().get().detail["confidence"]["from"]) == (0.9, "stated")


def test_an_answer_is_kept_when_only_the_question_about_it_is_too_long(sums):
    sums(1)
    endpoint = run_model("d", lambda request: TOO_LONG[0] if len(request["messages"]) > 2 else RIGHT, confidence=True)
    assert (current().get().score, current().get().confidence) == (1, None)
    assert "no confidence could be got: 1 (q0)" in endpoint.said
