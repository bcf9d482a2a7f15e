"""A malformed file is named in a message, and a fault of the program is never blamed on a file."""

import random

import openpyxl
import pytest
from django.db import transaction

from annotation.studies import lifecycle
from benchmarks.errors import UserError
from benchmarks.files.archives import zipfile
from benchmarks.kinds.qa import plain
from tests.support.datasets import load
from tests.support.formats import DROPPED, FORMATS, SAMPLES, damaged, damages, write

pytestmark = pytest.mark.django_db

DAMAGES_A_FORMAT = 25


def complaint(folder, sample, damage=None):
    """What an import of the sample's files says is wrong, if anything. It stores nothing."""
    (folder / "m").mkdir(exist_ok=True)
    paths = []
    for name, value in sample.files.items():
        is_first = not paths
        paths.append(write(folder / name, damaged(value, *damage) if damage and is_first else value))
    with transaction.atomic():
        try:
            load("d", *paths, kind=sample.kind, model="m", skip_unknown=True)
        except UserError as error:
            return str(error)
        finally:
            transaction.set_rollback(True)
    return None


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_is_imported_or_named(tmp_path, name):
    sample = FORMATS[name]
    assert complaint(tmp_path, sample) is None
    possible = damages(next(iter(sample.files.values())))
    for damage in random.Random(name).sample(possible, min(DAMAGES_A_FORMAT, len(possible))):
        message = complaint(tmp_path, sample, damage)
        assert message is None or is_helpful(message, sample), damage


def is_helpful(message, sample):
    names_a_file = any(name in message for name in sample.files)
    return (names_a_file or message.startswith("There are no items")) and "$" not in message


@pytest.mark.parametrize(
    ("name", "path", "replacement", "message"),
    [
        ("ARC task", ("train", 0), "x", "t.json: entry 1 of `train` is text, but must be an object."),
        (
            "Kaggle solutions",
            ("u",),
            7,
            "task u: its entry in the solutions file is a whole number, but must be a list.",
        ),
        ("BBQ", (1, "answer_info", "ans1"), ["x"], "line 2: `ans1` of `answer_info` must be a list of 2 values."),
        ("TriviaQA", ("Data", 0, "Answer"), DROPPED, "trivia.json, entry 1 of `Data`: `Answer` is missing."),
        (
            "Arena",
            (0, "conversation_b", 1, "role"),
            None,
            "`role` of entry 2 of `conversation_b` is null, but must be text.",
        ),
        (
            "lm-eval samples",
            (0, "target"),
            7,
            f"{SAMPLES}, line 1: the target '7' is neither the text nor the index of an option.",
        ),
        (
            "Inspect archive",
            ("samples/1.json", "epoch"),
            "x",
            "samples/1.json: `epoch` is text, but must be a whole number.",
        ),
        ("stored pairs", (1, "role"), "x", "items.jsonl, line 2: `role` cannot be 'x'."),
        ("stored puzzles", (0, "content", "train"), DROPPED, "items.jsonl, line 1: `content` has no `train`."),
    ],
)
def test_a_message_names_the_place_and_the_field(tmp_path, name, path, replacement, message):
    assert complaint(tmp_path, FORMATS[name], (path, replacement)).endswith(message)


@pytest.mark.parametrize(
    "fault", [KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError, NotImplementedError]
)
def test_a_fault_in_a_reader_is_not_blamed_on_the_file(tmp_path, monkeypatch, fault):
    def faulty(*arguments):
        raise fault("of the program")

    monkeypatch.setattr(plain, "_choices", faulty)
    with pytest.raises(fault, match="of the program"):
        complaint(tmp_path, FORMATS["questions"])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.jsonl", '{"question": "Q", "answer": %s}' % ("9" * 5000), "line 1: a number has thousands of digits"),
        ("q.json", "[" * 100_000, "nested too deeply"),
        ("q.csv", "Q,a,b,c,d,A\n" * 40 + "Q,a,b,c,d,E\n", "line 41: the last cell is 'E'"),
        ("q.csv", "Q,a,b,c,d,A\n" * 40 + "The end\n", "line 41: the last cell is 'The end'"),
    ],
    ids=["huge number", "deep lists", "no such option", "no options"],
)
def test_text_that_cannot_be_read_is_the_fault_of_the_file(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        load("d", tmp_path / name)


def test_an_archive_with_any_byte_of_its_directory_changed_is_imported_or_named(tmp_path):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("q.csv", "question,answer\nRed?,Mars\n")
    whole = path.read_bytes()
    messages = []
    for position in range(whole.index(b"PK\x01\x02"), len(whole)):
        for byte in (b"\x00", b"\x60", b"\xff"):
            path.write_bytes(whole[:position] + byte + whole[position + 1 :])
            try:
                load("d", path)
            except UserError as error:
                messages.append(str(error))
    assert messages and all("a.zip" in message or message.startswith("None of the") for message in messages)


def test_a_workbook_with_an_impossible_duration_is_named(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["question", "answer"])
    workbook.active.append(["How long?", 1e15])
    workbook.active["B2"].number_format = "[hh]:mm:ss"
    workbook.save(tmp_path / "q.xlsx")
    with pytest.raises(UserError, match=r"q\.xlsx, sheet 'Sheet', row 1: the next row has a date or a duration"):
        load("d", tmp_path / "q.xlsx")


def test_a_study_file_with_a_huge_number_is_named(tmp_path):
    (tmp_path / "study.toml").write_text(f"raters_per_item = {'9' * 5000}")
    with pytest.raises(UserError, match=r"study\.toml: not valid TOML"):
        lifecycle.create_from_file(tmp_path / "study.toml")
