import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.stats import auditing
from benchmarks.stats.intervals import proportion


@given(st.integers(3, 500), st.lists(st.integers(1, 300), min_size=1, max_size=3))
def test_a_sample_is_shared_out_whole_and_reaches_each_stratum(size, populations):
    counts = auditing.allocate(size, populations, [0.15, 0.5, 0.5][: len(populations)])
    assert sum(counts) == min(size, sum(populations))
    assert all(1 <= count <= population for count, population in zip(counts, populations, strict=True))


def test_marking_everything_gives_the_plain_interval():
    marks, items = np.arange(60) % 3 > 0, np.arange(60)
    scores, unseen = auditing.corrected(marks.astype(float), np.ones(60))
    assert unseen == pytest.approx(0)
    assert auditing.share(scores, items, items, None, 0)[:4] == pytest.approx(proportion(marks * 1.0, items, items)[:4])


def test_a_stratum_without_a_seen_error_still_has_variance():
    marks = np.where(np.arange(1000) < 50, 1.0, np.nan)
    scores, unseen = auditing.corrected(marks, np.full(1000, 0.05))
    interval = auditing.share(scores, np.arange(1000), np.arange(1000), None, unseen / 1000)
    assert interval.value == interval.high == 1 and 0.93 < interval.low < 0.97


def audited(chance, truth, missed, passed, size):
    """Corrected scores, and their unseen variance, under a rule that errs at these rates."""
    graded = np.where(truth, chance.random(len(truth)) > missed, chance.random(len(truth)) < passed)
    strata = [np.flatnonzero(graded), np.flatnonzero(~graded)]
    scores, unseen = np.empty(len(truth)), 0
    for stratum, count in zip(strata, auditing.allocate(size, list(map(len, strata)), [0.15, 0.5]), strict=True):
        marks = np.where(chance.permutation(len(stratum)) < count, truth[stratum], np.nan)
        scores[stratum], each = auditing.corrected(marks, np.full(len(stratum), count / len(stratum)))
        unseen += each * len(stratum) / len(truth) ** 2
    return scores, unseen


@pytest.mark.parametrize(("missed", "passed", "size"), [(0.1, 0.02, 200), (0.3, 0.1, 60), (0.02, 0, 100)])
def test_intervals_cover_the_accuracy_and_the_gap_on_new_questions(missed, passed, size):
    chance, items, covered = np.random.default_rng(1), np.arange(1000), []
    for _ in range(300):
        ease = chance.random(len(items))
        first, second = (audited(chance, ease < share, missed, passed, size) for share in (0.8, 0.7))
        share = auditing.share(first[0], items, items, None, first[1])
        gap = auditing.gap(first[0] - second[0], items, items, None, first[1] + second[1])
        covered.append((share.low <= 0.8 <= share.high, gap.low <= 0.1 <= gap.high))
    # Where the rule hardly errs, the variance that is allowed for unseen errors makes the gap's interval cautious.
    share_covered, gap_covered = np.mean(covered, axis=0)
    assert 0.92 <= share_covered <= 0.99 and 0.92 <= gap_covered <= (0.99 if passed else 1)
