import krippendorff
import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from sklearn.metrics import cohen_kappa_score, f1_score

from benchmarks.stats.agreement import alpha, kappa, macro_f1
from benchmarks.stats.intervals import jackknife, tally
from benchmarks.stats.prediction_powered import prediction_powered


@pytest.mark.parametrize("seed", range(20))
def test_alpha_kappa_and_f1_agree_with_other_packages(seed):
    random = np.random.default_rng(seed)
    labels, items = random.integers(2, 6), random.integers(15, 60)
    truth = random.integers(0, labels, items)
    ratings = np.where(random.random((5, items)) < 0.5, truth, random.integers(0, labels, (5, items)))
    given = random.random(ratings.shape) > 0.4
    votes = tally(np.nonzero(given)[1], ratings[given], labels, items)
    theirs = krippendorff.alpha(np.where(given, ratings, np.nan), level_of_measurement="nominal")
    assert alpha(votes, np.arange(items)).value == approx(theirs)

    first, second = ratings[:2, given[0] & given[1]]
    cells = np.bincount(first * labels + second, minlength=labels**2)
    assert kappa(cells) == approx(cohen_kappa_score(first, second))
    assert macro_f1(cells) == approx(f1_score(first, second, average="macro"))


def test_alpha_is_undefined_without_variation():
    undefined = alpha(np.array([[3, 0], [2, 0]]), np.arange(2))
    assert np.isnan(undefined.value) and undefined.note


def claims(random, responses):
    cluster = np.repeat(np.arange(responses), random.integers(2, 12, responses))
    truth = random.random(len(cluster)) < expit(0.8 + random.normal(0, 1, responses)[cluster])
    # The judge is lenient, and worse on some responses than on others.
    slips = random.random(len(cluster)) < expit(np.where(truth, -3, -1) + random.normal(0, 0.7, responses)[cluster])
    return cluster, truth, truth ^ slips


@pytest.mark.parametrize("rated", [20, 60])
def test_the_prediction_powered_interval_covers_with_clustered_claims(rated):
    random = np.random.default_rng(0)
    share = claims(random, 300_000)[1].mean()
    covered, savings = [], []
    for _ in range(1000):
        cluster, truth, judge = claims(random, 300)
        interval, saved = prediction_powered(np.where(cluster < rated, truth, np.nan), judge * 1.0, cluster)
        covered.append(interval.low <= share <= interval.high)
        savings.append(saved)
    assert 0.92 <= np.mean(covered) <= 0.98
    assert np.median(savings) > 2 * rated


def test_the_interval_of_kappa_covers_with_clustered_claims():
    random = np.random.default_rng(0)

    def cells(responses):
        cluster, truth, judge = claims(random, responses)
        return tally(cluster, 2 * truth + judge, 4)

    target = kappa(cells(300_000).sum(axis=0))
    intervals = [jackknife(kappa, cells(50)) for _ in range(1000)]
    assert 0.92 <= np.mean([interval.low <= target <= interval.high for interval in intervals]) <= 0.98
