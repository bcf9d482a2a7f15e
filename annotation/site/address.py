"""Where links point: the public URL if there is one, else wherever the server last listened."""

from django.conf import settings


def address() -> str:
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL
    last = settings.HOME / "address"
    return last.read_text() if last.exists() else "http://127.0.0.1:8000"


def remember(url: str) -> None:
    (settings.HOME / "address").write_text(url)
