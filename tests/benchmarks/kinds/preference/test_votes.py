import pytest
from pytest import approx

from benchmarks.blinding import masked
from benchmarks.errors import UserError
from benchmarks.models import Answer, Dataset, Item
from tests.support.datasets import estimates, load, one, open_study, write_lines, write_table

pytestmark = pytest.mark.django_db


def votes(tmp_path, *rows, **options):
    table = [dict(zip(("prompt", "model_a", "model_b", "winner"), row, strict=True)) for row in rows]
    return load("d", write_table(tmp_path / "votes.csv", table), **options)


def test_an_unknown_winner_is_an_error_even_from_a_judge(tmp_path):
    with pytest.raises(UserError, match="line 2: `winner` is 'x'"):
        votes(tmp_path, ("p", "x", "y", "x"), model="judge")


def test_what_cannot_be_rated_is_said_plainly(tmp_path):
    rows = [("p", "a|1", "b", "left"), ("q", "b", "a|1", "Tie (bothbad)"), ("p", "top", "b", "model_a")]
    votes(tmp_path, *rows, ("p", "b", "last", "left"), ("p", "x", "y", "tie"))
    found = estimates("d")
    notes = {model: one(found, "elo", model)["note"] for model in ("top", "last", "x", "a|1")}
    assert "unbeaten" in notes["top"] and "never won" in notes["last"] and "not linked" in notes["x"]
    assert "fewer than 5 prompts" in notes["a|1"]
    assert [one(found, "elo", model)["value"] for model in ("top", "a|1")] == [None, approx(1000 + 200 * 0.4771213)]
    assert all(row["low"] is None for row in found if row["metric"] == "elo")


def test_an_anchor_and_a_reference(tmp_path):
    rows = [
        (n, model, "base", "left" if n % 4 < wins else "right")
        for n in range(8)
        for model, wins in (("z", 3), ("a", 1))
    ]
    votes(tmp_path, *rows)
    found = estimates("d", anchor="base")
    assert [one(found, "elo", model)["value"] for model in ("base", "z")] == approx([1000, 1000 + 400 * 0.4771213])
    assert one(found, "win_rate", "z", versus="base")["value"] == 0.75
    assert one(found, "left_share")["value"] == 0.5
    assert one(estimates("d"), "worse_than_reference", "a")["value"] == 0.75
    assert "needs the text" in one(estimates("d", style_control=True), "elo", "z")["note"]


def test_arena_records_with_several_turns(tmp_path, researcher):
    def talk(*texts):
        return [{"role": ("user", "assistant")[index % 2], "content": text} for index, text in enumerate(texts)]

    battles = [
        {"question_id": n, "model_a": "y", "model_b": "x", "winner": winner, "judge": f"user_{n}"}
        | {
            "conversation_a": talk("Hi", f"Hello {n}", "More", "I am Claude."),
            "conversation_b": talk("Hi", "Yo", "More", "No"),
        }
        for n, winner in enumerate(["model_a", "model_a", "model_b"])
    ]
    summary = load("d", write_lines(tmp_path / "a.jsonl", battles))
    assert "Responses that name their model or its maker, which raters will see masked: 3 (y)" in summary.lines()
    row = one(estimates("d"), "elo", "y")
    assert (row["value"], row["items"], row["raters"]) == (approx(1000 + 200 * 0.30103), 1, 3)
    assert "The user went on" in researcher.get(f"/items/{Item.objects.filter(ask='overall')[0].id}/").text


@pytest.mark.parametrize(
    ("model", "text", "expected"),
    [
        ("claude-2", "I'm Claude 2.1, an AI made by Anthropic.", "I'm #, an AI made by #."),
        ("claude-2", "Claude Monet painted it, as Claude Debussy knew.", None),
        ("org/zeta-7b", "This reply is from Zeta-7B. My name is Zeta.", "This reply is from #. My name is #."),
        ("command", "Run the command.", None),
    ],
)
def test_only_self_introductions_are_masked(model, text, expected):
    assert masked(text, model) == (expected or text).replace("#", "[name removed]")


@pytest.mark.parametrize(("fields", "kind"), [({}, "preference"), ({"ask": ["verifiable"]}, "claims")])
@pytest.mark.parametrize("files", [["xy"], ["x", "y"]])
def test_a_responses_table_serves_whichever_study_comes(tmp_path, files, fields, kind):
    for models in files:
        rows = [{"prompt": "p", "model": model, "response": f"The {model} one. Two."} for model in models]
        load("d", write_table(tmp_path / "r.csv", rows))
    assert open_study("d", **fields).slot_set.values("item").distinct().count() == (4 if fields else 1)
    assert Dataset.objects.values_list("kind_name", "provisional").get() == (kind, False)


def test_a_votes_table_says_who_voted_and_only_constant_columns_become_tags(tmp_path):
    vote = {"prompt": "p", "model_a": "x", "model_b": "y", "winner": "left", "topic": "maths"}
    voters = [{"judge": "ann"}, {"judge": "bo", "included": "false"}, {"model": "referee"}]
    summary = load("d", write_table(tmp_path / "v.csv", [vote | own | {"time": n} for n, own in enumerate(voters)]))
    assert summary.remarks["columns left out, as they differ among the votes on one prompt"] == 1
    assert Item.objects.get(ask="").tags == {"topic": "maths"}
    stored = Answer.objects.order_by("id").values_list("source__who", "respondent__name", "respondent__included")
    assert list(stored) == [("people", "ann", True), ("people", "bo", False), ("model", None, None)]


def test_a_batch_of_unnamed_people_that_overlaps_in_part_is_refused(tmp_path):
    left, right, tie = (("p", "x", "y", winner) for winner in ("left", "right", "tie"))
    votes(tmp_path, left, right)
    with pytest.raises(UserError, match="no telling repeats from other people"):
        votes(tmp_path, left, tie)
    assert Answer.objects.count() == 2
    votes(tmp_path, left, right, left, tie)
    assert Answer.objects.count() == 4


def test_a_table_that_lacks_one_column_is_told_which(tmp_path):
    with pytest.raises(UserError, match="Perhaps `winner` is missing"):
        load("d", write_table(tmp_path / "v.csv", [{"prompt": "p", "model_a": "x", "model_b": "y", "won": "left"}]))
