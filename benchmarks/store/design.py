"""What a study tells reports about how it chose its items. It is kept in the settings of the study's source."""

import msgspec

from benchmarks.store.models import Source

SETTING = "design"


class Design(msgspec.Struct, frozen=True):
    only: dict[str, str] = {}  # it drew from the items with these tags
    last_item: tuple[str, str] = ("", "")  # and from none stored after the item with this key and ask
    reference: str = ""  # the model that it set all others against


def design_of(source: Source) -> Design | None:
    """None for answers that were collected elsewhere."""
    if SETTING not in source.settings:
        return None
    return msgspec.convert(source.settings[SETTING], Design)


def record_design(source: Source, design: Design) -> None:
    source.settings[SETTING] = msgspec.to_builtins(design)
    source.save(update_fields=["settings"])
