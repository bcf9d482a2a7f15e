"""Settings, URLs, the server and the `evenfield` command."""
