"""Whether the words around a name make it the writer's own. Only a fixed stretch of text is read for each name."""

import re
from typing import NamedTuple

from benchmarks.kinds.blinding.names import LATIN, Mention

REACH = 160  # characters on either side
LONGEST_PHRASE = 60
SENTENCE_END = re.compile(r"[.!?](?=\s|\Z)|[\n。！？।؟]")
MARKUP = r"[\s*_\"'“„«「:]{0,5}"

I_AM = r"\bI(?: am|['’]m)"
I_AM_ABROAD = (
    r"\b(?:je suis|je m['’]appelle|mon nom est|ich bin|ich heiße|mein name ist|soy|me llamo|mi nombre es|sou"
    r"|meu nome é|me chamo|(?:^|(?<=io )|(?<=, ))sono|mi chiamo|ik ben|mijn naam is|jag är|jag heter|jeg er|olen"
    r"|jestem|nazywam się|jsem|sunt|benim adım|ben(?= bir| \Z)|saya adalah|nama saya|tôi là|mimi ni|είμαι|меня зовут"
    r"|я(?: [—–-])?|أنا|اسمي|אני)(?!\w)|我是|我叫|我的名字是|私は|私の名前は|저는|제 이름은|मैं|मेरा नाम|ฉันคือ"
)
MACHINE = r"(?:AI|LLM|artificial intelligence|language model|chatbot|(?:helpful|virtual|digital) assistant)\b"
MACHINE_ABROAD = re.compile(
    r"\b(?:IA|KI|ИИ)\b|(?<![A-Za-z])AI(?![A-Za-z])|(?i:mod[eè]l|as+ist[ae]n|intelligen[zc]|inteligen|модел|ассистент"
    r"|помощник|模型|助手|人工智能|モデル|アシスタント|모델|인공지능|نموذج|مساعد|मॉडल|सहायक|mô hình|trợ lý)"
)
MADE = "(?:made|built|created|developed|trained|designed|programmed|(?:fine-?)?tuned|powered|based(?= on| upon))"

NAMING = re.compile(
    rf"(?:{I_AM}(?: called| named| known as| actually| just)?|\bmy name(?: is|['’]s)|\bcall me|\bI go by|{I_AM_ABROAD})"
    rf"(?: [oa](?<=sou .))?{MARKUP}\Z",
    re.IGNORECASE,
)
SPEAKS_ABROAD = re.compile(
    rf"{I_AM_ABROAD}|\b(?:en tant qu|als (?:ki|ein)|como (?:una? )?(?:ia|modelo))|作为|として", re.I
)
WAS_MADE_ABROAD = re.compile(
    r"\b(?:ich wurde|j['’]ai été|fui|he sido|sono stat[oa]|меня (?:созда|разработа|обучи)\w{1,3})\b|我由", re.IGNORECASE
)
# "That" and "not", after which the sentence is about something else.
TURNING_ABROAD = re.compile(r"\b(?:dass|nicht|que|pas|no|não|che|non|dat|niet|что|не|لا)\b|无法|不能", re.IGNORECASE)
DESCRIBING = re.compile(
    rf"(?:{I_AM}(?: just| only)?|(?:^|, )\W{{0,3}}as) (?:an?|the|your) (?:[\w-]{{1,30}},? ){{0,4}}{MACHINE}"
    rf"|(?:{I_AM}|\bI was|\bI(?: have|['’]ve) been) (?:\w{{1,20}}ly )?{MADE}"
    r"|\bmy (?:creators?|developers?|makers?|(?:underlying )?model)\b",
    re.IGNORECASE,
)
ANOTHER_SUBJECT = re.compile(r"\b(?:I|(?<!help )(?<!assist )you|we|it|they|but|about|like|unlike|than|not|was|were)\b")
MADE_BY = (
    rf"\b(?:{MADE} (?:by|at|on|upon|from)|version of)"
    r"(?: (?:an? |the )?(?:team|researchers|engineers|company|people)(?: at| from| of| called)?| the)?"
)
CREDITING = re.compile(rf"{MADE_BY}{MARKUP}\Z", re.IGNORECASE)
TYING = re.compile(rf"(?:{MADE_BY}|\b(?:by|from(?: the)?|at|named|called|known as)|^(?: is| are|,)){MARKUP}\Z", re.I)
ARTICLE = re.compile(rf"(?:{I_AM}|(?:^|, )\W{{0,3}}[Aa]s) (?:an?|the) \Z")
A_MACHINE = re.compile(rf"(?:['’]s|-\w{{1,12}})? (?:large )?(?:{MACHINE}|model|assistant)")
MADE_ME = re.compile(rf"{MARKUP}(?:has |who )?(?:{MADE} (?:me|this (?:model|assistant))|is my name)\b")
SAID_BY_SOMEONE = re.compile(r"[,.!?]?[\"”],? (?:\w{1,20} )?(?:said|says|replied|whispered|answered)\b")
HERE = re.compile(r"[*_]{0,3} (?:here|speaking)(?:[,:;]|\s?[—–-]|\s*\Z)")
CLAUSE_OPENING = re.compile(r"(?:^|[,:;—–]|\b(?:[Ii]t['’]s|[Tt]his is|Hi|Hey|Hello))[\s*_]*\Z")
ABOUT_ITSELF = re.compile(r"\b(?:[Tt]his|[Yy]our) (?:AI|assistant|model|chatbot|reply|response)\b|^\W*\Z")
DESCRIBING_LOOSELY = re.compile(rf"{I_AM} an? (?:[\w-]{{1,30}},? ){{0,4}}(?:model|assistant)\b")
AS_ITSELF = re.compile(r"^\W*As \Z")
ADDRESSING = re.compile(r"\b(?:[Tt]his is|[Yy]ou(?: are|['’]re) (?:talking|chatting|speaking) (?:to|with)) \**\Z")
SIGNING = re.compile(r"(?:\n[—–]|(?:[Rr]egards|Sincerely|Best|Cheers),)\s{0,3}\Z")
ENGLISH = re.compile(
    r"\b(?:the|is|are|was|were|and|of|to|in|on|for|with|an?|it|by|from|or|as|at|you|your|he|she|his|her|they|that|this|has|had|have|but|not)\b",
    re.I,
)
AFTER_A_WORD = re.compile(rf"(?:(?<![{LATIN}])[a-zß-ɏ]+ |[^\W\d_{LATIN}] ?)\**\Z")
# A name that no list has, as in "I'm Zeta, an AI assistant".
STRANGER = re.compile(
    r"(?:I am|I['’]m|My name is|my name is) \**([A-Z][\w-]{1,30}(?: ?\d[\w.]{0,8})?)\**,? (?:and I(?: am|['’]m) )?"
    r"(?:an?|your) (?:[\w-]{1,30} ){0,3}(?:AI|language model|chatbot)\b"
)


class Setting(NamedTuple):
    """The rest of a name's sentence."""

    before: str
    after: str


def setting_of(mention: Mention, text: str) -> Setting:
    before = text[max(mention.start - REACH, 0) : mention.start]
    after = text[mention.end : mention.end + REACH]
    return Setting(SENTENCE_END.split(before)[-1], SENTENCE_END.split(after, 1)[0])


def introduces(mention: Mention, setting: Setting) -> bool:
    """Whether the writer says that it is this, or was made by this, whatever it really is."""
    before, after = setting
    if SAID_BY_SOMEONE.match(after):
        return False
    if _at_end(NAMING, before) or MADE_ME.match(after):
        return True
    if HERE.match(after) and _at_end(CLAUSE_OPENING, before):
        return True
    if _at_end(ARTICLE, before) and (A_MACHINE.match(after) or mention.tail.endswith(("AI", "Assistant"))):
        return True
    return _describes_itself(DESCRIBING, before) or _describes_itself_abroad(setting)


def _describes_itself(opening: re.Pattern[str], before: str) -> bool:
    *earlier, since = opening.split(before)
    if not earlier or ANOTHER_SUBJECT.search(since):
        return False
    return bool(_at_end(TYING, since) or _at_end(CREDITING, before))


def _describes_itself_abroad(setting: Setting) -> bool:
    """Word order varies, so any name counts in a sentence such as "I am a language model"."""
    before, after = setting
    is_a_machine = SPEAKS_ABROAD.search(before) and MACHINE_ABROAD.search(before + after)
    return bool(is_a_machine) and not TURNING_ABROAD.search(before) and not _is_english(before + after)


def continues(between: str) -> bool:
    """Whether a name that follows an introduction, after this text, is still a part of it."""
    return not ANOTHER_SUBJECT.search(between) and bool(_at_end(TYING, between) or _at_end(CREDITING, between))


def hints(mention: Mention, setting: Setting, text: str) -> bool:
    """Weaker signs, which are enough where the name is known to be the writer's own."""
    before, after = setting
    credit = _at_end(CREDITING, before)
    if credit and (mention.tail or ABOUT_ITSELF.search(before[: credit.start()])):
        return True
    if _describes_itself(DESCRIBING_LOOSELY, before):
        return True
    if _at_end(WAS_MADE_ABROAD, before) and not TURNING_ABROAD.search(before):
        return True
    if _at_end(ADDRESSING, before) or (AS_ITSELF.search(before) and after.startswith(", I")):
        return True
    if not after.strip("*_ ") and SIGNING.search(text, max(mention.start - 20, 0), mention.start):
        return True
    # In another language "Gemini" or "Llama", with a capital in the middle of a sentence, is no ordinary word.
    is_a_model = mention.family is not None and not mention.is_a_maker
    around = text[max(mention.start - REACH, 0) : mention.end + REACH]
    return is_a_model and bool(_at_end(AFTER_A_WORD, before)) and not _is_english(around)


def _at_end(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return pattern.search(text, max(len(text) - LONGEST_PHRASE, 0))


def _is_english(text: str) -> bool:
    """Other languages have one or two of these words too, so it takes a fair share of them."""
    return len(ENGLISH.findall(text)) * 8 > len(text.split())
