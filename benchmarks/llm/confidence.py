"""P(True) and P(IK): from the probability of the first token, or as the model states it where there is none."""

import re
from collections.abc import Sequence
from typing import Any

from benchmarks.llm.endpoint import Endpoint, Message, Rejected, user
from benchmarks.rows import Status

AFTER = ("Is the answer that you just gave right?", "True", "False")
BEFORE = ("Do not answer yet. If you tried, would you get this right?", "Yes", "No")
STATED = re.compile(r"(?<![\d.])(\d++(?:\.\d++)?)\s*(%?)")


def ask_confidence(
    endpoint: Endpoint, earlier: Sequence[Message], wording: tuple[str, str, str], lead: str = ""
) -> dict[str, Any]:
    """`value`, which is None if the model gave none, and how it was got."""
    question, *words = wording
    if endpoint.has_logprobs:
        prompt = f"{lead}{question} Reply with one word, {words[0]} or {words[1]}."
        try:
            _, status, likeliest = endpoint.ask([*earlier, user(prompt)], 1, first_token_only=True)
        except Rejected as error:  # an item that is too long says nothing about log-probabilities
            if not re.search("logprob|log.prob|max_.*tokens", str(error), re.IGNORECASE):
                raise
            status, likeliest = "", ()
        endpoint.has_logprobs = bool(likeliest) or status == Status.REFUSED
        yes, no = (sum(p for token, p in likeliest if token.strip().lower() == word.lower()) for word in words)
        if yes + no:
            return {"value": yes / (yes + no), "from": "log-probabilities", "prompt": prompt}
    prompt = f"{lead}{question} Reply with only the chance that the answer to that is yes, from 0% to 100%."
    reply = endpoint.ask([*earlier, user(prompt)], 0)
    return {"value": _stated(reply.spoken), "from": "stated", "prompt": prompt, "reply": reply.text}


def _stated(text: str) -> float | None:
    found = STATED.findall(text)
    if len(found) != 1:
        return None
    number, percent = float(found[0][0]), found[0][1]
    share = number / 100 if percent or number > 1 else number
    return share if share <= 1 else None
