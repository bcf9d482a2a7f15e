"""Adding items and answers: for imports, model runs and items that are made on demand."""
