"""Which way a text runs. A browser's `dir="auto"` goes by the first letter, which is often that of a Latin name."""

import re

RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
WORD = re.compile(r"(?:[^\W\d_]|[\u0591-\u05c7\u064b-\u065f])+")  # with Hebrew's and Arabic's vowel signs


def direction_of(text: str) -> str:
    """That of most of its words. A word with a capital counts half, as names are written in Latin in any language."""
    if not RIGHT_TO_LEFT.search(text):
        return "ltr"
    lead = 0
    for word in WORD.findall(text):
        if RIGHT_TO_LEFT.match(word):
            lead += 2
        elif word.islower():
            lead -= 2
        else:
            lead -= 1
    return "rtl" if lead >= 0 else "ltr"
