"""Text that is being judged, as HTML that can neither run nor load anything.

A Markdown parser rewrites its input: it renumbers lists, eats backslashes and reads `2*3*4` as emphasis. Here the page
is copied from the text, stretch by stretch, and only signs that plainly dress it are left out. So a mark's place in
the text is also its place on the page.
"""

from django.utils.safestring import SafeString

from annotation.site.formatting import blocks
from annotation.site.formatting.caching import kept
from annotation.site.formatting.direction import direction_of
from annotation.site.formatting.writer import UNMARKED, Marks, Writer
from benchmarks import limits

__all__ = ["Marks", "direction_of", "formatted", "laid_out", "plain"]


@kept(megabytes=8)
def formatted(text: str, marks: Marks = UNMARKED) -> SafeString:
    """If any sign was left out, the text follows as it was typed, for the switch in `kinds/as_typed.html`."""
    if len(text) > limits.FORMATTED_CHARACTERS:
        return plain(text, marks)
    page = Writer(text, marks)
    blocks.write_formatted(page)
    if not page.left_out_signs:
        return SafeString(f'<div class="text">{page.html()}</div>')
    typed = Writer(text, marks)
    blocks.write_plain(typed)
    return SafeString(f'<div class="text formatted">{page.html()}</div><div class="text typed">{typed.html()}</div>')


def plain(text: str, marks: Marks = UNMARKED) -> SafeString:
    """For what a person typed into a plain box. Ordinary prose comes out as it does from `formatted`."""
    page = Writer(text, marks)
    if len(text) > limits.FORMATTED_CHARACTERS:
        page.add('<p dir="auto">')
        page.copy(0, len(text))
        page.add("</p>")
    else:
        blocks.write_plain(page)
    return SafeString(f'<div class="text">{page.html()}</div>')


@kept(megabytes=1)
def laid_out(text: str) -> SafeString:
    """For guidelines, which are not judged, and so need no switch."""
    page = Writer(text)
    blocks.write_formatted(page)
    return SafeString(f'<div class="text">{page.html()}</div>')
