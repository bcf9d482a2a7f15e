"""The length and formatting of responses, which a leaderboard can control for."""

import re

import numpy as np
import pandas as pd
from msgspec.json import decode

from benchmarks.kinds.preference import pairs
from benchmarks.stats.intervals import Array

FEATURES = [
    re.compile(r"\S+"),  # words
    re.compile(r"^#{1,6} ", re.MULTILINE),  # headings
    re.compile(r"^[ \t]*(?:[-*+]|\d+[.)]) ", re.MULTILINE),  # list items
    re.compile(r"\*\*[^*\n]+\*\*"),  # bold phrases
]
Styles = dict[tuple[str, str], list[int]]  # by prompt and model, the count of each feature


def styles(dataset_id: int) -> Styles:
    counts: Styles = {}
    for prompt, model, value in pairs.every_response(dataset_id):
        text = "\n".join(content for role, content in pairs.turns(decode(value)) if role != "user")
        counts.setdefault((prompt, model), [len(feature.findall(text)) for feature in FEATURES])
    return counts


def style_contrasts(votes: pd.DataFrame, names: list[str], style: Styles) -> Array:
    """For each vote and feature, how much more of it the first response has. NaN if a response is not stored."""
    missing = [np.nan] * len(FEATURES)

    def counts_of(models: pd.Series) -> Array:
        responses = zip(votes.prompt, models, strict=True)
        return np.array([style.get((prompt, names[model]), missing) for prompt, model in responses], float)

    first = counts_of(votes.a)
    second = counts_of(votes.b)
    contrast = (first - second) / (first + second + 1)
    # Scaled but not centred: centring would make the ratings depend on which model of a pair is listed first.
    return contrast / np.maximum(np.sqrt((contrast**2).mean(axis=0)), 1e-12)
