import krippendorff
import numpy as np
import pytest
from pytest import approx
from scipy.stats import kendalltau, spearmanr
from sklearn.metrics import cohen_kappa_score

from benchmarks.stats import scales
from benchmarks.stats.agreement import alternative_annotator
from benchmarks.stats.intervals import tally


def scores(random, quality, points, raters=1):
    """From 0, with a row for each rater."""
    return (quality + random.normal(0, 0.7, (raters, len(quality)))).round().clip(0, points - 1).astype(int)


@pytest.mark.parametrize("seed", range(15))
def test_alpha_kappa_and_rank_correlations_agree_with_other_packages(seed):
    random = np.random.default_rng(seed)
    points, items = random.integers(2, 10), random.integers(15, 300)
    ratings = scores(random, random.uniform(0, points - 1, items), points, raters=4)
    given, cluster = random.random(ratings.shape) > 0.4, np.arange(items)
    votes = tally(np.nonzero(given)[1], ratings[given], points, items)
    theirs = krippendorff.alpha(np.where(given, ratings, np.nan), level_of_measurement="ordinal")
    assert scales.ordinal_alpha(votes, cluster).value == approx(theirs)

    judge, people = ratings[0], ratings[1:].mean(axis=0)
    assert scales.spearman(judge, people, cluster).value == approx(spearmanr(judge, people).statistic)
    assert scales.kendall(judge, people, cluster).value == approx(kendalltau(judge, people).statistic)
    cells = np.bincount(judge * points + ratings[1], minlength=points**2)
    theirs = cohen_kappa_score(judge, ratings[1], labels=range(points), weights="quadratic")
    assert scales.weighted_kappa(cells) == approx(theirs)


def test_ordinal_alpha_is_undefined_without_variation():
    undefined = scales.ordinal_alpha(np.array([[0, 3, 0], [0, 2, 0]]), np.arange(2))
    assert np.isnan(undefined.value) and undefined.note


@pytest.mark.parametrize("seed", range(5))
def test_intervals_stay_on_the_scale_however_few_the_essays(seed):
    random = np.random.default_rng(seed)
    for _ in range(100):
        item = np.arange(random.integers(2, 6))
        first, second = random.integers(1, 5, (2, len(item))).astype(float)
        mean = scales.mean_score(first, item, item, None, low=1, high=4)
        gap = scales.score_difference(first - second, item, item, None, span=3)
        assert mean.value == approx(first.mean()) and gap.value == approx(first.mean() - second.mean())
        assert 1 <= mean.low <= mean.value <= mean.high <= 4 and mean.low < mean.high
        assert -3 <= gap.low <= gap.value <= gap.high <= 3 and gap.low < gap.high


@pytest.mark.parametrize(("essays", "level"), [(5, 1.5), (10, 3), (30, 1.5), (30, 3.3), (100, 2)])
def test_the_intervals_of_mean_scores_and_their_differences_cover(essays, level):
    random = np.random.default_rng(0)

    def two_writers(count):
        ease = random.normal(level, 0.6, count)
        return [1 + scores(random, ease - lag, 4, raters=2).mean(axis=0) for lag in (0, 0.5)]

    first, second = two_writers(400_000)
    true_mean, true_gap = first.mean(), (first - second).mean()
    item, covered = np.arange(essays), []
    for _ in range(600):
        first, second = two_writers(essays)
        mean = scales.mean_score(first, item, item, None, low=1, high=4)
        gap = scales.score_difference(first - second, item, item, None, span=3)
        covered.append([mean.low <= true_mean <= mean.high, gap.low <= true_gap <= gap.high])
    assert np.mean(covered, axis=0) == approx(0.955, abs=0.035)


def test_the_intervals_of_alpha_and_of_the_rank_correlations_cover():
    random = np.random.default_rng(0)

    def estimates(items):
        cluster = np.arange(items) // 2
        quality = random.normal(2, 0.8, items)[cluster] + random.normal(0, 0.6, items)
        judge, *people = scores(random, quality, 5, raters=4)
        votes = tally(np.tile(np.arange(items), 3), np.concatenate(people), 5)
        mean = np.mean(people, axis=0)
        correlations = [correlation(judge, mean, cluster) for correlation in (scales.spearman, scales.kendall)]
        return np.array([(i.value, i.low, i.high) for i in (scales.ordinal_alpha(votes, cluster), *correlations)]).T

    truth = estimates(100_000)[0]
    covered = [(low <= truth) & (truth <= high) for _, low, high in (estimates(80) for _ in range(400))]
    assert np.mean(covered, axis=0) == approx(0.95, abs=0.03)


def test_a_judge_near_the_raters_mean_beats_them_on_a_scale_though_it_matches_nobody():
    item, rater = np.repeat(np.arange(40), 3), np.tile(np.arange(3), 40)
    score = np.tile([0, 0, 4], 40)
    assert alternative_annotator(item, rater, score, np.full(120, 1.0), 0.1, on_scale=True).beaten == 3
    assert alternative_annotator(item, rater, score, np.full(120, 1), 0.1).beaten == 1
    assert alternative_annotator(item, rater, score, np.full(120, np.nan), 0.1, on_scale=True).beaten == 0
