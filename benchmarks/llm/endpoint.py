"""One chat completion, through the official client and its retries."""

import math
import os
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from benchmarks.errors import UserError
from benchmarks.importing.batch_output import text_and_status
from benchmarks.llm.settings import Settings

Message = dict[str, Any]
MOST_CHARACTERS = 200_000  # of a reply; more counts as cut off
URL = re.compile(
    r"https?://(?:(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|\[[\da-fA-F:]+\])(?::\d+)?(?:/(?:(?![?#])[!-~])*)?", re.A
)


class Failure(Exception):
    """The endpoint gave no reply. That says nothing about the model, so the item is tried again by the next run."""


class Rejected(Failure):
    """It would not take this request."""


class Reply(NamedTuple):
    text: str
    status: str = ""
    first_token: Sequence[tuple[str, float]] = ()  # the likeliest ones, with their probabilities

    @property
    def spoken(self) -> str:
        return without_thinking(self.text)


def without_thinking(text: str) -> str:
    spoken = text.rpartition("</think>")[2].strip()
    return "" if spoken.startswith("<think>") else spoken


def user(text: str) -> Message:
    return {"role": "user", "content": text}


def assistant(text: str) -> Message:
    return {"role": "assistant", "content": text}


def check_url(base_url: str) -> None:
    with suppress(ValueError):
        parts = urlsplit(base_url)
        if re.fullmatch(r"[\d.]+|.*:.*", parts.hostname or ""):
            ip_address(parts.hostname or "")
        if URL.fullmatch(base_url) and parts.port != 0:
            return
    raise UserError("`base_url` must look like https://host/v1, with no key or password in it: it is stored.")


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        import openai

        self.settings, self.key = settings, os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise UserError("OPENAI_API_KEY holds a character that no key has, such as a curly quote. Set it again.")
        self.client = openai.OpenAI(
            api_key=self.key or "none",
            base_url=settings.base_url,
            max_retries=settings.retries,
            timeout=settings.timeout,
        )
        # OpenAI's newer models refuse the name that every other server knows.
        is_openai = (urlsplit(settings.base_url).hostname or "").endswith(("openai.com", "azure.com"))
        self.length_option = "max_completion_tokens" if is_openai else "max_tokens"
        self.has_logprobs, self.stopped = True, False
        self.calls = self.tokens = 0
        self._counting = threading.Lock()

    def ask(self, messages: Sequence[Message], temperature: float, first_token_only: bool = False) -> Reply:
        import openai

        if self.stopped:
            raise Failure("the run was stopped")
        body: dict[str, Any] = {"model": self.settings.model, "messages": messages, "temperature": temperature}
        if first_token_only:
            body |= {"logprobs": True, "top_logprobs": 20, self.length_option: 1}
        elif self.settings.max_tokens:
            body[self.length_option] = self.settings.max_tokens
        try:
            return self._read(self.client.post("/chat/completions", body=body, cast_to=object))
        except (openai.AuthenticationError, openai.NotFoundError) as error:
            advice = "Check OPENAI_API_KEY" if error.status_code == 401 else "Check the model's name and the URL"
            raise UserError(f"{self.settings.base_url} answered: {self._told(error)}. {advice}.") from None
        except openai.APIError as error:
            if getattr(error, "code", None) == "content_filter":
                return Reply("", "refused")
            is_rejected = getattr(error, "status_code", 0) in (400, 403, 422)
            raise (Rejected if is_rejected else Failure)(self._told(error)) from None
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise Failure("its reply was not a chat completion") from None

    def _read(self, completion: Any) -> Reply:
        choice = completion["choices"][0]
        text, status = text_and_status(choice)
        with self._counting:
            self.calls += 1
            self.tokens += (completion.get("usage") or {}).get("total_tokens") or 0
        tokens = (choice.get("logprobs") or {}).get("content") or [{}]
        likeliest = [(top["token"], math.exp(top["logprob"])) for top in tokens[0].get("top_logprobs") or ()]
        return Reply(_storable(text[:MOST_CHARACTERS]), "cut_off" if len(text) > MOST_CHARACTERS else status, likeliest)

    def _told(self, error: Exception) -> str:
        return _storable(str(error).replace(self.key, "[key]") if self.key else str(error))[:300].rstrip(".")


def _storable(text: str) -> str:
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)
