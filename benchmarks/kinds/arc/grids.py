"""Finding the grid in a reply."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

Grid = list[list[int]]
MOST_CELLS_A_SIDE = 30
DIGITS = {written: digit for digit in range(10) for written in (digit, str(digit))}

# Possessive quantifiers keep the search linear in the length of the reply.
_ROW = r"\[[\d\s,\"'.-]*+\]"
BRACKETED = re.compile(rf"\[\s*+(?:{_ROW}[\s,]*+)++\]")
_FIRST, _NEXT = r"(?<![\w|;])\|?\d[\d ,]*+", r"(?:[|;] ?\d[\d ,]*+)"
# The last alternative passes over digits that are no grid, or the search would start again at each of them.
JOINED = re.compile(rf"({_FIRST}{_NEXT}++\|?(?!\w)|\|\d++\|)|{_FIRST}{_NEXT}*+")
ROW_LINE = re.compile(r"(?:row ?\d++ ?:)?[\s\[(|`*]*+(\d[\d \t,|]*+)[\s\])|,;`*]*+", re.IGNORECASE)
LABELLED_ROW = re.compile(r"(?:output|answer)[\w *]{0,20}:[ *`]*+(\d[\d ,]*+)[ *`.]*+$", re.IGNORECASE)
ROW_BY_ROW, ON_ONE_LINE, IN_BRACKETS = range(3)  # the forms of a grid, from the least explicit


class Candidate(NamedTuple):
    end: int  # in the reply
    form: int
    rows: list[str]


def as_grid(value: Any) -> Grid | None:
    """The value as a rectangle of digits within the size limit, if it is one."""
    if not isinstance(value, list) or not 0 < len(value) <= MOST_CELLS_A_SIDE:
        return None
    if not all(isinstance(row, list) and 0 < len(row) == len(value[0]) <= MOST_CELLS_A_SIDE for row in value):
        return None
    try:
        return [[DIGITS[cell] for cell in row] for row in value]
    except (KeyError, TypeError):
        return None


def read_grid(reply: Any) -> Grid | None:
    """The last grid of a reply. If that one is malformed there is none: an earlier one is usually the input."""
    if isinstance(reply, dict):
        return read_grid(reply.get("output") or reply.get("answer") or reply.get("grid"))
    if not isinstance(reply, str):
        return as_grid(reply)
    if reply.startswith("{"):
        with suppress(ValueError, RecursionError):
            return read_grid(json.loads(reply)) or read_grid(reply[1:])
    candidates = [
        Candidate(match.end(), IN_BRACKETS, re.findall(r"\[([^\[\]]*)\]", match[0]))
        for match in BRACKETED.finditer(reply)
    ]
    candidates += _without_brackets(reply)
    if not candidates:
        return None
    last = max(candidates, key=lambda candidate: (candidate.end, candidate.form))
    return as_grid([_cells(row) for row in last.rows])


def _without_brackets(reply: str) -> Iterator[Candidate]:
    start = 0
    block: list[str] = []  # rows on lines that follow each other
    block_end = -1
    for line in reply.splitlines(keepends=True):
        row = ROW_LINE.fullmatch(line.strip())
        joined = [match for match in JOINED.finditer(line) if match[1]]
        is_table_row = row and re.fullmatch(r"[\s|]*+(?:\d *+\| *+)++\d?\s*+", line) and " " in line.strip()
        if joined and not is_table_row:
            yield Candidate(start + joined[-1].end(), ON_ONE_LINE, re.split(r"[|;]", joined[-1][0].strip("|")))
        else:
            row = row or LABELLED_ROW.search(line.rstrip()[-200:])
            if row:
                if block_end != start or row.re is LABELLED_ROW:
                    block = []
                block.append(row[1])
                block_end = start + len(line)
                yield Candidate(start + len(line.rstrip(" \t\r\n,;`*")), ROW_BY_ROW, block)
        start += len(line)


def _cells(row: str) -> list[str]:
    cells = re.findall(r"[^\s,|\"']+", row)
    return list(cells[0]) if len(cells) == 1 else cells
