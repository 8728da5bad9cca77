"""SANA's live view: the record of one document, the choice of examples, and the ES modules."""

from pathlib import Path

ENTRY = Path(__file__).with_name("component.js")
STYLE = Path(__file__).with_name("view.css")
