"""One chat completion, through the official client, tried again for as long as that may help."""

import json
import random
import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from benchmarks.errors import UserError
from benchmarks.llm import usage
from benchmarks.llm.completions import read_completion
from benchmarks.llm.failures import FATAL, WORTH_RETRYING, Cause, Failure, Stopped
from benchmarks.llm.keys import is_local_http
from benchmarks.llm.parameters import LENGTH_NAMES, TEMPERATURE, blamed_parameter, length_name
from benchmarks.llm.settings import Settings
from benchmarks.questions.grading.stated import without_reasoning

Message = dict[str, Any]
FIRST_PAUSE, LONGEST_PAUSE, LONGEST_ASKED_PAUSE = 0.5, 8, 120  # seconds before a retry
URL = re.compile(
    r"https?://(?:(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|\[[\da-fA-F:]+\])(?::\d+)?(?:/(?:(?![?#])[!-~])*)?", re.A
)


class Reply(NamedTuple):
    text: str
    status: str = ""
    first_token: Sequence[tuple[str, float]] = ()  # the likeliest ones, with their probabilities

    @property
    def spoken(self) -> str:
        return without_reasoning(self.text).strip()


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
    """Shared by the threads of a run."""

    def __init__(self, settings: Settings, key: str, dropped: Iterable[str] = ()) -> None:
        import openai

        self.settings = settings
        self.client = openai.OpenAI(
            api_key=key or "none",
            base_url=settings.base_url,
            max_retries=0,  # its own retries cannot be stopped, and miss a failure inside a 200
            timeout=settings.timeout,
            # A proxy named in the environment would take a local call, and its key, off this machine unencrypted.
            http_client=openai.DefaultHttpxClient(trust_env=not is_local_http(settings.base_url)),
        )
        self.completions = self.client.chat.completions.with_raw_response
        self.refused = frozenset(dropped)  # the parameters that it does not take
        self.gives_logprobs = True
        self.stopped = threading.Event()
        self.calls = self.tokens = 0
        self._lock = threading.Lock()

    @property
    def dropped(self) -> list[str]:
        return sorted(self.refused.difference(LENGTH_NAMES))

    def drop(self, *parameters: str) -> None:
        with self._lock:
            self.refused = self.refused.union(parameters)

    def ask(self, messages: Sequence[Message], temperature: float, first_token_only: bool = False) -> Reply:
        suspects: set[str] = set()
        request = self._request(messages, temperature, first_token_only, self.refused)
        while True:
            try:
                reply = self._send_with_retries(request)
            except Failure as failure:
                blamed = blamed_parameter(failure, request)
                if not blamed:
                    raise
                suspects.add(blamed)
                request = self._request(messages, temperature, first_token_only, self.refused | suspects)
                if blamed in request:  # neither name for the limit on length is taken
                    raise
            else:
                # Only now are they known to be at fault: an error may merely quote a prompt about temperature.
                self.drop(*suspects)
                return reply

    def _request(
        self, messages: Sequence[Message], temperature: float, first_token_only: bool, refused: frozenset[str]
    ) -> dict[str, Any]:
        request: dict[str, Any] = {"model": self.settings.model, "messages": messages}
        length = length_name(self.settings.base_url, refused)
        if TEMPERATURE not in refused:
            request[TEMPERATURE] = temperature
        if first_token_only:
            request |= {"logprobs": True, "top_logprobs": 20, length: 1}
        elif self.settings.max_tokens:
            request[length] = self.settings.max_tokens
        return request

    def _send_with_retries(self, request: dict[str, Any]) -> Reply:
        retries = 0
        while not self.stopped.is_set():
            headers: Mapping[str, str] = {}
            try:
                response = self._post(request)
                headers = response.headers
                return self._read(request, response.status_code, response.text)
            except Failure as failure:
                if failure.cause in FATAL:
                    self.stopped.set()
                if failure.cause not in WORTH_RETRYING or retries == self.settings.retries:
                    raise
            self.stopped.wait(pause_before_retry(retries, headers))
            retries += 1
        raise Stopped

    def _post(self, request: dict[str, Any]) -> Any:
        """The HTTP response, whatever its status. The client leaves the key behind if it is sent to another origin."""
        import openai

        try:
            return self.completions.create(**request).http_response
        except openai.APIStatusError as error:
            return error.response
        except openai.APITimeoutError:
            raise Failure(Cause.TIME_OUT, f"No reply within {self.settings.timeout:g} seconds") from None
        except openai.APIError as error:
            raise Failure(Cause.UNREACHABLE, str(error.__cause__ or "") or str(error)) from None

    def _read(self, request: dict[str, Any], http_status: int, content: str) -> Reply:
        try:
            body = json.loads(content)
        except (ValueError, RecursionError):
            body = content  # such as a gateway's error page
        if http_status < 300:
            with self._lock:
                self.calls += 1
                self.tokens += usage.total_tokens(body)
        choice = read_completion(http_status, body)[0]
        if isinstance(choice, Failure):
            raise choice
        usage.check_prompt_was_read(request["messages"], body)
        return Reply(*choice)


def pause_before_retry(retries: int, headers: Mapping[str, str]) -> float:
    """In seconds: what the endpoint asks for, or else longer each time."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            asked = float(headers[name]) * unit
            if asked > 0:
                return min(asked, LONGEST_ASKED_PAUSE)
    return min(FIRST_PAUSE * 2**retries, LONGEST_PAUSE) * random.uniform(0.75, 1)
