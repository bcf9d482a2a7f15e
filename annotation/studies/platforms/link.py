"""An id in, a code or a redirect out: enough for CloudResearch Connect, SONA and a lab's own volunteers."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

from annotation.studies.protocol import Protocol

# Ids are pasted into pay lists, so they must hold nothing that could end a cell or start a formula.
SAFE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@+-]{0,99}")
CODES = {
    "complete": "completion_code",
    "no_consent": "no_consent_code",
    "not_understood": "not_understood_code",
    "full": "full_code",
}


class TurnedAway(Exception):
    """The link is not one that lets a person in. They see the text."""


class Identity(NamedTuple):
    person: str
    submission: str = ""
    is_preview: bool = False


class PlainLink:
    made_codes: tuple[str, ...] = ("completion_code",)  # those that a study is given if it names none
    sends_previews = False

    def query(self, protocol: Protocol) -> str:
        """What the researcher pastes after the study's address."""
        return ""

    def needs_id(self, protocol: Protocol) -> bool:
        return bool(protocol.id_parameter)

    def identify(self, protocol: Protocol, query: Mapping[str, Any]) -> Identity | None:
        person = query.get(protocol.id_parameter or "id", "").strip()
        if person and not SAFE_ID.fullmatch(person):
            raise TurnedAway(
                "The participant id in this link is not valid. Please start again from the site that sent you."
            )
        return Identity(person) if person else None

    def hand_back(self, protocol: Protocol, ending: str, person: str) -> tuple[str, str]:
        """The code and the redirect for an ending. Either may be empty."""
        code = getattr(protocol, CODES[ending])
        target = protocol.redirect if ending == "complete" else protocol.other_redirect
        return code, target.replace("{id}", quote(person, safe="")).replace("{code}", quote(code))
