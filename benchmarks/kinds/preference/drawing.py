"""Choosing which pairs a study asks about, without listing all that it could."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator

from benchmarks.errors import UserError

Pair = tuple[str, str, str]  # prompt, model, model
VOTES_A_MODEL = 100  # the usual budget


def draw(responses: Iterable[tuple[str, str]], seed: int, reference: str = "") -> Iterator[list[Pair]]:
    """Endless rounds. Each joins all the models in a random ring, so any beginning is connected and balanced.

    Prompts are taken in turn, and two models meet on a prompt again only once they have met on all that they share.
    """
    chance = random.Random(seed)
    answered = list(responses)
    prompts = sorted({prompt for prompt, _ in answered})
    chance.shuffle(prompts)
    position = {prompt: index for index, prompt in enumerate(prompts)}
    has: dict[str, int] = defaultdict(int)  # a bit for each prompt
    for prompt, model in answered:
        has[model] |= 1 << position[prompt]
    if reference and reference not in has:
        raise UserError(f"The reference {reference!r} has no responses. Give its `reference_text`, or import them.")
    partners = {a: [b for b in ([reference] if reference else sorted(has)) if a != b and has[a] & has[b]] for a in has}
    models = sorted(model for model in has if partners[model])
    if not models:
        raise UserError("Votes need at least two models' responses to the same prompt.")

    unused: dict[tuple[str, str], int] = {}
    turn = 0
    while True:
        chance.shuffle(models)
        pairs = []
        for index, first in enumerate(models):
            second = reference or models[index - 1]
            if not has[first] & has[second]:
                second = chance.choice(partners[first])
            match = (min(first, second), max(first, second))
            free = unused.get(match) or has[first] & has[second]
            ahead = (free >> turn << turn) or free
            chosen = ahead & -ahead
            unused[match], turn = free ^ chosen, chosen.bit_length()
            pairs.append((prompts[turn - 1], *match))
        yield pairs
