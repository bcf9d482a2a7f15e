"""Grid puzzles in the style of ARC and ConceptARC. An item is one test input of a task."""
