import json

import pytest
from pytest import approx

from annotation.quality.adjudication import adjudicate
from benchmarks.errors import UserError
from benchmarks.store.models import Item
from tests.support.datasets import estimates, exported, load, one, open_study, write_table

pytestmark = pytest.mark.django_db


@pytest.fixture
def add(tmp_path):
    def add_table(rows, **options):
        path = write_table(tmp_path / f"{len(list(tmp_path.iterdir()))}.csv", rows)
        return load("d", path, **options)

    return add_table


def survives_export(tmp_path):
    load("copy", tmp_path / "0.csv", exported("d", tmp_path / "export.csv"))
    return estimates("copy") == estimates("d")


def test_a_claim_that_two_extractors_wrote_is_rated_once(add, tmp_path):
    rows = [("a1", "A", "Same."), ("b1", "B", "Same."), ("b2", "B", "Other.")]
    add([{"id": f"{n}{i}", "extractor": e, "claim": c, "sentence": f"S{n}."} for n in range(3) for i, e, c in rows])
    assert open_study("d", raters_per_item=1).slot_set.count() == 6
    labels = {"0b1": "Yes", "1a1": "TRUE", "2b1": "no", "0b2": "no", "1b2": "no", "2b2": ""}
    add([{"item": item, "ask": "entailed", "answer": label} for item, label in labels.items()], people="p")
    rows = estimates("d")
    assert [one(rows, "entailment", name)["value"] for name in "AB"] == approx([2 / 3, 2 / 5])
    assert one(rows, "gap", "A", versus="B")["value"] == approx(2 / 3 - 2 / 5)
    assert survives_export(tmp_path)


def test_a_label_must_be_readable_and_say_what_it_answers(add):
    add([{"id": "c", "claim": "X."}])
    with pytest.raises(UserError, match="line 2: it is not clear which question"):
        add([{"item": "c", "answer": "yes"}], people="p")
    with pytest.raises(UserError, match=r"line 2: 'perhaps' is not one of .* yes or no"):
        add([{"item": "c", "ask": "entailed", "answer": "perhaps"}], people="p")


def test_responses_are_split_and_scored_by_model(add, tmp_path):
    responses = {"long": "1. Cats purr. Dogs bark.\n\nBe kind.", "short": "No idea."}
    add([{"prompt": "Pets?", "model": model, "response": text} for model, text in responses.items()], kind="claims")
    keys = {item.content["text"]: item.key for item in Item.objects.filter(content__type="sentence")}
    assert list(keys) == ["1. Cats purr.", "Dogs bark.", "Be kind.", "No idea."]
    outputs = [
        ('["Cats purr", "Cats purr", "Cats exist"]', ""),
        ("", "Cannot be disambiguated"),
        ("", "failed"),
        ("[]", ""),
    ]
    add(
        [
            {"item": key, "extractor": "E", "claims": c, "status": s}
            for key, (c, s) in zip(keys.values(), outputs, strict=True)
        ]
    )
    claims = Item.objects.filter(content__type="claim").values_list("key", flat=True)
    labels = [
        {"item": key, "answer": label}
        for key, label in zip(claims, ["Supported", "Insufficient Information"], strict=True)
    ]
    add(labels + [{"item": key, "answer": "True"} for key in keys.values()], people="p")
    rows = estimates("d")
    assert one(rows, "response_supported")["value"] == 0.5
    assert [one(rows, "claims_per_response", model)["value"] for model in responses] == [2, 0]
    counted = ("true_positives", "false_negatives", "sentences_ambiguous", "sentences_failed")
    assert [one(rows, metric, "E")["value"] for metric in counted] == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("verifiable", "label", "cell"),
    [
        ("yes", "explicit", "true_positives"),
        ("yes", "implicit", "true_positives"),
        ("yes", "no", "false_negatives"),
        ("no", "explicit", "false_positives"),
        ("no", "implicit", "true_negatives"),
        ("no", "no", "true_negatives"),
    ],
)
def test_each_cell_of_element_coverage(add, tmp_path, verifiable, label, cell):
    add(
        [
            {"id": "c", "sentence": "S.", "extractor": "E", "claim": "C."},
            {"id": "-", "sentence": "S.", "extractor": "Mute"},
        ]
    )
    add([{"sentence": "S.", "element": "Part.", "verifiable": verifiable}])
    [slot] = open_study("d", ask=["covered"], raters_per_item=1).slot_set.all()
    add([{"item": slot.item.key, "ask": "covered", "answer": label}], people="p")
    rows = [row for row in estimates("d") if row["table"] == "element_coverage" and row["metric"].endswith("tives")]
    ones = {(row["source"], row["metric"]) for row in rows if row["value"]}
    assert ones == {("E", cell), ("Mute", "false_negatives" if verifiable == "yes" else "true_negatives")}
    assert survives_export(tmp_path)


@pytest.mark.parametrize(
    ("number", "labels", "desirable"),
    [(1, "0", 1), (2, "111", 1), (3, "110", 0), (4, "101", 1), (5, "100", 0), (6, "01", 0), (7, "00", 1)],
)
def test_each_type_of_decontextualization(add, tmp_path, number, labels, desirable):
    add([{"id": "c", "sentence": "It won.", "extractor": "E", "claim": "The team won.", "evidence": "own"}])
    add([{"item": "c", "full_claim": "The [team] won" if number == 1 else "The team won in 1990.", "evidence": "full"}])
    asks = ("supported", "full_supported", "cross_supported")
    answers = [
        {"item": "c", "ask": ask, "answer": ("insufficient", "supported")[int(bit)]}
        for ask, bit in zip(asks, labels, strict=False)
    ]
    add(answers, people="p")
    rows = estimates("d")
    assert [n for n in range(1, 8) if one(rows, f"type_{n}")["value"]] == [number]
    assert one(rows, "desirable")["value"] == desirable
    assert survives_export(tmp_path)
    if number > 1:
        shown = {s.item.ask: s.item.content for s in open_study("d", ask=["decontextualized"]).slot_set.all()}
        assert [(len(shown[ask]["text"]), *shown[ask]["evidence"]) for ask in asks] == [
            (13, "own"),
            (21, "full"),
            (21, "own"),
        ]


def test_a_judge_is_tested_against_raters_and_extends_their_labels(add):
    add([{"id": n, "claim": f"C{n}", "evidence": json.dumps(["e"])} for n in range(200)])

    def label(n, slips):
        return "yes" if (n % 3 > 0) ^ slips else "no"

    rows = [
        {
            "item": n,
            "people": "p",
            "rater": rater,
            "answer": label(n, n % 10 == rater),
            "confidence": int(n % 10 != rater),
        }
        for n in range(60)
        for rater in range(3)
    ]
    rows += [{"item": n, "model": "good", "answer": f"Let me see.\nAnswer: **{label(n, False)}**"} for n in range(200)]
    rows += [{"item": n, "model": "bad", "answer": "yes" if n else "Hmm"} for n in range(200)]
    add([row | {"ask": "entailed"} for row in rows])
    found = estimates("d")
    assert one(found, "alpha")["value"] < one(found, "alpha_confident")["value"] == 1
    assert [one(found, "alt_test_winning_rate", judge)["note"] for judge in ("good", "bad")] == [
        "passes",
        "does not pass",
    ]
    assert one(found, "confusion_no_as_nothing", "bad")["value"] == 1
    assert one(found, "ppi", "good")["value"] == approx(133 / 200, abs=1e-3)
    assert one(found, "ppi_labels_saved", "good")["value"] == approx(140, abs=5)


def test_a_bare_claim_keeps_its_model_as_a_tag_and_cannot_be_entailed(add):
    add([{"id": "c", "claim": "X.", "model": "writer"}])
    assert Item.objects.get(key="c").tags == {"model": "writer"}
    assert open_study("d").rules.protocol.ask == ["supported"]
    with pytest.raises(UserError, match="which `entailed` needs"):
        open_study("d", name="other", ask=["entailed"])


@pytest.mark.parametrize(
    ("source", "ask"),
    [({"question": "Q?"}, "supported"), ({"sentence": "X, Y."}, "entailed"), ({"response": "X. Y."}, "entailed")],
)
def test_entailed_is_the_default_where_claims_have_a_source(add, source, ask):
    add([{"id": "c", "claim": "X.", "extractor": "E"} | source])
    assert open_study("d").rules.protocol.ask == [ask]


def test_a_ruling_does_not_overrule_people_who_agree(add):
    add([{"id": "c", "claim": "X."}])
    for people, labels in (("split", ["supported", "refuted"]), ("agreed", ["supported"] * 2)):
        add([{"item": "c", "rater": n, "answer": label} for n, label in enumerate(labels)], people=people)
    item = Item.objects.get(ask="supported")
    adjudicate(item.dataset, item.id, "refuted", 1)
    assert [one(estimates("d"), "n_refuted", people)["value"] for people in ("split", "agreed")] == [1, 0]
