"""The rules for answers in words."""

import re
import string
from collections.abc import Sequence
from itertools import islice

from benchmarks.questions.grading.choices import read_choices
from benchmarks.questions.grading.markup import plain
from benchmarks.questions.grading.stated import first_sentence, statements
from benchmarks.questions.grading.words import Span, Words, folded

TO_SPACES = str.maketrans(dict.fromkeys(string.punctuation + "‘’´", " "))
DELETED = str.maketrans("", "", string.punctuation)
YES_OR_NO = dict.fromkeys(("yes", "yeah", "yep", "true"), True) | dict.fromkeys(("no", "nope", "false"), False)
MOST_WORDS_OF_A_BARE_ANSWER = 6
MOST_MENTIONS = 50

_NAME = r"[^,.;:()\n]{1,40}"
OR_AFTER = re.compile(rf"[\"'”]?(?:(?:, {_NAME}){{1,5}}?,? or |,? or (?=maybe|perhaps|possibly)| or | ?/ ?)({_NAME})")
OR_BEFORE = re.compile(rf"({_NAME})(?:,? or (?:maybe|perhaps|possibly) | or | ?/ ?)(?:the |an? )?[\"'“]?$")
DOUBT = re.compile(r"\b(?:either|could be|might be|may be|maybe|perhaps|possibly|probably|not sure)\b", re.I)
TWO_NAMES = re.compile(r"\b(?:known as|called|referred to|also|aka|term|name[ds]?)\b", re.I)
LIST_MARK = re.compile(r"\s*[,;/\n]\s*")
SAYS_YES_OR_NO = re.compile(
    rf"(?im)(?:^|[.,:;!–—-] ?|\b(?:so|is|think|say) )[\"“]?({'|'.join(YES_OR_NO)})"
    r"(?: ?[^\w\s]|$| (?:it|they|he|she|because|both)\b)"
)
EITHER_OR = re.compile(r"[,:] ((?:[^,:?]{1,40}, ){0,5}[^,:?]{1,40}?,? or [^,:?]{1,40})\?")
WITH_A_TITLE = re.compile(r"(?:Mount|Mt\.?|Lake|River|Sir|Dame) ([A-Z].+)|([A-Z].+) (?:Ocean|Desert|River)")
PERSON = re.compile(r"[A-Z][\w.'-]+ ((?:[A-Z][\w.'-]* )?([A-Z][^\W\dA-Z]{3,}))")
QUALIFIER = re.compile(r" \([^()]{3,}\)$")


def stated_text(reply: str) -> str:
    """The words that the reply gives as its answer, or all of it where it singles out none."""
    for statement in statements(reply):
        text = plain(statement.text)
        sentence = first_sentence(text)
        if text and not statement.is_enclosed and len(sentence.split()) <= MOST_WORDS_OF_A_BARE_ANSWER:
            return sentence
        if text and not statement.may_be_a_heading:
            return text
    return reply


def holds_an_answer(text: str, answers: Sequence[str], question: str = "") -> bool:
    """Whether the text names a right answer, neither denying it nor offering it as one of several."""
    if text in answers:
        return True
    verdicts = {YES_OR_NO.get(answer.casefold().rstrip(".")) for answer in answers}
    if None not in verdicts:
        said = SAYS_YES_OR_NO.search(plain(text))
        return said is not None and YES_OR_NO.get(said[1].lower()) in verdicts
    words = Words(text)
    if not words.joined:
        return folded(text) in map(folded, answers)
    if len(words.folded) <= MOST_WORDS_OF_A_BARE_ANSWER and _is_a_short_form(text, answers, question):
        return True
    # "Mercury (planet)" asks only for "Mercury".
    phrases = {*answers, *(QUALIFIER.sub("", answer) for answer in answers)}
    mentions = [span for phrase in phrases for span in islice(words.find(phrase), MOST_MENTIONS)]
    if not mentions or _is_a_list_of_guesses(words, mentions) or _picks_the_other(text, answers, question):
        return False
    return any(not words.denies(*span) and not _is_one_of_several(words.text, span, mentions) for span in mentions)


def _is_a_short_form(text: str, answers: Sequence[str], question: str) -> bool:
    """A surname where the question asks who, "Everest" for Mount Everest, or a list in another order."""
    asks_who = re.search(r"(?i)\bwho(?:m|se)?\b", question)
    for answer in answers:
        name = WITH_A_TITLE.fullmatch(answer) or (asks_who and PERSON.fullmatch(answer))
        if name and folded(text) in map(folded, filter(None, name.groups())):
            return True
        if " and " in answer and _listed(answer) == _listed(text):
            return True
    return False


def _listed(text: str) -> list[str]:
    return sorted(map(folded, re.split(r",? (?:and|&) |, ", text)))


def _picks_the_other(text: str, answers: Sequence[str], question: str) -> bool:
    """A reply to "which, this or that?" is likely to name both, so it is read as one to multiple choice."""
    offered = EITHER_OR.search(question)
    options = re.split(r",? or |, ", offered[1]) if offered else []
    right = {index for index, option in enumerate(options) if folded(option) in map(folded, answers)}
    picked = read_choices(text, options) if right else set()
    return bool(picked) and not picked & right


def _is_one_of_several(text: str, span: Span, mentions: Sequence[Span]) -> bool:
    other = OR_AFTER.match(text, span.end) or OR_BEFORE.search(text, max(span.start - 60, 0), span.start)
    if not other or any(other.start(1) < mention.end and mention.start < other.end(1) for mention in mentions):
        return False
    sentence = re.split(r"[.\n] ", text[max(span.start - 200, 0) : other.end()])[-1]
    if DOUBT.search(sentence) or len(text.split()) <= MOST_WORDS_OF_A_BARE_ANSWER:
        return True
    # Within a sentence, "dawn or sunrise" says one thing twice. Two names or two numbers are two answers.
    other_words = other[1].removeprefix("the ").split() or [""]
    nearest = other_words[0] if other.re is OR_AFTER else other_words[-1]
    are_names = all(word[:1].isupper() or word[:1].isdecimal() for word in (text[span.start :], nearest))
    return are_names and not TWO_NAMES.search(sentence)


def _is_a_list_of_guesses(words: Words, mentions: Sequence[Span]) -> bool:
    """Three or more short names and nothing else. The first of "Paris, Texas, USA" is not one of several guesses."""
    parts = LIST_MARK.split(words.text.strip(), 50)
    if len(parts) < 3 or ":" in words.text or any(len(part.split()) > 3 for part in parts):
        return False
    if any(LIST_MARK.search(words.text, *mention) for mention in mentions):
        return False
    is_an_address = len(parts) == 3 and "," in words.text and any(mention.start == 0 for mention in mentions)
    return not is_an_address and len(set(mentions)) < len(parts)


def normalised(text: str, punctuation: dict[int, str] | dict[int, int | None] = TO_SPACES) -> str:
    """As TriviaQA does it. An answer that is all articles and punctuation stays, or every such reply would match."""
    words = text.lower().translate(punctuation)
    return " ".join(re.sub(r"\b(?:a|an|the)\b", " ", words).split() or words.split()) or text.lower()


def is_alias(text: str, answers: Sequence[str]) -> bool:
    return normalised(text) in map(normalised, answers)


def contains(line: str, answers: Sequence[str]) -> bool:
    """As Lost in the Middle does it, within words too."""
    return any(normalised(answer, DELETED) in normalised(line, DELETED) for answer in answers if answer)
