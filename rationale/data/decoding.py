"""Turn a user's bytes into text."""

import codecs
import io
from typing import TextIO

from rationale.errors import RationaleError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_CHUNK = 1 << 22
FALLBACK = "cp1252"  # what Excel and Notepad write in western Europe and the Americas


def encoding_of(content: bytes) -> str:
    """By a byte-order mark, else UTF-8 if the bytes are that, else Windows-1252.

    Statistical detectors misread short files, so any other encoding must be named.
    """
    for mark, name in _MARKS.items():
        if content.startswith(mark):
            return name
    if 0 in content[:2]:
        return "utf-16-be" if content[0] == 0 else "utf-16-le"
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(content), _CHUNK):
            decoder.decode(content[start : start + _CHUNK])
    except UnicodeDecodeError:
        # One stray byte among UTF-8 characters is damage, and no sign of another encoding.
        return FALLBACK if content.decode("utf-8", "ignore").isascii() else "utf-8"
    return "utf-8"


def open_text(content: bytes, name: str, encoding: str | None = None) -> TextIO:
    """The text as a stream, so that a large file is never held twice. Line ends are kept."""
    encoding = encoding or encoding_of(content)
    try:
        stream = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    except LookupError as error:
        raise RationaleError(f"There is no encoding {encoding}. Try utf-8 or cp1252.") from error
    line = 1
    try:
        while chunk := stream.read(_CHUNK):
            line += chunk.partition("\0")[0].count("\n")
            if "\0" in chunk:
                raise RationaleError(
                    f"{name}, line {line}: it holds binary data. Give a text file."
                )
    except UnicodeError as error:
        line = content.decode(encoding, "replace").partition("\ufffd")[0].count("\n") + 1
        raise RationaleError(
            f"{name}, line {line}: the bytes are not {encoding} text. The file may be cut off, "
            "or in another encoding: save it as UTF-8."
        ) from error
    stream.seek(0)
    if stream.read(1) != "\ufeff":
        stream.seek(0)
    return stream
