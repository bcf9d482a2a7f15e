"""Planning a study's cost, and paying for it."""
