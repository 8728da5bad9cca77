"""Turn a user's bytes into text."""

import io
from functools import partial
from typing import TextIO

import chardet

from rationale.errors import RationaleError

# What Excel and Notepad save on Windows. With rarer code pages, more short files are misread.
# A few lines of Italian still may be, since its "è" and "à" are whole Russian words in cp1251.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "ascii", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "cp949", "gb18030", "big5hkscs"),
)
_CHUNK = 1 << 22  # characters


def open_text(content: bytes, name: str, encoding: str | None = None) -> TextIO:
    """Return the text as a stream, with its line ends, after checking that all of it decodes."""
    encoding = encoding or chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, compat_names=False
    ).get("encoding")
    try:
        stream = io.TextIOWrapper(io.BytesIO(content), encoding or "utf-8", newline="")
        is_binary = any("\0" in chunk for chunk in iter(partial(stream.read, _CHUNK), ""))
    except LookupError as error:
        message = f"There is no encoding {encoding}. Try utf-8 or cp1252."
        raise RationaleError(message, "encoding") from error
    except UnicodeError as error:
        if not (is_binary := encoding is None):
            line = content.decode(stream.encoding, "replace").partition("\ufffd")[0].count("\n") + 1
            raise RationaleError(
                f"{name}, line {line}: the bytes are not {encoding} text. The file may be cut "
                "off, or in another encoding: save it as UTF-8, or name its encoding.",
                "encoding",
            ) from error
    if is_binary:
        raise RationaleError(
            f"{name} holds binary data, not text. Check that it is the right file."
        )
    stream.seek(0)
    if stream.read(1) != "\ufeff":
        stream.seek(0)
    return stream
