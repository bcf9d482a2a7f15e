"""The parameters of a call, without those that the endpoint does not take."""

import re
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

from benchmarks.llm.failures import Cause, Failure
from benchmarks.llm.provider_errors import UNSUPPORTED

TEMPERATURE, LOGPROBS = "temperature", "logprobs"
LENGTH_NAMES = ("max_tokens", "max_completion_tokens")


def length_name(base_url: str, refused: Collection[str]) -> str:
    """OpenAI's newer models refuse the name that every other server knows."""
    usual, other = LENGTH_NAMES
    if (urlsplit(base_url).hostname or "").endswith(("openai.com", "azure.com")):
        usual, other = other, usual
    return other if usual in refused else usual


def blamed_parameter(failure: Failure, sent: dict[str, Any]) -> str:
    """The one to change for another try, or nothing. A limit on length is renamed and never dropped: it caps cost."""
    if failure.cause != Cause.REJECTED:
        return ""
    if TEMPERATURE in sent and TEMPERATURE in failure.evidence:
        return TEMPERATURE
    if UNSUPPORTED.search(failure.evidence) or all(name in failure.evidence for name in LENGTH_NAMES):
        return next((name for name in LENGTH_NAMES if name in sent and name in failure.evidence), "")
    return ""


def blames_log_probabilities(failure: Failure) -> bool:
    """Or the reply of one token that is asked for with them, which reasoning models cannot give."""
    is_refused = failure.cause in (Cause.REJECTED, Cause.FORBIDDEN)
    return is_refused and bool(re.search(r"log.?prob|max_\w*tokens", failure.evidence))
