"""Erasing a participant from everywhere that their id or their words have reached."""

from annotation.erasure.copies import others_with_the_id
from annotation.erasure.erasing import erase

__all__ = ["erase", "others_with_the_id"]
