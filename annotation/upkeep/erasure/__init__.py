"""Erasing a participant from everywhere that their id or their words have reached."""
