"""Turn a user's bytes into text."""

import codecs
import io
import json
import re
from functools import partial
from typing import TextIO

from rationale.errors import RationaleError

FALLBACK = "cp1252"  # what Excel and Notepad write in western Europe and the Americas
# What Cyrillic, Greek, Polish, Czech, Turkish or Hungarian look like when they are read in it.
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{3}|[ýþðšžÝÞÐŠŽŸ]|õ(?!e)|œ(?![iu])|[a-z][³¹¿£¥¯¾¼º][a-z]|[A-Za-z]{2}[³¹¿¾]"
)


class EncodingError(RationaleError):
    """Bytes whose encoding only the user can name."""


def encoding_of(content: bytes) -> str:
    """Return the Unicode encoding that the bytes are in, or else Windows-1252.

    Statistical detectors misread short files, so any other encoding must be named.
    """
    encoding = json.detect_encoding(content)
    # One stray byte among UTF-8 characters is damage, and no sign of another encoding.
    as_utf8 = codecs.iterdecode(io.BytesIO(content), "utf-8", "ignore")
    is_legacy = encoding == "utf-8" and not content.isascii() and all(map(str.isascii, as_utf8))
    return FALLBACK if is_legacy else encoding


def open_text(content: bytes, name: str, encoding: str | None = None) -> TextIO:
    """Return the text as a stream, with its line ends, after checking that all of it decodes."""
    if not encoding:
        encoding = encoding_of(content)
        if encoding == FALLBACK:
            _check_western(content, name)
    line = 1
    try:
        stream = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
        for chunk in iter(partial(stream.read, 1 << 22), ""):
            line += chunk.partition("\0")[0].count("\n")
            if "\0" in chunk:
                raise RationaleError(
                    f"{name}, line {line}: it holds binary data. Give a text file."
                )
    except LookupError as error:
        raise RationaleError(f"There is no encoding {encoding}. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        text = content.decode(encoding, "replace")
        line = text.partition("\ufffd")[0].count("\n") + 1
        if "\0" in text:
            raise RationaleError(f"{name} holds binary data. Give a text file.") from error
        raise EncodingError(
            f"{name}, line {line}: the bytes are not {encoding} text. The file may be cut off, "
            "or in another encoding: save it as UTF-8, or name its encoding (--encoding)."
        ) from error
    stream.seek(0)
    if stream.read(1) != "\ufeff":
        stream.seek(0)
    return stream


def _check_western(content: bytes, name: str) -> None:
    text = content.decode(FALLBACK, "replace")
    if "\0" not in text and (found := _NOT_WESTERN.search(text)):
        line = text.count("\n", 0, found.start()) + 1
        around = content[max(0, found.start() - 10) : found.end() + 10]
        readings = ", ".join(
            f"“{' '.join(around.decode(each, 'replace').split())}” in {each}"
            for each in (FALLBACK, "cp1250", "cp1251")
        )
        raise EncodingError(
            f"{name}, line {line}: the file is not UTF-8, and reads {readings}. Save it as UTF-8, "
            "or name its encoding (--encoding)."
        )
