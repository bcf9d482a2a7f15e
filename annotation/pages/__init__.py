"""Each module here is named after a kind, and exports its `PAGE`."""

from functools import cache
from importlib import import_module

from annotation.page import Page


@cache
def get_page(kind_name: str) -> Page:
    return import_module(f"{__name__}.{kind_name}").PAGE
