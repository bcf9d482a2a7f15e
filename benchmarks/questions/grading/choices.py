"""Which options of a multiple-choice question a reply picks."""

import re
from collections.abc import Iterator, Sequence

from benchmarks.questions.grading import numbers
from benchmarks.questions.grading.markup import plain
from benchmarks.questions.grading.stated import (
    ANSWER_WORDS,
    LONGEST_STATEMENT,
    SENTENCE_END,
    edge_lines,
    first_sentence,
    statements,
    to_this_question,
)
from benchmarks.questions.grading.words import Words, folded

MOST_OPTIONS = 26 * 27
LETTERS = [chr(65 + n % 26) if n < 26 else chr(64 + n // 26) + chr(65 + n % 26) for n in range(MOST_OPTIONS)]
INDEX = {letter: index for index, letter in enumerate(LETTERS)}
UNDECIDED = -1  # among the picked options, where the reply joins them by "or"

OPTION_WORDS = (*ANSWER_WORDS, "correct option", "correct choice", "best option", "best choice", "final choice")
FULL_WIDTH = str.maketrans({chr(code + 0xFEE0): chr(code) for code in range(33, 127)} | {"、": ",", "。": "."})
BARE_LETTER = re.compile(r"[*$( ]*([A-Z]{1,2})[*$). ]*")
_NAMED = r"(?i:(?:option|choice|letter|answer)s? |la (?:opción |réponse )?|选项 ?)"
# A letter in brackets or before a stop; a small one, if nothing follows; a capital that does not open a phrase.
LETTER = re.compile(
    rf"""[\s"'“*_:-]*(?:(?i:either|both|probably|likely|most\ likely|definitely)\ )?(?:{_NAMED.replace(" ", "[ ]")})?
    (?:[(\[{{]\ *(?P<bracketed>[A-Z]{{1,2}}|[a-z])\ *[)\]}}]
      |(?P<stopped>[A-Z]{{1,2}}(?=[):\]]|\.(?![^\W\d]\.))|[a-z](?=\)|\.?\ *$|\ or\ [a-z]\b|\ i\ ))[.):\]]?
      |(?P<loose>[A-Z]{{1,2}})(?![a-zA-Z\d+#=^_]|[-.'’]\w))""",
    re.VERBOSE,
)
OPENS_A_PHRASE = re.compile(r" +(?!(?:is|are|or|and|because|since|as|seems|would|should|being|was|with)\b)[^\W_]")
JOINT = re.compile(
    r"[\s\"'”*]*[,;]?\s*\(?"
    r"(?:(?P<or>(?:and/)?or(?: (?:maybe|perhaps|possibly))?\b|/|或者?)|and\b|&|和|(?<=[,;])|(?<=[,;] ))"
)
# After "and" or a comma, a letter may be the subject of another remark: "A, and B is too small".
REMARK = re.compile(r" +(?:is|are|was|were|would|does|do|has|have|can|cannot)\b(?! (?:both |all )?(?:correct|right))")
MARKED = re.compile(rf"(?<!\w)\(([A-Z])\)|\b{_NAMED}([A-Z])\b")
CHOSEN = re.compile(
    r"\b(?:is|be|it['’]?s|choose|pick|select|go with|going with|say|guess|leaves|therefore|thus|so)[,:]? +", re.I
)
CALLED_RIGHT = re.compile(r"\(?\b([A-Z])\)? is (?:the )?(?:correct|right|best|answer|most)\b")
LETTERED_LINE = re.compile(r"(?m)^[ *-]{0,4}\(?([A-Z])[.):].*")
TICKED = re.compile(r"[✅✓✔]|(?:[-–.:(] ?|\*\*)(?:This is )?Correct(?:[.!:]|\W*$)")
CONCLUDES = re.compile(r"(?i)\W*(?:so|therefore|thus|hence|in conclusion|overall)\b")
LAST_WORD = re.compile(r"[.:!?→>] +\(?([A-Z])\)?\.?$")
CALLED_WRONG = re.compile(
    r"[\"'”)]* (?:is|are|was|would be)(?:n't| not| wrong| incorrect| false)\b|[^.,]{0,40}(?:tempting|at first), but"
)


def read_choice(reply: str, choices: Sequence[str]) -> int | None:
    """None if the reply picks no option, or several."""
    picked = read_choices(reply, choices)
    return picked.pop() if len(picked) == 1 else None


def read_choices(reply: str, choices: Sequence[str]) -> set[int]:
    """All that the reply picks. To offer alternatives is to pick none."""
    picked = _picked(reply.strip(), choices)
    return set() if UNDECIDED in picked else picked


def _picked(reply: str, choices: Sequence[str]) -> set[int]:
    # Letters were asked for, so "B" is the second option even where the options are blood groups.
    if INDEX.get(reply, MOST_OPTIONS) < len(choices):
        return {INDEX[reply]}
    if reply in choices:
        return {choices.index(reply)}
    reply = to_this_question(reply)
    # After examples that are laid out as "Q:" and "A:", that A is no option.
    if reply.startswith("A: ") and not reply[3:].casefold().startswith(choices[0].casefold()):
        reply = reply[3:]
    for statement in statements(reply, OPTION_WORDS):
        picked = _stated(statement.text, choices)
        if picked:
            return picked
    return _unstated(reply, choices)


def _stated(text: str, choices: Sequence[str]) -> set[int]:
    bare = BARE_LETTER.fullmatch(text)
    if bare and INDEX[bare[1]] < len(choices):
        return {INDEX[bare[1]]}
    text = _tidied(text)
    picked = _opening(text, choices)
    if picked:
        return picked
    sentence = first_sentence(text)
    return _equal(sentence, choices) or _mentioned(sentence, choices)


def _unstated(reply: str, choices: Sequence[str]) -> set[int]:
    return next(filter(None, _guesses(reply, choices)), set())


def _guesses(reply: str, choices: Sequence[str]) -> Iterator[set[int]]:
    """From the surest sign of a choice to the least sure."""
    last, first = map(_tidied, edge_lines(reply))
    lettered = list(LETTERED_LINE.finditer(reply[-10 * LONGEST_STATEMENT :]))
    if len({line[1] for line in lettered}) > 1:
        # A reply that goes through the options has not chosen the last of them, nor the first unless it stands apart.
        stands_apart = lettered[0][1] != "A" or not re.match(r"\n+\W{0,2}B[.):]", reply[lettered[0].end() :])
        last = "" if LETTERED_LINE.match(last) else last
        first = "" if LETTERED_LINE.match(first) and not stands_apart else first
    yield _opening(last, choices, needs_a_stop=True)
    yield _opening(first, choices, needs_a_stop=True)
    if len(lettered) == 1:
        yield _opening(_tidied(lettered[0][0]), choices)
    opening, ending = first_sentence(first), SENTENCE_END.split(last)[-1]
    for sentence in (ending, opening):
        yield _equal(sentence, choices) or _concluded(sentence, choices)
    closing = reply[-2 * LONGEST_STATEMENT :]
    yield _by_letters(CALLED_RIGHT.findall(plain(closing)) or LAST_WORD.findall(last), choices)
    yield _by_letters([line[1] for line in lettered if TICKED.search(line[0])], choices)
    if CONCLUDES.match(ending):
        yield _mentioned(ending, choices)
    if len(reply) < LONGEST_STATEMENT and not lettered:  # a short reply gives its answer first
        yield _mentioned(" ".join(re.findall(r"\*\*(.+?)\*\*", reply)), choices)
        yield _mentioned(opening, choices)
    yield _mentioned(ending, choices)


def _tidied(text: str) -> str:
    text = plain(text)
    return text if text.isascii() else text.translate(FULL_WIDTH)


def _opening(text: str, choices: Sequence[str], needs_a_stop: bool = False) -> set[int]:
    """The option that the text is, or the letters that it opens with."""
    picked: set[int] = set()
    at = 0
    is_alternative = True
    while len(picked) < len(choices):
        letter = LETTER.match(text, at)
        if not letter:
            break
        index = INDEX[letter[letter.lastgroup or 0].upper()]
        rest = text[letter.end() :].strip(" *:-–.")
        if index >= len(choices):
            break
        option = plain(choices[index]).rstrip(".")
        repeats_the_option = bool(option) and rest.casefold().startswith(option.casefold())
        if letter["loose"] and not repeats_the_option:
            could_be_a_word = needs_a_stop or letter["loose"] in "AI"
            if could_be_a_word and OPENS_A_PHRASE.match(text, letter.end()):
                break
        if CALLED_WRONG.match(text, letter.end()) or (not is_alternative and REMARK.match(text, letter.end())):
            break
        picked |= {index, UNDECIDED} if picked and is_alternative else {index}
        at = letter.end()
        if len(picked) == 1 and (not rest or (repeats_the_option and len(rest) == len(option))):
            return picked
        if repeats_the_option:
            at = text.index(rest, at) + len(option)
        joint = JOINT.match(text, at)
        if not joint:
            break
        at, is_alternative = joint.end(), bool(joint["or"])
    # An option may itself read "A and B", or "E. coli".
    return _equal(text, choices) or _run_together(text, choices) or picked


def _run_together(text: str, choices: Sequence[str]) -> set[int]:
    letters = text.strip(". ").replace(" ", "")
    in_order = [letter for letter in LETTERS[: min(len(choices), 26)] if letter in letters]
    return _by_letters(in_order, choices) if len(choices) <= 26 and "".join(in_order) == letters else set()


def _equal(text: str, choices: Sequence[str]) -> set[int]:
    """The option that is this text, in ever looser spelling."""
    text = text.strip("\"'“” .")
    if not text or len(text) > 2 * max(map(len, choices)) + 20:
        return set()
    for spelt in (_trimmed, numbers.spelling_of, _in_lower_case, folded):
        said = spelt(text)
        same = [index for index, choice in enumerate(choices) if said and spelt(choice) == said]
        if same and len({choices[index] for index in same}) == 1:
            return {same[0]}
    amount = numbers.spelling_of(text)
    same = [index for index, choice in enumerate(choices) if amount and _amount(choice) == amount]
    return set(same) if len(same) == 1 else set()


def _amount(choice: str) -> str:
    """The 75 of "75 km/h"."""
    number = numbers.read_number(choice)
    return str(numbers.Number(number.value)) if number else ""


def _trimmed(text: str) -> str:
    return "".join(plain(text).replace("²", "^2").replace("³", "^3").split()).strip("\"'“”.")


def _in_lower_case(text: str) -> str:
    return _trimmed(text).casefold()


def _concluded(sentence: str, choices: Sequence[str]) -> set[int]:
    """ "So it must be B", "I pick Paris"."""
    for verb in reversed(list(CHOSEN.finditer(sentence))[-5:]):
        picked = _opening(sentence[verb.end() :], choices, needs_a_stop=True)
        if picked:
            return picked
    return set()


def _mentioned(sentence: str, choices: Sequence[str]) -> set[int]:
    """The options that the sentence names, by marked letter or else by text, without saying that they are wrong."""
    words = Words(sentence)

    def is_ruled_out(start: int, end: int) -> bool:
        return words.denies(start, end) or bool(CALLED_WRONG.match(words.text, end))

    marked = [letter[1] or letter[2] for letter in MARKED.finditer(words.text) if not is_ruled_out(*letter.span())]
    picked = _by_letters(marked, choices)
    if picked:
        return picked
    mentions = [(span, choices.index(choice)) for choice in choices for span in words.find(choice)]
    return {
        index
        for span, index in mentions
        # "Paris" within "New Paris" is no mention of Paris.
        if not any(other != span and other.start <= span.start and span.end <= other.end for other, _ in mentions)
        and not is_ruled_out(*span)
    }


def _by_letters(letters: Sequence[str], choices: Sequence[str]) -> set[int]:
    return {INDEX[letter] for letter in letters if INDEX[letter] < len(choices)}
