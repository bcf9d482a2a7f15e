"""Markdown from researchers, datasets and models, as HTML that can neither run nor load anything."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from django.utils.safestring import SafeString

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"]).disable("image")


@lru_cache(maxsize=256)
def markdown(text: str) -> SafeString:
    return SafeString(parser().render(text))
