"""Asking people: studies, their raters and the site that serves them."""
