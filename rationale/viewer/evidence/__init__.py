"""The evidence view's JavaScript and CSS, for the app and for exported HTML alike."""

from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent
# They are joined into one module, in this order, so that nothing needs building or fetching.
_SCRIPTS = ("model.js", "dom.js", "controls.js", "panel.js", "table.js", "pointer.js", "view.js")


@cache
def script() -> str:
    return "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in _SCRIPTS)


@cache
def style() -> str:
    return (_FOLDER / "view.css").read_text(encoding="utf-8")
