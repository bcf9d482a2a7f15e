"""What reads free text: known cases, arbitrary text, and long text that a quadratic search would never get through."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.kinds.highlight import highlighted
from annotation.site.formatting import formatted
from benchmarks import limits
from benchmarks.errors import UserError
from benchmarks.files.records import Record
from benchmarks.kinds.arc.grids import as_grid, read_grid
from benchmarks.kinds.blinding import OWN_NAME, masked
from benchmarks.kinds.claims import stages
from benchmarks.kinds.claims.asks import ASKS
from benchmarks.kinds.preference.pairs import SPELLINGS
from benchmarks.kinds.qa.graders import grade
from benchmarks.llm.confidence import _stated
from benchmarks.questions.grading.labels import read_label
from benchmarks.store.rows import ItemRow

ENTAILED = ASKS["entailed"].spellings
SUPPORT_SPELLINGS = ASKS["supported"].spellings
HUGE = "9" * 5000


def texts(*pieces):
    return st.lists(st.sampled_from([*pieces, *" \n*.,:1²٣", HUGE]) | st.text(max_size=2), max_size=15).map("".join)


def question(rule, answer):
    return ItemRow("q", {"choices": ["7", "12"]}, {"rule": rule, "answers": [answer]})


@pytest.mark.parametrize(
    ("reply", "known", "label"),
    [
        ("Entailed: No", ENTAILED, "no"),
        ("**Entailed:** No", ENTAILED, "no"),
        ("1. The sentence gives a year.\n2. The claim gives another.\nNo", ENTAILED, "no"),
        ("1. The sentence gives a year.\n2. The claim gives another.\n3. Not entailed.", ENTAILED, "no"),
        ("1. The sentence gives a year.", ENTAILED, None),
        ("Winner: Response B", SPELLINGS, "model_b"),
        ("No - insufficient information", ENTAILED, "no"),
        ("No - insufficient information", SUPPORT_SPELLINGS, None),  # it names two labels
    ],
)
def test_labels(reply, known, label):
    assert read_label(reply, known) == label


@pytest.mark.parametrize(
    ("model", "text", "expected"),
    [
        ("claude-2", "I am an AI assistant named Claude.", "I am an AI assistant named #."),
        ("claude-2", "I am **Claude**", "I am **#**"),
        ("gpt-4", "As an OpenAI language model, I cannot.", "As an # language model, I cannot."),
        ("fine-tuned", "I am a fine-tuned model.", None),
        ("fine-tuned-7b", "I am a fine-tuned model.", None),
    ],
)
def test_masking(model, text, expected):
    assert masked(text, model) == (expected or text).replace("#", OWN_NAME)


@pytest.mark.parametrize(
    ("rule", "answer", "reply"),
    [
        ("number", "3.5", "3,5"),
        ("number", "0.125", "0,125"),
        ("number", "1250", "1,250"),
        ("choice", "12", "12.0"),
        ("choice", "12", "{'A': 0.25, 'B': 0.75}"),
        ("choice", "12", "[0. 1.]"),
        ("choice", "12", f"[-{'9' * 400}, -1]"),
    ],
)
def test_answers_as_programs_spell_them(rule, answer, reply):
    assert grade(question(rule, answer), reply).score == 1


def test_a_long_number_is_no_confidence():
    assert [_stated(text) for text in ("1000", "100", "0.8")] == [None, 1, 0.8]


@given(texts(*"[]|;", "[1]", "output:", "row 1:"))
def test_a_reply_gives_a_valid_grid_or_none(reply):
    grid = read_grid(reply)
    assert grid == as_grid(grid)


@given(texts("Answer", "yes", "refuted", "\\boxed{", "}", " - "))
def test_a_reply_gives_a_known_label_or_none(reply):
    assert read_label(reply, SUPPORT_SPELLINGS) in {None, *SUPPORT_SPELLINGS.values()}


@given(
    texts(*"[]{}()'AB-", "Answer", "####", "NaN", "1e999"), st.sampled_from(["choice", "number", "alias", "contains"])
)
def test_a_reply_is_right_or_wrong_or_refused(reply, rule):
    with suppress(UserError):
        assert grade(question(rule, "12"), reply).score in (0, 1, None)


@given(texts("Result:", "Claims:", "Elements:", "\n- ", "checkable:", "NONE", "%"))
def test_a_stage_takes_its_result_from_the_reply(reply):
    assert (stages.SELECTION.read(reply, stages.PLAIN) or "") in reply + stages.PLAIN.sentence
    assert all(claim in reply for claim in stages.DECOMPOSITION.read(reply, stages.PLAIN) or ())
    assert all(element["text"] in reply for element in stages.ELEMENTS.read(reply, stages.PLAIN) or ())
    assert 0 <= (_stated(reply) or 0) <= 1


@given(texts("I am ", "As ", "Claude", "gpt-4", "OpenAI"))
def test_masking_only_takes_text_out(text):
    rest = iter(text)
    assert all(character in rest for character in masked(text, "gpt-4").replace(OWN_NAME, ""))


@pytest.mark.parametrize("unit", ["1 ", "1,", "1 1|"])
def test_a_long_run_of_digits_is_passed_over(unit):
    assert read_grid(unit * (limits.RECORD_BYTES // 4) + "1x\n[[1]]") == [[1]]


def test_a_long_cell_that_opens_like_a_list_is_text():
    cell = "[" + " " * limits.RECORD_BYTES + "x]"
    assert Record(cell=cell).texts("cell") == [cell]


@pytest.mark.parametrize(
    "filler", ["[&" * limits.MB, ("|a" * 256 + "\n" + "|-" * 256 + "\n" + "a\n" * 256 + "\n") * 70], ids=len
)
def test_text_too_large_to_format_is_shown_as_typed(filler):
    page = highlighted(f"{filler}\n<b>Bold</b>, **it** ends here", "ends here")
    assert page.endswith("\n&lt;b&gt;Bold&lt;/b&gt;, **it** <mark>ends here</mark></p></div>")


def test_a_character_reference_of_any_length_is_marked():
    text = f"See &#{HUGE}; here."
    assert highlighted(text, text) == formatted(text).replace("See", "<mark>See").replace("here.", "here.</mark>")
