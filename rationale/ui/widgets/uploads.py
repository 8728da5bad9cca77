"""Keep uploaded files where the core and its jobs can read them."""

import re
import shutil
from pathlib import Path

from streamlit.runtime.uploaded_file_manager import UploadedFile

from rationale import atomic
from rationale.errors import RationaleError
from rationale.workspace.workspace import Workspace


def saved(workspace: Workspace, uploads: list[UploadedFile]) -> Path:
    """Several files make a folder."""
    folder = (
        workspace.uploads / re.sub(r"\W", "", "".join(each.file_id[:8] for each in uploads))[:80]
    )
    names = [Path(each.name.replace("\\", "/")).name.lstrip(".") or "file" for each in uploads]
    if len(set(names)) < len(names):
        raise RationaleError("Two of these files have the same name. Remove or rename one.")
    if not folder.exists():
        with atomic.writing(folder) as draft:
            draft.mkdir()
            for name, upload in zip(names, uploads, strict=True):
                upload.seek(0)
                with (draft / name).open("wb") as file:
                    shutil.copyfileobj(upload, file)
        atomic.write_text(atomic.receipt(folder), "")
    return folder / names[0] if len(names) == 1 else folder
