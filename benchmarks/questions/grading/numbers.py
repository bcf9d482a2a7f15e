"""One plain number, as people and programs write it. Anything more is a formula."""

import re
import unicodedata
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit

from benchmarks.questions.grading.markup import plain

MOST_CHARACTERS = 300
FEWEST_DIGITS_OF_A_ROUNDING = 3
FLOAT_NOISE = Fraction(1, 10**12)

SCALES = {
    **dict.fromkeys(("thousand", "k", "K"), 10**3),
    **dict.fromkeys(("million", "mn", "M"), 10**6),
    **dict.fromkeys(("billion", "bn", "B"), 10**9),
    "trillion": 10**12,
    "hundred": 100,
    "dozen": 12,
    "lakh": 10**5,
    "crore": 10**7,
    "万": 10**4,
    "亿": 10**8,
}
UNIT_NAMES = {
    "%": "percent pct",
    "°": "degree deg",
    "radian": "rad",
    "mm": "millimetre millimeter",
    "cm": "centimetre centimeter",
    "m": "metre meter",
    "km": "kilometre kilometer",
    "inch": "inche",
    "ft": "foot feet",
    "yd": "yard",
    "mile": "mi",
    "mg": "milligram",
    "g": "gram",
    "kg": "kilogram kilo",
    "lb": "pound",
    "oz": "ounce",
    "ml": "millilitre milliliter",
    "litre": "liter",
    "s": "sec second",
    "min": "minute",
    "h": "hr hour",
    "day": "",
    "week": "",
    "month": "",
    "year": "yr",
    "dollar": "usd",
    "cent": "",
    "mph": "",
}
UNITS = {name: unit for unit, names in UNIT_NAMES.items() for name in (unit, *names.split())}

SIGNS = str.maketrans(
    dict.fromkeys("−–‒‐‑", "-") | dict.fromkeys("€£¥₹", "") | {"⁄": "/", "’": "'", "·": "*", "º": "°"}
)
SUPERSCRIPT = re.compile(r"[⁰¹²³⁴-⁹⁻]+")
SUBSCRIPT = re.compile(r"[₀-₉]+")
VULGAR_FRACTION = re.compile(r"[¼-¾⅐-⅞]")
RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\^ ?\{? ?\\circ ?\}?|\\degree\b", "°"),
        (r"\bper cent\b", "percent"),
        (r"(?:\bthe )?(?:square )?\broot (?:of )?(?=\d)", "sqrt "),
        (r"(\d[\d.]*)((?: degrees?|°\w?)?) below zero", r"-\1\2"),
        (r"(?i)(?<![\d)] )\b(?:minus|negative) (?=[\d.]|\\frac)", "-"),
        (r"(?<=\d) and (?:a|1) half\b", " 1/2"),
        (r"(?i)\b(?:a|1)[ -]half\b|^half$", "1/2"),
        (r"(?i)\ba (?=dozen)", "1 "),
        (r"(?i)\ba[ -](?=\d+(?:rd|th)\W*$|quarter\W*$)", "1 "),
        (r"\b(\d+)[ -]quarters?\W*$", r"\1/4"),
        (r"\b(\d+)[ -](\d+)(?:rd|th)s?\W*$", r"\1/\2"),
    )
]
NUMBER = re.compile(
    r"""(?P<sign>[-+]?)\ ?
    (?:(?:(?P<whole>\d+)(?:\ +|(?=\\)))?
       (?:(?P<top>\d+)\ ?/\ ?(?P<bottom>-?\d+)
         |\\frac\ ?(?P<tex_top>\{\ ?-?\d+\ ?\}|\d)\ ?(?P<tex_bottom>\{\ ?-?\d+\ ?\}|\d))
      |(?P<digits>[1-9]\d{0,2}(?P<mark>[,'\ ])\d{3}(?:(?P=mark)\d{3})*(?:\.\d+)?(?![\d,]\d|\d)
         |[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?
         |(?P<continental>[1-9]\d{0,2}(?:(?:\.\d{3}){2,}(?:,\d+)?|(?:[.\ ]\d{3})+,\d+)|\d+,\d+)
         |\d*\.\d+|\d+)
       (?:[eE](?P<exponent>[-+]?\d{1,3})|\ ?(?:[x×*]|\\times|\\cdot)\ ?10\ ?\^\ ?[{(]?(?P<power>[-+]?\d{1,3})[})]?)?
       (?:(?P<scale>[kKMB]\b|\ ?(?:(?i:thousand|[mb]illion|trillion|hundred|dozen|lakh|crore|[mb]n)s?\b|[万亿])))?)
    (?:st\b|nd\b|rd\b|th\b)?""",
    re.VERBOSE,
)
# Words, and the powers that units have. A lone letter that could be a variable is not one.
TAIL = re.compile(
    r"""(?:/(?=[^\W\d]{3}))?(?:\ *(?:%|°\ ?[CFK]?|(?![a-z]\b|pi\b|π)[^\W\d_]+|[mgsh]\b|(?<=\ )[^\W\dxyzein_π]\b)
    (?:\ ?\^\ ?\{?-?[1-4]\}?)?(?:\ ?[/*'.-](?=\ ?[^\W\d]))?)*+[.!\ ]*""",
    re.VERBOSE,
)
CHANGES_THE_VALUE = re.compile(r"\b(?:pi|sqrt|root|factorial|or|to the|plus|minus|squared$|cubed$)\b")


class Number(NamedTuple):
    value: Fraction
    unit: str = ""  # one of UNITS, or none
    is_a_fraction: bool = False  # as it was written, and so not a rounding of anything

    def __str__(self) -> str:
        """The shortest spelling."""
        digits = str(self.value) if self.is_a_fraction else _digits(self.value)
        return f"{digits}{'' if self.unit in ('', '%') else ' '}{self.unit}"

    def equals(self, key: "Number") -> bool:
        if self.unit and key.unit and self.unit != key.unit:
            return False
        if _is_close(self, key):
            return True
        if (self.unit == "%") == (key.unit == "%"):
            return False
        percentage, share = (self, key) if self.unit == "%" else (key, self)
        return _is_close(percentage._replace(value=percentage.value / 100), share)


def tidied(text: str) -> str:
    """Without markup, and with one spelling for signs, powers and numbers in words."""
    text = plain(text)
    if not text.isascii():
        text = SUPERSCRIPT.sub(lambda power: f"^{{{power[0]}}}", text)
        text = SUBSCRIPT.sub(r"_\g<0>", text)
        text = VULGAR_FRACTION.sub(r" \g<0>", text.replace("º", "°"))
        text = unicodedata.normalize("NFKC", text).translate(SIGNS)
    if not re.search(r"\d", text):
        text = re.sub(r"(?i)\ba (?=\d+00)", "", alpha2digit(text, "en", 0))
    for pattern, replacement in RESPELLINGS:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())


@lru_cache(maxsize=20_000)
def read_number(text: str) -> Number | None:
    """The number that the whole text is, with any words after it."""
    if len(text) > MOST_CHARACTERS:
        return None
    if text.isdecimal():
        return Number(Fraction(int(text)))
    text = tidied(text)
    match = NUMBER.match(text)
    if not match:
        return None
    tail = text[match.end() :]
    if not TAIL.fullmatch(tail) or CHANGES_THE_VALUE.search(tail.rstrip(". ").replace("s squared", "")):
        return None
    value = _value(match)
    if value is None:
        return None
    word = re.match(r" *(%|°|[^\W\d]*)", tail.lower())[1]  # type: ignore[index]
    return Number(value, unit_named(word), is_a_fraction=not match["digits"])


def unit_named(word: str) -> str:
    singular = word.removesuffix("s") if len(word) > 2 else word
    return UNITS.get(word) or UNITS.get(singular, "")


def spelling_of(text: str) -> str:
    """The shortest spelling of a text that is a number and no more. Empty for any other."""
    number = read_number(text)
    if number is None:
        return ""
    tail = NUMBER.sub("", tidied(text), 1).strip(" .").lower()
    is_all_read = re.fullmatch(r"%|° ?[cf]?|\w*(?:\^\{?[23]\}?)?", tail) and (number.unit or not tail)
    return str(number._replace(is_a_fraction=False)) if is_all_read else ""


def _value(match: re.Match[str]) -> Fraction | None:
    sign = -1 if match["sign"] == "-" else 1
    if not match["digits"]:
        top, bottom = (int((match[part] or match[f"tex_{part}"]).strip("{ }")) for part in ("top", "bottom"))
        return sign * (int(match["whole"] or 0) + Fraction(top, bottom)) if bottom else None
    if match["continental"]:
        digits = re.sub(r"[. ]", "", match["digits"]).replace(",", ".")
    else:
        digits = re.sub(r"[,' ]", "", match["digits"])
    scale = (match["scale"] or "").strip()
    factor = SCALES.get(scale) or SCALES.get(scale.lower().removesuffix("s"), 1)
    return sign * Fraction(Decimal(digits)) * Fraction(10) ** int(match["exponent"] or match["power"] or 0) * factor


def _decimal(value: Fraction) -> Decimal | None:
    """None if its digits never end."""
    decimal = Context(prec=10 * MOST_CHARACTERS).divide(value.numerator, value.denominator)
    return decimal if 10 ** value.denominator.bit_length() % value.denominator == 0 else None


def _digits(value: Fraction) -> str:
    if value.denominator == 1:
        return str(value.numerator)
    decimal = _decimal(value)
    return str(value) if decimal is None else f"{decimal:f}"


def _is_close(first: Number, second: Number) -> bool:
    """Equal, or one is the other's endless digits rightly rounded, as 0.667 is for 2/3."""
    distance = abs(first.value - second.value)
    if not distance or (first.is_a_fraction and second.is_a_fraction):
        return not distance
    for rounded, exact in ((first, second), (second, first)):
        decimal = None if rounded.is_a_fraction or rounded.value.denominator == 1 else _decimal(rounded.value)
        if decimal is None:
            continue
        _, digits, exponent = decimal.as_tuple()
        is_a_rounding = len(digits) >= FEWEST_DIGITS_OF_A_ROUNDING and _decimal(exact.value) is None
        noise = FLOAT_NOISE * min(abs(exact.value), Fraction(1000))
        if distance <= max(Fraction(10) ** int(exponent) / 2 if is_a_rounding else noise, noise):
            return True
    return False
