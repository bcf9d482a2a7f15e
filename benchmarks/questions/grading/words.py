"""Finding a phrase in a text as whole words, however either is accented, quoted, spaced or hyphenated."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from text_to_num import alpha2digit

from benchmarks.questions.grading.dates import in_one_order
from benchmarks.questions.grading.markup import plain

LETTERS_WITHOUT_ACCENT_FORMS = str.maketrans(
    {"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ð": "d", "ı": "i", "æ": "ae", "Æ": "Ae", "œ": "oe"}
    | {"Œ": "Oe", "þ": "th", "’": "'", "‘": "'", "ʼ": "'", "´": "'", "−": "-", "♯": "#", "⁄": "/"}
)
# In other scripts a mark makes another letter.
ACCENT = re.compile(r"(?<=[a-zA-Z\u0370-\u03ff])[\u0300-\u036f]+")
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces, in which each character counts
_MARKS = r"\u0300-\u036f\u0590-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0dff"
WORD = re.compile(
    rf"""(?:(?<![\w)])-)?\d++(?:,\d{{3}}(?!\d))*+(?:(?:\.|:|\ :\ )\d++)*+(?:st\b|nd\b|rd\b|th\b)?
    |(?:[a-zA-Z]\.)++(?:[a-zA-Z]\b)?
    |[{_UNSPACED}]
    |(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])++(?:[+\#♭]++(?!\w)|(?<!\w\w\w)[-*](?![\w*]))?
    |[%&+=<>^√±≤≥≠\u2190-\u21ff\U0001f300-\U0001faff]""",
    re.VERBOSE,
)
ANOTHER_PLACE = re.compile(r"New|North|Northern|South|East|West|Equatorial")  # South Sudan is not Sudan
SAME_WORDS = {"&": "and", "%": "percent", "st": "saint", "mt": "mount"}
# As answers these are names, such as vitamin A or the US, so only their capitals tell them from ordinary words.
ORDINARY_WORD = re.compile("a|i|am|an|as|at|be|he|if|in|is|it|me|no|of|on|or|so|to|up|us|we|who")
ROMAN_ONES = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
ROMAN_NUMERALS = [tens + ones for tens in ("", "X", "XX") for ones in ROMAN_ONES]
# After a name. A lone I, V or X before another word is more likely a word or an initial.
ROMAN_NUMERAL = re.compile(
    rf"(?<=[a-z] )(?:{'|'.join(ROMAN_NUMERALS[1:])})\b(?![-'.]\w)(?<! [IVX](?=\.? [a-z]))", re.IGNORECASE | re.ASCII
)
SUFFIX_OF_A_NOTE = re.compile(r"(?<=\b[A-G])[ -](sharp|flat)\b")
DENIED = re.compile(
    r"(?:\b(?:not|neither|nor|nicht|pas|no es|не|instead of|followed by|(?<!other )than"
    r"|(?:some|many)(?: people)? (?:say|think|believe)(?: it is| it's)?)|n't|不是)"
    r"(?: be)?(?: the| an?| in)?[ \"'(]*$",
    re.IGNORECASE,
)
DENIED_AFTER = re.compile(r"\? No\b|ではな")


class Span(NamedTuple):
    start: int
    end: int


class Words:
    """A text, ready to be searched."""

    def __init__(self, text: str) -> None:
        self.text = _respelt(text)
        words = [word for word in WORD.finditer(self.text) if word[0] not in ("the", "The", "THE")]
        self.spans = [word.span() for word in words]
        self.written = [word[0] for word in words]
        self.folded = [_folded(word) for word in self.written]
        # Words are matched run together, so that "Jay-Z" is "JayZ" and "U.S.A." is "USA".
        self.joined = "".join(self.folded)
        self._word_at = {offset: index for index, offset in enumerate(accumulate(map(len, self.folded), initial=0))}

    def find(self, phrase: str) -> Iterator[Span]:
        for spelling in _spellings(phrase):
            at = self.joined.find(spelling.joined)
            while at >= 0:
                first, after = self._word_at.get(at), self._word_at.get(at + len(spelling.joined))
                if first is not None and after is not None and self._is_meant(spelling, first, after):
                    yield Span(self.spans[first][0], self.spans[after - 1][1])
                at = self.joined.find(spelling.joined, at + 1)

    def denies(self, start: int, end: int) -> bool:
        """Whether the words around this stretch rule it out."""
        return bool(DENIED.search(self.text, max(start - 30, 0), start) or DENIED_AFTER.match(self.text, end))

    def _is_meant(self, spelling: "Spelling", first: int, after: int) -> bool:
        written = self.written[first]
        if spelling.is_other_number and not self.written[after - 1].islower():
            return False  # "apples" will do for "apple", but Williams is not William
        if first and ANOTHER_PLACE.fullmatch(self.written[first - 1]) and written.istitle():
            return self.text[self.spans[first - 1][1] : self.spans[first][0]] != " "
        if spelling.lost_its_a and first and re.fullmatch(r"[B-HJ-Z]|AB", self.written[first - 1]):
            return False  # "C minor" for "A minor"
        is_ordinary = ORDINARY_WORD.fullmatch(spelling.joined)
        if len(self.folded) == after - first or not (is_ordinary or len(spelling.joined) == 1):
            return True
        start, end = self.spans[first]
        before, following = self.text[max(start - 10, 0) : start], self.text[end : end + 4]
        if re.search(r"\w'$", before):  # the s of "it's"
            return False
        is_quoted = before.endswith(('"', "“")) and re.match(r"\W?[\"”]", following)
        if is_quoted or not is_ordinary or "." in written[:-1]:
            return True
        opens_a_sentence = not before.rstrip(" \"'(")[-1:].isalnum() or written == "I"
        if opens_a_sentence and written.istitle() and re.match(r"[ '](?!is\b|or\b)[a-z]", following):
            return False
        return not written.islower()


class Spelling(NamedTuple):
    joined: str
    lost_its_a: bool = False
    is_other_number: bool = False  # the plural for the singular, or the reverse


@lru_cache(maxsize=20_000)
def folded(text: str) -> str:
    """Equal for two texts that differ only in spelling."""
    return Words(text).joined or text.strip().removesuffix(".").casefold()


@lru_cache(maxsize=20_000)
def _spellings(phrase: str) -> list[Spelling]:
    words = Words(phrase)
    if not words.joined:
        return []
    spellings = [Spelling(words.joined)]
    if len(words.folded) > 1 and re.match(r"(?i)an? ", words.text):
        spellings.append(Spelling("".join(words.folded[1:]), lost_its_a=words.folded[0] == "a"))
    if len(words.folded[-1]) > 3 and words.folded[-1].isalpha():
        for spelling in list(spellings):
            other = spelling.joined[:-1] if spelling.joined.endswith("s") else spelling.joined + "s"
            spellings.append(spelling._replace(joined=other, is_other_number=True))
    return spellings


def _respelt(text: str) -> str:
    text = plain(text)
    if not text.isascii():
        text = ACCENT.sub("", unicodedata.normalize("NFKD", text.translate(LETTERS_WITHOUT_ACCENT_FORMS)))
        text = unicodedata.normalize("NFC", text)
    text = SUFFIX_OF_A_NOTE.sub(lambda suffix: "#" if suffix[1] == "sharp" else "♭", text)
    text = alpha2digit(text, "en", 0)
    text = ROMAN_NUMERAL.sub(lambda numeral: str(ROMAN_NUMERALS.index(numeral[0].upper())), text)
    return in_one_order(text)


def _folded(word: str) -> str:
    if word.isalpha():
        word = word.casefold()
        return SAME_WORDS.get(word, word)
    if word[0].isdecimal() or word[0] == "-":
        digits = re.sub(r"[, a-z]", "", word)
        return f"({digits})"  # closed off, so that 1 and 2 never run into 12
    return SAME_WORDS.get(word, word.casefold().replace(".", ""))
