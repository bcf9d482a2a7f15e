"""Work that is done outside the web process."""
