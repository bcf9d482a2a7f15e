"""Grading has two steps: find the answer that a reply states, then compare it with the key. See docs/grading.md."""
