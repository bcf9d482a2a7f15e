import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.special import expit

from benchmarks.stats.intervals import difference, holm, mean, proportion

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(60)


def population_share(logit, sd):
    return expit(logit + sd * NODES) @ WEIGHTS / WEIGHTS.sum()


def crossed(random):
    rater, item = np.divmod(np.arange(15 * 300), 300)
    return rater, item, np.arange(300)


def conceptarc(random):
    """160 tasks of three inputs, eight people an input, and about 14 different tasks a person."""
    rater = np.concatenate([random.choice(274, 24, replace=False) for _ in range(160)])
    return rater, np.repeat(np.arange(480), 8), np.arange(480) // 3


@pytest.mark.parametrize("design", [crossed, conceptarc])
@pytest.mark.parametrize(("rater_sd", "task_sd"), [(0.5, 1), (1, 0.5), (1, 1)])
def test_intervals_cover_when_people_and_tasks_are_redrawn(design, rater_sd, task_sd):
    random = np.random.default_rng(1)
    people_logit, model_logit = 2.0, -0.5
    accuracy = population_share(people_logit, np.hypot(rater_sd, task_sd))
    gap = population_share(model_logit, task_sd) - accuracy
    covered = {"overall": [], "concept": []}
    for _ in range(1000):
        rater, item, task_of = design(random)
        task, ease = task_of[item], random.normal(0, task_sd, 300)
        skill = random.normal(0, rater_sd, 300)
        people = (random.random(len(item)) < expit(people_logit + ease[task] + skill[rater])).astype(float)
        model = (random.random(len(task_of)) < expit(model_logit + ease[task_of]))[item]
        for scope, rows in (("overall", task >= 0), ("concept", task < 10), ("concept", task // 10 == 1)):
            groups = item[rows], task[rows], rater[rows]
            first, second = proportion(people[rows], *groups), difference((model - people)[rows], *groups)
            covered[scope].append((first.low <= accuracy <= first.high, second.low <= gap <= second.high))
    overall, concept = (np.mean(hits, axis=0) for hits in covered.values())
    assert all(0.92 <= share <= 0.98 for share in overall), overall
    assert all(0.91 <= share <= 0.98 for share in concept), concept


def test_independent_items_give_the_textbook_t_interval():
    values, ids = np.random.default_rng(0).normal(0.3, 1, 40), np.arange(40)
    ours, theirs = mean(values, ids, ids), stats.ttest_1samp(values, 0)
    assert (ours.low, ours.high, ours.p) == approx((*theirs.confidence_interval(), theirs.pvalue))


def test_every_item_counts_alike():
    item = np.array([0, 0, 0, 1])
    assert proportion(np.array([1.0, 1, 1, 0]), item, item).value == 0.5


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 7), st.integers(0, 4)), min_size=1, max_size=40))
def test_an_interval_holds_its_value_and_has_width(rows):
    scores, item, rater = np.array(rows).T
    for interval, floor in (
        (proportion(scores * 1.0, item, item // 2, rater), 0),
        (difference(-1.0 * scores, item, item // 2, rater), -1),
    ):
        if len(set(item // 2)) == 1:
            assert np.isnan(interval.low) and interval.note
        else:
            assert floor <= interval.low <= interval.value <= interval.high <= 1
            assert interval.high - interval.low > 0.01


def test_holm():
    assert holm(np.array([0.04, np.nan, 0.01, 0.03])) == approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)
