"""Finding where a response gives away the model that wrote it."""

import re
from functools import lru_cache

FAMILIES = "ChatGPT|GPT|Claude|Gemini|Bard|Gemma|Llama|Mistral|Mixtral|Qwen|DeepSeek|Grok|Vicuna|Alpaca|Koala|SmolLM"
MAKERS = (
    "OpenAI|Anthropic|Google(?: DeepMind)?|Meta(?: AI)?|Mistral AI|Alibaba(?: Cloud)?|xAI|Cohere|Hugging Face|LMSYS"
)
OWN_NAME = "[name removed]"


@lru_cache(maxsize=1024)
def _pattern(model: str) -> re.Pattern[str]:
    """A family's name counts only where the writer introduces itself: "Claude Monet" gives nothing away."""
    name = model.rpartition("/")[2]
    family = re.match(r"[^\W\d_]{3,}", name)
    families = f"(?:{FAMILIES}|{family[0]})" if family else f"(?:{FAMILIES})"
    return re.compile(
        rf"\b(?:I am|I['’]m|my name is|call me|(?-i:As)) (?-i:(?=[A-Z]))(?P<name>{families}(?:[ -]?\d(?:\.?\w)*)?)\b"
        rf"|\b(?:I|model|assistant|AI)\b[^.\n]{{0,40}}?"
        rf"\b(?:made|created|developed|trained|built) by (?P<maker>{MAKERS})\b"
        + (rf"|(?<!\w)(?P<whole>{re.escape(name)})(?!\w)" if re.search(r"[^\W\d].*[\d-]", name) else ""),
        re.IGNORECASE,
    )


def masked(response: str, model: str) -> str:
    return _pattern(model).sub(lambda found: found[0].removesuffix(found[found.lastgroup or 0]) + OWN_NAME, response)
