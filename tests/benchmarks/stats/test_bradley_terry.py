import evalica
import numpy as np
import pytest
from pytest import approx
from scipy.special import expit

from benchmarks.stats.bradley_terry import ELO, Fit, Votes

WINNERS = {1: evalica.Winner.X, 0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}


def pairings(random, models, count):
    first = random.integers(0, models, count)
    return first, (first + random.integers(1, models, count)) % models


@pytest.mark.parametrize("seed", range(10))
def test_ratings_agree_with_evalica_in_any_order(seed):
    random = np.random.default_rng(seed)
    models = int(random.integers(2, 12))
    first, second = pairings(random, models, 600)
    skill = random.normal(0, 1, models)
    outcome = np.where(random.random(600) < 0.2, 0.5, random.random(600) < expit(skill[first] - skill[second]))
    prompt, order = random.integers(0, 20, 600), random.permutation(600)
    ours = Fit(Votes(first, second, outcome, models)).ratings(prompt)
    result = evalica.bradley_terry(
        list(first), list(second), [WINNERS[y] for y in outcome], tolerance=1e-12, limit=10_000
    )
    theirs = np.log(result.scores.sort_index().to_numpy())
    assert ours.elo == approx(1000 + ELO * (theirs - theirs.mean()), abs=1e-3)
    shuffled = Fit(Votes(second[order], first[order], 1 - outcome[order], models)).ratings(prompt[order])
    assert np.array(shuffled) == approx(np.array(ours), abs=1e-6)


def simulate(random, skill, prompts, raters, count):
    """Each prompt suits some models, and each rater has favourites."""
    first, second = pairings(random, len(skill), count)
    prompt, rater = random.integers(0, prompts, count), random.integers(0, raters, count)
    suits, likes = random.normal(0, 0.6, (prompts, len(skill))), random.normal(0, 0.4, (raters, len(skill)))
    strength = [skill[side] + suits[prompt, side] + likes[rater, side] for side in (first, second)]
    outcome = 1.0 * (random.random(count) < expit(strength[0] - strength[1]))
    return Fit(Votes(first, second, outcome, len(skill))), prompt, rater


@pytest.mark.parametrize(("prompts", "raters"), [(13, 100), (100, 20), (40, 40)])
def test_intervals_cover_with_rater_and_prompt_effects(prompts, raters):
    random, skill = np.random.default_rng(0), np.linspace(-1, 1, 8)
    fit, prompt, _ = simulate(random, skill, 100_000, 100_000, 1_500_000)
    truth = fit.ratings(prompt % 2).elo
    covered = []
    for _ in range(300):
        fit, prompt, rater = simulate(random, skill, prompts, raters, 3000)
        ratings = fit.ratings(prompt, rater)
        covered.append((ratings.low <= truth) & (truth <= ratings.high))
    assert 0.92 <= np.mean(covered) <= 0.98


def test_style_control_takes_out_what_length_alone_wins():
    random = np.random.default_rng(0)
    first, second = pairings(random, 2, 20_000)
    longer = first - second + random.normal(0, 1, 20_000)
    outcome = 1.0 * (random.random(20_000) < expit(longer))
    plain, controlled = (
        Fit(Votes(first, second, outcome, 2, style)).ratings(np.arange(20_000)) for style in (None, longer[:, None])
    )
    assert plain.low[1] > 1050 and controlled.low[1] < 1000 < controlled.high[1]
