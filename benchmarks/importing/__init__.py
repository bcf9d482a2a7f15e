"""Files to rows to the database."""
