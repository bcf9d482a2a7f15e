"""Which of the numbers or formulas in a sentence is its result. Each function returns what `Key.value` does."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.questions.grading import formulas
from benchmarks.questions.grading.numbers import Number, read_number, tidied
from benchmarks.questions.grading.stated import SENTENCE_END, first_sentence
from benchmarks.questions.grading.values import ABOUT, HAS_SUBSTANCE, IN_A_LIST, SEVERAL, Key, listed

# Where a sentence has given its result, and goes on to a reason, a contrast or the parts.
SUBORDINATE = re.compile(
    r",? (?:since|because|instead of|rather than|not counting|as shown|by \w+ing)\b"
    r"|, (?:which|saving|though|but not)\b|: "
)
LEADS_TO_A_RESULT = re.compile(r"=|, (?:so|thus|he|she|they|it|we)\b")
ALTERNATIVES = re.compile(r"(?: [^\W\d]+)?,? (?:or|to)(?: (?:maybe|perhaps|possibly|about))? ")
NOT_ASSERTED = re.compile(r"(?i)\b(?:not|(?:more|less|greater|fewer) than|(?:if|whether) it(?:'s| is)) $")
SETTING = re.compile(
    r"(?i)\b(?:in|over|for|after|per|from|on|at|by|with|during|across|among|all|every|the|his|her|their|step) $"
)
YEAR = re.compile(r"\b(?:1\d{3}|20\d\d)\b")
ASKS_FOR_A_YEAR = re.compile(r"(?is)(?!.*\bhow (?:many|much|long|far|old)\b).*?\b(?:year|when)\b")


class Mention(NamedTuple):
    text: str
    before: str  # the rest of its sentence
    after: str


def opening_value(key: Key, text: str) -> str | None:
    """The value that a statement opens with."""
    sentence = first_sentence(tidied(text))
    value = key.alone(text) or key.alone(sentence)
    if value is not None:
        return value
    mentions = mentions_in(key.without_asides(sentence))
    if not mentions or ABOUT.sub("", mentions[0].before).strip():
        return None
    is_working = "=" in mentions[0].after and not re.search(r"because|since|[,;:]", sentence)  # "9 eggs * 2 = 18"
    return _among(key, mentions, len(mentions) - 1 if is_working else 0)


def closing_value(key: Key, text: str) -> str | None:
    """The last value of the last sentence that has one, passing over what only sets the scene."""
    sentences = [sentence for line in text.splitlines() for sentence in SENTENCE_END.split(line)]
    if YEAR.fullmatch(key.text) and ASKS_FOR_A_YEAR.match(key.question) and YEAR.search(text):
        return _year(key, sentences)
    if re.search(r"\d", text):  # then "one more thing" is not a number
        sentences = list(filter(HAS_SUBSTANCE.search, sentences))
    for sentence in reversed(sentences):
        bold = list(filter(None, map(key.alone, re.findall(r"\*\*([^*]{1,100})\*\*", sentence))))
        if len(bold) == 1:
            return bold[0]
        mentions = _in_the_main_clause(key, tidied(sentence))
        if mentions:
            _, index = max((_weight(key, mention), index) for index, mention in enumerate(mentions))
            return _among(key, mentions, index)
    return None


def mentions_in(sentence: str) -> list[Mention]:
    mentions = []
    for run in formulas.RUN.finditer(sentence):
        at = run.start()
        for text in map(formulas.trimmed, listed(run[0])):
            at = sentence.index(text, at)
            if HAS_SUBSTANCE.search(text):
                mentions.append(Mention(text, sentence[:at], sentence[at + len(text) :]))
            at += len(text)
    return mentions


def _in_the_main_clause(key: Key, sentence: str) -> list[Mention]:
    if mentions_in(key.without_asides(sentence)):
        sentence = key.without_asides(sentence)
    for clause in SUBORDINATE.finditer(sentence):
        if not LEADS_TO_A_RESULT.search(sentence, clause.end()):
            earlier = mentions_in(sentence[: clause.start()])
            if any(_weight(key, mention) for mention in earlier):
                return earlier
    return mentions_in(sentence)


def _weight(key: Key, mention: Mention) -> int:
    """How likely it is to be the result. In "18 dollars over the 7 days" the 7 only sets the scene."""
    if "=" in mention.text:
        return 2
    next_word = re.match(r" \w+", mention.after)
    if SETTING.search(mention.before[-10:]):
        return 0 if _is_given(key, mention.text) else 1
    return 0 if next_word and _is_given(key, mention.text + next_word[0]) else 2


def _is_given(key: Key, phrase: str) -> bool:
    return phrase in key.question and bool(re.search(rf"(?<![\d.]){re.escape(phrase)}(?![.,]?\d)", key.question))


def _among(key: Key, mentions: Sequence[Mention], index: int) -> str | None:
    """The value of one mention, unless its neighbours offer others."""
    first = last = index
    while first > 0 and _are_joined(key, mentions[first - 1], mentions[first]):
        first -= 1
    while last < len(mentions) - 1 and _are_joined(key, mentions[last], mentions[last + 1]):
        last += 1
    joined = mentions[first : last + 1]
    if key.is_a_list:
        return key.value(", ".join(mention.text for mention in joined))
    if NOT_ASSERTED.search(joined[0].before[-20:]):
        return SEVERAL
    numbers = list(filter(None, (_number(key, mention) for mention in joined)))
    if len(numbers) < len(joined):
        return key.value(joined[0].text) if len({mention.text for mention in joined}) == 1 else SEVERAL
    are_equal = all(number.equals(numbers[0]) for number in numbers)  # "1/2 or 50%"
    differ_in_unit = len({number.unit for number in numbers} - {""}) == len(numbers)  # "540 m, or 0.54 km"
    return key.spelt(numbers[0]) if are_equal or differ_in_unit else SEVERAL


def _are_joined(key: Key, left: Mention, right: Mention) -> bool:
    between = right.before[len(left.before) + len(left.text) :]
    if ALTERNATIVES.fullmatch(between) or (between == " and " and left.before.endswith("between ")):
        return True
    if not IN_A_LIST.fullmatch(between):
        return False
    # "17, 18" is a list. "In 1990, 18 people came" and "May 5, 1990" are not.
    is_at_the_end = not re.match(r" (?!or\b|and\b)\w", right.after)
    is_a_date = YEAR.fullmatch(right.text) and not YEAR.fullmatch(left.text)
    return key.is_a_list or (is_at_the_end and not is_a_date and "=" not in right.text)


def _number(key: Key, mention: Mention) -> Number | None:
    """With the words after it, which may be its scale or its unit."""
    if key.is_a_relation:
        return None
    words = re.match(r"(?: ?[^\W\d]+){1,2}", mention.after)
    result = key.result(mention.text)
    return (words and read_number(result + words[0])) or read_number(result)


def _year(key: Key, sentences: Sequence[str]) -> str | None:
    """From the first sentence that has one: a reply about a date goes on to others."""
    for sentence in sentences:
        years = [
            year for year in YEAR.findall(re.split(r"(?<=\d\d), \w+ing ", sentence)[0]) if year not in key.question
        ]
        if years:
            year = next((year for year in reversed(years) if f"of {year}" not in sentence), years[0])
            return SEVERAL if re.search(rf"\d\d,? or {year}", sentence) else year
    return None
