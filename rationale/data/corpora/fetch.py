"""Find or download a corpus' files, read them and check the counts."""

import os
import urllib.request
from http.client import HTTPException
from pathlib import Path

from rationale import atomic
from rationale.data.corpora.corpus import Corpus, Splits
from rationale.errors import RationaleError
from rationale.progress import Progress, silent

_TIMEOUT_SECONDS = 30
_MAX_BYTES = 1 << 30


def fetch(corpus: Corpus, downloads: Path, progress: Progress = silent) -> Splits:
    """Read from `RATIONALE_CORPORA` if all the files are there, else from `downloads`."""
    folder = local_folder(corpus) or downloads
    for file, address in corpus.files.items():
        if not (folder / file).is_file():
            _download(address, folder / file, progress)
    progress(f"Splitting {corpus.about.title} into words", 0, 1)
    splits = corpus.read(folder)
    for split, expected in corpus.counts.items():
        if len(splits[split]) != expected:
            raise RationaleError(
                f"{corpus.about.title} should have {expected} {split} documents, but the files in "
                f"{folder} give {len(splits[split])}. Replace {', '.join(corpus.files)} with the "
                "publisher's."
            )
    return splits


def local_folder(corpus: Corpus) -> Path | None:
    chosen = os.environ.get("RATIONALE_CORPORA")
    if not chosen:
        return None
    folder = Path(chosen).expanduser()
    return folder if all((folder / file).is_file() for file in corpus.files) else None


def _download(address: str, target: Path, progress: Progress) -> None:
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
