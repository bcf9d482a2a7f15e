from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.errors import UserError
from benchmarks.kinds.questions.graders import grade, normalised
from benchmarks.kinds.questions.options import shuffled
from benchmarks.kinds.questions.schema import question

CITIES = question("Q", "choice", ["Paris"], ["Rome", "Paris", "A small town", "New Paris"])


@pytest.mark.parametrize(
    ("rule", "key", "right", "wrong"),
    [
        ("number", "1000", ["1,000", "1000.00", "It is 10 times 100, so $1,000."], ["1.000", "1000 or 2", "-1000", ""]),
        (
            "number",
            "18",
            ["$18", "18.0", " 18 dollars", "20-18", "#### 18\nNext: 4"],
            ["180", "18.5", "1.8", "eighteen"],
        ),
        ("number", "-0.5", ["-.5", "−0.50", "x = -$0.5"], ["0.5", "3-0.5"]),
        ("alias", "Beatles", [" The Beatles.", "BEATLES!", "Hmm.\nAnswer: the Beatles"], ["Beatles and Stones", "the"]),
        ("alias", "Jay-Z", ["jay z", "Jay_Z"], ["JayZ"]),
        ("alias", "The The", ["the the"], ["a", "..."]),
        ("contains", "the U.S.", ["In the US, I think", "us"], ["Canada\nor the US", "U S"]),
    ],
)
def test_short_answers_follow_the_benchmarks_rules(rule, key, right, wrong):
    item = question("Q", rule, [key])
    assert [grade(item, reply).score for reply in right + wrong] == [1] * len(right) + [0] * len(wrong)


@pytest.mark.parametrize(
    ("letter", "replies"),
    [
        (
            "B",
            ["B", "b", "(B)", "B.", "B) Paris", " paris.", "**B**", "Rome is wrong. ANSWER: B", "The answer is (B)."],
        ),
        ("B", ["Answer: A\nNo, wait. Answer: B, as it is older", "So it must be Paris.", "I pick B", "\\boxed{B}"]),
        ("B", ["B\n\nBecause Rome is in Italy.", [0.2, 0.4, 0.4, 0], "[-3, -0.1, -5, -9]", {"B": 0.6, "A": 0.4}]),
        ("C", ["A small town", "The answer is a small town."]),
        ("D", ["It is New Paris"]),
        (None, ["", "E", "A city of light", "It is not Paris", "The answer is not B", "A) Rome, no\nB) Paris, maybe"]),
    ],
)
def test_an_option_is_found_in_a_reply(letter, replies):
    for reply in replies:
        value = grade(CITIES, reply).value
        assert ("ABCD"[value.index(max(value))] if isinstance(value, list) else value) == letter, reply


@pytest.mark.parametrize("reply", [[0.5, 0.5], [0.5, -1, 0.2, 0.1], {"A": 1, "Z": 1}, [0, 0, 0, 0], "[NaN, 1, 1, 1]"])
def test_probabilities_that_do_not_fit_are_refused(reply):
    with pytest.raises(UserError, match="each of its 4 options"):
        grade(CITIES, reply)


@given(st.text("ABab012 .,-$#()\n:*") | st.text(), st.sampled_from(["choice", "number", "alias", "contains", "none"]))
def test_grading_a_stored_value_again_changes_nothing(reply, rule):
    item = CITIES if rule == "choice" else question("Q", rule, ["12"])
    first = grade(item, reply)
    assert first.value is None or grade(item, first.value)[:2] == first[:2]


def test_an_answer_that_is_only_an_article_still_loses_its_punctuation():
    assert normalised("(A)") == normalised("a") != normalised("the") != normalised("?")


def test_options_are_shuffled_only_where_that_is_safe():
    def orders(*choices):
        return {tuple(shuffled(choices, Random(seed))) for seed in range(60)}

    assert len(orders("A dog and a cat", "Vitamin C", "z")) == 6
    assert orders("x", "y", "None of the above") == {(0, 1, 2), (1, 0, 2)}
    for last in ("Both A and B", "A and B are right", "Neither (a) nor (b)", "a, b", "Only A"):
        assert orders("x", "y", last) == {(0, 1, 2)}, last
    assert orders("True", "False") == {(0, 1)}
