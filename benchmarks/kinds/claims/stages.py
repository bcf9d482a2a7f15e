"""What a model is asked at each stage of extraction, and how its reply is read.

A reader gives the stage's result, something empty where the model says that there is none, or None if it is malformed.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from benchmarks.llm.endpoint import Message, assistant, user
from benchmarks.llm.posing import sections


class Passage(NamedTuple):
    question: str
    before: Sequence[str]
    sentence: str
    after: Sequence[str] = ()
    claim: str = ""

    def shown(self, following: int) -> str:
        return sections(
            question=self.question,
            text_before=" ".join(self.before),
            text_after=" ".join(self.after[:following]),
            sentence=self.sentence,
            claim=self.claim,
        )


class Stage(NamedTuple):
    name: str
    instructions: str
    examples: Sequence[tuple[Passage, str]]
    read: Callable[[str, Passage], Any]
    following: int = 0  # sentences of context; there are always five before
    completions: int = 1
    needed: int = 1
    temperature: float = 0

    def messages(self, passage: Passage) -> list[Message]:
        messages: list[Message] = [{"role": "system", "content": self.instructions}]
        for example, reply in self.examples:
            messages += [user(example.shown(self.following)), assistant(reply)]
        return [*messages, user(passage.shown(self.following))]


def _after(heading: str, reply: str) -> str | None:
    *before, rest = re.split(rf"(?im)(?:^|(?<=[.!?] ))[ *#]{{0,6}}{heading}\**:\**", reply)
    return rest.strip() if before else None


def _is(word: str, text: str) -> bool:
    return bool(re.match(rf"[\s*\"'`-]*{word}\b(?! +(?-i:[a-z]))", text, re.IGNORECASE))


def _rewritten(stop: str) -> Callable[[str, Passage], str | None]:
    def read(reply: str, passage: Passage) -> str | None:
        result = (_after("result", reply) or "").partition("\n")[0].strip()
        if not result:
            return None
        if _is("unchanged", result):
            return passage.claim or passage.sentence
        if _is(stop, result):
            return ""
        if _is("(?:none|ambiguous)", result):  # another stage's word for stopping
            return None
        return result

    return read


def _bullets(heading: str, reply: str) -> list[str] | None:
    rest = _after(heading, reply)
    if rest is None:
        return None
    if _is("none", rest):
        return []
    return re.findall(r"(?m)^[ \t]*(?:[-*•]|\d+[.)]) +(\S.*)", rest) or None


def _claims(reply: str, passage: Passage) -> list[str] | None:
    return _bullets("claims", reply)


def _elements(reply: str, passage: Passage) -> list[dict[str, Any]] | None:
    matches = [re.match(r"(?i)\**(un)?checkable\**:\** *(.+)", line) for line in _bullets("elements", reply) or ()]
    if not matches or not all(matches):
        return None
    return [{"text": match[2].strip(), "verifiable": not match[1]} for match in matches if match]


FERRY = "What should I know about the island of Sorrel?"
OPENING = ("Sorrel lies off the north coast.", "Mara Quill founded its ferry company in 1902.")
DATED = Passage(FERRY, OPENING, "She later built two lighthouses, which are simply wonderful.", ["Book early."])
ADVICE = Passage(FERRY, OPENING, "You should really visit in spring!", ["The boats run hourly."])
PLAIN = Passage(FERRY, OPENING[:1], OPENING[1], ["The boats run hourly."])
LEAD_IN = Passage(FERRY, (), "Here are a few things worth knowing:", OPENING)
CONTEXT = "You get a question, and one sentence from a response to it with the text around that sentence. "
CLAIM_RULES = (
    "Each claim states one checkable fact, and can be understood with nothing else beside it. Keep who said or found "
    "something, and keep conditions and hedges. Put words that you bring in from the context in [brackets]. Leave out "
    "opinions. Use no outside knowledge.\n\n"
    "End with `Claims:` and one claim to a line, each after a dash, or with `Claims: NONE`."
)
TWO_CLAIMS = (
    "Claims:\n- Mara Quill founded the ferry company [of Sorrel].\n- The ferry company [of Sorrel] was founded in 1902."
)

SELECTION = Stage(
    "selection",
    CONTEXT + "Decide whether the sentence states anything specific that evidence could show to be true or false. It "
    "does not matter whether it is true, relevant or clearly worded. Opinions, advice, guesses, remarks about what is "
    "not known, and lines that only introduce or sum up other sentences state nothing of the kind.\n\n"
    "Give your reason briefly. End with one line:\n"
    "`Result: UNCHANGED` if all of it can be checked,\n"
    "`Result:` and the sentence cut down to its checkable part, if only some can, or\n"
    "`Result: NONE` if nothing can.",
    (
        (LEAD_IN, "It only introduces what follows.\nResult: NONE"),
        (DATED, "The building can be checked, but not the praise.\nResult: She later built two lighthouses."),
        (ADVICE, "It is advice.\nResult: NONE"),
        (PLAIN, "The founder and the year can be checked.\nResult: UNCHANGED"),
    ),
    _rewritten("none"),
    following=5,
    completions=3,
    needed=2,
    temperature=0.2,
)
DISAMBIGUATION = Stage(
    "disambiguation",
    CONTEXT + "Make the sentence stand alone. Look for words that point to something outside it, for shortened names "
    "that the context gives in full, and for grammar that allows two readings. Vagueness is not ambiguity. Settle "
    "each only if everyone who read the context would settle it the same way, and use no outside knowledge.\n\n"
    "Give your reason briefly. End with one line:\n"
    "`Result: UNCHANGED` if it already stands alone,\n"
    "`Result:` and the clarified sentence, or\n"
    "`Result: AMBIGUOUS` if readers would disagree about any part.",
    (
        (
            DATED._replace(sentence="She later built two lighthouses."),
            '"She" can only be Mara Quill.\nResult: Mara Quill built two lighthouses after 1902.',
        ),
        (
            Passage(FERRY, ["Mara Quill and Ida Brandt ran the ferry."], "She sold her share in 1920."),
            '"She" could be either of them.\nResult: AMBIGUOUS',
        ),
        (Passage(FERRY, (), OPENING[0]), "Nothing points outside it.\nResult: UNCHANGED"),
    ),
    _rewritten("ambiguous"),
    completions=3,
    needed=2,
    temperature=0.2,
)
DECOMPOSITION = Stage(
    "decomposition",
    CONTEXT + "Break the sentence, and only the sentence, into claims. " + CLAIM_RULES,
    ((ADVICE, "Claims: NONE"), (PLAIN, TWO_CLAIMS)),
    _claims,
)
ONE_PROMPT = DECOMPOSITION._replace(
    name="extraction",
    instructions=CONTEXT + "List the factual claims that the sentence makes. " + CLAIM_RULES,
    following=5,
)
ELEMENTS = Stage(
    "elements",
    CONTEXT + "List every distinct thing that the sentence says, facts and opinions alike, each as a short statement "
    "that stands alone. Say of each whether evidence could show it to be true or false.\n\n"
    "End with `Elements:` and one to a line, each after `- checkable:` or `- uncheckable:`.",
    (
        (ADVICE, "Elements:\n- uncheckable: One should visit Sorrel in spring."),
        (
            DATED,
            "Elements:\n- checkable: Mara Quill built two lighthouses.\n- uncheckable: The lighthouses are wonderful.",
        ),
    ),
    _elements,
    following=5,
)
FULL_CLAIM = Stage(
    "full claim",
    CONTEXT + "You also get a claim drawn from that sentence. Rewrite the claim with everything from the question and "
    "the text that bears on its meaning: who, where, when, and under what condition. Use no outside knowledge.\n\n"
    "End with `Result:` and the full claim, or with `Result: UNCHANGED` if there is nothing to add.",
    (
        (
            DATED._replace(claim="Quill built two lighthouses."),
            "Result: Mara Quill of Sorrel built two lighthouses after 1902.",
        ),
        (Passage(FERRY, (), OPENING[0], claim=OPENING[0]), "Result: UNCHANGED"),
    ),
    lambda reply, passage: _rewritten("none")(reply, passage) or None,
    following=5,
)
