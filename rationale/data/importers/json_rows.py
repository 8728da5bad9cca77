"""The objects of a JSON array or of JSON Lines, read one at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn, TextIO

from rationale.errors import RationaleError

MAX_CHARACTERS = 64_000_000  # of one record
MAX_DEPTH = 64
_CHUNK = 1 << 20
_SPACE = re.compile(r"\s*")
_LISTS = ("documents", "data", "examples", "records", "rows", "tasks")
_WRAPPED = re.compile(rf'\{{\s*"(?:{"|".join(_LISTS)})"\s*:\s*\[(?=\s*\{{)', re.IGNORECASE)

Row = tuple[str, dict[str, Any]]  # the place, and the fields


class _Stream:
    def __init__(self, text: TextIO, name: str) -> None:
        self._text, self._name = text, name
        self._buffer, self._at, self.line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            self.skip_to(_SPACE.match(self._buffer, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._more():
                return self._buffer[self._at : self._at + 1]

    def take(self, sign: str | re.Pattern[str]) -> bool:
        self.peek()
        found = re.compile(sign if isinstance(sign, re.Pattern) else re.escape(sign))
        if match := found.match(self._buffer, self._at):
            self.skip_to(match.end())
        return bool(match)

    def skip_to(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._at, position)
        self._at = position

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                at_end = "Unterminated" in error.msg or len(self._buffer) - error.pos < 8
                if at_end and self._more():
                    continue
                self.skip_to(min(error.pos, len(self._buffer.rstrip())))
                self.refuse("the file is cut off" if at_end else f"not JSON ({error.msg})")
            except RecursionError:
                self.refuse(f"it is nested more than {MAX_DEPTH} levels deep")
            except ValueError as error:  # a number of thousands of digits
                self.refuse(f"not JSON ({str(error).partition(':')[0]})")
            if self._buffer.count("[", self._at, end) + self._buffer.count(
                "{", self._at, end
            ) > MAX_DEPTH and _too_deep(value):
                self.refuse(f"it is nested more than {MAX_DEPTH} levels deep")
            self.skip_to(end)
            return value

    def _more(self) -> bool:
        kept = self._buffer[self._at :]
        if len(kept) > MAX_CHARACTERS:
            self.refuse(f"one record is longer than {MAX_CHARACTERS:,} characters")
        if chunk := self._text.read(max(_CHUNK, len(kept))):
            self._buffer, self._at = kept + chunk, 0
        return bool(chunk)

    def refuse(self, cause: str) -> NoReturn:
        raise RationaleError(f"{self._name}, line {self.line}: {cause}. Export or save it again.")


_DECODER = json.JSONDecoder()


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for values in inner for each in values if isinstance(each, list | dict)]
    return bool(level)


def json_rows(text: TextIO, name: str) -> Iterator[Row]:
    for number, (line, value) in enumerate(_values(_Stream(text, name)), start=1):
        place = f"{name}, line {line}" + (f", record {number}" if number != line else "")
        if not isinstance(value, dict):
            raise RationaleError(f"{place}: not a JSON object. Give one object for each document.")
        yield place, value


def _values(stream: _Stream) -> Iterator[tuple[int, Any]]:
    while stream.peek():
        if (wrapped := stream.take(_WRAPPED)) or stream.take("["):
            yield from _items(stream)
            while wrapped and (stream.take(",") or stream.take(":")):  # the wrapper's other fields
                stream.peek()
                stream.value()
            if wrapped and not stream.take("}"):
                stream.refuse("the file is cut off")
            continue
        line, value = stream.line, stream.value()
        inner = value.get("documents") if isinstance(value, dict) else None
        yield from ((line, each) for each in (inner if isinstance(inner, list) else [value]))


def _items(stream: _Stream) -> Iterator[tuple[int, Any]]:
    while not stream.take("]"):
        yield stream.line, stream.value()
        if not stream.take(",") and stream.peek() != "]":
            stream.refuse("a comma is missing" if stream.peek() else "the file is cut off")
