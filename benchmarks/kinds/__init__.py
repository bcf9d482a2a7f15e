"""Each folder here is a kind of task, and exports it as `KIND`."""

import pkgutil
from functools import cache
from importlib import import_module

from benchmarks.errors import UserError
from benchmarks.kind import Kind


@cache
def kind_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]


@cache
def get_kind(name: str) -> Kind:
    if name not in kind_names():
        raise UserError(f"There is no kind named {name!r}. There are: {', '.join(kind_names())}.")
    return import_module(f"{__name__}.{name}").KIND
