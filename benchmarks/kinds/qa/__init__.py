"""Benchmark questions: multiple choice, numbers and short answers, some with a long context."""
