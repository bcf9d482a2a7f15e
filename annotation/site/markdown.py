"""A researcher's own Markdown, such as the consent text. It may hold links, but can neither run nor load anything."""

from functools import cache
from typing import TYPE_CHECKING

from django.utils.safestring import SafeString

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    made = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    return made.disable(["image"])


def markdown(text: str) -> SafeString:
    return SafeString(parser().render(text))
