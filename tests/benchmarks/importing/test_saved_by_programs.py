"""Each reader gives the same rows for a table as Excel, R and pandas save it."""

import csv
import json
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.errors import UserError
from benchmarks.files.records import Record, parse_cell
from benchmarks.importing.reading import Files
from benchmarks.store.kind_rules import get_kind
from benchmarks.store.rows import AnswerRow, ItemRow

TURNS = [{"role": "user", "content": "Café?"}, {"role": "assistant", "content": 'It\'s "fine"'}]
TABLES = {
    "answers": (
        "questions",
        "item answer model people rater sample attempt confidence seconds included explanation",
        ["007", "None", "m", None, None, 2, 1, 0.5, 1.234, True, 'a;NA;1,5\n,NA,"b"'],
        ["q2", "NA", None, "crowd", 100000, None, None, None, 12.5, False, None],
        ["q3", None, None, "crowd", None, None, 2, 0.25, None, True, None],
    ),
    "questions": (
        "questions",
        "id question answer choices context cluster grader level",
        ["007", "Café?", "None", ["it's", "None"], None, 1, None, 1],
        ["q2", "Symbol?", "NA", None, "Sodium", None, "alias", None],
    ),
    "numbers": (
        "questions",
        "id question answer A B C",
        [1, "Half of 7?", 3.5, None, None, None],
        [2, "Which?", 2, "x", "y", "z"],
        [3, "Which now?", 0, "x", "y", None],
    ),
    "claims": (
        "claims",
        "id claim sentence extractor evidence",
        ["007", "A is B.", "A is B!", "m", ["One, two.", "It's so."]],
        ["c2", "C is D.", None, None, None],
    ),
    "extractions": (
        "claims",
        "sentence claims extractor status",
        ["A.", ["B", "C"], "m", None],
        ["D.", None, "m", None],
    ),
    "responses": ("preference", "prompt model response sample", ["Why?", "m", "None", 1], ["How?", "m", None, None]),
    "votes": (
        "preference",
        "prompt model_a model_b winner rater criterion",
        ["Why?", "x", "y", "left", 7, None],
        ["How?", "y", "x", "tie", None, "Safety"],
    ),
    "arena": (
        "preference",
        "question_id model_a model_b winner turn conversation_a conversation_b",
        [81, "x", "y", "model_b", 1, TURNS, TURNS],
        [82, "x", "y", "tie", None, TURNS, TURNS],
    ),
    "claimify": (
        "claims",
        "answer_id question sentence_id sentence contains_factual_claim",
        ["a", None, 0, "One.", "yes"],
    ),
    "kaggle": ("arc", "output_id output", ["007_0", "|12|34| |5|"], ["007_1", None]),
}


def as_r(separator, point):
    def cell(value):
        if isinstance(value, str | list):
            return '"' + (value if isinstance(value, str) else json.dumps(value)).replace('"', '""') + '"'
        return "NA" if value is None else str(value).upper().replace("100000", "1e+05").replace(".", point)

    def save(path, header, rows):
        named = [["", *header], *([str(number), *row] for number, row in enumerate(rows, 1))]
        path.write_text("".join(separator.join(map(cell, row)) + "\n" for row in named), "utf-8")

    return save


def as_excel(path, header, rows):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        cells = [[json.dumps(value) if isinstance(value, list) else value for value in row] for row in rows]
        csv.writer(file, delimiter=";").writerows([header, *cells, [None] * len(header)])


def as_pandas(listed=list, method="to_csv"):
    def save(path, header, rows):
        cells = [[listed(value) if isinstance(value, list) else value for value in row] for row in rows]
        getattr(pd.DataFrame(cells, columns=header), method)(path)

    return save


def read(path, kind):
    rows = Files([path], {}, path.parent, path.parent).rows(get_kind(kind))
    return [replace(row, place="") if isinstance(row, ItemRow | AnswerRow) else row for row in rows]


def read_lines(tmp_path, kind, *records, **options):
    (path := tmp_path / "a.jsonl").write_text("\n".join(json.dumps(record, **options) for record in records))
    return read(path, kind)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("excel.csv", as_excel),
        ("r.csv", as_r(",", ".")),
        ("r2.csv", as_r(";", ",")),
        ("pandas.csv", as_pandas()),
        ("numpy.csv", as_pandas(np.array)),
        ("pandas.xlsx", as_pandas(method="to_excel")),
    ],
)
def test_a_table_reads_alike_whatever_saved_it(tmp_path, table, name, save):
    kind, header, *rows = TABLES[table]
    save(tmp_path / name, header.split(), rows)
    expected = read_lines(tmp_path, kind, *(dict(zip(header.split(), row, strict=True)) for row in rows))
    assert read(tmp_path / name, kind) == expected != []


def test_only_a_bare_na_among_quoted_texts_is_missing(tmp_path):
    (path := tmp_path / "a.csv").write_text('"item","answer"\n"007","NA"\n"1.10",NA\n')
    assert [(row.key, row.reply) for row in read(path, "questions")] == [("007", "NA"), ("1.10", "")]
    path.write_text("item,answer,rater\n007,NA,NA\n2.0,None,3.0\n3,1.0,007\n")
    found = [(row.key, row.reply, row.respondent) for row in read(path, "questions")]
    assert found == [("007", "NA", "NA"), ("2", "None", "3"), ("3", "1.0", "007")]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), max_size=5))
def test_a_list_comes_back_however_it_was_printed(texts):
    assert parse_cell(json.dumps(texts)) == parse_cell(str(texts)) == parse_cell(str(np.array(texts))) == texts


@pytest.mark.parametrize("cell", ["['a' ... 'z']", "['a', b]", "['open]", r"['\x']"])
def test_a_broken_list_is_refused(cell):
    with pytest.raises(UserError, match="not a JSON list"):
        Record(cell=cell).texts("cell")


@pytest.mark.parametrize(
    ("options", "advice"), [({}, 'orient="records"'), ({"orient": "records", "lines": True}, ".jsonl")]
)
def test_the_other_json_layouts_of_pandas_are_named(tmp_path, options, advice):
    pd.DataFrame({"item": ["a", "b"], "answer": ["x", "y"]}).to_json(tmp_path / "a.json", **options)
    with pytest.raises(UserError, match=re.escape(advice)):
        read(tmp_path / "a.json", "questions")


def test_numbered_keys_are_read_in_their_numbers_order(tmp_path):
    blank = {"claims": [], "auto_evidence": [], "claims_factuality_label": []}
    sentences = {f"sentence{n}": {"text": f"S{n}.", **blank} for n in range(11, 0, -1)}
    rows = read_lines(tmp_path, "claims", {"prompt": "Q", "response": "R", "sentences": sentences})
    assert [row.content["text"] for row in rows[2:]] == [f"S{n}." for n in range(1, 12)]
    arguments = {"gen_args_0": {"arg_1": {"until": []}, "arg_0": "Why?"}}
    sample = {"doc_id": 0, "doc": {}, "target": "So", "arguments": arguments, "filtered_resps": ["So"]}
    assert read_lines(tmp_path, "questions", sample)[0].content["text"] == "Why?"


def test_a_battle_is_the_same_with_its_accents_decomposed(tmp_path):
    battle = dict(zip(TABLES["arena"][1].split(), TABLES["arena"][2], strict=True))
    decomposed = json.loads(unicodedata.normalize("NFD", json.dumps(battle, ensure_ascii=False)))
    assert read_lines(tmp_path, "preference", decomposed) == read_lines(tmp_path, "preference", battle)
