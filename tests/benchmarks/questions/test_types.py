import pytest
from django.http import QueryDict
from django.template.loader import render_to_string

from annotation.kinds.plain import PlainPage
from annotation.studies.page import Incomplete, Showing
from benchmarks.kinds.claims.asks import ASKS
from benchmarks.kinds.kind import Kind
from benchmarks.questions.stored import store_question, stored_questions
from benchmarks.questions.types import Choice, Option, Scale, Text
from benchmarks.store.models import Dataset
from benchmarks.store.rows import Graded, ItemRow, Status

TONE = Choice(text="Is it polite?", options=(Option("yes", "Yes", "y"), Option("no", "Rude")))
CLARITY = Scale(text="How clear is it?", low=0, high=2)
TOPIC = Text(text="What is it about?", lines=3)


class Review(Kind):
    questions = {"tone": TONE, "clarity": CLARITY, "topic": TOPIC}


@pytest.mark.parametrize(
    ("ask", "solution", "reply", "expected"),
    [
        ("tone", {}, "Y", Graded("yes")),
        ("tone", {"label": "yes"}, "It is curt.\nAnswer: no", Graded("no", 0.0)),
        ("clarity", {}, "Score: 2/2", Graded("2")),
        ("clarity", {}, "3", Graded(None, None, Status.UNREADABLE)),
        ("topic", {}, " Boats ", Graded("Boats")),
        ("topic", {"answers": ["boats"]}, "Let me see.\nAnswer: Boats", Graded("Boats", 1.0)),
        ("topic", {"answers": ["boats"]}, "Trains", Graded("Trains", 0.0)),
    ],
)
def test_a_kind_grades_by_the_items_question(ask, solution, reply, expected):
    assert Review().grade(ItemRow("a", {}, solution, ask), reply) == expected


def test_each_type_words_its_prompt_and_only_a_scale_is_ordinal():
    assert TONE.prompt == "Is it polite? End your reply with `Answer:` and one of: yes, no (rude)."
    assert CLARITY.prompt == "How clear is it? End your reply with `Answer:` and one of: 0, 1, 2."
    assert TOPIC.prompt == "What is it about? End your reply with `Answer:` and a few words."
    assert Review().scales == ["clarity"]


@pytest.mark.django_db
def test_stored_questions_come_back_equal_and_a_stale_dataset_loses_none():
    Dataset.objects.create(name="d", kind_name="claims")
    questions = {"covered": ASKS["covered"], "clarity": CLARITY, "topic": TOPIC}
    copies = [Dataset.named("d") for _ in questions]
    for dataset, (ask, question) in zip(copies, questions.items(), strict=True):
        store_question(dataset, ask, question)
    assert stored_questions(Dataset.named("d")) == questions


@pytest.mark.parametrize(
    ("ask", "widget", "answer", "refused"),
    [("tone", 'value="no"', "no", "maybe"), ("clarity", 'value="0"', "0", "3"), ("topic", "<textarea", "Boats", "")],
)
def test_the_plain_page_shows_and_reads_the_questions_widget(ask, widget, answer, refused):
    page = PlainPage(Review())
    item = ItemRow("a", {"text": "Row <faster>."}, ask=ask)
    showing = Showing(1, 1, "scored", 0)
    html = render_to_string(f"{page.templates}/task.html", page.show(item, showing, None) | {"step": "1"})
    assert widget in html and "Row &lt;faster&gt;." in html and Review.questions[ask].text in html
    assert page.read(item, QueryDict(f"answer={answer}"), showing, None) == answer
    with pytest.raises(Incomplete):
        page.read(item, QueryDict(f"answer={refused}"), showing, None)
