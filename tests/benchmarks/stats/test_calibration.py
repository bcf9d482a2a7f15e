import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from benchmarks.stats.calibration import auroc, bins, ece, ece_floor

answers = st.lists(st.tuples(st.integers(0, 10), st.booleans()), min_size=2, max_size=200)


@given(answers)
def test_equal_confidences_share_a_bin_and_auroc_is_scikit_learns(given):
    confidence, right = (np.array(column) for column in zip(*given, strict=True))
    groups = bins(confidence / 10)
    assert groups.max() < 10 and len(set(zip(confidence, groups, strict=True))) == len(set(confidence))
    if 0 < right.sum() < len(right):
        assert auroc(confidence, right, np.arange(len(right))).value == pytest.approx(roc_auc_score(right, confidence))


@pytest.mark.parametrize(("size", "low"), [(100, 0.25), (1000, 0.25), (100, 0.9)])
def test_the_floor_is_what_perfect_calibration_gives(size, low):
    chance = np.random.default_rng(1)
    confidence = chance.uniform(low, 1, size)
    simulated = np.mean([ece(confidence, chance.random(size) < confidence) for _ in range(500)])
    assert ece_floor(confidence) == pytest.approx(simulated, rel=0.04)


def test_the_auroc_interval_covers_with_new_raters_and_items():
    chance, item, rater = np.random.default_rng(2), *np.divmod(np.arange(60 * 20), 20)

    def draw():
        ease = chance.normal(0, 1, 60)[item] + chance.normal(0, 0.5, 20)[rater] + chance.logistic(size=len(item))
        return auroc(ease + chance.normal(0, 1, 20)[rater] + chance.normal(0, 2, len(item)), ease > 0, item, rater)

    found = [draw() for _ in range(400)]
    truth = np.mean([interval.value for interval in found])
    assert 0.92 <= np.mean([interval.low <= truth <= interval.high for interval in found]) <= 0.98
