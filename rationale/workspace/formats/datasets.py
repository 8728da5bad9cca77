"""Datasets in format 1, which had no ids."""

import hashlib

# The datasets that were built in. A dataset of any other name was the user's own.
BUILT_IN = (
    *("sample-reviews", "sample-essays", "fce", "bea2019", "imdb-pos", "imdb-neg"),
    *("eraser-movies", "sst2", "imdb", "imdb-edited", "20ng"),
)


def dataset_id(name: str, record: bytes) -> str:
    """Return the same id each time for the dataset of this name and this `rationale.json`."""
    digest = hashlib.sha256(name.encode() + record.strip()).hexdigest()
    return name if name in BUILT_IN else f"{name[:100]}-{digest[:8]}"
