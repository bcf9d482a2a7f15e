"""Blind votes between two models' responses to the same prompt."""
