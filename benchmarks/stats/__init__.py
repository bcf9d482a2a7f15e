"""Functions on arrays. Groups (items, clusters, raters) are given as non-negative integers."""
