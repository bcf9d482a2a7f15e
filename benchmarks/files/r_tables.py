"""R's `write.csv` and `write.csv2` quote every text, so a bare NA is a missing value and a bare 0,5 is a number."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

HEADER = re.compile(r'"[^"]*+"(?:[,;\t]"[^"]*+")++\s*')
BARE = re.compile(r"NA|-?\d++(?:,\d++|(?:[.,]\d++)?e[+-]\d\d)")


def in_plain_spelling(lines: Iterable[str], mark: str) -> Iterator[str]:
    """With NA as an empty cell, and numbers such as 0,5 and 1e+05 as 0.5 and 100000."""
    separator = re.compile(rf"([{mark}\r\n])")
    is_quoted = False  # a text may run over several lines
    for line in lines:
        pieces = line.split('"')
        if "NA" in line or "e+" in line or "e-" in line or mark != ",":
            first_unquoted = 1 if is_quoted else 0
            for index in range(first_unquoted, len(pieces), 2):
                if len(pieces[index]) > 1:
                    pieces[index] = "".join(map(_plain, separator.split(pieces[index])))
            line = '"'.join(pieces)
        if len(pieces) % 2 == 0:  # an odd number of quotes
            is_quoted = not is_quoted
        yield line


def _plain(cell: str) -> str:
    if not BARE.fullmatch(cell):
        return cell
    return "" if cell == "NA" else format(Decimal(cell.replace(",", ".")), "f")
