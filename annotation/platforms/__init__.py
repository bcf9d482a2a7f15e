"""Where raters come from, and how they are handed back."""

from annotation.platforms.link import Identity, PlainLink, TurnedAway
from annotation.platforms.prolific import Prolific
from annotation.protocol import Protocol

__all__ = ["Identity", "TurnedAway", "platform_of"]

PLATFORMS = {"link": PlainLink(), "prolific": Prolific()}


def platform_of(protocol: Protocol) -> PlainLink:
    return PLATFORMS[protocol.platform]
