from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.errors import UserError
from benchmarks.kinds.qa.graders import grade
from benchmarks.kinds.qa.options import shuffled
from benchmarks.kinds.qa.schema import question
from benchmarks.questions.grading.texts import normalised

CITIES = question("Q", "choice", ["Paris"], ["Rome", "Paris", "A small town", "New Paris"])


@pytest.mark.parametrize("reply", [[0.2, 0.4, 0.4, 0], "[-3, -0.1, -5, -9]", {"B": 0.6, "A": 0.4}])
def test_of_probabilities_the_first_of_the_highest_counts(reply):
    assert grade(CITIES, reply).score == 1


@pytest.mark.parametrize("reply", [[0.5, 0.5], [0.5, -1, 0.2, 0.1], {"A": 1, "Z": 1}, [0, 0, 0, 0], "[NaN, 1, 1, 1]"])
def test_probabilities_that_do_not_fit_are_refused(reply):
    with pytest.raises(UserError, match="each of its 4 options"):
        grade(CITIES, reply)


@given(
    st.text("ABab012 .,-$#()\n:*") | st.text(),
    st.sampled_from(["choice", "number", "text", "alias", "contains", "none"]),
)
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
