import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from annotation.studies.platforms.link import CODES, SAFE_ID, Identity, PlainLink, TurnedAway
from annotation.studies.protocol import Protocol

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
REAL_ID = re.compile(r"[0-9a-f]{24}")


class Prolific(PlainLink):
    made_codes = tuple(CODES.values())
    sends_previews = True

    def query(self, protocol: Protocol) -> str:
        return "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)

    def needs_id(self, protocol: Protocol) -> bool:
        return True

    def identify(self, protocol: Protocol, query: Mapping[str, Any]) -> Identity | None:
        ids = [query.get(name, "").strip().lower() for name in PARAMETERS]
        person, study, submission = ids
        if not any(ids):
            return None
        if not all(map(SAFE_ID.fullmatch, ids)):
            raise TurnedAway("This link lacks your Prolific ids. Please open the study from Prolific again.")
        if not all(map(REAL_ID.fullmatch, ids)):
            return Identity(person, submission, is_preview=True)
        if protocol.prolific_study_ids and study not in map(str.lower, protocol.prolific_study_ids):
            raise TurnedAway("This link belongs to another Prolific study. Please tell the researcher.")
        return Identity(person, submission)

    def hand_back(self, protocol: Protocol, ending: str, person: str) -> tuple[str, str]:
        code = getattr(protocol, CODES[ending])
        return code, f"https://app.prolific.com/submissions/complete?cc={quote(code)}"
