"""Stored written answers, graded blind against a rubric."""
