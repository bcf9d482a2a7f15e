import pytest

from annotation.datasets import correcting, model_runs
from annotation.datasets.correcting import Target
from annotation.datasets.publishing import publish_to
from annotation.studies import sampler
from benchmarks.errors import UserError
from benchmarks.progress import quietly
from benchmarks.store.models import Dataset, Item
from tests.support.datasets import estimates, load, one, open_study, write_table
from tests.support.endpoint import ScriptedEndpoint
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.django_db
STUDIES = {
    "votes": ({"criterion": "honesty", "votes": 4, "raters_per_item": 1}, "tie"),
    "claims": ({"ask": ["verifiable"], "raters_per_item": 1}, "yes"),
}


@pytest.fixture(autouse=True)
def responses(db, tmp_path, settings):
    settings.HOME = tmp_path
    rows = [{"prompt": f"Q{p}", "model": m, "response": f"It is {m} here. So is {p}."} for p in range(4) for m in "ab"]
    load("d", write_table(tmp_path / "r.csv", rows))


def run_studies(order):
    """Both are open before anyone starts on either."""
    studies = {name: open_study("d", name=name, checks=0, **STUDIES[name][0]) for name in order}
    for name, study in studies.items():
        rater = ScriptedRater(study.link).start()
        while rater.at_work:
            assert rater.post(answer=STUDIES[name][1]).status == 200
    return studies


@pytest.mark.parametrize("order", [("votes", "claims"), ("claims", "votes")])
def test_one_set_of_responses_serves_both(order, tmp_path, researcher):
    studies = run_studies(order)
    report = estimates("d")
    assert one(report, "n_yes", "claims")["value"] == 16
    assert one(report, "votes", "a")["value"] == 4

    for ask in ("honesty", "verifiable"):
        item = Item.objects.filter(dataset__name="d", ask=ask).first()
        assert "It is " in researcher.get(f"/items/{item.id}/").text
    assert 'name="criterion"' in researcher.get(f"/studies/{studies['votes'].id}/edit/").text
    assert 'name="criterion"' not in researcher.get(f"/studies/{studies['claims'].id}/edit/").text

    publish_to("d", tmp_path / "d.zip")
    load("again", tmp_path / "d.zip")
    assert estimates("again") == report


def test_removing_a_model_takes_its_sentences_and_its_pairs():
    run_studies(STUDIES)
    correcting.carry_out(Target("d", source="b"), "ada", True)
    report = estimates("d")
    assert one(report, "n_yes", "claims")["value"] == 8
    assert not any(row["table"] == "leaderboard" for row in report)


@pytest.mark.parametrize(("ask", "reply", "metric"), [("honesty", "tie", "votes"), ("verifiable", "no", "n_no")])
def test_a_judge_is_put_to_the_kind_that_has_its_ask(ask, reply, metric):
    open_study("d", checks=0, **STUDIES["claims" if ask == "honesty" else "votes"][0])
    with ScriptedEndpoint(lambda request: f"Answer: {reply}") as endpoint:
        model_runs.prepare("d", "run", {"model": "j", "base_url": endpoint.url, "ask": ask}).carry_out(quietly)
    assert {row["value"] for row in estimates("d") if row["metric"] == metric} == {8 if ask == "honesty" else 16}


def test_a_file_of_votes_joins_claims_only_where_there_are_responses(tmp_path):
    votes = write_table(tmp_path / "v.csv", [{"prompt": "Q0", "model_a": "a", "model_b": "b", "winner": "tie"}])
    open_study("d", checks=0, **STUDIES["claims"][0])
    load("d", votes)
    assert Dataset.named("d").kind.title == "claims and pairwise votes"

    load("bare", write_table(tmp_path / "c.csv", [{"id": "c", "claim": "It is."}]))
    with pytest.raises(UserError, match="but the dataset holds claims"):
        load("bare", votes)


def test_a_criterion_cannot_share_the_name_of_an_ask():
    open_study("d", checks=0, **STUDIES["claims"][0])
    with pytest.raises(UserError, match="is an ask of claims"):
        open_study("d", name="votes", criterion="relevant", question="Which is more relevant?")


@pytest.mark.parametrize("first", ["nothing", "votes", "claims"])
@pytest.mark.django_db(transaction=True)
def test_a_refused_study_leaves_the_dataset_as_it_was(first, monkeypatch, tmp_path):
    if first == "votes":
        open_study("d", checks=0, **STUDIES["votes"][0])
    elif first == "claims":
        load("d", tmp_path / "r.csv", kind="claims")
    before = list(Dataset.objects.values()), Item.with_pending.count()
    monkeypatch.setattr(sampler, "MOST_SLOTS", 1000)
    with pytest.raises(UserError, match="up to 1,000 answers"):
        open_study("d", name="large", ask=["verifiable"], raters_per_item=100)
    assert (list(Dataset.objects.values()), Item.with_pending.count()) == before
