from annotation.studies.platforms.link import PlainLink
from annotation.studies.platforms.prolific import Prolific
from annotation.studies.protocol import Protocol

PLATFORMS = {"link": PlainLink(), "prolific": Prolific()}


def platform_of(protocol: Protocol) -> PlainLink:
    return PLATFORMS[protocol.platform]
