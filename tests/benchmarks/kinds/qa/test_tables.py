import pytest

from annotation.datasets import reporting
from benchmarks.analysis.overview import build_overview
from benchmarks.errors import UserError
from benchmarks.kinds.deriving import derive
from benchmarks.output import formats
from benchmarks.store.models import Item
from tests.support.datasets import FIXTURES, estimates, load, one, write_lines, write_table

pytestmark = pytest.mark.django_db


def starter(tmp_path, answers, name="d"):
    load(name, FIXTURES / "questions/starter/questions.csv", write_table(tmp_path / "a.csv", answers))


def test_the_majority_counts_spellings_together_and_splits_ties(tmp_path):
    said = {"q7": ["Mercury", "quicksilver", "lead"], "q1": ["A", "B"], "q15": ["41", "41.0", "42"]}
    answers = [{"item": item, "answer": a, "rater": n} for item, own in said.items() for n, a in enumerate(own)]
    starter(tmp_path, [*answers, {"item": "q1", "answer": "B", "model": "m"}])
    rows = estimates("d")
    assert one(rows, "majority_accuracy", "people")["value"] == 0.5 and one(rows, "open_ties")["value"] == 1
    assert one(rows, "majority_gap", "m")["value"] == 0.5
    assert one(rows, "chance")["value"] == pytest.approx(0.25 / 3)


def test_a_models_p_ik_is_set_against_its_share_of_right_samples(tmp_path):
    said = {"q1": ("BBBA", 0.75), "q2": ("BBBA", 0.5)}
    starter(
        tmp_path,
        [
            {"item": item, "model": "m", "sample": n, "answer": letter, "confidence_before": "" if n else before}
            for item, (letters, before) in said.items()
            for n, letter in enumerate(letters)
        ],
    )
    rows = estimates("d")
    assert [one(rows, f"{metric}_before")["value"] for metric in ("ece", "brier", "auroc")] == [0.125, 0.25**2 / 2, 1]


def test_the_gold_document_moves_and_each_length_gets_its_curve(tmp_path):
    def record(number, length):
        documents = [{"title": f"T{n}", "text": f"text {n}", "isgold": n == 1} for n in range(length)]
        return {"question": f"Q{number}", "answers": ["gold"], "ctxs": documents}

    load("nq", write_lines(tmp_path / "nq.jsonl", [record(n, 3 + 2 * (n % 2)) for n in range(8)]))
    derive("d", "positions", "nq", {"positions": "1,3"})
    moved = Item.objects.get(dataset__name="d", key="nq-0@3")
    assert [title for title, _ in moved.content["documents"]] == ["T0", "T2", "T1"]
    answers = [{"item": f"nq-{n}@{at}", "answer": "Gold!" if at == 1 else "x"} for n in range(8) for at in (1, 3)]
    load("d", write_table(tmp_path / "a.csv", answers), model="m")
    rows = estimates("d")
    for ask in ("among_3", "among_5"):
        curve = [one(rows, "accuracy_at_position", "m", at, ask=ask) for at in "13"]
        assert [(row["value"], row["items"]) for row in curve] == [(1, 4), (0, 4)]
    with pytest.raises(UserError, match="no position 4 among 3"):
        derive("e", "positions", "nq", {"positions": "4"})


def test_recast_questions_keep_their_truth_and_their_family():
    load("d", FIXTURES / "questions/starter/questions.csv")
    for recipe in ("true-false", "none-of-the-above"):
        derive("d", recipe, "d", {})
    for original in Item.objects.filter(content__has_key="choices").exclude(key__contains="@"):
        variants = {item.key.partition("@")[2]: item for item in Item.objects.filter(family=original.family)}
        [right] = original.solution["answers"]
        assert variants["true"].content["proposed"] == right != variants["false"].content["proposed"]
        assert variants["false"].solution["answers"] == ["False"]
        choices = variants["none"].content["choices"]
        assert variants["none"].solution["answers"] == [right if right in choices else "None of the above"]
    with pytest.raises(UserError, match="holds nothing"):
        derive("e", "positions", "d", {})


def test_the_overview_lines_up_people_and_models_across_datasets(tmp_path):
    for name, answer in (("first", "B"), ("second", "A")):
        people = {"item": "q1", "answer": "B", "people": f"study of {name}", "rater": "r"}
        starter(tmp_path, [people, {"item": "q1", "answer": answer, "model": "m"}], name)
    report = build_overview([], reporting.build)
    rows = list(report.records())
    assert [one(rows, "gap", "m", name, versus="People")["value"] for name in ("first", "second")] == [0, -1]
    assert b"| Dataset | People (1) | m (1) | Chance |" in formats.render(report, "md")


def test_a_run_that_only_failed_is_not_said_to_lack_a_grader(tmp_path):
    starter(tmp_path, [{"item": "q1", "model": "m", "answer": "", "status": "failed"}])
    assert "no grader" not in one(estimates("d"), "accuracy")["note"]
