"""One spelling for a date in English, and for a range of years."""

import re

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_MONTH = "(?P<month>" + "|".join(f"{month}|{month[:3]}" for month in MONTHS) + r"|Sept)\b\.?"
_DAY = r"\b(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_DAY}(?: of)? {_MONTH}",
        rf"\b{_MONTH} (?:the )?{_DAY}",
        # In digits alone, only a day past the twelfth shows which is the month.
        r"\b(?P<month>0?[1-9]|1[0-2])/(?P<day>1[3-9]|[23]\d)/(?P<year>\d{4})\b",
        r"\b(?P<day>1[3-9]|[23]\d)[/.](?P<month>0?[1-9]|1[0-2])[/.](?P<year>\d{4})\b",
        r"\b(?P<year>\d{4})-(?P<month>0[1-9]|1[0-2])-(?P<day>[0-3]\d)\b",
    )
]
YEARS = re.compile(r"\b(?P<century>1\d|20)(?P<first>\d\d) ?(?:[-–—]|to) ?(?P<last>(?:\d\d)?\d\d)\b(?!-)")


def in_one_order(text: str) -> str:
    if re.search(r"\d", text):
        for pattern in DATES:
            text = pattern.sub(_date, text)
        text = YEARS.sub(_years, text)
    return text


def _date(date: re.Match[str]) -> str:
    written = date["month"]
    if written.isdecimal():
        return f"{MONTHS[int(written) - 1]} {int(date['day'])} {date['year']}"
    month = next((month for month in MONTHS if month[:3].casefold() == written[:3].casefold()), written)
    return f"{month} {int(date['day'])}"


def _years(years: re.Match[str]) -> str:
    last = years["last"] if len(years["last"]) == 4 else years["century"] + years["last"]
    return f"{years['century']}{years['first']} {last}"
