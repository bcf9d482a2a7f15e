"""Markdown from researchers, datasets and models, as HTML that can neither run nor load anything."""

import re
from functools import cache, lru_cache
from html import escape
from typing import TYPE_CHECKING

from django.utils.safestring import SafeString

from benchmarks import limits

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def parser(links: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    made = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    return made.disable(["image"] if links else ["image", "link", "autolink", "reference"])


def markdown(text: str) -> SafeString:
    """For a researcher's own text, which may hold links."""
    return SafeString(parser(links=True).render(text))


@lru_cache(maxsize=4096)
def stimulus(text: str) -> SafeString:
    """For text that is being judged. Its links stay as they were typed, and its headings are not the page's."""
    lines = text.splitlines() or [""]
    table_cells = len(lines) * max(line.count("|") for line in lines)  # short rows are filled out to the header's width
    if max(len(text), table_cells) > limits.FORMATTED_CHARACTERS:
        return SafeString('<p dir="auto">' + escape(text, quote=False).replace("\n", "<br>\n") + "</p>")
    html = parser(links=False).render(text)
    html = re.sub(r"<h\d>", '<p class="heading">', html)
    html = re.sub(r"</h\d>", "</p>", html)
    html = re.sub(r' style="text-align:(\w+)"', r' class="\1"', html).replace("<th></th>", "<td></td>")
    html = re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', html)  # they scroll
    return SafeString(re.sub(r"<(p|ul|ol)\b", r'<\1 dir="auto"', html))
