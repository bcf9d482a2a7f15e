import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.kinds.highlight import highlighted, with_brackets
from annotation.site.formatting import formatted
from benchmarks.kinds.claims.subjects import response_item, split
from benchmarks.store.rows import digest
from tests.support.datasets import AWKWARD_RESPONSE
from tests.support.rendering import marked_text


def marked(page):
    return "".join(marked_text(page).split())


def test_every_sentence_of_an_awkward_response_is_marked():
    sentences = [item.content for item in split(response_item("", AWKWARD_RESPONSE))]
    found = [marked(highlighted(AWKWARD_RESPONSE, s["text"], s["occurrence"])) for s in sentences]
    assert found == [
        "Launch🚀notes",
        "The👩‍🔬teamgrew[^1^].",
        "Itworks.",
        "1.Firststep.",
        "2.Itworks.",
        "CitySize",
        "Oslo7",
        "print(a<b)",
        "مرحبابالعالم.",
        "<script>alert(1)</script><imgsrc=x>endshere.",
        "See![pic](/p.png)and[this](javascript:alert(1))",
    ]


def test_a_repeated_sentence_is_marked_where_it_stands():
    response = "Well Yes. Yes.\n\n- Yes."
    assert highlighted(response, "Yes.", 1).startswith('<div class="text"><p dir="ltr">Well Yes. <mark>Yes.</mark></p>')
    assert "- </span><span><mark>Yes.</mark>" in highlighted(response, "Yes.", 2)


@pytest.mark.parametrize(
    ("response", "sentence", "expected"),
    [
        ("A cat sat. Then the dog ran home.", "The big dog ran home.", ""),
        ("A cat sat. Then the dog ran home.", "Fish swim.", ""),
        ("A cat sat. Then the **dog**\r\nran home.", "The dog ran home.", "thedogranhome."),
        ("Ann won, and left.", "Ann won.", "Annwon"),
        ("Ann won't.", "Ann won.", ""),
        ("Joann won.", "Ann won.", ""),
        ("It is -5. It is 5.", "it is 5", "Itis5."),
        ("It is 5,000 m", "It is 5.", ""),
        ("It is 2*3", "It is 23", ""),
        ("Ann: she won. Eve: she won.", "She won.", ""),
    ],
)
def test_a_sentence_that_is_not_there_word_for_word_is_marked_only_where_its_words_are(response, sentence, expected):
    assert marked(highlighted(response, sentence)) == expected


def test_a_sentence_inside_a_formula_marks_the_formula():
    assert marked(highlighted("So:\n\\[\nE = mc^2\n\\]\nDone.", "E = mc^2")) == "E=mc2"


def test_only_the_brackets_in_a_claims_prose_hold_added_words():
    page = with_brackets("It [the **map**] sends $[0, 1]$ to `a[0]`")
    assert re.findall('<span class="inferred">(.*?)</span>', page) == ["[the ", "map", "]", "[the **map**]"]


def test_fences_and_rules_are_not_sentences_and_the_others_keep_their_keys():
    response = response_item("", "Run:\n```python\npython\n```\n| a | b |\n|:--|--:|\n~~~ \nRun:\n~~~", key="r")
    expected = [("Run:", 0), ("python", 1), ("| a | b |", 0), ("Run:", 1)]
    assert [(item.content["text"], item.key) for item in split(response)] == [
        (text, f"r-{digest(text, occurrence)[:8]}") for text, occurrence in expected
    ]


@given(
    st.lists(
        st.sampled_from([*'ab1. \n*_`|<>&#-[]()\\"!', "&amp;", "```", "$", "**", "\\(", "\\)", "🚀", "\n\n", "|-|\n"]),
        max_size=40,
    ),
    st.data(),
)
def test_marking_changes_nothing_else(pieces, data):
    response = "".join(pieces)
    start = data.draw(st.integers(0, len(response)))
    page = highlighted(response, response[start : start + data.draw(st.integers(0, 20))], data.draw(st.integers(0, 1)))
    assert re.sub("</?mark>", "", page) == formatted(response)
    assert not re.search(r"<[^>]*<|&\w*<|<(a|img|script)\b", page)
