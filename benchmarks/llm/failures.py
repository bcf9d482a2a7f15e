"""Why a call gave no reply, and what follows from each cause."""

from enum import StrEnum

from benchmarks.llm.keys import hide_in_error

MOST_CHARACTERS = 300  # of a provider's message


class Cause(StrEnum):
    RATE_LIMIT = "rate_limit"
    TIME_OUT = "time_out"
    UNREACHABLE = "unreachable"
    PROVIDER = "provider"
    MALFORMED = "malformed"
    FORBIDDEN = "forbidden"
    REJECTED = "rejected"
    TOO_LONG = "too_long"
    PROMPT_CUT = "prompt_cut"
    POLICY = "policy"  # stored as a refusal, and not as a failure
    WRONG_KEY = "wrong_key"
    NO_CREDIT = "no_credit"
    WRONG_NAME = "wrong_name"


TITLES = {
    Cause.RATE_LIMIT: "Rate limit",
    Cause.TIME_OUT: "Time-out",
    Cause.UNREACHABLE: "No connection",
    Cause.PROVIDER: "Failure at the provider",
    Cause.MALFORMED: "Not a chat completion",
    Cause.FORBIDDEN: "Access denied",
    Cause.REJECTED: "Request rejected",
    Cause.TOO_LONG: "Prompt too long for the model",
    Cause.PROMPT_CUT: "Prompt cut short by the endpoint",
    Cause.WRONG_KEY: "Key not accepted",
    Cause.NO_CREDIT: "No credit left",
    Cause.WRONG_NAME: "Model not found",
}
WORTH_RETRYING = {Cause.RATE_LIMIT, Cause.TIME_OUT, Cause.UNREACHABLE, Cause.PROVIDER, Cause.MALFORMED}
# These say nothing about whether the next item will get through.
OF_ONE_PROMPT = {Cause.REJECTED, Cause.TOO_LONG, Cause.PROMPT_CUT}
# No later call can succeed, so the run ends with this advice.
FATAL = {
    Cause.WRONG_KEY: "Check OPENAI_API_KEY.",
    Cause.NO_CREDIT: "Add credit or raise the account's quota, then go on.",
    Cause.WRONG_NAME: "Check the model's name and the URL.",
}


class Failure(Exception):
    """The endpoint gave no reply. That says nothing about the model, so the answer is missing and not wrong."""

    def __init__(self, cause: Cause, message: str, evidence: str = "") -> None:
        printable = "".join(letter if letter.isprintable() else " " for letter in hide_in_error(message))
        super().__init__(" ".join(printable.split())[:MOST_CHARACTERS].rstrip("."))
        self.cause = cause
        self.evidence = evidence  # the error's codes and words in lower case: to search, never to store

    def detail(self) -> dict[str, str]:
        return {"error": str(self), "cause": self.cause.value}


class Stopped(Exception):
    """The run was stopped before this call was sent."""
