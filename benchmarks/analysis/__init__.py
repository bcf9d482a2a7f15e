"""From stored answers to estimates. Written once for all kinds."""
