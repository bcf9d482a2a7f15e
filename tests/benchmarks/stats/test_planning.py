import numpy as np
import pytest
from pytest import approx
from scipy.special import expit

from benchmarks.stats.intervals import difference, proportion
from benchmarks.stats.planning import Spread, precision, spread_of


def study(random, items, raters_per_item, raters, logit=1.5):
    item = np.repeat(np.arange(items), raters_per_item)
    rater = np.concatenate([random.choice(raters, raters_per_item, replace=False) for _ in range(items)])
    effects = (
        random.normal(0, 1, items)[item // 3]
        + random.normal(0, 0.5, items)[item]
        + random.normal(0, 0.5, raters)[rater]
    )
    return 1.0 * (random.random(len(item)) < expit(logit + effects)), item, item // 3, rater


@pytest.mark.parametrize("size", [(480, 8, 274), (300, 15, 15), (60, 3, 12), (999, 1, 50)])
def test_a_pilot_predicts_the_interval_within_a_fifth(size):
    random = np.random.default_rng(0)
    intervals = [proportion(*study(random, *size)) for _ in range(100)]
    actual = np.mean([(interval.high - interval.low) / 2 for interval in intervals])
    predicted = [precision(spread_of(*study(random, 300, 10, 80)), *size)[0] for _ in range(40)]
    assert np.mean([value == approx(actual, rel=0.2) for value in predicted]) >= 0.8
    assert np.median(predicted) == approx(actual, rel=0.1)


def test_the_smallest_gap_is_found_about_four_times_in_five():
    random, ids = np.random.default_rng(0), np.arange(400)
    _, gap = precision(Spread(0.6, item=0, rater=0), 400, 1, 400)
    differences = (random.random((1000, 400)) < 0.6) * 1.0 - (random.random((1000, 400)) < 0.6 - gap)
    assert np.mean([difference(row, ids, ids).low > 0 for row in differences]) == approx(0.8, abs=0.05)
