"""Finding what a reply says its answer is, whatever the question."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from benchmarks.questions.grading.markup import plain

LONGEST_STATEMENT = 1000
MOST_STATEMENTS = 30  # a model that is stuck in a loop makes thousands

_REASONING = "think|thinking|thought|reasoning"
# A tag in backticks or quotes is being talked about.
REASONING_STARTS = re.compile(rf"(?<![`'\"])(?:<(?:{_REASONING})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>)")
REASONING_ENDS = re.compile(
    rf"</(?:{_REASONING})>(?![`'\"])|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>"
)
END_OF_TURN = re.compile(r"<\|(?:im_end|eot_id|endoftext|end|return)\|>|<end_of_turn>|<｜end▁of▁sentence｜>|</s>\s*\Z")
NEXT_QUESTION = re.compile(
    r"\n[ *#]{0,8}(?:(?:Question|Q|Problem|Human|User)(?: ?\d{1,3})?\*{0,2}:|\[Question\]|The following are multiple)"
)
LEAD_IN = re.compile(r"\s*(?:\Z|(?:Let['’]s|Let me|Sure|Okay|Certainly|Here)\b[^\n\d]*\s*\Z)")
RETRACTION = re.compile(
    r"(?:(?<=[.!?,] )|(?<=\n)|(?<=\n\*\*))"
    r"(?:(?:[Ww]ait|[Aa]ctually),? (?:no|wait)\b|No, wait|Correction:|[Ss]cratch that"
    r"|On second thought|I (?:made (?:a mistake|an error)|forgot(?! to)|was wrong)|I'll change my answer to)[.,:*]*"
)
RETRACTION_WORD = re.compile("ait|ctually|orrection:|cratch|second th|I made|I forgot|I was|change my")  # a quick look

ANSWER_WORDS = (
    *(
        "answer",
        "ans",
        "antwort",
        "antwoord",
        "réponse",
        "respuesta",
        "resposta",
        "risposta",
        "jawaban",
        "jibu",
        "ответ",
    ),
    *("答案", "故选", "答え", "正解", "정답", "उत्तर", "الإجابة"),
)
# What stands between such a word and the answer: a colon, a verb, or the end of a heading.
LINK = re.compile(
    r"""s?(?:\ (?:choice|option|letter|here|then|correct[ae]|finale?|(?:to|for)\ [^\n.:]{1,80}?))?[*_}"'\ ]{0,6}
    (?:[:：=]|(?<=\ )[-–—](?=\ )
      |(?<=[\ *])(?:is|are|would\ be|should\ be|must\ be|will\ be|(?:seems|appears)\ to\ be|ist|lautet|est|es|é|è)\b
       (?:,?\ (?:therefore|thus|then|simply|clearly|indeed),?)?[*_}\ ]{0,4}:?
      |(?:是|为|は|은)[:：]?|(?<=选)
      |(?P<heading>(?=\r?\n)))""",
    re.VERBOSE,
)
# What comes earlier in the sentence, where the answer is somebody else's or that of another question.
NOT_ITS_OWN = re.compile(
    r"\b(?:wrong|incorrect|no|another|other|previous|each|if the|whether the) (?:\w+ )?$|^(?:note: )?if\b"
    r"|\b(?:(?:some|many|people|students|one|you) (?:\w+ ){0,2}(?:think|say|assume|believe)|instinct|i said)\b"
)
OPENS_A_HEADING = re.compile(r"[#*_ ]*(?:the )?(?:final |correct )?")
GAP = re.compile(r"(?:\s|[*_]++(?=\s)|\\\[|\$\$|```\w*)*+")
CORRECTION = re.compile(r"not [^.]{1,100}? but (?:rather )?")
# In lower case only: "Not entailed" and "Neither" can be answers.
DENIAL = re.compile(r"[*_ ]*(?:not|nicht|pas) (?!entailed|supported|enough|given|mentioned)")
BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
BRACE = re.compile(r"\\.|[{}]")
BETWEEN_BOXES = re.compile(r"(?:[\s$*]|\\[()\[\],;]|\\quad)*+(?:\\text\{)?\s*+(,?\s*+(?:or|and)|,)[^{]{0,14}")
TAG = re.compile(r"<(?:final[_ ]?)?answer>|<\|begin_of_box\|>|\[\[(?=[\w .-]{1,20}\]\])")
TAG_END = re.compile(r"</|<\|end_of_box|\]\]|\Z")
# GSM8K's own ways to end. A Markdown heading can begin with the same four signs.
LAST_LINE = re.compile(r"(?:####|^A:(?=.*\Z)) *(?!\d+[.)] )(?=[-−$\d.]|\(?[A-Z]\)?$)(.{1,40})$", re.MULTILINE)
SENTENCE_END = re.compile(r"(?=[.!?])(?:(?<=[\d)\]}$*\"”%])|(?<=[^\W\d]{4}))[.!?]+[*\"”]* +(?=[^\sa-z])|[。！]")


class Statement(NamedTuple):
    at: int
    text: str  # to the end of its line, box or tag
    is_enclosed: bool = False  # it holds nothing but the answer

    @property
    def may_be_a_heading(self) -> bool:
        """An "Answer:" that opens the reply is often followed by the working."""
        return self.at <= len("**Answer:** ") and not self.is_enclosed


def without_reasoning(reply: str) -> str:
    """What the model says once it has thought. Many chat templates supply the opening tag, so it may be absent.

    Tags further on are left, since a response that raters are to see may be about such tags.
    """
    if "<" not in reply and "THINK]" not in reply and "◁" not in reply:
        return reply
    spoken = reply
    for _ in range(MOST_STATEMENTS):
        start, end = REASONING_STARTS.search(spoken), REASONING_ENDS.search(spoken)
        before = spoken[: start.start()] if start else spoken
        if before.strip() and not (end and end.start() < len(before)):
            break
        spoken = spoken[end.end() :] if end else ""
    spoken = END_OF_TURN.split(spoken, 1)[0]
    return reply if spoken == reply else spoken.strip()


def to_this_question(reply: str) -> str:
    """The part of a spoken reply that can hold its answer."""
    if "<" in reply:
        before, *blocks = REASONING_STARTS.split(reply)
        reply = before + "".join("".join(REASONING_ENDS.split(block)[1:]) for block in blocks)
    reply = _before_the_next_question(reply) if "\n" in reply else reply.strip()
    if not RETRACTION_WORD.search(reply):
        return reply
    *taken_back, rest = RETRACTION.split(reply)
    return rest.strip() if "".join(taken_back).strip() and rest.strip(" .") else reply


def _before_the_next_question(reply: str) -> str:
    # A model that was shown examples often goes on to invent the next one. To restate the question is not that.
    for marker in islice(NEXT_QUESTION.finditer(reply), MOST_STATEMENTS):
        before = reply[: marker.start()].strip()
        if not before.endswith(":") and not LEAD_IN.match(before):
            return before
    return reply.strip()


def statements(reply: str, words: tuple[str, ...] = ANSWER_WORDS) -> list[Statement]:
    """Each place where the reply says what its answer is, the last first. `words` are the names for an answer."""
    lowered = reply.replace("İ", "I").lower()  # the one letter whose small form is longer
    if "{" in reply:
        fields = list(_json_fields(reply, lowered, words))
        if fields:
            return fields[::-1]
    places = list(_in_words(reply, lowered, words))
    if "box" in reply:
        places += _boxes(reply)
    if "<" in reply or "[[" in reply:
        places += _tags(reply, lowered)
    if "####" in reply or "A:" in reply:
        places += [Statement(line.start(1), line[1], True) for line in LAST_LINE.finditer(reply)]
    return sorted(places, reverse=True)[:MOST_STATEMENTS]


def first_sentence(text: str) -> str:
    return SENTENCE_END.split(text, 1)[0]


def edge_lines(reply: str) -> list[str]:
    """The last line and the first, where an answer stands if nothing announces it."""
    lines = reply[-LONGEST_STATEMENT:].splitlines()[::-1], reply[:LONGEST_STATEMENT].splitlines()
    return [next((line for line in end if plain(line).strip("` ")), "") for end in lines]


@cache
def _patterns(words: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    either = "|".join(words)
    return re.compile(either), re.compile(
        rf'"(?:final|correct)?[_ ]?(?:{either}|choice|option|letter)(?:_letter|_choice)?"\s*:\s*'
    )


def _json_fields(reply: str, lowered: str, words: tuple[str, ...]) -> Iterator[Statement]:
    for field in list(_patterns(words)[1].finditer(lowered))[-MOST_STATEMENTS:]:
        written = reply[field.end() : field.end() + LONGEST_STATEMENT]
        try:
            # Numbers keep their spelling.
            value, _ = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).raw_decode(written)
        except (ValueError, RecursionError):
            continue
        entries = value if isinstance(value, list) else [value]
        yield Statement(field.end(), ", ".join(map(str, entries)), True)


def _in_words(reply: str, lowered: str, words: tuple[str, ...]) -> Iterator[Statement]:
    for word in list(_patterns(words)[0].finditer(lowered))[-MOST_STATEMENTS:]:
        link = LINK.match(lowered, word.end())
        is_a_word_ending = word[0].isascii() and lowered[word.start() - 1 : word.start()].isalpha()  # "means:"
        if not link or is_a_word_ending:
            continue
        line_so_far = lowered[max(word.start() - 150, 0) : word.start()].rpartition("\n")[2]
        before = line_so_far.rpartition(". ")[2]
        if before not in ("", "the ") and NOT_ITS_OWN.search(before):
            continue
        if link["heading"] is not None and not OPENS_A_HEADING.fullmatch(line_so_far):
            continue
        start = GAP.match(reply, link.end()).end()  # type: ignore[union-attr]
        line, _, rest = reply[start : start + LONGEST_STATEMENT].partition("\n")
        if line.rstrip("* ").endswith(":"):  # "The answer is as follows:"
            line += " " + rest.lstrip().partition("\n")[0]
        correction = CORRECTION.match(line)
        if correction:
            line = line[correction.end() :]
        if line and not DENIAL.match(line):
            yield Statement(start, line.strip())


def _boxes(reply: str) -> list[Statement]:
    """Boxes with only "or", "and" or a comma between them are one statement."""
    found: list[Statement] = []
    end = 0
    for box in list(BOX.finditer(reply))[-MOST_STATEMENTS:]:
        closing = _closing_brace(reply, box.end())
        if box.start() < end or closing is None:
            continue
        text = reply[box.end() : closing].strip()
        joint = BETWEEN_BOXES.fullmatch(reply, end, box.start())
        if found and joint:
            text = f"{found.pop().text} {joint[1]} {text}"
        found.append(Statement(box.end(), text, True))
        end = closing + 1
    return found


def _closing_brace(text: str, start: int) -> int | None:
    depth = 1
    for brace in BRACE.finditer(text, start, start + LONGEST_STATEMENT):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return brace.start()
    return None


def _tags(reply: str, lowered: str) -> Iterator[Statement]:
    for tag in list(TAG.finditer(lowered))[-MOST_STATEMENTS:]:
        inside = reply[tag.end() : tag.end() + LONGEST_STATEMENT]
        yield Statement(tag.end(), TAG_END.split(inside, 1)[0].strip(), True)
