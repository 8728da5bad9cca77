"""Find what the chosen runs get right and wrong, and go to the places."""

from collections.abc import Callable
from functools import partial

from rationale.ui import shell
from rationale.ui.analyse import agreement, choosing, documents, errors, head_to_head
from rationale.ui.widgets import url

with shell.page("analyse") as workspace:
    views: dict[str, tuple[str, Callable[..., None]]] = {
        "documents": ("Documents worth reading", documents.show),
        "errors": ("Kinds of error", errors.show),
        "head-to-head": ("Head to head", partial(head_to_head.show, workspace)),
        "agreement": ("Who agrees with whom", agreement.show),
    }
    url.view(views)(choosing.choose(workspace))
