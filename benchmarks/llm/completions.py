"""What a chat completion says, whether it came from a call or from a batch's output file."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from benchmarks.llm.failures import Cause, Failure
from benchmarks.llm.keys import hide_in_reply
from benchmarks.llm.provider_errors import read_error
from benchmarks.store.rows import Status

MOST_CHARACTERS = 200_000  # of a reply; more counts as cut off
FINISHED = (
    "stop",
    "stop_sequence",
    "end_turn",
    "eos",
    "eos_token",
    "end",
    "complete",
    "completed",
    "finished",
    "normal",
    "tool_calls",
    "tool_call",
    "tool_use",
    "function_call",
)
CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
REFUSED = (
    "content_filter",
    "content_filtered",
    "refusal",
    "safety",
    "recitation",
    "blocklist",
    "prohibited_content",
    "spii",
    "guardrail_intervened",
    "sensitive",
    "error_toxic",
)
# Any other reason may mean that the provider gave up half way, so its reply is not graded.
STATUSES = dict.fromkeys(FINISHED, "") | dict.fromkeys(CUT_OFF, Status.CUT_OFF) | dict.fromkeys(REFUSED, Status.REFUSED)
WRONG_SHAPE = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


class Choice(NamedTuple):
    text: str
    status: str = ""
    first_token: Sequence[tuple[str, float]] = ()  # the likeliest ones, with their probabilities


def read_completion(http_status: int, body: Any) -> list[Choice | Failure]:
    """One entry for each choice, and never none."""
    if isinstance(body, list) and len(body) == 1:
        body = body[0]
    try:
        if http_status >= 300 or body.get("error") or body.get("object") == "error":
            return [_refusal_or_failure(http_status, body)]
        choices = [_read_choice(choice) for choice in body["choices"]]
    except WRONG_SHAPE:
        choices = []
    return choices or [Failure(Cause.MALFORMED, str(body) or "The reply was empty")]


def _refusal_or_failure(http_status: int, error: Any) -> Choice | Failure:
    failure = read_error(http_status, error)
    return Choice("", Status.REFUSED) if failure.cause == Cause.POLICY else failure


def _read_choice(choice: dict[str, Any]) -> Choice | Failure:
    if choice.get("error"):
        return _refusal_or_failure(200, choice["error"])
    message = choice.get("message") or {}
    if message.get("refusal"):
        return _storable(message["refusal"], Status.REFUSED)
    text = _text_of(message.get("content") or "")
    reason = choice.get("finish_reason")
    if text and not reason:  # some servers never give one
        reason = "stop"
    status = STATUSES.get(str(reason).partition(":")[0].strip().lower())
    if status is None:
        return Failure(Cause.PROVIDER, f"The reply ended with finish_reason {reason!r}")
    if not status and not message:
        return Failure(Cause.MALFORMED, "The reply held no message")
    return _storable(text, status)._replace(first_token=_first_token(choice))


def _text_of(content: str | list[dict[str, Any]]) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type", "text") in ("text", "output_text"))


def _storable(text: str, status: str) -> Choice:
    text = hide_in_reply(text)
    if len(text) > MOST_CHARACTERS:
        text = text[:MOST_CHARACTERS]
        status = Status.CUT_OFF
    return Choice(re.sub("[\0\ud800-\udfff]", "\ufffd", text), status)


def _first_token(choice: dict[str, Any]) -> list[tuple[str, float]]:
    if not choice.get("logprobs"):
        return []
    try:
        likeliest = choice["logprobs"]["content"][0]["top_logprobs"]
        return [(str(top["token"]), math.exp(top["logprob"])) for top in likeliest]
    except WRONG_SHAPE:
        return []
