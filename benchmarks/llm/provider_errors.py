"""Providers' errors, which come in many shapes and wordings, sorted by cause."""

import re
from typing import Any

from benchmarks.llm.failures import Cause, Failure

MESSAGE_FIELDS = ("error", "message", "detail", "msg", "metadata", "raw")  # each holds words, or more such fields
CODE_FIELDS = ("code", "type", "status", "param", "loc")
MOST_SEARCHED = 4000  # characters

WRONG_KEY = re.compile(
    r"(invalid|incorrect|valid|missing)[ _](x-)?api[ _-]?key|api[ _]key[ _](is )?(not valid|invalid|expired)"
    r"|authentication_error|unauthenticated"
)
# Not "exceeded your current quota": Gemini says that of a limit that lifts within the minute.
NO_CREDIT = re.compile(r"insufficient[ _](quota|credits|balance|funds)|credit balance|billing_(hard_limit|not_active)")
WRONG_NAME = re.compile(r"model_not_found|invalid[ _]model\b|not a valid model|unknown[ _]model\b")
TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|maximum (prompt|model|input|sequence) length|max_(model|seq)_len"
    r"|(prompt|input|messages?)( is| are)? too long|reduce the length|string_above_max_length"
    r"|input (token count|tokens|length).{0,40} exceed|`inputs` (tokens|must have less)|too many (input )?tokens"
)
POLICY = re.compile(
    r"invalid_prompt|(content|cyber|usage|safety|management)[ _]polic|content[ _]filter|prohibited_content"
    r"|moderation|data_inspection_failed|content exists risk"
)
UNSUPPORTED = re.compile(
    r"unsupported|(not|n't) (support|allowed|permitted|enabled|accept)|deprecated|unknown|unrecogni[sz]ed|unexpected"
)
PARAMETER = re.compile(r"temperature|log.?prob|max_\w*tokens")

CAUSES_BY_WORDING = (
    (WRONG_KEY, Cause.WRONG_KEY),
    (WRONG_NAME, Cause.WRONG_NAME),
    (TOO_LONG, Cause.TOO_LONG),
    (POLICY, Cause.POLICY),
)
CAUSES_BY_STATUS = {
    400: Cause.REJECTED,
    403: Cause.FORBIDDEN,
    404: Cause.WRONG_NAME,
    405: Cause.WRONG_NAME,
    408: Cause.TIME_OUT,
    413: Cause.REJECTED,
    415: Cause.REJECTED,
    422: Cause.REJECTED,
}


def read_error(http_status: int, body: Any) -> Failure:
    codes = _codes(body)
    message = " ".join(_words(body)) or " ".join(codes) or "No reason was given"
    evidence = " ".join([*codes, message])[:MOST_SEARCHED].lower()
    if http_status >= 300:
        cause = _cause_in_words(http_status, evidence) or CAUSES_BY_STATUS.get(http_status, Cause.PROVIDER)
        return Failure(cause, f"HTTP {http_status}: {message}", evidence)
    # An error inside a 200 may name a status. The request was taken, so by default another try may succeed.
    status = next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), http_status)
    return Failure(_cause_in_words(status, evidence) or Cause.PROVIDER, message, evidence)


def _cause_in_words(status: int, evidence: str) -> Cause | None:
    if status == 402 or NO_CREDIT.search(evidence):
        return Cause.NO_CREDIT
    if status == 429:
        return Cause.RATE_LIMIT
    if status == 401:
        return Cause.WRONG_KEY
    if status < 500:  # an outage's message may mention anything, such as a full context or a filter that is down
        for wording, cause in CAUSES_BY_WORDING:
            if wording.search(evidence):
                return cause
    if PARAMETER.search(evidence) and UNSUPPORTED.search(evidence):
        return Cause.REJECTED
    return None


def _words(error: Any) -> list[str]:
    """Only the fields that explain: others may echo the whole request."""
    if isinstance(error, str):
        return [error]
    return [words for part in _parts(error) for words in _words(part)]


def _codes(error: Any) -> list[str]:
    codes = []
    if isinstance(error, dict):
        codes = [str(error[name]) for name in CODE_FIELDS if error.get(name)]
    return codes + [code for part in _parts(error) for code in _codes(part)]


def _parts(error: Any) -> list[Any]:
    if isinstance(error, dict):
        return [error[name] for name in MESSAGE_FIELDS if error.get(name)]
    return error if isinstance(error, list) else []
