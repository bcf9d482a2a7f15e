"""Finding where a response gives away the model that wrote it."""

import re
from functools import lru_cache

FAMILIES = "ChatGPT|GPT|Claude|Gemini|Bard|Gemma|Llama|Mistral|Mixtral|Qwen|DeepSeek|Grok|Vicuna|Alpaca|Koala|SmolLM"
MAKERS = (
    "OpenAI|Anthropic|Google(?: DeepMind)?|Meta(?: AI)?|Mistral AI|Alibaba(?: Cloud)?|xAI|Cohere|Hugging Face|LMSYS"
)
OWN_NAME = "[name removed]"
# From an introduction to the end of its sentence, or to a word such as "to", which begins another subject.
INTRODUCTION = re.compile(
    r"\b(?:I am|I['’]m|[Mm]y name is|[Cc]all me|As|I was (?:made|created|developed|trained|built))\b"
    r"(?:(?!\b(?:to|about|that|with|for|of|in|on|you|we|said|says)\b)(?:[^.!?\n]|\.(?=\w))){0,120}"
)


@lru_cache(maxsize=1024)
def _names(model: str) -> tuple[re.Pattern[str], re.Pattern[str] | None]:
    """Names that count only where the writer introduces itself, as "Claude Monet" gives nothing away, and the model's
    whole name, if that could not be an ordinary word."""
    name = model.rpartition("/")[2]
    family = re.match(r"[^\W\d_]{3,}(?=[\d_-]|$)", name)
    known = f"{FAMILIES}|{MAKERS}"
    if family:
        known += f"|{family[0]}"
    introduced = re.compile(
        rf"\b(?=(?-i:[A-Z]|xAI))(?:{known})(?:[ -]?\d(?:\.?\w)*)?\b(?! (?-i:[A-Z][a-z]+)\b(?<!Sonnet)(?<!Opus))",
        re.IGNORECASE,
    )
    if not re.search(r"[^\W\d].*\d", name):
        return introduced, None
    return introduced, re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)


def masked(response: str, model: str) -> str:
    introduced, whole = _names(model)
    if whole:
        response = whole.sub(OWN_NAME, response)
    return INTRODUCTION.sub(lambda introduction: introduced.sub(OWN_NAME, introduction[0]), response)
