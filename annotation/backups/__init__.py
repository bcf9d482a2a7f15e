"""A backup is an SQLite database, whichever database it came from, so later releases can migrate it."""
