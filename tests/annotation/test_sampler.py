import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest
from msgspec.structs import replace

from annotation.studies import chances, lifecycle, sampler
from annotation.studies.models import Participant, Slot
from benchmarks.store.models import Answer, Item
from tests.support.datasets import load, open_study, solve, write_puzzles, write_table
from tests.support.raters import ScriptedRater


def slots_by_item():
    return Counter(Slot.objects.values_list("item_id", flat=True))


@pytest.mark.parametrize("seed", range(12))
def test_any_study_gets_the_slots_that_it_wants_and_no_more(db, tmp_path, monkeypatch, seed):
    dice = random.Random(seed)
    monkeypatch.setattr(sampler, "SLOTS_A_TRANSACTION", dice.randint(1, 30))
    count, largest = dice.randint(5, 60), dice.choice([1, 4])
    load("d", write_table(tmp_path / "q.csv", [{"id": n, "question": f"Q{n}", "answer": "x"} for n in range(count)]))
    item_ids = list(Item.objects.values_list("id", flat=True))
    bundle_sizes = Counter()
    while item_ids:
        bundle = [item_ids.pop() for _ in range(min(dice.randint(1, largest), len(item_ids)))]
        Item.objects.filter(id__in=bundle).update(bundle=str(bundle[0]))
        bundle_sizes[len(bundle)] += 1
    sample, raters = dice.choice([0, dice.randint(1, count), dice.randint(1, count + 5)]), dice.randint(1, 3)
    study = open_study("d", sample=sample, raters_per_item=raters, seed=seed, checks=0)

    drawn = dict(Slot.objects.values_list("item_id", "chance"))
    size = min(sample or count, count)
    assert size <= len(drawn) < size + largest
    chance_by_size = chances.by_bundle_size(bundle_sizes, size)
    assert size - 1e-9 <= sum(n * bundle_sizes[n] * chance_by_size[n] for n in bundle_sizes) < size + largest
    for item in Item.objects.filter(id__in=drawn):
        assert drawn[item.id] == pytest.approx(chance_by_size[Item.objects.filter(bundle=item.bundle).count()])

    assert sampler.top_up(study, study.protocol) == 0 and slots_by_item() == dict.fromkeys(drawn, raters)
    raised = replace(study.protocol, raters_per_item=raters + 2)
    assert sampler.top_up(study, raised) == 2 * len(drawn)
    Slot.objects.filter(position__gt=dice.randint(raters * len(drawn), Slot.objects.count())).delete()  # a crash
    sampler.top_up(study, raised)
    assert sampler.top_up(study, raised) == 0 and slots_by_item() == dict.fromkeys(drawn, raters + 2)
    assert set(Slot.objects.values_list("item_id", "chance")) == set(drawn.items())
    assert sorted(Slot.objects.values_list("position", flat=True)) == list(range(1, Slot.objects.count() + 1))


@pytest.mark.parametrize("sizes", [[1, 1, 1], [3, 3, 3, 3], [1, 9], [1, 1, 2, 5, 5, 12], [2, 4, 4, 6, 8]])
def test_chances_are_the_shares_of_all_orders(sizes):
    for sample in range(1, sum(sizes) + 2):
        taken = Counter()
        for order in itertools.permutations(sizes):
            taken.update(size for place, size in enumerate(order) if sum(order[:place]) < sample)
        exact = {size: taken[size] / sizes.count(size) / math.factorial(len(sizes)) for size in sizes}
        assert chances.by_bundle_size(Counter(sizes), sample) == pytest.approx(exact, abs=1e-12)


@pytest.mark.parametrize("sample", [10, 4000, 14_990])
def test_the_chances_of_many_bundles_match_a_simulation(sample):
    bundles = Counter({1: 2000, 3: 1000, 10: 1000})
    sizes = np.array(list(bundles.elements()))
    generator = np.random.default_rng(0)
    taken = [np.searchsorted(generator.permutation(sizes).cumsum(), sample) + 1 for _ in range(2000)]
    expected = sum(bundles[size] * chance for size, chance in chances.by_bundle_size(bundles, sample).items())
    assert expected == pytest.approx(np.mean(taken), abs=4 * np.std(taken) / math.sqrt(2000))


def test_a_vote_has_no_chance(db, tmp_path):
    rows = [{"prompt": f"Q{p}", "model": model, "response": f"{model} {p}"} for p in range(4) for model in "ab"]
    load("d", write_table(tmp_path / "r.csv", rows))
    study = open_study("d", votes=6)
    assert sampler.top_up(study, study.protocol) == 0
    assert list(Slot.objects.values_list("chance", flat=True)) == [None] * 6


def test_an_item_keeps_its_chance_when_the_dataset_grows(puzzle_study, tmp_path):
    study = puzzle_study(8, 1, sample=2, raters_per_item=1)
    load("d", write_puzzles(tmp_path / "more", 40, 1))
    lifecycle.revise(study, replace(study.protocol, raters_per_item=2))
    assert list(Slot.objects.values_list("chance", flat=True)) == [0.25] * 4


def test_dropping_unfilled_slots_takes_the_leased_ones_too(puzzle_study):
    link = puzzle_study(1, 1, raters_per_item=3).link
    solve(ScriptedRater(link).start())
    ScriptedRater(link).start()
    [item_id] = slots_by_item()
    sampler.drop_slots([item_id + 1], only_unfilled=False)
    assert Slot.objects.count() == 3
    sampler.drop_slots([item_id], only_unfilled=True)
    assert Slot.objects.get().filled
    sampler.drop_slots([item_id], only_unfilled=False)
    assert not Slot.objects.exists()


def test_reopening_frees_only_the_slots_that_those_answers_filled(puzzle_study):
    link = puzzle_study(2, 1, raters_per_item=2).link
    for _ in range(2):
        solve(solve(ScriptedRater(link).start()))
    answer = Answer.objects.earliest("id")
    sampler.reopen(Answer.objects.filter(id=answer.id))
    assert Slot.objects.get(filled=False, participant=None).item_id == answer.item_id
    assert Participant.objects.get(respondent=answer.respondent).slot_set.count() == 1
    assert solve(ScriptedRater(link).start()).code and not Slot.objects.filter(filled=False)
