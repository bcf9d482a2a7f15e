"""Collecting the static files. The grid editor is most of the heaviest first page, so its scripts are minified."""

from typing import IO, Any

import rjsmin
from django.core.files.base import ContentFile
from whitenoise.storage import CompressedStaticFilesStorage

# rjsmin does not understand one template literal inside another, so these scripts have none.
MINIFIED = ("arc/", "rater.js")


class Storage(CompressedStaticFilesStorage):
    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        if name and name.startswith(MINIFIED) and name.endswith(".js"):
            content = ContentFile(rjsmin.jsmin(content.read()))
        return super().save(name, content, max_length)
