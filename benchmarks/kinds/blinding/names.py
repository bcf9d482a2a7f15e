"""What models and their makers are called, and which of those names are a source's own."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple


class Family(NamedTuple):
    source: str  # a pattern that finds it at the start of a word in a source's name
    models: str  # its names as responses write them, with bars between
    makers: str


FAMILIES = (
    Family(
        r"(?:chat)?gpt(?![ -]?(?:neo|j|4all))|openai|o[134]\b|davinci",
        "ChatGPT|Chat GPT|Chatgpt|chatgpt|GPT",
        "OpenAI|Open AI",
    ),
    Family("claude|anthropic|sonnet|opus|haiku", "Claude|クロード|克劳德|Клод|클로드|كلود", "Anthropic"),
    Family(
        r"(?:code)?gemma|gemini|bard\b|palm\b|bison|google",
        "Gemini|Gemma|Bard|PaLM|LaMDA|ジェミニ|제미나이",
        "Google|DeepMind|谷歌|グーグル|구글|Гугл|جوجل",
    ),
    Family(r"\w{0,8}llama|meta\b|l[23]\b", "Llama|LLaMA|LLaMa|LLAMA|CodeLlama|Code Llama", "Meta|Facebook"),
    Family("mi[sx]tral|ministral|codestral|magistral", "Mistral|Mixtral|Codestral|Le Chat", "Mistral AI"),
    Family("qwen|qwq|tongyi", "Qwen|QwQ|Tongyi Qianwen|Tongyi|通义千问|通義千問", "Alibaba|阿里巴巴|阿里云"),
    Family("deepseek", "DeepSeek|Deepseek", "深度求索"),
    Family("grok", "Grok", "xAI"),
    Family(r"phi\b|copilot|bing\b|microsoft", "Phi|Copilot|Bing", "Microsoft|微软"),
    Family(r"command|cohere|aya\b|c4ai", "Command|Coral|Aya", "Cohere"),
    Family("(?:chat)?glm|zhipu", "ChatGLM|GLM|智谱清言", "Zhipu|智谱"),
    Family("kimi|moonshot", "Kimi", "Moonshot|月之暗面"),
    Family("ernie", "ERNIE|文心一言", "Baidu|百度"),
    Family(r"yi\b", "Yi", "01.AI|零一万物"),
    Family(r"nova\b|titan|amazon", "Nova|Titan", "Amazon"),
    Family("nemotron|nvidia", "Nemotron", "NVIDIA|Nvidia"),
    Family("granite", "Granite", "IBM"),
    Family("olmo|tulu|allenai", "OLMo|Tulu|Tülu", "Ai2|AI2|Allen Institute for AI"),
    Family("smollm|zephyr|starcoder|starchat", "SmolLM|Zephyr|StarCoder|StarChat", "Hugging Face|BigCode"),
    Family("vicuna|fastchat", "Vicuna|FastChat", "LMSYS|Large Model Systems Organization"),
    Family("alpaca", "Alpaca", "Stanford"),
    Family("koala", "Koala", "Berkeley|BAIR"),
    Family("falcon", "Falcon", "TII|Technology Innovation Institute"),
    Family(r"dolly|dbrx|mpt\b", "Dolly|DBRX|MPT", "Databricks|MosaicML"),
    Family("open.?assistant|oasst", "OpenAssistant|Open Assistant", "LAION"),
    Family(r"jurassic|jamba|j2\b", "Jurassic|Jamba", "AI21"),
    Family("luminous", "Luminous", "Aleph Alpha"),
)
FAMILY_OF = {name: family for family in FAMILIES for name in f"{family.models}|{family.makers}".split("|")}
# These mean a model or an AI laboratory and nothing else. Every other name is also a person, an animal or a shop.
UNMISTAKABLE = re.compile(
    r"(?i:chat ?gpt)|GPT[ -]?\d|Open ?AI|Anthropic|PaLM|LaMDA|LLaM[Aa]|Code ?Llama|Mixtral|Codestral|Mistral AI|Qwen"
    "|Tongyi|通[义義]|Deep[Ss]eek|深度求索|xAI|ChatGLM|Zhipu|智谱|文心一言|Nemotron|OLMo|SmolLM|StarCoder|StarChat"
    "|LMSYS|DBRX|MosaicML|OpenAssistant"
)
PLACEHOLDERS = {"model", "system", "base", "baseline", "chat", "assistant", "the", "our", "new", "fine", "fixed"}
LATIN = "A-Za-zÀ-ɏ"
# A version, a size or a variant belongs to the name before it.
TAIL = (
    r"(?:[ -]?[vVR]?\d{1,3}(?:\.\d{1,2}){0,2}[a-zB]?(?![A-Za-z\d])"
    r"|[ -](?:Sonnet|Opus|Haiku|Instant|Pro|Flash|Ultra|Turbo|[Mm]ini|Chat|Instruct|Coder|Assistant|AI|Cloud|Labs|R)"
    r"(?![A-Za-z])){0,6}"
)
SURNAME = re.compile(r" (?:(?:van|von|de) )?([A-ZÀ-Þ][a-zß-ÿ]\w{0,30})| principle")


class Identity(NamedTuple):
    """What a source's name tells."""

    families: frozenset[Family]  # several for a model that is built on another; none for a name such as `model-b`
    guesses: frozenset[str]  # its first word and its organisation, which serve for a model that is not listed
    version: str
    whole: str  # in lower case; empty if it could be an ordinary word


class Mention(NamedTuple):
    start: int
    end: int
    name: str
    family: Family | None = None
    tail: str = ""

    @property
    def is_a_maker(self) -> bool:
        return self.family is not None and self.name in self.family.makers.split("|")


@lru_cache(maxsize=1024)
def identity_of(source: str) -> Identity:
    words = source.lower().replace("_", "-")
    spaced = re.sub(r"(?<=[a-z]{2})(?=\d)", " ", words)  # "phi3"
    families = frozenset(family for family in FAMILIES if re.search(rf"(?<![a-z])(?:{family.source})", spaced))
    guesses = set()
    for part in source.split("/")[-2:]:
        word = re.match(r"[^\W\d_]{3,}", part)
        if word and word[0].lower() not in PLACEHOLDERS:
            guesses |= {word[0].capitalize(), word[0].upper(), word[0][0].upper() + word[0][1:]}
    name = source.rpartition("/")[2]
    is_coined = bool(guesses) and len(name) > 4 and re.search(r"\d", name)
    version = re.search(r"\d+", name)
    return Identity(families, frozenset(guesses), version[0] if version else "", name.lower() if is_coined else "")


@lru_cache(maxsize=256)
def _pattern(guesses: frozenset[str]) -> re.Pattern[str]:
    """It opens with plain letters, which lets the search skip through a text."""
    longest_first = sorted(FAMILY_OF.keys() | guesses, key=len, reverse=True)
    return re.compile(rf"({'|'.join(map(re.escape, longest_first))})({TAIL})")


_JOINED_BEFORE = re.compile(rf"(?<=[{LATIN}])|(?<=[a-z]-)")  # "Jean-Claude"
_JOINED_AFTER = re.compile(rf"[{LATIN}]")


def mentions(text: str, guesses: frozenset[str] = frozenset()) -> Iterator[Mention]:
    """Without those that are part of a longer word or of another name, such as Claude Monet."""
    for found in _pattern(guesses.difference(FAMILY_OF)).finditer(text):
        name, tail = found.groups()
        if name.isascii() and (_JOINED_BEFORE.match(text, found.start()) or _JOINED_AFTER.match(text, found.end())):
            continue
        surname = SURNAME.match(text, found.end())
        may_have_one = name == "Anthropic" or not UNMISTAKABLE.match(name)
        if surname and may_have_one and not tail and surname[1] not in FAMILY_OF:
            continue
        yield Mention(found.start(), found.end(), name, FAMILY_OF.get(name), tail)
