"""Opening what users bring, as JSON or as tables, whatever it was saved as."""
