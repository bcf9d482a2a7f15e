import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.kinds.highlight import highlighted
from annotation.site.markdown import stimulus
from benchmarks.kinds.claims.subjects import response_item, split
from tests.support.datasets import AWKWARD_RESPONSE


def marked(page):
    return html.unescape("".join(re.findall("<mark>(.*?)</mark>", page, re.DOTALL))).replace(" ", "")


def test_every_sentence_of_an_awkward_response_is_marked():
    sentences = [item.content for item in split(response_item("", AWKWARD_RESPONSE))]
    found = [marked(highlighted(AWKWARD_RESPONSE, s["text"], s["occurrence"])) for s in sentences]
    assert found == [
        "Launch🚀notes",
        "The👩‍🔬teamgrew[^1^].",
        "Itworks.",
        "Firststep.",
        "Itworks.",
        "CitySize",
        "Oslo7",
        "print(a<b)",
        "مرحبابالعالم.",
        "<script>alert(1)</script><imgsrc=x>endshere.",
        "See![pic](/p.png)and[this](javascript:alert(1))",
    ]


def test_a_repeated_sentence_is_marked_where_it_stands():
    response = "Well Yes. Yes.\n\n- Yes."
    assert highlighted(response, "Yes.", 1).startswith('<p dir="auto">Well Yes. <mark>Yes.</mark></p>')
    assert "<li><mark>Yes.</mark>" in highlighted(response, "Yes.", 2)


@pytest.mark.parametrize(
    ("sentence", "expected"), [("The big dog ran home.", "Thenthedogranhome."), ("Fish swim.", "")]
)
def test_a_reworded_sentence_marks_its_nearest_or_nothing(sentence, expected):
    assert marked(highlighted("A cat sat. Then the dog ran home.", sentence)) == expected


@given(
    st.lists(st.sampled_from([*'ab1. \n*_`|<>&#-[]()\\"!', "&amp;", "```", "🚀", "\n\n", "|-|\n"]), max_size=40),
    st.data(),
)
def test_marking_changes_nothing_else(pieces, data):
    response = "".join(pieces)
    start = data.draw(st.integers(0, len(response)))
    page = highlighted(response, response[start : start + data.draw(st.integers(0, 20))], data.draw(st.integers(0, 1)))
    assert re.sub("</?mark>", "", page) == stimulus(response)
    assert not re.search(r"<[^>]*<|&\w*<|<(a|img|script)\b", page)
