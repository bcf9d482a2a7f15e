"""Finding the answer that a reply states, and comparing it with a key."""
