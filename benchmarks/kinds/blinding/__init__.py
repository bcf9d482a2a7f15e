"""Keeping from raters who wrote a text."""

from benchmarks.kinds.blinding.answer_label import without_answer_label
from benchmarks.kinds.blinding.masks import OWN_NAME, masked, obstacle

__all__ = ["OWN_NAME", "masked", "obstacle", "without_answer_label"]
