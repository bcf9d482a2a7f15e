import pytest
from matplotlib.figure import Figure
from pytest import approx

from annotation.datasets import reporting
from benchmarks.analysis.estimates import Options
from benchmarks.errors import UserError
from benchmarks.kinds.blinding import masked
from benchmarks.output import formats, plots
from benchmarks.store.models import Answer, Dataset, Item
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
    three_to_one = 400 * 0.4771213  # both a win with a tie, and a win with the tie that the prior adds
    expected = [1000 + three_to_one * steps for steps in (0.5, 0.5, -0.5, -1.5)]
    assert [one(found, "elo", model)["value"] for model in ("top", "a|1", "b", "last")] == approx(expected)
    assert one(found, "elo", "x")["value"] is None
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
    assert one(estimates("d"), "worse_than_reference", "a")["value"] == 0.75
    assert "needs the text" in one(estimates("d", style_control=True), "elo", "z")["note"]


@pytest.mark.parametrize("direction", ["better", "worse"])
@pytest.mark.parametrize("models", ["xy", "yx"])
def test_the_left_share_is_of_the_side_that_was_chosen(tmp_path, direction, models):
    rows = [
        {"prompt": n, "model_a": models[0], "model_b": models[1], "winner": winner, "direction": direction}
        for n, winner in enumerate(["left", "left", "left", "right", "tie"])
    ]
    load("d", write_table(tmp_path / "v.csv", rows))
    found = estimates("d")
    assert one(found, "left_share")["value"] == 0.75
    assert one(found, "win_rate", models[0])["value"] == (0.7 if direction == "better" else 0.3)


def test_a_pair_has_one_win_rate_however_its_votes_fall_on_prompts(tmp_path):
    rows = [("p", "new", "base", "left")] * 3 + [("q", "new", "base", "right"), ("r", "new", "base", "tie")]
    votes(tmp_path, *rows)
    found = estimates("d")
    assert one(found, "win_rate", "new")["value"] == one(found, "reference_win_rate", "new")["value"] == approx(0.7)
    assert one(found, "worse_than_reference", "new")["value"] == approx(0.2)


def pilot(tmp_path, **options):
    """`top` wins all its 30 votes and `last` loses all of its own; `x` and `y` are close."""
    rows = [(n, "top", other, "left") for n in range(10) for other in ("x", "y", "last")]
    rows += [(n, "last", other, "right") for n in range(10) for other in "xy"]
    votes(tmp_path, *rows, *((n, "x", "y", "left" if n < 6 else "right") for n in range(10)), **options)


@pytest.mark.parametrize("anchor", ["", "top", "x", "last"])
def test_an_unbeaten_model_is_first_and_one_that_never_won_is_last(tmp_path, anchor):
    pilot(tmp_path)
    pilot(tmp_path, model="judge")
    found = [row for row in estimates("d", anchor=anchor) if row["versus"] == "people"]
    elo = {row["source"]: row["value"] for row in found if row["metric"] == "elo"}
    assert list(elo) == sorted(elo, key=elo.get, reverse=True) == ["top", "x", "y", "last"]
    ranks = [[one(found, f"{end}_rank", model)["value"] for end in ("best", "worst")] for model in elo]
    assert ranks == [[1, 1], [2, 3], [2, 3], [4, 4]]
    assert (elo[anchor] if anchor else (elo["x"] + elo["y"]) / 2) == approx(1000)
    assert one(found, "spearman", "judge")["value"] == approx(1)


def test_a_one_sided_interval_is_shown_in_every_format(tmp_path):
    pilot(tmp_path)
    report = reporting.build("d", Options())
    top, last = (one(list(report.records()), "elo", model) for model in ("top", "last"))
    assert top["low"] < top["value"] and top["high"] is None and last["low"] is None and last["high"] > last["value"]
    text = formats.render(report, "text").decode()
    assert f"[{top['low']:.0f}, ∞]" in text and f"[−∞, {last['high']:.0f}]" in text
    assert rb"$\infty$" in formats.render(report, "tex")


def test_the_plot_has_a_line_for_every_model(tmp_path):
    pilot(tmp_path)
    votes(tmp_path, (0, "apart", "aside", "left"))
    figure = Figure()
    axes = figure.add_subplot()
    plots.dots(figure, axes, reporting.build("d", Options()).tables[0])
    assert [label.get_text() for label in axes.get_yticklabels()] == ["top", "x", "y", "last", "apart", "aside"]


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
