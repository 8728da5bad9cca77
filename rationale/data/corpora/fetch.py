"""Find or download a corpus' files, read them and check the counts."""

import os
import urllib.request
from collections.abc import Iterable, Mapping
from http.client import HTTPException
from pathlib import Path

from rationale import access, atomic
from rationale.data.corpora.corpus import Corpus, Splits
from rationale.data.corpora.files import plain_or_gzipped
from rationale.errors import RationaleError
from rationale.progress import Progress, silent

_TIMEOUT_SECONDS = 30
_MAX_BYTES = 1 << 30


def fetch(corpus: Corpus, downloads: Path, progress: Progress = silent) -> Splits:
    """Return the corpus' documents by split, downloading its files if they are not at hand."""
    folder = folder_at_hand(corpus) or obtain(corpus.files, downloads, progress)
    progress(f"Splitting {corpus.about.title} into words", 0, 1)
    splits = corpus.read(folder)
    counts = {name: len(split) for name, split in splits.items()}
    for split, expected in corpus.counts.items():
        if counts != corpus.excerpt_counts and counts.get(split, 0) != expected:
            raise RationaleError(
                f"{corpus.about.title} should have {expected} {split} documents, but the files in "
                f"{folder} give {counts.get(split, 0)}. Replace {', '.join(corpus.files)} with "
                "the publisher's."
            )
    return splits


def folder_at_hand(corpus: Corpus) -> Path | None:
    """Return `RATIONALE_CORPORA` if it holds the corpus or its excerpt, and otherwise None."""
    return local_folder(corpus.files) or local_folder(corpus.excerpt_files or corpus.files)


def obtain(files: Mapping[str, str], downloads: Path, progress: Progress = silent) -> Path:
    """Return `RATIONALE_CORPORA` if it has all the files, and otherwise download them."""
    folder = local_folder(files) or downloads
    for file, address in files.items():
        if not plain_or_gzipped(folder / file).is_file():
            _download(address, folder / file, progress)
            atomic.write_text(atomic.receipt(folder / file), "")
    return folder


def local_folder(files: Iterable[str]) -> Path | None:
    """Return `RATIONALE_CORPORA` if it holds all the files, and otherwise None."""
    chosen = os.environ.get("RATIONALE_CORPORA")
    if not chosen:
        return None
    folder = Path(chosen).expanduser()
    return folder if all(plain_or_gzipped(folder / file).is_file() for file in files) else None


def _download(address: str, target: Path, progress: Progress) -> None:
    access.require_writing(f"Downloading {target.name}")
    with atomic.writing(target) as draft, draft.open("wb") as file:
        try:
            with urllib.request.urlopen(address, timeout=_TIMEOUT_SECONDS) as response:
                total = int(response.headers.get("Content-Length", 0))
                while chunk := response.read(1 << 16):
                    file.write(chunk)
                    if max(total, file.tell()) > _MAX_BYTES:
                        raise HTTPException("it is larger than 1 GB")
                    progress(f"Downloading {target.name}", file.tell(), max(total, file.tell()))
                if file.tell() < total:
                    raise HTTPException(f"it ended after {file.tell()} of {total} bytes")
        except (OSError, HTTPException) as error:
            raise RationaleError(
                f"{target.name} could not be downloaded ({getattr(error, 'reason', error)}). "
                f"Get it from {address} and save it as {target}, or set RATIONALE_CORPORA to a "
                "folder that holds the corpus."
            ) from error
