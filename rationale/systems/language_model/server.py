"""Send requests to an OpenAI-compatible server: side by side, and no faster than it allows."""

import math
import os
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from email.utils import parsedate_to_datetime
from threading import Event
from typing import Any

import openai

from rationale import access
from rationale.errors import RationaleError
from rationale.progress import Progress
from rationale.systems.language_model.cache import Reply
from rationale.systems.language_model.settings import KEY_VARIABLE, Address, Asking

_ATTEMPTS = 3  # at a request that times out, or that the server fails on
_FIRST_PAUSE = 0.5  # seconds; it doubles with each attempt
_LONGEST_PAUSE = 30.0
_MOST_WAITING = 600.0  # seconds for which a limit on the rate may keep every answer back
_FAILURES_IN_A_ROW = 10
_SHORTEST_KEY = 8  # a shorter one is a stand-in such as "none", and may be a word of the text
_RESUMING = "The answers so far are kept, so asking again goes on from here."


class _FailedError(Exception):
    """One request got no answer. The others may yet."""


class Server:
    def __init__(self, address: Address, asking: Asking) -> None:
        access.require_writing("Asking a language model")
        self._address, self._asking = address, asking
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise RationaleError(f"{KEY_VARIABLE} holds characters that no key has. Set it again.")
        self._client = openai.OpenAI(
            base_url=address.url,
            api_key=self._key or "none",
            timeout=asking.timeout,
            max_retries=0,  # its own retries would hold back one request, and not the others
            # A redirect, or a proxy for loopback, would take the text where nobody agreed to.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not address.is_loopback
            ),
        )
        self._stopped, self._errors = Event(), list[RationaleError]()
        self._paused_until, self._last_answered = 0.0, time.monotonic()
        self._failures_in_a_row = 0

    def ask_all(
        self,
        requests: Mapping[str, Mapping[str, Any]],
        keep: Callable[[str, Reply], None],
        progress: Progress,
    ) -> dict[str, str]:
        """Pass each answer to `keep` as it comes, and return why each of the others failed."""
        failures: dict[str, str] = {}

        def ask(key: str) -> None:
            try:
                keep(key, self._ask(requests[key]))
                self._failures_in_a_row, self._last_answered = 0, time.monotonic()
            except _FailedError as error:
                failures[key] = str(error)
                self._failures_in_a_row += 1
                if self._failures_in_a_row >= max(_FAILURES_IN_A_ROW, 3 * self._asking.samples):
                    raise self._error(f"keeps failing ({error}). {_RESUMING}") from None

        pool = ThreadPoolExecutor(self._asking.concurrency)
        try:
            for done, future in enumerate([pool.submit(ask, key) for key in requests]):
                while True:  # short waits let a job be cancelled
                    is_paused = self._paused_until > time.monotonic() + 1
                    stage = "Waiting, as the server asked" if is_paused else "Asking"
                    progress(stage, done, len(requests))
                    if wait([future], timeout=0.25).done:
                        break
                if self._errors:  # the first one names the cause
                    raise self._errors[0]
                future.result()
        finally:
            # Answers that are under way are paid for, so they are still kept when they come.
            self._stopped.set()
            pool.shutdown(wait=False, cancel_futures=True)
        self._client.close()
        return failures

    def _ask(self, request: Mapping[str, Any]) -> Reply:
        failed = limited = 0
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0:
                if self._stopped.wait(pause):
                    break
            if self._stopped.is_set():
                raise _FailedError("stopped")
            try:
                return self._reply(self._client.chat.completions.create(**request))
            except openai.RateLimitError as error:
                self._slow_down(error, limited := limited + 1)
                continue
            except openai.APIError as error:
                cause = self._passing_cause(error)
            except ValueError:
                cause = "the server's reply is not JSON"
            if (failed := failed + 1) == _ATTEMPTS:
                raise _FailedError(cause)
            self._stopped.wait(_backoff(failed))

    def _reply(self, completion: Any) -> Reply:
        try:
            choice = completion.choices[0]
            text = choice.message.content or getattr(choice.message, "refusal", None) or ""
            text = self._without_key(text).encode(errors="replace").decode()
        except (AttributeError, TypeError, IndexError):
            raise _FailedError("the server's reply is no chat completion") from None
        return Reply(text=text, cut_off=choice.finish_reason == "length")

    def _slow_down(self, error: openai.RateLimitError, times: int) -> None:
        """Hold back every request for as long as the server asks, or else longer each time."""
        now = time.monotonic()
        until = now + (_retry_after(error.response.headers) or _backoff(times))
        if error.code == "insufficient_quota" or until - self._last_answered > _MOST_WAITING:
            raise self._error(f"takes no more requests ({self._said(error)}). {_RESUMING}")
        self._paused_until = max(self._paused_until, until)

    def _passing_cause(self, error: openai.APIError) -> str:
        """Return the cause of a fault that may pass. Raise for one that will not."""
        if isinstance(error, openai.APITimeoutError):
            return f"timed out after {self._asking.timeout:g} s"
        if not isinstance(error, openai.APIStatusError):
            return "the connection failed; is the server running?"
        status, said = error.status_code, self._said(error)
        if status in (401, 403):
            raise self._error(f"refuses access ({said}). Check the variable {KEY_VARIABLE}.")
        if status < 400 or status in (404, 405):
            raise self._error(
                f"has no such model or address ({said}). Check the model's name, and give the "
                "base address, which mostly ends in /v1."
            )
        if status < 500 and status != 408:  # such as a text that is too long for the model
            raise _FailedError(said)
        return said

    def _said(self, error: openai.APIStatusError) -> str:
        body = error.body
        message = body.get("message", body.get("detail", "")) if isinstance(body, dict) else body
        text = " ".join(self._without_key(str(message or "")).split())[:200]
        return f"HTTP {error.status_code}: {text}".rstrip(": .")

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text

    def _error(self, what: str) -> RationaleError:
        """Stop the other requests, and return an error that does not carry the client's own."""
        self._stopped.set()
        error = RationaleError(f"The server at {self._address} {what}")
        error.__suppress_context__ = True  # the server's message may repeat the key
        self._errors.append(error)
        return error


def _backoff(attempt: int) -> float:
    return min(math.ldexp(_FIRST_PAUSE, min(attempt - 1, 10)), _LONGEST_PAUSE)


def _retry_after(headers: Mapping[str, str]) -> float:
    """Return the seconds that the server asks for, as a number or as a date, or else 0."""
    given = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(given))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(given).timestamp() - time.time())
    return 0.0
