import csv
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.errors import UserError
from benchmarks.files.blaming import blaming
from benchmarks.files.documents import Document
from benchmarks.files.records import Record

CLEAN = [("007", "None"), ("é", 'NA, "b"; c')]
BODY = 'item,answer\n007,None\né,"NA, ""b""; c"\n'


def read(path):
    with blaming(document := Document(path, path.name)):
        return [(record.text("item"), record.text("answer")) for record in document.table("item", "answer")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", BODY),
        ("A.CSV", "\ufeff" + BODY.replace("\n", "\r\n")),
        ("a.csv", BODY.replace("\n", "\r")),
        ("a.csv", "My results, 2026\n\n" + BODY.replace("item,answer", " Item ,ANSWER") + ",\n\n"),
        ("a.csv", 'sep=;\nitem;answer;\n007;None;\né;"NA, ""b""; c";\n'),
        ("a.tsv", 'item\tanswer\n007\tNone\n\né\tNA, "b"; c'),
        ("a.csv", '"","item","answer"\n"1","007","None"\n"2","é","NA, ""b""; c"\n'),
        ("a.jsonl", "\n".join(json.dumps({"Item": item, "answer": answer}) for item, answer in CLEAN) + "\n\n"),
        ("a.json", json.dumps([{"item": item, "answer": answer} for item, answer in CLEAN])),
        ("a.csv.gz", BODY),
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, name, text):
    (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    assert read(tmp_path / name) == CLEAN


def test_a_workbook_with_a_title_and_a_second_sheet(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet()
    for row in [[], ["Title"], ["item", "answer"], *CLEAN, [], [12, 3.5]]:
        sheet.append([None, *row])
    workbook.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == [*CLEAN, ("12", "3.5")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BODY.encode("cp1252"), "not UTF-8"),
        (BODY.encode("utf-16"), "not UTF-8"),
        (b"item,answer\na,1\nb,[[1,2]]\n", "line 3: this row has 3 cells"),
        (b'item,answer\na,"open\nb,2\n', "line 2: a quoted cell is malformed"),
        (b"item,answer,Answer\na,1,2\n", "column answer twice"),
    ],
)
def test_what_cannot_be_read_names_its_cause(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(UserError, match=message):
        read(tmp_path / "a.csv")


def test_numbers():
    assert [Record(n=text).number("n") for text in ("0,5", "50%", "NA", "", "1e2")] == [0.5, 0.5, None, None, 100]
    with pytest.raises(UserError, match="decimals or thousands"):
        Record(n="1,234").number("n")


cells = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).map(lambda text: f"<{text}>")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(cells, cells), max_size=5), st.sampled_from(",;\t|"))
def test_any_text_comes_back_as_written(tmp_path, rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("item", "answer"), *rows])
    (tmp_path / "a.csv").write_bytes(text.getvalue().encode())
    assert read(tmp_path / "a.csv") == rows
