"""The evidence view's ES modules and its style sheet, for the app and for exported HTML alike."""

from pathlib import Path

FOLDER = Path(__file__).parent
STYLE = FOLDER / "view.css"
