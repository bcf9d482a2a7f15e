"""Choosing which pairs a study asks about, without listing all that it could."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import chain, islice

from benchmarks.errors import UserError
from benchmarks.kinds.preference.masking import unblindable
from benchmarks.kinds.preference.rivals import Responded, rivals
from benchmarks.store.kind_rules import Draw

Pair = tuple[str, str, str]  # prompt, model, model
VOTES_A_MODEL = 100  # the usual budget


def usual_votes(responded: Sequence[Responded]) -> int:
    """Each vote counts for two models."""
    return VOTES_A_MODEL // 2 * len({model for _, model in responded})


def drawn_pairs(dataset_id: int, draw: Draw) -> Iterator[Pair]:
    """One for each vote, in serving order."""
    responded = rivals(dataset_id, draw)
    rounds = _rounds(responded, draw.seed, draw.reference)
    left_out = unblindable(dataset_id).intersection(responded)
    if left_out:
        _refuse_if_no_pair_is_left(responded, left_out, draw.reference)
        rounds = (_without(left_out, ring) for ring in rounds)
    repeated = (ring * draw.answers_an_item for ring in rounds)
    # At least one, so that a dataset without rivals is refused.
    return islice(chain.from_iterable(repeated), draw.answers or usual_votes(responded) or 1)


def _without(left_out: Set[Responded], ring: Sequence[Pair]) -> list[Pair]:
    """Pairs are passed over after they are drawn, so that a seed gives the others in the order that it always did."""
    return [
        (prompt, first, second)
        for prompt, first, second in ring
        if (prompt, first) not in left_out and (prompt, second) not in left_out
    ]


def _refuse_if_no_pair_is_left(responded: Sequence[Responded], left_out: Set[Responded], reference: str) -> None:
    models_by_prompt = defaultdict(set)
    for prompt, model in set(responded) - left_out:
        models_by_prompt[prompt].add(model)
    if not any(len(models) > 1 and (not reference or reference in models) for models in models_by_prompt.values()):
        raise UserError("No pair is left without the responses that cannot be blinded. The Masks tab lists them.")


def _rounds(responded: Sequence[Responded], seed: int, reference: str) -> Iterator[list[Pair]]:
    """Endless rounds. Each joins all the models in a random ring, so any beginning is connected and balanced.

    Prompts are taken in turn, and two models meet on a prompt again only once they have met on all that they share.
    """
    chance = random.Random(seed)
    prompts = sorted({prompt for prompt, _ in responded})
    chance.shuffle(prompts)
    position = {prompt: index for index, prompt in enumerate(prompts)}
    has: dict[str, int] = defaultdict(int)  # a bit for each prompt
    for prompt, model in responded:
        has[model] |= 1 << position[prompt]
    if reference and reference not in has:
        raise UserError(f"The reference {reference!r} has no responses. Give its `reference_text`, or import them.")
    opponents = [reference] if reference else sorted(has)
    partners = {}
    for model in has:
        partners[model] = [other for other in opponents if other != model and has[model] & has[other]]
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
            chosen = ahead & -ahead  # its lowest bit
            unused[match] = free ^ chosen
            turn = chosen.bit_length()
            pairs.append((prompts[turn - 1], *match))
        yield pairs
