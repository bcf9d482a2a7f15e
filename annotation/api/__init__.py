"""The JSON API. It calls the same functions as the pages and the command."""
