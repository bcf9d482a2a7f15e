"""Sizes past which input is refused. docs/limits.md states each of them."""

MB = 1024 * 1024

FILE_BYTES = 2048 * MB
WHOLE_FILE_BYTES = 256 * MB  # formats that must be parsed in one piece: JSON, a workbook's sheets, an archive member
ARCHIVE_BYTES = 2048 * MB
ARCHIVE_MEMBERS = 200_000
FORM_BYTES = 2 * MB
RECORD_BYTES = 4 * MB
COLUMNS = 1000
SHEET_CELLS = 10_000_000
SHEET_TEXT_BYTES = 512 * MB
JSON_VALUES = 10_000_000
FORMATTED_CHARACTERS = 100_000
FORMULA_CHARACTERS_SHOWN = 2_000  # of a formula that is typeset
TYPESET_CHARACTERS = 20_000  # of all the formulas that are typeset in one text
NAME_CHARACTERS = 300
ATTEMPTS = 1000
SPLIT_CHARACTERS = 200_000  # of a response whose sentences are judged
