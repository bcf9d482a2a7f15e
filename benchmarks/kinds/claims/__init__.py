"""Claims drawn from long responses, and the judgments made about them."""
