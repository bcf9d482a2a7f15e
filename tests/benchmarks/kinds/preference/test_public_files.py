import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks.stats.bradley_terry import Fit, Votes, rank_ranges
from tests.support.datasets import estimates, exported, load, one, read_table


@pytest.mark.django_db
def test_llmfao(data, tmp_path):
    summary = load("l", data / "llmfao")
    assert (summary.answers["Crowd"], summary.answers["GPT-4 as judge"]) == (8931, 2139)
    rows = estimates("l")
    for voters, name in (("Crowd", "crowd"), ("GPT-4 as judge", "gpt4")):
        expected = read_table(data / f"expected/llmfao_{name}_bt.csv")
        assert len(expected) == 59
        for line in expected:
            elo = one(rows, "elo", line["model"], versus=voters)
            assert (elo["value"], elo["answers"]) == (approx(float(line["elo_newton"]), abs=0.01), int(line["votes"]))
    assert one(rows, "elo", "GPT 4", versus="Crowd")["se"] == approx(43.36, abs=0.005)
    assert one(rows, "alpha")["value"] == approx(0.2906, abs=5e-5)
    assert one(rows, "agreement")["value"] == approx(0.4148, abs=5e-5)
    assert [one(rows, f"alt_test_{count}")["value"] for count in ("beaten", "tested")] == [3, 49]

    load("copy", exported("l", tmp_path / "all.csv"))
    for ours, theirs in zip(estimates("copy", style_control=True), estimates("l", style_control=True), strict=True):
        assert ours == approx(theirs)


def test_standard_errors_without_the_small_sample_factor(data):
    votes = pd.read_csv(data / "llmfao/crowd-comparisons.csv")
    expected = pd.read_csv(data / "expected/llmfao_crowd_bt.csv", index_col="model").sort_index()
    first, second = (expected.index.get_indexer(votes[side]) for side in ("left", "right"))
    fit = Fit(Votes(first, second, votes.winner.map({"left": 1, "right": 0, "tie": 0.5}).to_numpy(), 59))
    rater, prompt = votes.worker.to_numpy(), votes.prompt.to_numpy()
    assert np.sqrt(fit.variance(np.arange(len(votes)))) == approx(expected.se_sandwich.to_numpy(), abs=1e-3)
    two_way = np.sqrt(fit.variance(rater) + fit.variance(prompt) - fit.variance(rater * 100 + prompt))
    assert two_way == approx(expected.se_twoway_rater_prompt.to_numpy(), abs=1e-3)
    low, high = (expected.elo_newton.to_numpy() + sign * 1.959964 * two_way for sign in (-1, 1))
    best, worst = rank_ranges(low[:, None] > high)
    assert (best.tolist(), worst.tolist()) == (expected.best_rank_twoway.tolist(), expected.worst_rank_twoway.tolist())
