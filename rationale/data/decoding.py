"""Turn a user's bytes into text."""

import codecs
import io
import json
from functools import partial
from typing import TextIO

from rationale.errors import RationaleError

FALLBACK = "cp1252"  # what Excel and Notepad write in western Europe and the Americas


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
    encoding, line = encoding or encoding_of(content), 1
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
        line = content.decode(encoding, "replace").partition("\ufffd")[0].count("\n") + 1
        raise RationaleError(
            f"{name}, line {line}: the bytes are not {encoding} text. The file may be cut off, "
            "or in another encoding: save it as UTF-8, or name its encoding (--encoding)."
        ) from error
    stream.seek(0)
    if stream.read(1) != "\ufeff":
        stream.seek(0)
    return stream
