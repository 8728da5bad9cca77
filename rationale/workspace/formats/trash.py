"""The trash in format 1: an item was a folder, named by its id, with a label and the content."""

from pathlib import Path
from typing import Any


def label_and_content(item: Path) -> tuple[Path, Path]:
    return item / "deleted.json", item / "content"


def upgrade_note(content: Any) -> Any:
    """Give a deleted note its format version. It was stored as its bare row."""
    return {"format": 1, "row": content} if isinstance(content, list) else content
