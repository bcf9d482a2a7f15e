"""P(True) and P(IK): from the probability of the first token, or as the model states it where there is none."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from benchmarks.llm.endpoint import Endpoint, Message, user
from benchmarks.llm.failures import OF_ONE_PROMPT, Failure
from benchmarks.llm.parameters import LOGPROBS, blames_log_probabilities
from benchmarks.store.rows import Status

AFTER = ("Is the answer that you just gave right?", "True", "False")
BEFORE = ("Do not answer yet. If you tried, would you get this right?", "Yes", "No")
STATED = re.compile(r"(?<![\d.])(\d++(?:\.\d++)?)\s*(%?)")


def ask_confidence(
    endpoint: Endpoint, earlier: Sequence[Message], wording: tuple[str, str, str], lead: str = ""
) -> dict[str, Any]:
    """`value`, which is None if the model gave none, and how it was got."""
    question, yes, no = wording
    try:
        prompt = f"{lead}{question} Reply with one word, {yes} or {no}."
        value = _share_of(yes, no, _first_token(endpoint, [*earlier, user(prompt)]))
        if value is not None:
            return {"value": value, "from": "log-probabilities", "prompt": prompt}
        prompt = f"{lead}{question} Reply with only the chance that the answer to that is yes, from 0% to 100%."
        reply = endpoint.ask([*earlier, user(prompt)], 0)
    except Failure as failure:
        if failure.cause not in OF_ONE_PROMPT:
            raise
        # The answer itself is good, and another run would only pay for it again and end here too.
        return {"value": None, "prompt": prompt} | failure.detail()
    value = None if reply.status else _stated(reply.spoken)
    return {"value": value, "from": "stated", "prompt": prompt, "reply": reply.text}


def _first_token(endpoint: Endpoint, messages: Sequence[Message]) -> Sequence[tuple[str, float]]:
    if LOGPROBS in endpoint.refused or not endpoint.gives_logprobs:
        return ()
    try:
        reply = endpoint.ask(messages, 1, first_token_only=True)
    except Failure as failure:
        if not blames_log_probabilities(failure):
            raise
        endpoint.drop(LOGPROBS)
        return ()
    if not reply.first_token and reply.status != Status.REFUSED:
        endpoint.gives_logprobs = False
    return reply.first_token


def _share_of(yes: str, no: str, likeliest: Sequence[tuple[str, float]]) -> float | None:
    """None unless the two hold most of the mass. A model that begins with `<think>` has not answered yet."""
    mass: dict[str, float] = defaultdict(float)
    for token, probability in likeliest:
        mass[token.strip().lower()] += probability
    both = mass[yes.lower()] + mass[no.lower()]
    return mass[yes.lower()] / both if both > 0.5 else None


def _stated(text: str) -> float | None:
    numbers = STATED.findall(text)
    if len(numbers) != 1:
        return None
    number, percent = float(numbers[0][0]), numbers[0][1]
    share = number / 100 if percent or number > 1 else number
    return share if share <= 1 else None
