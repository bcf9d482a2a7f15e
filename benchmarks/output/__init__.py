"""Estimates and answers as tables, files and plots."""
