"""From answers to estimates, and from estimates to every format. Written once for all kinds."""
