import pytest

from annotation.datasets import work
from annotation.jobs import queue
from annotation.jobs.models import Job
from benchmarks.llm.keys import why_withheld
from benchmarks.store.models import Answer
from tests.support.endpoint import Response, ScriptedEndpoint, choice, error, run_model, run_unfinished

KEY = "sk-only-for-tests"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ADMIN_KEY", KEY)  # the client reads this one by itself


def got_key(endpoint):
    return [KEY in str(request["key"]) for request in endpoint.requests]


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "127.0.0.1", "127.1.2.3", "[::1]:80", "0.0.0.0"])
def test_the_key_may_go_over_plain_http_to_this_machine(host):
    assert not why_withheld(f"http://{host}/v1", None)


@pytest.mark.parametrize("host", ["example.org", "192.0.2.1", "[2001:db8::1]", "localhost.test", "127.0.0.1.test"])
def test_the_key_goes_elsewhere_only_over_https(host):
    assert not why_withheld(f"https://{host}/v1", None)
    assert "plain HTTP" in why_withheld(f"http://{host}/v1", None)
    assert "plain HTTP" in why_withheld(f"http://{host}/v1", [f"http://{host}/v1"])


@pytest.mark.parametrize("url", ["https://a.test.b.test/v1", "https://a.test:444/v1", "https://a.test/v1/../other"])
def test_only_the_very_address_that_was_named_counts(url):
    assert not why_withheld("https://a.test/v1/", ["https://a.test/v1"])
    assert "EVENFIELD_KEY_ENDPOINTS" in why_withheld(url, ["https://a.test/v1"])


def test_the_key_does_not_follow_a_redirect_to_another_server(sums):
    sums(1)
    with ScriptedEndpoint(lambda request: "4") as other:
        first = run_model("d", lambda request: Response(307, {}, {"Location": f"{other.url}/chat/completions"}))
    assert (got_key(first), got_key(other)) == ([True], [False])


@pytest.mark.parametrize("variable", ["http_proxy", "all_proxy"])
def test_a_local_call_passes_by_a_proxy(sums, monkeypatch, variable):
    sums(1)
    with ScriptedEndpoint(lambda request: "4") as proxy:
        monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        endpoint = run_model("d", lambda request: "4")
    assert (got_key(endpoint), got_key(proxy)) == ([True], [])


def test_the_console_sends_the_key_only_where_the_operator_says(sums, researcher, settings):
    sums(1)
    with ScriptedEndpoint(lambda request: 401) as endpoint:
        form = {"model": "scripted", "base_url": endpoint.url}
        forecast = researcher.post("/datasets/d/run/", form).context["forecast"]
        page = researcher.post("/datasets/d/run/", form | {"start": forecast}, follow=True)
        assert "The key is not sent" in forecast and "EVENFIELD_KEY_ENDPOINTS" in page.text
        settings.KEY_ENDPOINTS = [endpoint.url]
        researcher.post(page.request["PATH_INFO"], {"go_on": 1})
    assert got_key(endpoint) == [False, True]


def test_a_job_from_before_a_restart_is_held_to_the_operators_list(sums):
    sums(1)
    with ScriptedEndpoint(lambda request: "4") as endpoint:
        arguments = {"dataset": "d", "task": "run", "fields": {"model": "scripted", "base_url": endpoint.url}}
        job = Job.objects.create(work=work.run_model.__name__, arguments=arguments, state="running")
        queue.run(job.id, work.run_model)
    assert got_key(endpoint) == [False]


@pytest.mark.parametrize(
    ("reply", "run"),
    [
        (f"You sent {KEY}. Answer: 4", run_model),
        ({"message": {"refusal": f"Not for {KEY}"}}, run_model),
        (choice([{"type": "text", "text": KEY[:5]}, {"type": "text", "text": KEY[5:]}]), run_model),
        ("x" * 199_990 + KEY, run_model),
        (choice("4", KEY), run_unfinished),
        (error(200, "x" * 290 + KEY), run_unfinished),
        (Response(200, {"headers": {"authorization": KEY}}), run_unfinished),
        (Response(502, f"<p>{KEY}</p>".encode()), run_unfinished),
    ],
    ids=range(8),
)
def test_an_echoed_key_is_not_stored_even_in_part(sums, reply, run):
    sums(1)
    said = run("d", lambda request: reply, retries=0, confidence=True).said
    kept = str(list(Answer.objects.values())) + said
    assert "[key]" in kept and KEY[:8] not in kept


@pytest.mark.parametrize("placeholder", ["4", "anything"])
def test_a_placeholder_key_does_not_change_an_answer(sums, monkeypatch, placeholder):
    sums(1)
    monkeypatch.setenv("OPENAI_API_KEY", placeholder)
    run_model("d", lambda request: "If anything, it is even. Answer: 4")
    assert Answer.objects.get().raw == "If anything, it is even. Answer: 4"
