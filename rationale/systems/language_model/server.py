"""Send requests to an OpenAI-compatible server: side by side, and no faster than it allows."""

import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from email.utils import parsedate_to_datetime
from threading import Event
from typing import Any

import openai

from rationale import access
from rationale.errors import RationaleError
from rationale.progress import Progress
from rationale.systems.language_model import key
from rationale.systems.language_model.cache import Reply
from rationale.systems.language_model.prompt import Message
from rationale.systems.language_model.settings import Address, Asking

_ATTEMPTS = 3  # at a request that the server fails on
_FIRST_PAUSE = 0.5  # seconds; it doubles with each attempt
_LONGEST_PAUSE = 30.0
_MOST_WAITING = 600.0  # seconds for which a limit on the rate may keep every answer back
_SECONDS_TO_CONNECT = 10.0
_FAILURES_IN_A_ROW = 10
_SHORTEST_KEY = 8  # a shorter one is a stand-in such as "none", and may be a word of the text
_RESUMING = "The answers so far are kept, so asking again goes on from here."
# Servers give these faults different statuses, such as 403, 429 and 500, so their words decide.
_OF_THE_DOCUMENT = re.compile(
    r"context[ _](length|size|window)|too (long|large)|content[ _](filter|policy)|flagged", re.I
)
_OUT_OF_CREDIT = re.compile(r"insufficient[ _](quota|balance|credit)|credit balance", re.I)
_UNSUPPORTED = re.compile(r"unsupported|not support|deprecated|only", re.I)


class _StoppedError(Exception):
    """The run was stopped before this request was sent."""


class Server:
    def __init__(self, address: Address, model: str, asking: Asking, secret: str) -> None:
        access.require_writing("Asking a language model")
        address.check_key(secret)
        self._address, self._asking, self._key = address, asking, secret
        self._client = openai.OpenAI(
            base_url=address.url,
            api_key=secret or "none",
            timeout=openai.Timeout(asking.timeout, connect=_SECONDS_TO_CONNECT),
            max_retries=0,  # its own retries would hold back one request, and not the others
            # A redirect, or a proxy for loopback, would take the text where nobody agreed to.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not address.is_loopback
            ),
        )
        limit = {"max_tokens": asking.answer_tokens} if asking.answer_tokens else {}
        self._parameters: dict[str, Any] = {
            "model": model,
            "temperature": asking.temperature,
            **limit,
        }
        self._stopped, self._errors = Event(), list[RationaleError]()
        self._paused_until, self._last_answered = 0.0, time.monotonic()
        self._failures_in_a_row = 0

    def side_by_side(self, tasks: Sequence[Callable[[], None]], progress: Progress) -> None:
        """Do the tasks, each of which may call `ask`, until all are done or one cannot go on."""
        pool = ThreadPoolExecutor(self._asking.concurrency)
        try:
            for done, future in enumerate([pool.submit(task) for task in tasks]):
                while True:  # short waits let a job be cancelled
                    is_paused = self._paused_until > time.monotonic() + 1
                    stage = "Waiting, as the server asked" if is_paused else "Asking"
                    progress(stage, done, len(tasks))
                    if wait([future], timeout=0.25).done:
                        break
                if self._errors:  # the first one names the cause
                    raise self._errors[0]
                future.result()
        finally:
            # Answers that are under way are paid for, so their tasks still keep them.
            self._stopped.set()
            pool.shutdown(wait=False, cancel_futures=True)
        self._client.close()

    def ask(self, messages: Sequence[Message], *, failed_before: bool) -> Reply:
        """Return the answer, or why this request gets none. Raise if no other would get one.

        A request that failed in an earlier try says nothing of the server, and never ends the run.
        """
        failed = limited = 0
        while failed < _ATTEMPTS:
            self._wait_for_turn()
            sent = self._parameters
            request: dict[str, Any] = {**sent, "messages": messages}
            try:
                response = self._client.chat.completions.with_raw_response.create(**request)
                reply = self._reply(response.http_response.json(), sent)
                self._failures_in_a_row, self._last_answered = 0, time.monotonic()
                return reply
            except openai.APITimeoutError:
                cause = "timed out; to wait longer, set timeout"
                break  # the model may still be answering, and another try be paid for too
            except openai.APIStatusError as error:
                cause, status = self._said(error), error.status_code
                if _OF_THE_DOCUMENT.search(str(error.body)):
                    return Reply(failure=cause)
                self._check_access(error)
                if status == 429:
                    self._slow_down(error, limited := limited + 1)
                    continue
                if status < 500 and status != 408:
                    if self._adapt(sent, cause):
                        continue
                    return Reply(failure=cause)
            except openai.APIError:
                cause = "the connection failed; is the server running?"
            except (ValueError, LookupError, TypeError, AttributeError):
                cause = "the server's reply is no chat completion"
            if (failed := failed + 1) < _ATTEMPTS:
                self._stopped.wait(_backoff(failed))
        self._failures_in_a_row += not failed_before
        if self._failures_in_a_row >= max(_FAILURES_IN_A_ROW, 3 * self._asking.samples):
            self._stop(f"keeps failing ({cause}). {_RESUMING}")
        return Reply(failure=cause)

    def _wait_for_turn(self) -> None:
        while (pause := self._paused_until - time.monotonic()) > 0:
            if self._stopped.wait(pause):
                break
        if self._stopped.is_set():
            raise _StoppedError

    def _reply(self, completion: Any, sent: Mapping[str, Any]) -> Reply:
        choice = completion["choices"][0]
        message, ending = choice.get("message") or {}, choice.get("finish_reason")
        if ending in ("content_filter", "error"):
            return Reply(failure=f"the server ended the answer: {ending}")
        text = message.get("content") or ""
        if refusal := message.get("refusal"):  # alone, a "No." would pass for a class
            text = f"The model refused: {refusal}"
        if isinstance(text, list):  # Mistral gives the thinking as parts of another type
            text = "".join(part["text"] for part in text if part["type"] == "text")
        return Reply(
            text=self._without_key(text).encode(errors="replace").decode(),
            cut_off=ending in ("length", "model_length"),
            answer_tokens=self._asking.answer_tokens,
            prompt_tokens=(completion.get("usage") or {}).get("prompt_tokens") or 0,
            model=self._without_key(completion.get("model") or ""),
            own_temperature="temperature" not in sent,
        )

    def _adapt(self, sent: Mapping[str, Any], said: str) -> bool:
        """Change the parameter that a reasoning model has refused, and say whether there was one.

        The usual ones are tried first: Mistral refuses max_completion_tokens, and a model's name
        does not tell what it takes. A refused request costs nothing.
        """
        refused = [name for name in ("max_tokens", "temperature") if name in sent and name in said]
        if not refused or not _UNSUPPORTED.search(said):
            return False
        adapted = {name: each for name, each in self._parameters.items() if name != refused[0]}
        if refused[0] == "max_tokens":
            adapted["max_completion_tokens"] = sent["max_tokens"]
        elif not self._asking.has_usual_temperature and sent["temperature"] != 1:
            raise self._stop(f"refuses the temperature ({said}). Ask without setting it.")
        self._parameters = adapted
        return True

    def _check_access(self, error: openai.APIStatusError) -> None:
        """Raise for a fault that every other request would meet too."""
        status, said = error.status_code, self._said(error)
        if status == 402 or _OUT_OF_CREDIT.search(str(error.body)):
            raise self._stop(f"takes no more requests ({said}). {_RESUMING}")
        if status in (401, 403):
            raise self._stop(
                f"refuses access ({said}). Put its key in the variable {key.VARIABLE}, and ask "
                "again about a dataset. Only then is that key sent with a typed text too."
            )
        if status < 400 or status in (404, 405):
            raise self._stop(
                f"has no such model or address ({said}). Check the model's name, and give the "
                "base address, which mostly ends in /v1."
            )

    def _slow_down(self, error: openai.APIStatusError, times: int) -> None:
        """Hold back every request for as long as the server asks, or else longer each time."""
        now = time.monotonic()
        until = now + (_retry_after(error.response.headers) or _backoff(times))
        if until - self._last_answered > _MOST_WAITING:
            raise self._stop(f"takes no more requests ({self._said(error)}). {_RESUMING}")
        self._paused_until = max(self._paused_until, until)

    def _said(self, error: openai.APIStatusError) -> str:
        body = error.body
        message = body.get("message", body.get("detail", "")) if isinstance(body, dict) else body
        text = " ".join(self._without_key(str(message or "")).split())[:200]
        return f"HTTP {error.status_code}: {text}".rstrip(": .")

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text

    def _stop(self, what: str) -> RationaleError:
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
