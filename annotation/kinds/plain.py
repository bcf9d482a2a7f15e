"""The page of a kind that has none of its own: an item's text, and the widget of its question."""

from annotation.studies.page import Page
from annotation.studies.protocol import Protocol
from benchmarks.kinds.kind import Kind
from benchmarks.store.rows import Status


class PlainPage(Page[Protocol]):
    protocol = Protocol
    styles = ("text.css",)
    scripts = ("keys.js",)
    ways_out = (Status.FLAGGED,)

    def __init__(self, kind: Kind) -> None:
        self.kind = kind

    @property
    def templates(self) -> str:
        return "kinds"
