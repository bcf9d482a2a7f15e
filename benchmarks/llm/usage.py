"""A reply's token counts, and what they show: Ollama cuts a prompt to its context, and says so nowhere else."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.llm.failures import Cause, Failure

HAN, KANA, STOPS = "\u3400-\u9fff", "\u3040-\u30ff", ".,;:!?)"
NUMBER = r"\d+"
HAN_WORD = rf"[{KANA}]{{0,12}}[{HAN}]{{1,4}}[{KANA}]{{0,12}}"
OTHER_WORD = rf"[^\W\d_][^\s\d{HAN}{STOPS}]{{0,23}}"
STOP = rf"[{STOPS}](?=\s)"
# Each of these takes a token or more in the usual tokenizers. Spaces, symbols and pictures count for nothing.
PIECE = re.compile("|".join([NUMBER, HAN_WORD, OTHER_WORD, STOP]))
REPEATED_CHARACTER = re.compile(r"(.)\1{3,}+")
MARGIN = 1.05
# A cut prompt fills the context, or half of it, to within a few tokens. Contexts come in round sizes.
ROUND_SIZES, NEARLY = (512, 500), 4


def total_tokens(body: Any) -> int:
    return _count(body, "usage", "total_tokens")


def check_prompt_was_read(messages: Sequence[dict[str, Any]], body: Any) -> None:
    reported = _count(body, "usage", "prompt_tokens")
    if not _fills_a_context(reported):  # a low count alone may be a server's that leaves out what it had cached
        return
    cached = max(
        _count(body, "usage", "prompt_tokens_details", "cached_tokens"),
        _count(body, "usage", "prompt_cache_hit_tokens"),
        _count(body, "usage", "cache_read_input_tokens") + _count(body, "usage", "cache_creation_input_tokens"),
        _count(body, "timings", "cache_n"),
    )
    fewest = sum(fewest_tokens(text) for text in _texts(messages))
    if fewest > (reported + cached) * MARGIN:
        raise Failure(
            Cause.PROMPT_CUT,
            f"The endpoint read only {reported:,} tokens of a prompt of at least {fewest:,}. "
            "Give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)",
        )


def fewest_tokens(text: str) -> int:
    return len(PIECE.findall(REPEATED_CHARACTER.sub(r"\1", text)))


def _fills_a_context(tokens: int) -> bool:
    return tokens > NEARLY and any((tokens + NEARLY) % size <= 2 * NEARLY for size in ROUND_SIZES)


def _texts(messages: Sequence[dict[str, Any]]) -> Iterator[str]:
    for message in messages:
        if isinstance(message["content"], str):
            yield message["content"]
        else:
            yield from (part["text"] for part in message["content"] if part["type"] == "text")


def _count(value: Any, *path: str) -> int:
    """0 where the server gives none."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, int) else 0
