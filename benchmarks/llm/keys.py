"""The endpoint's key: where it may be sent, and keeping it out of what is stored."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from benchmarks.errors import UserError

HIDDEN = "[key]"
# Local servers are given keys such as `x`, `EMPTY` or `ollama`, which an honest answer may hold too.
PLACEHOLDER = re.compile(r".{1,6}|[A-Za-z]{1,10}")


def _key() -> str:
    return os.environ.get("OPENAI_API_KEY", "").strip()


def key_to_send() -> str:
    key = _key()
    if not (key.isascii() and key.isprintable()):
        raise UserError("OPENAI_API_KEY holds a character that no key has, such as a curly quote. Set it again.")
    return key


def why_withheld(base_url: str, named_endpoints: Collection[str] | None) -> str:
    """Empty if the key may go there. `named_endpoints` is None for a command, whose user owns the key."""
    if not _key():
        return ""
    if urlsplit(base_url).scheme != "https" and not is_local_http(base_url):
        return "The key is not sent, because plain HTTP would show it to the network. If one is needed, use https."
    if named_endpoints is not None and base_url.rstrip("/") not in [url.rstrip("/") for url in named_endpoints]:
        return (
            "The key is not sent, because this address is not in the server's EVENFIELD_KEY_ENDPOINTS. "
            "If one is needed, ask whoever runs the server to add it."
        )
    return ""


def is_local_http(base_url: str) -> bool:
    """Other names are not looked up: what they point at can change before the call."""
    parts = urlsplit(base_url)
    if parts.scheme != "http":
        return False
    with suppress(ValueError):
        address = ip_address(parts.hostname or "")
        return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0, which leads to this machine
    return parts.hostname == "localhost"


def hide_in_reply(text: str) -> str:
    key = _key()
    if not key:
        return text
    if PLACEHOLDER.fullmatch(key):
        return text.replace(f"Bearer {key}", f"Bearer {HIDDEN}")
    return text.replace(key, HIDDEN)


def hide_in_error(text: str) -> str:
    """An error is not graded, so even a placeholder can be hidden, wherever it is a word of its own."""
    key = _key()
    if PLACEHOLDER.fullmatch(key):
        return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", HIDDEN, text)
    return hide_in_reply(text)
